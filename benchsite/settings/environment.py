"""The environment, and the data directory that it names."""

from pathlib import Path

import environ

env = environ.Env()

_DATA_HOME = Path(env.str("XDG_DATA_HOME", "") or "~/.local/share")
DEFAULT_DATA_DIR = (_DATA_HOME / "benchsite").expanduser().resolve()
DATA_DIR = Path(env.str("BENCHSITE_DATA_DIR", "") or DEFAULT_DATA_DIR).expanduser().resolve()
