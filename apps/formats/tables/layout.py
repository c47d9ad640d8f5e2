"""Where in a grid the table is: its header and data, without titles, totals and notes."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import multimode

from apps.formats.model import Hints
from apps.formats.tables.escaping import unescape
from apps.formats.tables.grid import Grid, Row
from apps.formats.tables.headers import (
    MAX_CHARS,
    Role,
    detail,
    is_repeat,
    label_role,
    metric_named,
    names_workload,
    snake,
    thread_count,
)
from apps.formats.tables.numbers import DASHES, EMPTY, estimate, is_figure, is_number, split
from apps.formats.tables.units import PER_SECOND, unit_named
from apps.inputs.errors import DoubtError, InputError, quote
from apps.inputs.notices import Notice

# The header is among this many rows.
HEAD_ROWS = 40
# A header is known by its first cells, which keeps the search quick in a wide grid.
HEAD_COLUMNS = 100

_TOTALS = {"total", "totals", "grand total", "subtotal", "overall", "aggregated", "average"}
_TOTALS |= {"geomean", "geo mean", "geo. mean", "geometric mean", "harmonic mean"}
# Of the rows above them. Each may as well be a workload or a metric.
_COMPARISONS = {
    word + unit
    for word in ("slowdown", "speedup", "loss", "gain", "difference", "diff", "change", "ratio", "overhead")
    for unit in ("", " %", " (%)")
}
SUMMARIES = (
    _TOTALS | _COMPARISONS | {"sum", "avg", "mean", "median", "min", "max", "stddev", "stdev", "std dev"}
)
SUMMARIES |= {f"{word}:" for word in SUMMARIES}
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
    # None in a table that has no header.
    header: Row | None
    # What stands above the header, and the names of the sheet and the file.
    title: str
    _filled: dict[int, list[str]] = field(default_factory=dict, repr=False)
    _groups: dict[tuple[int, ...], list[int]] = field(default_factory=dict, repr=False)

    def cells(self, index: int) -> list[str]:
        return [row.cells[index] for row in self.rows]

    def filled(self, index: int) -> list[str]:
        """A column's different cells, without the empty ones. `NA` may be a tag's value."""
        if index not in self._filled:
            blank = DASHES if label_role(self.headers[index]) in (Role.TAG, Role.WORKLOAD) else EMPTY
            self._filled[index] = [cell for cell in dict.fromkeys(self.cells(index)) if cell not in blank]
        return self._filled[index]

    def groups(self, indexes: tuple[int, ...]) -> list[int]:
        """For each row, a number that it shares with the rows that agree with it in these columns."""
        if indexes not in self._groups:
            seen: dict[tuple[str, ...], int] = {}
            keys = (tuple(row.cells[at] for at in indexes) for row in self.rows)
            self._groups[indexes] = [seen.setdefault(key, len(seen)) for key in keys]
        return self._groups[indexes]

    def numbers(self, index: int) -> list[float]:
        """Some of a column's numbers, to guess by."""
        return [number for cell in self.filled(index)[:HEAD_ROWS] if (number := estimate(cell)) is not None]

    @property
    def corner(self) -> int:
        """The first column that holds anything."""
        return next((index for index in range(len(self.headers)) if self.filled(index)), 0)

    def name(self, index: int) -> str:
        return f"the column {quote(self.headers[index]) if self.headers[index] else index + 1}"

    def bare_name(self, index: int) -> str:
        return quote(self.headers[index] or index + 1)[1:-1]

    def fault(self, row: Row, index: int, problem: object) -> InputError:
        message = (
            f"{self.grid.place(row)}: {quote(row.cells[index])} in column {self.bare_name(index)} {problem}"
        )
        return (
            DoubtError(message, problem.proposal) if isinstance(problem, DoubtError) else InputError(message)
        )


def known_names(cells: Sequence[str]) -> int:
    return sum(
        bool(label_role(cell) or metric_named(cell) or snake(cell) in ("metric", "value"))
        for cell in cells[:HEAD_COLUMNS]
        if cell and not is_figure(cell)
    )


def find_header(head: Sequence[Row], *, wide: bool = False) -> int:
    """The row with the most known names. In a wide table, the first that spans the data."""
    ranks = [_rank(row.cells) for row in head]
    best = ranks.index(max(ranks))
    _, names, _ = ranks[best]
    below = head[best + 1].cells if best + 1 < len(head) else []
    if _grouped(head[best].cells, below) and (ranks[best + 1][1] or any(map(is_repeat, below))):
        return best + 1
    widths = {at: _width(row) for at, row in enumerate(head) if sum(map(bool, row.cells)) > 1}
    # Remarks beside the last number may have no header.
    usual = max(multimode(_last_number(head[at]) or width for at, width in widths.items()), default=0)
    # A title such as `Latency (ms)` has a known name too.
    is_title = best not in widths and _width(head[best]) < usual
    if (names and not wide and not is_title) or (names > 1 and widths[best] >= usual):
        return best
    return next((at for at, width in widths.items() if width >= usual), best)


