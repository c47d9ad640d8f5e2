"""Projects, their settings, members and tokens."""
