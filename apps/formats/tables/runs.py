"""A table's rows as runs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from apps.formats.dates import evident_order
from apps.formats.model import Hints, Limits, Parsed, ParsedRun, Reading
from apps.formats.tables import remarks
from apps.formats.tables.columns import COMPUTED, LABELS, Column
from apps.formats.tables.doubts import refuse_doubts
from apps.formats.tables.grid import too_many
from apps.formats.tables.headers import Role
from apps.formats.tables.labels import Point, read_points, read_remarks, under_header
from apps.formats.tables.layout import Table
from apps.formats.tables.numbers import EMPTY
from apps.formats.tables.values import ValueReader
from apps.inputs.errors import quote
from apps.inputs.notices import Notice


@dataclass
class _Run:
    readings: list[Reading] = field(default_factory=list)
    # Each with the workload and the concurrency of its row.
    remarks: dict[tuple[str, str], None] = field(default_factory=dict)

    def parsed(self, point: Point) -> ParsedRun:
        places = {reading[:2] for reading in self.readings} if self.remarks else ()
        return ParsedRun(
            self.readings,
            dict(point.tags),
            started_at=point.started_at,
            committed_at=point.committed_at,
            commit=point.commit,
            branch=point.branch,
            notes=remarks.as_notes(self.remarks, len(places)),
        )


def read_runs(table: Table, columns: Sequence[Column], hints: Hints) -> Parsed:
    """Runs with no time count as older the earlier they stand, unless the field `oldest` says otherwise."""
    refuse_doubts(table, columns, hints)
    values = [column for column in columns if column.role is Role.VALUE]
    gaps = _count_values(table, values, hints.limits)
    points, doubts = read_points(table, [column for column in columns if column.role in LABELS], hints)
    order = hints.date_order or evident_order(table.headers)
    placed = [(column, under_header(column, order)) for column in values]
    reader = ValueReader(table, columns, hints)

    # By what follows the workload and the concurrency in a point.
    runs: dict[tuple[object, ...], tuple[Point, _Run]] = {}
    for row, of_row, remark in zip(table.rows, points, read_remarks(table, columns), strict=True):
        for column, place in placed:
            if value := reader.read(row, column):
                point = place(of_row)
                _, run = runs.get(point[2:]) or runs.setdefault(point[2:], (point, _Run()))
                run.readings.append(Reading(point.workload or None, point.concurrency, *value))
                if remark:
                    run.remarks[remark, _place(point)] = None
        if len(runs) > hints.limits.runs:
            raise too_many("runs", hints.limits.runs)
    parsed = [run.parsed(point) for point, run in runs.values()]
    warnings = [*table.warnings, *_left_out(table, columns), *doubts, *gaps, *reader.doubtful_points(values)]
    warnings += remarks.averaged_despite_remarks(table, columns)
    return Parsed(parsed[::-1] if hints.oldest == "last" else parsed, reader.specs, warnings, table.headers)


def _place(point: Point) -> str:
    level = "" if point.concurrency is None else f"concurrency {point.concurrency}"
    return ", ".join(filter(None, (point.workload, level)))


def _left_out(table: Table, columns: Sequence[Column]) -> Iterator[Notice]:
    if names := [quote(table.headers[column.index]) for column in columns if column.reason == COMPUTED]:
        more = f" and {len(names) - 5:,} more" if len(names) > 5 else ""
        yield Notice("column_skipped", f"Left out as {COMPUTED}: {', '.join(names[:5])}{more}.")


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