def _rank(cells: Sequence[str]) -> tuple[bool, int, int]:
    """Data may hold known names too, as a column of metrics does, but it has numbers beside them."""
    names, filled = known_names(cells), sum(map(bool, cells))
    all_words = filled > 1 and not any(map(is_number, cells[:HEAD_COLUMNS]))
    if all_words and not names and not any(map(is_figure, cells[:HEAD_COLUMNS])):
        names = int(any(map(names_workload, cells[:HEAD_COLUMNS])))
    return names > 0 and all_words, names, filled


def find_table(grid: Grid, hints: Hints) -> Table:
    if not grid.rows:
        raise InputError("The table is empty.")
    if hints.header == "none":
        return _without_header(grid)
    at = _header_at(grid, hints)
    header, below = grid.rows[at], grid.rows[at + 1 :]
    headers = [unescape(cell) for cell in header.cells]
    if len(below) > 1 and _is_units(below[0], below[1]):
        units = (unit.strip("()[]") for unit in [*below[0].cells, *[""] * len(headers)])
        headers, below = [_with_unit(*pair) for pair in zip(headers, units, strict=False)], below[1:]
    above = grid.rows[:at]
    if above and (grouped := _grouped(above[-1].cells, headers)):
        headers, above = grouped, above[:-1]
    rows, notes, summaries = _sort_rows(grid, header.cells, _width(header), below)
    if not rows:
        message = f"The table has a header in {grid.place(header)}, and no data below it."
        is_data = not hints.header and any(map(is_number, header.cells)) and not known_names(header.cells)
        raise DoubtError(message, {"header": "none"}) if is_data else InputError(message)
    _join_times(headers, rows)
    headers[0], across = _split_corner(headers)
    headers = _turned(headers, rows)
    warnings = _skipped_rows(grid, [row for row in above if any(map(is_number, row.cells))], summaries, notes)
    return Table(grid, headers, rows, notes, warnings, header, f"{across}\n{_title(grid, above)}".strip())


def _header_at(grid: Grid, hints: Hints) -> int:
    if not hints.header:
        return find_header(grid.rows[:HEAD_ROWS], wide=bool(hints.columns or hints.metric))
    at = next((at for at, row in enumerate(grid.rows) if row.line == int(hints.header)), None)
    if at is None:
        raise InputError(f"header: {grid.row_word} {hints.header} is empty, or past the end of the table.")
    return at


def _without_header(grid: Grid) -> Table:
    width = max(multimode(len(row.cells) for row in grid.rows[:HEAD_ROWS]))
    rows, notes, summaries = _sort_rows(grid, [""] * width, width, grid.rows)
    if not rows:
        raise InputError("The table has no numbers.")
    warnings = _skipped_rows(grid, [], summaries, notes)
    return Table(grid, [""] * width, rows, notes, warnings, None, _title(grid, notes))


def _title(grid: Grid, rows: Sequence[Row]) -> str:
    texts = (" ".join(filter(None, row.cells))[:MAX_CHARS] for row in rows[:HEAD_ROWS])
    return "\n".join([*texts, grid.sheet, grid.file_name]).strip()


def _grouped(above: Sequence[str], headers: Sequence[str]) -> list[str] | None:
    """`4.4,,4.9,` above `QPS,TPS,QPS,TPS`, or the other way round, gives `4.4 (QPS)` and so on.

    So do `Run 1,Run 2,Run 1,Run 2`.
    """
    counts = Counter(headers)
    if sum(map(bool, above)) < 2 or len(counts) == len(headers):
        return None
    joined, group, has_repeats = [], "", any(map(is_repeat, headers))
    for at, header in enumerate(headers):
        group = (above[at] if at < len(above) else "") or group
        if not header and at < len(above):
            joined.append(above[at])
        elif not header or counts[header] == 1 or not group or (detail(header) and not has_repeats):
            joined.append(header)
        elif has_repeats:
            joined.append(f"{group} ({header})")
        elif bool(metric_named(header)) == bool(metric_named(group)):
            return None
        else:
            joined.append(f"{group} ({header})" if metric_named(header) else f"{header} ({group})")
    changed = [new for new, old in zip(joined, headers, strict=True) if old and new != old]
    return joined if len(set(changed)) == len(changed) >= 4 else None


