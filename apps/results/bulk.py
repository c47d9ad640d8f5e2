"""Writes many measurements in one statement."""

from collections.abc import Iterable, Sequence

import numpy as np
from django.db import connection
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
