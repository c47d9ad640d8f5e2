"""Where in a grid the table is: its header and data, without titles, totals and notes."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from apps.formats.errors import InputError, quote
from apps.formats.model import Notice
from apps.formats.tables.escaping import unescape
from apps.formats.tables.grid import Grid, Row
from apps.formats.tables.headers import label_role, metric_named, snake
from apps.formats.tables.numbers import EMPTY, is_number
from apps.formats.tables.units import PER_SECOND, unit_named

# The header is among this many rows.
HEAD_ROWS = 40
# A header is known by its first cells, which keeps the search quick in a wide grid.
HEAD_COLUMNS = 100

_TOTALS = {"total", "totals", "grand total", "subtotal", "overall", "average", "geomean", "geometric mean"}
# These may also be a workload's name, so they count only where a row is unlike the one above.
_SUMMARIES = _TOTALS | {"sum", "avg", "mean", "median", "min", "max", "stddev", "stdev", "std dev"}
_SUMMARIES |= {f"{word}:" for word in _SUMMARIES}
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
    scores = [(known_names(row.cells), sum(map(bool, row.cells))) for row in head]
    widths = Counter(_width(row) for row, (_, filled) in zip(head, scores, strict=True) if filled > 1)
    usual = max(widths, key=lambda width: (widths[width], width), default=0)
    spanning = (at for at, row in enumerate(head) if _width(row) >= usual and scores[at][1] > 1)
    best = scores.index(max(scores))
    names = scores[best][0]
    return best if names > 1 or (names and not wide) else next(spanning, best)


def find_table(grid: Grid, *, wide: bool) -> Table:
    if not grid.rows:
        raise InputError("The table is empty.")
    at = find_header(grid.rows[:HEAD_ROWS], wide=wide)
    header, below = grid.rows[at], grid.rows[at + 1 :]
    headers = [unescape(cell) for cell in header.cells]
    if below and _is_units(below[0]):
        units = (unit.strip("()[]") for unit in [*below[0].cells, *[""] * len(headers)])
        headers, below = [_with_unit(*pair) for pair in zip(headers, units, strict=False)], below[1:]
    rows, notes, summaries = _sort_rows(grid, header, below)
    if not rows:
        raise InputError(f"The table has a header in {grid.place(header)}, and no data below it.")
    above = [row for row in grid.rows[:at] if any(map(is_number, row.cells))]
    skipped = {"above the header": above, "a summary of other rows": summaries, "a note": notes}
    warnings = [_skipped(grid, rows, why) for why, rows in skipped.items() if rows]
    return Table(grid, headers, rows, notes, [*grid.warnings, *warnings])


def _width(row: Row) -> int:
    return max((at for at, cell in enumerate(row.cells, 1) if cell), default=0)


def _is_units(row: Row) -> bool:
    cells = [cell.strip("()[]") for cell in row.cells if cell not in EMPTY]
    has_unit = any(unit_named(cell) or PER_SECOND.search(cell) for cell in cells)
    return has_unit and not any(map(is_number, cells))


def _with_unit(header: str, unit: str) -> str:
    metric, measured = metric_named(header), unit_named(unit)
    if metric and measured and not metric.name.endswith(f"_{measured.suffix}"):
        raise InputError(f"The column {quote(header)} has the unit {quote(unit)} below it. Keep one of them.")
    return header if metric or label_role(header) or unit in EMPTY else f"{header} ({unit})"


def _sort_rows(grid: Grid, header: Row, below: Sequence[Row]) -> tuple[list[Row], list[Row], list[Row]]:
    """Data, notes and summaries. The header may be repeated, as when files are joined."""
    rows: list[Row] = []
    notes, summaries = [], []
    names = [cell.lower() for cell in header.cells]
    width, corner = _width(header), next(at for at, name in enumerate(names) if name)
    for row in below:
        lowered = [cell.lower().lstrip("\ufeff") for cell in row.cells]
        if lowered[:width] == names[:width]:
            continue
        if _is_note(row, width):
            notes.append(row)
        elif rows and not _SUMMARIES.isdisjoint(lowered) and _is_summary(row, rows[-1], row is below[-1]):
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


def _is_summary(row: Row, above: Row, last: bool) -> bool:
    texts, texts_above = (
        {at for at, cell in enumerate(cells) if cell not in EMPTY and not is_number(cell)}
        for cells in (row.cells, above.cells)
    )
    words = {at for at in texts if row.cells[at].lower() in _SUMMARIES}
    in_place_of_a_number = any(is_number(cell) for at, cell in enumerate(above.cells) if at in words)
    closes = last and any(row.cells[at].lower().rstrip(":") in _TOTALS for at in words)
    return in_place_of_a_number or (texts == words and (len(texts_above) > len(texts) or closes))


def _skipped(grid: Grid, rows: Sequence[Row], why: str) -> Notice:
    text = quote(", ".join(filter(None, rows[0].cells)))
    more = f", and so were {len(rows) - 1:,} more" if len(rows) > 1 else ""
    return Notice("row_skipped", f"{grid.place(rows[0]).capitalize()} ({text}) was left out as {why}{more}.")
