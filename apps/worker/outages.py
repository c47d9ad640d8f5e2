"""Tells a database that is away, or a disk that is full, from a fault of ours."""

import errno
import sqlite3

import psycopg
from django.db import Error

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_SQLITE_CODES = (
    sqlite3.SQLITE_BUSY,
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_READONLY,
)
# The connection broke, a standby refused a write, a deadlock, no resources, a shutdown, an I/O error.
_SQLSTATES = ("08", "25006", "40", "53", "57", "58")


def is_outage(error: BaseException) -> bool:
    """Whether the same work may succeed later."""
    match error.__cause__ if isinstance(error, Error) else error:
        case OSError(errno=number):
            return number in _NO_ROOM
        case sqlite3.Error(sqlite_errorcode=code):
            return code & 0xFF in _SQLITE_CODES
        case psycopg.Error(sqlstate=str(state)):
            return state.startswith(_SQLSTATES)
        case psycopg.OperationalError():
            return True
    return False
