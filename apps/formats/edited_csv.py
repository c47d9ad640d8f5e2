"""A tool's own CSV after someone edited it: columns moved or added, or a row of totals.

It is read as a table first. The added columns say which run each row is of, and the tool reads the rest.
"""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from apps.formats.model import Format, Hints, Limits, Parsed, ParsedRun
from apps.formats.source import Source
from apps.formats.tables import CSV, delimited, remarks
from apps.formats.tables.columns import LABELS, NO_CELLS, SERIAL, Column, labels, tells_rows_apart
from apps.formats.tables.grid import Row
from apps.formats.tables.headers import Role, label_role, snake
from apps.formats.tables.labels import Point, read_points, read_remarks
from apps.formats.tables.layout import SUMMARIES, Table, find_table
from apps.formats.tables.numbers import is_number
from apps.formats.tables.roles import read_columns
from apps.formats.tools import google_benchmark, hyperfine, jmh, redis_benchmark
from apps.formats.tools.csv_rows import PARAMETER_PREFIX, column_name
from apps.inputs.errors import InputError, TooLargeError, quote
from apps.inputs.notices import Notice

# Each run is read with the others' lines left blank, so that a message names the file's own line.
MAX_LINES_READ = 10_000_000
_SUMMARY_ROW = re.compile(rf'\n"?(?:{"|".join(map(re.escape, SUMMARIES))}|)"?[,;\t]', re.IGNORECASE)


@dataclass(frozen=True)
class _Export:
    tool: Format
    # In the tool's order. Parameters follow them.
    columns: Sequence[str]
    # With these in any order, a header is the tool's.
    telling: Sequence[str]
    # Those that say which benchmark a row is. The first is its name.
    naming: Sequence[str]
    # Whether the tool itself may print further columns of numbers.
    has_counters: bool = False

    def role_of(self, column: str) -> str:
        return "tag" if column in self.naming or column.startswith(PARAMETER_PREFIX) else "metric"


def _export(tool: Format, columns: str, telling: int, naming: int, *, has_counters: bool = False) -> _Export:
    names = columns.split()
    return _Export(tool, names, names[:telling], names[:naming], has_counters)


_EXPORTS = (
    _export(hyperfine.FORMAT, "command mean stddev median user system min max", telling=6, naming=1),
    _export(jmh.FORMAT, "benchmark mode threads samples score score_error_(99.9%) unit", telling=5, naming=3),
    _export(
        google_benchmark.FORMAT,
        "name iterations real_time cpu_time time_unit bytes_per_second items_per_second label "
        "error_occurred error_message",
        telling=5,
        naming=1,
        has_counters=True,
    ),
    _export(
        redis_benchmark.FORMAT,
        "test rps avg_latency_ms min_latency_ms p50_latency_ms p95_latency_ms p99_latency_ms max_latency_ms",
        telling=8,
        naming=1,
    ),
)


def edited_format(source: Source, limits: Limits, tool: Format | None = None) -> Format | None:
    """What reads the file, if it is such a CSV. With added columns it is a sheet that someone keeps."""
    head = source.text[: delimited.HEAD_CHARS].lower().replace(" ", "_")
    for export in _EXPORTS:
        if tool not in (None, export.tool) or not all(name in head for name in export.telling[:4]):
            continue
        if header := _edited_header(source, export):
            table = find_table(delimited.loader(source, limits)(Hints()), Hints(header=str(header.line)))
            own = _own_columns(table.headers, table.rows, export)
            is_sheet = any(table.filled(at) for at in range(len(table.headers)) if at not in own)
            parse = partial(_parse, export, table, own)
            return replace(export.tool, name=CSV.name if is_sheet else export.tool.name, parse=parse)
    return None


def _edited_header(source: Source, export: _Export) -> Row | None:
    """None for the tool's own output too, which may have other lines among its rows."""
    rows = delimited.head(source)
    for at, row in enumerate(rows):
        names = set(map(_name, row.cells))
        if names.issuperset(export.telling) or (
            names.issuperset(export.telling[:3]) and export.tool.detects(source)
        ):
            own = _own_columns(row.cells, rows[at + 1 :], export)
            is_intact = list(own) == list(range(len(row.cells))) and not _SUMMARY_ROW.search(source.text)
            return None if is_intact else row
    return None


def _name(header: str) -> str:
    return column_name(header).replace(",", ".")


