"""Runs pending work, in Celery workers or in a thread of the server."""
