"""Writes many rows in one statement."""

import json
from collections.abc import Iterable, Sequence
from datetime import datetime

import numpy as np
from django.db import connection, models
from numpy.typing import ArrayLike

from apps.results.values import Floats

FIGURES = ("value", "stddev", "resolution", "n")
_TABLE = f"results_measurement (run_id, series_id, {', '.join(FIGURES)})"


def as_figures(columns: Iterable[Sequence[float | None]]) -> Floats:
    """A row for each measurement, from a column for each of FIGURES. None becomes NaN."""
    return np.array(list(columns), np.float64).T


def insert_measurements(run_ids: ArrayLike, series_ids: ArrayLike, figures: Floats) -> None:
    table = np.column_stack([run_ids, series_ids, figures])
    rows = [
        (int(run), int(series), value, stddev, resolution, n and int(n))
        for run, series, value, stddev, resolution, n in np.where(np.isnan(table), None, table).tolist()  # type: ignore[call-overload]
    ]
    with connection.cursor() as cursor, connection.wrap_database_errors:
        if connection.vendor == "postgresql":
            with cursor.copy(f"COPY {_TABLE} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
        else:
            cursor.executemany(f"INSERT INTO {_TABLE} VALUES (%s, %s, %s, %s, %s, %s)", rows)


def update_rows(model: type[models.Model], columns: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """Each row is an id, and then its columns' new values. Django's `bulk_update` takes a query for each few
    hundred rows, and time that grows with their square."""
    if not rows:
        return
    table = model._meta.db_table
    if connection.vendor == "postgresql":
        source, new = f"json_populate_recordset(NULL::{table}, %s::json)", "new.{}"
    else:
        source, new = "json_each(%s)", "json_extract(new.value, '$.{}')"
    changes = ", ".join(f"{column} = {new.format(column)}" for column in columns)
    records = [dict(zip(("id", *columns), row, strict=True)) for row in rows]
    with connection.cursor() as cursor:
        cursor.execute(
            f"UPDATE {table} SET {changes} FROM {source} AS new WHERE {table}.id = {new.format('id')}",
            [json.dumps(records, default=_time_as_text)],
        )


def _time_as_text(time: datetime) -> str:
    return str(connection.ops.adapt_datetimefield_value(time))
