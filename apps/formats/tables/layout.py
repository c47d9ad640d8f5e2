"""Where in a grid the table is: its header and data, without titles, totals and notes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import multimode

from apps.formats.tables.escaping import unescape
from apps.formats.tables.grid import Grid, Row
from apps.formats.tables.headers import Role, label_role, metric_named, snake, thread_count
from apps.formats.tables.numbers import EMPTY, is_number, split
from apps.formats.tables.units import PER_SECOND, unit_named
from apps.inputs.errors import InputError, quote
from apps.inputs.notices import Notice

# The header is among this many rows.
HEAD_ROWS = 40
# A header is known by its first cells, which keeps the search quick in a wide grid.
HEAD_COLUMNS = 100

_TOTALS = {"total", "totals", "grand total", "subtotal", "overall", "average", "geomean", "geometric mean"}
_SUMMARIES = _TOTALS | {"sum", "avg", "mean", "median", "min", "max", "stddev", "stdev", "std dev"}
_SUMMARIES |= {f"{word}:" for word in _SUMMARIES}
_TIME_OF_DAY = re.compile(r"([01]?\d|2[0-3]):[0-5]\d(:[0-5]\d)?(\s?[AaPp][Mm])?")
_REMARK = re.compile(r"[#*†]|.*:$")


@dataclass(frozen=True)
class Table:
    """Every data row has a cell for each header."""

    grid: Grid
    headers: Sequence[str]
    rows: Sequence[Row]
    # Rows of text among and below the data: notes, or the headings of sections.
    notes: Sequence[Row]
    warnings: Sequence[Notice]

    def cells(self, index: int) -> list[str]:
        return [row.cells[index] for row in self.rows]

    def fault(self, row: Row, index: int, problem: object) -> InputError:
        cell, header = quote(row.cells[index]), quote(self.headers[index])[1:-1]
        return InputError(f"{self.grid.place(row)}: {cell} in column {header} {problem}")


def known_names(cells: Sequence[str]) -> int:
    return sum(
        bool(label_role(cell) or metric_named(cell) or snake(cell) in ("metric", "value"))
        for cell in cells[:HEAD_COLUMNS]
        if cell and not is_number(cell)
    )


def find_header(head: Sequence[Row], *, wide: bool = False) -> int:
    """The row with the most known names. In a wide table, the first that spans the data."""
    ranks = [_rank(row.cells) for row in head]
    best = ranks.index(max(ranks))
    _, names, _ = ranks[best]
    widths = {at: _width(row) for at, row in enumerate(head) if sum(map(bool, row.cells)) > 1}
    usual = max(multimode(widths.values()), default=0)
    if (names and not wide) or (names > 1 and widths[best] >= usual):
        return best
    return next((at for at, width in widths.items() if width >= usual), best)


def _rank(cells: Sequence[str]) -> tuple[bool, int, int]:
    """Data may hold known names too, as a column of metrics does, but it has numbers beside them."""
    names, filled = known_names(cells), sum(map(bool, cells))
    return names > 0 and filled > 1 and not any(map(is_number, cells[:HEAD_COLUMNS])), names, filled


def find_table(grid: Grid, *, wide: bool) -> Table:
    if not grid.rows:
        raise InputError("The table is empty.")
    at = find_header(grid.rows[:HEAD_ROWS], wide=wide)
    header, below = grid.rows[at], grid.rows[at + 1 :]
    headers = [unescape(cell) for cell in header.cells]
    if len(below) > 1 and _is_units(below[0], below[1]):
        units = (unit.strip("()[]") for unit in [*below[0].cells, *[""] * len(headers)])
        headers, below = [_with_unit(*pair) for pair in zip(headers, units, strict=False)], below[1:]
    rows, notes, summaries = _sort_rows(grid, header, below)
    if not rows:
        raise InputError(f"The table has a header in {grid.place(header)}, and no data below it.")
    _join_times(headers, rows)
    headers = _turned(headers, rows)
    above = [row for row in grid.rows[:at] if any(map(is_number, row.cells))]
    skipped = {"above the header": above, "a summary of other rows": summaries, "a note": notes}
    warnings = [_skipped(grid, rows, why) for why, rows in skipped.items() if rows]
    return Table(grid, headers, rows, notes, [*grid.warnings, *warnings])


def _turned(headers: list[str], rows: Sequence[Row]) -> list[str]:
    """With `Threads,1,8` above rows such as `QPS,100,800`, the corner names the header and not its column."""
    corner, *counts = headers
    if label_role(corner) is not Role.CONCURRENCY or not counts or None in map(thread_count, counts):
        return headers
    if not all(metric_named(row.cells[0]) for row in rows):
        return headers
    return [Role.METRIC, *(f"{thread_count(count)} threads" for count in counts)]


def _join_times(headers: Sequence[str], rows: Sequence[Row]) -> None:
    """A column of times of day beside one of dates completes them. As a tag it would split the history."""
    names = list(map(snake, headers))
    if "date" not in names or "time" not in names:
        return
    date, time = names.index("date"), names.index("time")
    timed = [row.cells for row in rows if row.cells[time]]
    if all(_TIME_OF_DAY.fullmatch(cells[time]) and cells[date] and ":" not in cells[date] for cells in timed):
        for cells in timed:
            cells[date], cells[time] = f"{cells[date]} {cells[time]}", ""


def _width(row: Row) -> int:
    return max((at for at, cell in enumerate(row.cells, 1) if cell), default=0)


def _is_units(row: Row, below: Row) -> bool:
    over_numbers = (cell for cell, number in zip(row.cells, below.cells, strict=False) if is_number(number))
    has_unit = any(unit_named(cell.strip("()[]")) or PER_SECOND.search(cell) for cell in over_numbers)
    return has_unit and not any(map(split, row.cells))


def _with_unit(header: str, unit: str) -> str:
    metric, measured = metric_named(header), unit_named(unit)
    if metric and measured and not metric.name.endswith(f"_{measured.suffix}"):
        raise InputError(f"The column {quote(header)} has the unit {quote(unit)} below it. Keep one of them.")
    return header if metric or label_role(header) or unit in EMPTY else f"{header} ({unit})"


def _sort_rows(grid: Grid, header: Row, below: Sequence[Row]) -> tuple[list[Row], list[Row], list[Row]]:
    """Data, notes and summaries. The header may be repeated, as when files are joined."""
    rows: list[Row] = []
    notes: list[Row] = []
    summaries: list[Row] = []
    names = [cell.lower() for cell in header.cells]
    width, corner = _width(header), next(at for at, name in enumerate(names) if name)
    for row in below:
        lowered = [cell.lower() for cell in row.cells]
        lowered[0] = lowered[0].lstrip("\ufeff")
        if lowered[:width] == names[:width]:
            continue
        if _is_note(row, width):
            notes.append(row)
        elif rows and not _SUMMARIES.isdisjoint(lowered) and _is_summary(row, rows[-1], summaries):
            summaries.append(row)
        elif lowered[corner : corner + 1] == [names[corner]] and not is_number(names[corner]):
            raise InputError(f"{grid.place(row)} starts a second table. Upload each table on its own.")
        elif len(row.cells) < width or any(row.cells[len(names) :]):
            raise InputError(
                f"{grid.place(row)} has {len(row.cells)} cells, but the header has {len(names)}. "
                "Give every column a cell, and put quotation marks round a cell that holds the delimiter."
            )
        else:
            row.cells.extend([""] * (len(names) - len(row.cells)))
            rows.append(row)
    return rows, notes, summaries


def _is_note(row: Row, width: int) -> bool:
    first, *others = filter(None, row.cells)
    looks_like_text = (not others and width > 1) or len(row.cells) < width or _REMARK.match(first)
    return bool(looks_like_text) and not any(map(is_number, row.cells))


def _is_summary(row: Row, data_above: Row, summaries: Sequence[Row]) -> bool:
    """A word such as `sum` may be a workload's name too, so the row must also be unlike the data."""
    texts, texts_above = (
        {at for at, cell in enumerate(cells) if cell not in EMPTY and not is_number(cell)}
        for cells in (row.cells, data_above.cells)
    )
    words = {at for at in texts if row.cells[at].lower() in _SUMMARIES}
    if any(is_number(cell) for at, cell in enumerate(data_above.cells) if at in words):
        return True
    is_total = any(row.cells[at].lower().rstrip(":") in _TOTALS for at in words)
    follows_one = bool(summaries) and summaries[-1].line > data_above.line
    return texts == words and (len(texts_above) > len(texts) or is_total or follows_one)


def _skipped(grid: Grid, rows: Sequence[Row], why: str) -> Notice:
    text = quote(", ".join(filter(None, rows[0].cells)))
    more = f", and so were {len(rows) - 1:,} more" if len(rows) > 1 else ""
    return Notice("row_skipped", f"{grid.place(rows[0]).capitalize()} ({text}) was left out as {why}{more}.")
