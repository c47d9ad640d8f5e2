"""Writes many rows in one statement."""

from collections.abc import Iterable, Sequence

from django.db import connection

# Run, series, value, stddev, resolution, n.
MeasurementRow = tuple[int, int, float, float | None, float | None, int | None]
_COLUMNS = "results_measurement (run_id, series_id, value, stddev, resolution, n)"
_TYPES: Sequence[str] = ("int4", "int4", "float8", "float8", "float8", "int4")


def insert_measurements(rows: Iterable[MeasurementRow]) -> None:
    with connection.cursor() as cursor, connection.wrap_database_errors:
        if connection.vendor != "postgresql":
            cursor.executemany(f"INSERT INTO {_COLUMNS} VALUES (%s, %s, %s, %s, %s, %s)", list(rows))
            return
        with cursor.copy(f"COPY {_COLUMNS} FROM STDIN (FORMAT BINARY)") as copy:
            copy.set_types(_TYPES)
            for row in rows:
                copy.write_row(row)