def _split_corner(headers: Sequence[str]) -> tuple[str, str]:
    """`Threads \\ Kernel` names both what the rows are, and what the other headers are."""
    corner, *others = headers
    parts = [part.strip() for part in re.split(r"[\\/]", corner[:MAX_CHARS])]
    if len(parts) != 2 or metric_named(corner) or not any(label_role(p) or names_workload(p) for p in parts):
        return corner, ""
    down, across = parts
    if [label_role(part) for part in parts].count(Role.CONCURRENCY) == 1:
        is_across = None not in map(thread_count, others[:2])
        return (across, down) if is_across == (label_role(down) is Role.CONCURRENCY) else (down, across)
    return (down, across) if "\\" in corner else (corner, "")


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


def _last_number(row: Row) -> int:
    return next((at for at in range(len(row.cells), 1, -1) if is_figure(row.cells[at - 1])), 0)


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


def _sort_rows(
    grid: Grid, header: Sequence[str], width: int, below: Sequence[Row]
) -> tuple[list[Row], list[Row], list[Row]]:
    """Data, notes and summaries. The header may be repeated, as when files are joined."""
    rows: list[Row] = []
    notes: list[Row] = []
    summaries: list[Row] = []
    names = [cell.lower() for cell in header]
    corner = next((at for at, name in enumerate(names) if name), None)
    for row in below:
        lowered = [cell.lower() for cell in row.cells]
        lowered[0] = lowered[0].lstrip("\ufeff")
        if lowered[:width] == names[:width]:
            continue
        if _is_note(row, width):
            notes.append(row)
        elif rows and not SUMMARIES.isdisjoint(lowered) and _is_summary(row, header, rows[-1], summaries):
            summaries.append(row)
        elif corner is not None and _repeats_corner(lowered, names, corner):
            raise InputError(f"{grid.place(row)} starts a second table. Upload each table on its own.")
        elif len(row.cells) < width or any(row.cells[len(names) :]):
            raise InputError(
                f"{grid.place(row)} has {len(row.cells)} cells, but the table has {len(names)} columns. "
                "Give every column a cell, and put quotation marks round a cell that holds the delimiter."
            )
        else:
            row.cells.extend([""] * (len(names) - len(row.cells)))
            rows.append(row)
    return rows, notes, summaries


def _repeats_corner(cells: Sequence[str], names: Sequence[str], corner: int) -> bool:
    """In a table with no header, the first row's text recurs beside numbers, as it does in that row."""
    if list(cells[corner : corner + 1]) != [names[corner]] or is_number(names[corner]):
        return False
    return bool(known_names(names)) or not any(map(is_number, names))


def _is_note(row: Row, width: int) -> bool:
    first, *others = filter(None, row.cells)
    looks_like_text = (not others and width > 1) or len(row.cells) < width or _REMARK.match(first)
    return bool(looks_like_text) and not any(map(is_number, row.cells))


def _is_summary(row: Row, header: Sequence[str], data_above: Row, summaries: Sequence[Row]) -> bool:
    """A word such as `sum` may be a workload's name too, so the row must also be unlike the data."""
    texts, texts_above = (
        {at for at, cell in enumerate(cells) if cell not in EMPTY and not is_figure(cell.rstrip("%x× "))}
        for cells in (row.cells, data_above.cells)
    )
    words = {at for at in texts if row.cells[at].lower() in SUMMARIES}
    if any(is_number(cell) for at, cell in enumerate(data_above.cells) if at in words):
        return True
    is_total = any(row.cells[at].lower().rstrip(":") in _TOTALS for at in words)
    is_of_tag = any(label_role(name) is Role.TAG for at, name in enumerate(header) if at in words)
    compares = any(row.cells[at].lower().rstrip(":") in _COMPARISONS for at in words) and (
        is_of_tag or (_has_proportion(row) and not _has_proportion(data_above))
    )
    follows_one = bool(summaries) and summaries[-1].line > data_above.line
    return texts == words and (len(texts_above) > len(texts) or is_total or compares or follows_one)


def _has_proportion(row: Row) -> bool:
    return any(cell.endswith(("%", "x", "×")) and is_number(cell[:-1].strip()) for cell in row.cells)


def _skipped_rows(
    grid: Grid, above: Sequence[Row], summaries: Sequence[Row], notes: Sequence[Row]
) -> list[Notice]:
    skipped = {"above the header": above, "a summary of other rows": summaries, "a note": notes}
    return [*grid.warnings, *(_skipped(grid, rows, why) for why, rows in skipped.items() if rows)]


def _skipped(grid: Grid, rows: Sequence[Row], why: str) -> Notice:
    text = quote(", ".join(filter(None, rows[0].cells)))
    more = f", and so were {len(rows) - 1:,} more" if len(rows) > 1 else ""
    return Notice("row_skipped", f"{grid.place(rows[0]).capitalize()} ({text}) was left out as {why}{more}.")