def _own_columns(headers: Sequence[str], rows: Sequence[Row], export: _Export) -> dict[int, str]:
    """Their names by their places, in the tool's order."""
    names = list(map(_name, headers))

    def is_counter(at: int) -> bool:
        is_last = export.has_counters and export.columns[-1] in names[:at]
        cells = (cell for row in rows for cell in row.cells[at : at + 1] if cell)
        return is_last and label_role(names[at]) in (None, Role.CONCURRENCY) and all(map(is_number, cells))

    own = {names.index(name): name for name in export.columns if name in names}
    return own | {
        at: name for at, name in enumerate(names) if name.startswith(PARAMETER_PREFIX) or is_counter(at)
    }


def _parse(export: _Export, table: Table, own: dict[int, str], source: Source, hints: Hints) -> Parsed:
    added, left_out = _added_columns(export, table, own, hints)
    points, warnings = read_points(table, [column for column in added if column.role in LABELS], hints)
    name_at = next(iter(own))
    by_point: dict[Point, list[tuple[Row, str]]] = defaultdict(list)
    for row, point, remark in zip(table.rows, points, read_remarks(table, added), strict=True):
        if row.cells[name_at]:
            by_point[point].append((row, remark))
        else:
            message = f"{table.grid.place(row).capitalize()} was left out, as it names no benchmark."
            warnings.append(Notice("row_skipped", message))
    if not by_point:
        raise InputError(f"no row names a benchmark in {table.name(name_at)}")
    if len(by_point) * table.rows[-1].line > MAX_LINES_READ:
        raise TooLargeError(f"the table holds too many runs of {export.tool.name}; upload it in parts")
    runs: list[ParsedRun] = []
    for point, rows in by_point.items():
        parsed = export.tool.parse(_as_printed(table, own, [row for row, _ in rows]), hints)
        said = [(remark, row.cells[name_at]) for row, remark in rows if remark]
        notes = remarks.as_notes(said, len({row.cells[name_at] for row, _ in rows}))
        runs += [_at(point, replace(run, notes=notes)) for run in parsed.runs]
        warnings += parsed.warnings
    return Parsed(runs[::-1] if hints.oldest == "last" else runs, {}, [*table.warnings, *left_out, *warnings])


def _added_columns(
    export: _Export, table: Table, own: dict[int, str], hints: Hints
) -> tuple[list[Column], list[Notice]]:
    """As in any table, but results that someone worked out are left out, and nothing stays in doubt."""
    roles = {f"column.#{at + 1}": f"{export.role_of(name)}.{at}" for at, name in own.items()}
    told = Hints(workload=export.tool.name, ignore=hints.ignore, by_column={**hints.by_column, **roles})
    columns = read_columns(table, told)
    added, left_out = [], []
    for column in (column for column in columns if column.index not in own):
        at = column.index
        is_whole = all(number.is_integer() for number in table.numbers(at))
        is_setting = (
            column.role is Role.DOUBTFUL and is_whole and tells_rows_apart(table, at, labels(columns))
        )
        if is_setting or column.role is Role.WORKLOAD:
            added.append(Column(at, Role.TAG, snake(table.headers[at]) or f"column_{at + 1}"))
        elif column.role in (*LABELS, Role.NOTE):
            added.append(column)
        elif column.reason not in (NO_CELLS, SERIAL) and not (column.chosen and column.role is Role.IGNORED):
            left_out.append(quote(table.headers[at] or at + 1))
    message = f"Left out, as no results of {export.tool.name}: {', '.join(left_out[:10])}."
    return added, [Notice("added_column_skipped", message)] if left_out else []


def _as_printed(table: Table, own: dict[int, str], rows: Sequence[Row]) -> Source:
    """With the header first, and each row on the line that it has in the file."""
    text, line = io.StringIO(), 1
    writer = csv.writer(text, delimiter=";", quoting=csv.QUOTE_ALL, lineterminator="")
    writer.writerow(table.headers[at] for at in own)
    for row in rows:
        text.write("\n" * (row.line - line))
        writer.writerow(row.cells[at].replace("\n", " ") for at in own)
        line = row.line
    return Source(f"{text.getvalue()}\n".encode())


def _at(point: Point, run: ParsedRun) -> ParsedRun:
    readings = run.readings
    if point.concurrency is not None:
        readings = [reading._replace(concurrency=point.concurrency) for reading in readings]
    return replace(
        run,
        readings=readings,
        tags=dict(point.tags),
        commit=point.commit,
        branch=point.branch,
        started_at=point.started_at,
        committed_at=point.committed_at,
    )
