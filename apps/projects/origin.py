"""The site's own address, for links that are made outside a request."""

from pathlib import Path

from django.conf import settings

DEFAULT_ORIGIN = "http://127.0.0.1:8000"


def site_origin() -> str:
    """BENCHSITE_URL, else the address at which the server last started."""
    if settings.SITE_URL:
        return str(settings.SITE_URL)
    return (_file().read_text() if _file().exists() else "") or DEFAULT_ORIGIN


def remember_origin(origin: str) -> None:
    _file().write_text(origin)


def _file() -> Path:
    return Path(settings.DATA_DIR, "origin")
