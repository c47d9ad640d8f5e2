"""Writes a project's archive."""

import gzip
import json
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from itertools import islice
from typing import IO, Any

from django.db import connection, transaction
from tqdm import tqdm

from apps.projects.models import Project
from benchsite.archive.ids import as_ranges
from benchsite.archive.members import members_of
from benchsite.archive.tables import MAGIC, TABLES, VERSION, Table, encode

# Twice as fast as the default, for a tenth more bytes.
_LEVEL = 3


def write_archive(project: Project, target: IO[bytes], progress: "tqdm[Any]") -> None:
    with _snapshot(), gzip.open(target, "wt", _LEVEL, "ascii") as lines:
        total = sum(table.rows_of(project).count() for table in TABLES)
        progress.reset(total)
        for record in _records(project, total):
            lines.write(json.dumps(record, default=encode, separators=(",", ":")) + "\n")
            progress.update(len(record.get("rows", ())))


def _records(project: Project, total: int) -> Iterator[dict[str, Any]]:
    yield {
        "format": MAGIC,
        "version": VERSION,
        "written_by": version("benchsite"),
        "project": project.slug,
        "total": total,
        "members": members_of(project),
        "ids": {
            t.name: as_ranges(t.rows_of(project).values_list("pk", flat=True)) for t in TABLES if t.numbered
        },
    }
    for table in TABLES:
        yield from _batches(table, project)
    yield {"end": True}


def _batches(table: Table, project: Project) -> Iterator[dict[str, Any]]:
    columns = [column.attname for column in table.columns]
    rows = table.rows_of(project).values_list(*columns).iterator(table.batch)
    while batch := list(islice(rows, table.batch)):
        yield {"table": table.name, "columns": columns, "rows": batch}


@contextmanager
def _snapshot() -> Iterator[None]:
    """See the database as it is at one moment, while uploads go on."""
    if connection.in_atomic_block:
        yield
    elif connection.vendor == "postgresql":
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
            yield
    else:
        # Django's own transactions take SQLite's write lock.
        with connection.cursor() as cursor:
            cursor.execute("BEGIN DEFERRED")
            try:
                yield
            finally:
                cursor.execute("ROLLBACK")
