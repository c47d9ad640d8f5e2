"""A table's rows as runs."""

from collections.abc import Sequence
from datetime import datetime

from apps.formats.dates import evident_order
from apps.formats.model import Hints, Limits, Parsed, ParsedRun, Reading
from apps.formats.tables.columns import LABELS, Column
from apps.formats.tables.grid import Grid, too_many
from apps.formats.tables.headers import Role
from apps.formats.tables.labels import read_points, under_header
from apps.formats.tables.layout import Table, find_table
from apps.formats.tables.numbers import EMPTY
from apps.formats.tables.roles import read_columns
from apps.formats.tables.values import ValueReader
from apps.inputs.errors import quote
from apps.inputs.notices import Notice

# Tags, start time, commit and branch.
RunKey = tuple[tuple[tuple[str, str], ...], datetime | None, str, str]


def read_runs(grid: Grid, hints: Hints) -> Parsed:
    table = find_table(grid, wide=bool(hints.columns or hints.metric))
    columns = read_columns(table, hints)
    values = [column for column in columns if column.role is Role.VALUE]
    gaps = _count_values(table, values, hints.limits)
    points, doubts = read_points(table, [column for column in columns if column.role in LABELS], hints)
    order = hints.date_order or evident_order(table.headers)
    placed = [(column, under_header(column, order)) for column in values]
    reader = ValueReader(table, columns, hints)

    readings: dict[RunKey, list[Reading]] = {}
    for row, of_row in zip(table.rows, points, strict=True):
        for column, place in placed:
            if value := reader.read(row, column):
                point = place(of_row)
                of_run = readings.setdefault((point.tags, point.started_at, point.commit, point.branch), [])
                of_run.append(Reading(point.workload or None, point.concurrency, *value))
        if len(readings) > hints.limits.runs:
            raise too_many("runs", hints.limits.runs)
    runs = [
        ParsedRun(of_run, dict(tags), started_at=started_at, commit=commit, branch=branch)
        for (tags, started_at, commit, branch), of_run in readings.items()
    ]
    return Parsed(runs, reader.specs, [*table.warnings, *doubts, *gaps])


def _count_values(table: Table, values: Sequence[Column], limits: Limits) -> list[Notice]:
    """Refuses too many values before any is read, and warns of rows that have none."""
    counts = [sum(row.cells[column.index] not in EMPTY for column in values) for row in table.rows]
    if sum(counts) > limits.measurements:
        raise too_many("measurements", limits.measurements)
    if all(counts):
        return []
    first = table.rows[counts.index(0)]
    text = quote(", ".join(filter(None, first.cells)))
    message = (
        f"Rows with no value were left out: {counts.count(0):,}, first {table.grid.place(first)} ({text})."
    )
    return [Notice("row_skipped", message)]
