"""Locks that hold across all processes of a site, and that end with their process."""

import fcntl
import zlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

import psycopg
from django.conf import settings
from django.db import connection


def site_lock(name: str) -> AbstractContextManager[None]:
    """Wait until no other process or thread holds `name`."""
    return _file_lock(name) if connection.vendor == "sqlite" else _advisory_lock(name)


@contextmanager
def _file_lock(name: str) -> Iterator[None]:
    with (settings.DATA_DIR / f"{name}.lock").open("a") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


@contextmanager
def _advisory_lock(name: str) -> Iterator[None]:
    # A connection of its own, so that the lock lasts through the holder's transactions.
    parameters = connection.get_connection_params()
    with connection.wrap_database_errors, psycopg.connect(**parameters) as own:
        own.execute("SELECT pg_advisory_xact_lock(%s)", [zlib.crc32(f"benchsite.{name}".encode())])
        yield
