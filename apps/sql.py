"""Plain SQL that runs on both databases.

The ORM takes about ten times as long to build a short query as the database takes to answer it. So the
queries that every upload, verdict or history makes are written out, and all others are not.

    select(Note, "SELECT text, created_at FROM results_note WHERE run_id IN %(runs)s", runs=[4, 7])
"""

import json
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import cache
from typing import Any, NamedTuple, TypeVar, get_type_hints

from django.db import connection
from django.db.backends.utils import CursorWrapper
from django.db.models import Model

Row = TypeVar("Row", bound=NamedTuple)
Loaded = TypeVar("Loaded", bound=Model)

_IN_LIST = re.compile(r"\bIN (%\(\w+\)s)")
_AS_ONE_PARAMETER = {"postgresql": r"= ANY(\1)", "sqlite": r"IN (SELECT value FROM json_each(\1))"}


@contextmanager
def execute(sql: str, **values: object) -> Iterator[CursorWrapper]:
    """`IN %(name)s` takes a list, tuple or set of any size, of integers or of text."""
    with connection.cursor() as cursor:
        cursor.execute(*_bound(sql, values))
        yield cursor


def rows(sql: str, **values: object) -> list[tuple[Any, ...]]:
    """For columns of numbers, text and bytes."""
    with execute(sql, **values) as cursor:
        return list(cursor.fetchall())


def load(model: type[Loaded], where: str, **values: object) -> list[Loaded]:
    """`where` is all that follows the word WHERE."""
    query = f"SELECT * FROM {model._meta.db_table} WHERE {where}"
    return list(model._default_manager.raw(*_bound(query, values)))


def load_one(model: type[Loaded], where: str, **values: object) -> Loaded | None:
    return next(iter(load(model, where, **values)), None)


def select(row: type[Row], sql: str, **values: object) -> list[Row]:
    """The columns are the row's fields, whose types say which are times and which are JSON."""
    columns: list[Any] = list(zip(*rows(sql, **values), strict=True))
    for index, read in _readers(row) if columns else ():
        columns[index] = [cell if cell is None else read(cell) for cell in columns[index]]
    return list(map(row._make, zip(*columns, strict=True)))


def _bound(sql: str, values: Mapping[str, object]) -> tuple[str, dict[str, Any]]:
    statement = _IN_LIST.sub(_AS_ONE_PARAMETER[connection.vendor], sql)
    return statement, {name: _parameter(value) for name, value in values.items()}


def _parameter(value: object) -> Any:
    if isinstance(value, datetime):
        return connection.ops.adapt_datetimefield_value(value)
    return _list(value) if isinstance(value, list | tuple | set) else value


def _list(items: Collection[Any]) -> object:
    if connection.vendor == "sqlite":
        return json.dumps(list(items))
    # As text with no type, integers take the type of the column, which lets PostgreSQL hash them.
    return [str(item) for item in items]


@cache
def _readers(row: type) -> list[tuple[int, Callable[[Any], Any]]]:
    readers: list[tuple[int, Callable[[Any], Any]]] = []
    for index, kind in enumerate(get_type_hints(row).values()):
        if kind in (datetime, datetime | None):
            readers.append((index, _time))
        elif getattr(kind, "__origin__", None) in (dict, list):
            readers.append((index, json.loads))
    return readers


def _time(cell: datetime | str) -> datetime:
    """SQLite's times carry no zone, and those that it computes are text."""
    time = datetime.fromisoformat(cell) if isinstance(cell, str) else cell
    return time if time.tzinfo else time.replace(tzinfo=UTC)
