import errno
import sqlite3

import pytest
from django.db import DatabaseError, OperationalError, connection, transaction
from psycopg import errors

from apps.worker.outages import is_outage


def wrapped(cause):
    error = OperationalError(str(cause))
    error.__cause__ = cause
    return error


@pytest.mark.parametrize(
    "cause",
    [errors.DiskFull(), errors.AdminShutdown(), errors.DeadlockDetected(), errors.ConnectionTimeout()],
)
def test_a_postgresql_that_is_away_or_full_is_an_outage(cause):
    assert is_outage(wrapped(cause))


def test_a_full_sqlite_and_a_full_disk_are_outages():
    with pytest.raises(sqlite3.OperationalError) as raised:
        sqlite3.connect(":memory:").executescript("PRAGMA max_page_count=1; CREATE TABLE t (x)")
    assert is_outage(wrapped(raised.value))
    assert is_outage(OSError(errno.ENOSPC, "No space left on device"))


@pytest.mark.django_db
def test_faults_of_ours_are_no_outage():
    with pytest.raises(DatabaseError) as raised, transaction.atomic():
        connection.cursor().execute("SELECT * FROM no_such_table")
    for error in (raised.value, wrapped(errors.ProgramLimitExceeded()), FileNotFoundError(), ValueError()):
        assert not is_outage(error)
