"""Settings, URLs, the WSGI and Celery applications, and the `benchsite` command."""
