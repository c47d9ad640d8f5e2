"""The only way between the database and `apps.detection`."""
