"""The limit on uploads a minute."""

from datetime import timedelta

from django.conf import settings

from apps.projects.rate_limits.windows import Rate, draw


def admit_upload(caller: str) -> int:
    """Count one upload and return 0, or return the seconds until the caller may upload again."""
    return draw(caller, Rate(settings.UPLOADS_PER_MINUTE, timedelta(minutes=1)))
