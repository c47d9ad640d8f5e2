"""Where the site is, for links that are made outside a request and for commands that are shown."""

import shlex
import shutil
import sys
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
    command = f"{_program() if show_path else 'benchsite'} {words}"
    if settings.DATA_DIR == settings.DEFAULT_DATA_DIR:
        return command
    return f"{command} --data-dir {shlex.quote(str(settings.DATA_DIR)) if show_path else 'DIR'}"


def _program() -> str:
    """In a clone, `benchsite` is not on the PATH."""
    installed = Path(sys.executable).with_name("benchsite")
    return (
        shlex.quote(str(installed)) if installed.exists() and not shutil.which("benchsite") else "benchsite"
    )


def _file() -> Path:
    return Path(settings.DATA_DIR, "origin")
