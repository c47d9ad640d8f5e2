"""The product's settings, cut off from whatever site the environment describes.

The tests use SQLite. With TEST_DATABASE=postgresql they start a PostgreSQL of their own.
"""

import atexit
import os
from contextlib import ExitStack

from tests.stack.services import Postgres, scratch_directory
from tests.stack.site import clean_environment

_resources = ExitStack()
atexit.register(_resources.close)
_directory = _resources.enter_context(scratch_directory())

for _name in os.environ.keys() - clean_environment().keys() - {"DJANGO_SETTINGS_MODULE"}:
    del os.environ[_name]
os.environ["BENCHSITE_DATA_DIR"] = str(_directory / "data")

_database = os.environ.get("TEST_DATABASE", "sqlite")
if _database == "postgresql":
    os.environ["DATABASE_URL"] = _resources.enter_context(Postgres(_directory, "fsync=off")).url
elif _database != "sqlite":
    raise ValueError(f"TEST_DATABASE is {_database}, not sqlite or postgresql")

from benchsite.settings import *  # noqa: E402, F403

if _database == "sqlite":
    # A file, as in use: threads can't share a database in memory safely.
    DATABASES["default"]["TEST"] = {"NAME": _directory / "test.sqlite3"}  # noqa: F405
    DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"  # noqa: F405

# No test may reach GitHub.
GITHUB_API_URL = ""
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
