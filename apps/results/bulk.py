"""Writes many measurements in one statement."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from django.db import connection
from numpy.typing import ArrayLike

from apps.results.values import Floats

FIGURES = ("value", "stddev", "resolution", "n")
_TABLE = f"results_measurement (run_id, series_id, {', '.join(FIGURES)})"
# The columns as PostgreSQL's binary COPY has them, and what goes before and after its rows.
_TYPES = (">i4", ">i4", ">f8", ">f8", ">f8", ">i4")
_HEADER = b"PGCOPY\n\xff\r\n\0" + bytes(8)
_TRAILER = b"\xff\xff"
_NULL_SIZE = -1


def as_figures(columns: Iterable[Sequence[float | None]]) -> Floats:
    """A row for each measurement, from a column for each of FIGURES. None becomes NaN."""
    # Most columns are all None, and numpy is slow to convert that.
    return np.column_stack(
        [
            np.full(len(one), np.nan) if one.count(None) == len(one) else np.array(one, np.float64)
            for one in columns
        ]
    )


def insert_measurements(run_ids: ArrayLike, series_ids: ArrayLike, figures: Floats) -> None:
    table = np.column_stack([run_ids, series_ids, figures])
    with connection.cursor() as cursor, connection.wrap_database_errors:
        if connection.vendor == "postgresql":
            with cursor.copy(f"COPY {_TABLE} FROM STDIN (FORMAT BINARY)") as copy:
                copy.write(b"".join([_HEADER, *_binary_rows(table), _TRAILER]))
        else:
            # SQLite stores NaN as null, and a whole float in an integer column as an integer.
            cursor.executemany(f"INSERT INTO {_TABLE} VALUES (%s, %s, %s, %s, %s, %s)", table.tolist())


def _binary_rows(table: Floats) -> Iterator[bytes]:
    """A null takes no room, so the rows go in groups that have their nulls in the same columns."""
    nulls = np.isnan(table)
    kinds = np.packbits(nulls, axis=1)[:, 0]
    for kind in set(kinds.tolist()):
        rows = table[kinds == kind]
        cells: list[tuple[str, ArrayLike]] = [(">i2", len(_TYPES))]
        for type_, column in zip(_TYPES, rows.T, strict=True):
            null = np.isnan(column[0])
            cells += [(">i4", _NULL_SIZE)] if null else [(">i4", np.dtype(type_).itemsize), (type_, column)]
        records = np.empty(len(rows), [("", type_) for type_, _ in cells])
        for name, (_, content) in zip(records.dtype.names or (), cells, strict=True):
            records[name] = content
        yield records.tobytes()
