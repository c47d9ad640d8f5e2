"""Where the site is, for links that are made outside a request and for commands that are shown."""

import shlex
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


def site_command(words: str, *, show_path: bool) -> str:
    """A command that acts on this site. Without its data directory, it would start a second database."""
    if settings.DATA_DIR == settings.DEFAULT_DATA_DIR:
        return f"benchsite {words}"
    return f"benchsite {words} --data-dir {shlex.quote(str(settings.DATA_DIR)) if show_path else 'DIR'}"


def _file() -> Path:
    return Path(settings.DATA_DIR, "origin")
