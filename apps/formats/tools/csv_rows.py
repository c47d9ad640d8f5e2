"""The rows of a tool's own CSV, as it wrote them or as a spreadsheet saved them again."""

import csv
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, islice, pairwise

from apps.formats.tools.figures import NUMBER, Figure, figure, is_number, is_whole, number
from apps.formats.tools.log import Earlier, Log, Section
from apps.formats.tools.results import FailedRunError, cut_off
from apps.inputs.errors import InputError, TooLargeError, quote

# Two for each of the most measurements that an upload holds by default, as some rows are aggregates.
MAX_ROWS = 200_000
# Longer lines are no rows, which also keeps cells within what `csv` takes.
_MAX_CHARS = 20_000
# A line of this many cells is meant as a row, however many columns there are.
_SURE_CELLS = 8
_DELIMITER = "[,;\t]"
# A number whose last mark cannot stand between thousands.
_DECIMAL = re.compile(r"(?:\d[\d.,\s]{0,40}?(?!.\d{3}\Z)|0)([.,])\d++")
_UNCLEAR = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
# The column of a parameter, as JMH and hyperfine write it, and as a row names it.
PARAMETER_PREFIX = "parameter_"
_PARAMETER = re.compile(r"(param: |parameter[_ ])(.*)", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Row:
    section: Section
    # By the column's name in the style of `time_unit`. Empty if the row is cut off.
    cells: dict[str, str]

    @property
    def place(self) -> str:
        return self.section.place

    def text(self, column: str) -> str:
        if not self.cells:
            raise cut_off()
        return self.cells.get(column, "")

    def figure(self, column: str) -> Figure | None:
        return figure(cell) if (cell := self._matching(column, is_number)) else None

    def count(self, column: str) -> int | None:
        return int(number(cell)) if (cell := self._matching(column, is_whole)) else None

    @property
    def parameters(self) -> dict[str, str]:
        given = (name for name, cell in self.cells.items() if cell and name.startswith(PARAMETER_PREFIX))
        return {name.removeprefix(PARAMETER_PREFIX): self.cells[name] for name in given}

    def _matching(self, column: str, fits: Callable[[str], object]) -> str:
        cell = self.text(column)
        if cell and not fits(cell):
            raise FailedRunError(f"has {quote(cell)} in column {column}, which is not a number")
        return cell


def header(start: str) -> str:
    """The pattern, in lower case, of a header with a start such as `test,rps`, in any usual spelling."""
    first, *others = start.lower().replace("_", "[_ ]").split(",")
    return rf'{first}(?<![^\s"]{first})' + "".join(rf' ?"? ?{_DELIMITER} ?"? ?{name}' for name in others)


def has_header(log: Log, pattern: str) -> bool:
    """A search that ignores case is twenty times slower, and every upload is searched."""
    return bool(re.search(pattern, log.lowered))


def rows(log: Log, pattern: str, implied: str = "") -> Iterator[Row]:
    """Those below each header that matches, and under the header `implied` those above the first."""
    found = _rows(log, pattern, implied)
    listed = list(filter(None, islice(found, MAX_ROWS)))
    if any(True for _ in found):
        raise TooLargeError(f"the file holds over {MAX_ROWS:,} rows; upload it in parts")
    _ungroup([row.cells for row in listed])
    return iter(listed)


def _ungroup(table: list[dict[str, str]]) -> None:
    """Takes out the marks between thousands, where other numbers show which mark is the decimal one."""
    numeric = [(row, name) for row in table for name in row if not name.startswith(PARAMETER_PREFIX)]
    marks = {found[1] for row, name in numeric if (found := _DECIMAL.fullmatch(row[name]))}
    if len(marks) > 1 and (unclear := next((row[n] for row, n in numeric if _UNCLEAR.fullmatch(row[n])), "")):
        raise InputError(f"it has decimal points and decimal commas, so {quote(unclear)} is unclear; use one")
    if len(marks) != 1:
        return
    mark = marks.pop()
    between = f"[{',' if mark == '.' else '.'} \xa0\u202f]"
    grouped = re.compile(rf"[1-9]\d{{0,2}}(?:{between}\d{{3}})++(?:[{mark}]\d++)?")
    for row, name in numeric:
        if grouped.fullmatch(row[name]):
            row[name] = re.sub(between, "", row[name])


def _rows(log: Log, pattern: str, implied: str) -> Iterator[Row | None]:
    """With None for each header, so that these count towards the limit."""
    text = log.printed
    earlier = Earlier(text)
    headers = chain([None], re.finditer(rf"(?i:{pattern})[^\n]{{0,2000}}+", text), [None])
    for above, below in pairwise(headers):
        yield None
        delimiter, columns = _columns(above[0] if above else implied)
        if not delimiter:
            continue
        start, end = above.end() if above else 0, text.rfind("\n", 0, below.start()) if below else len(text)
        for line in _row_pattern(delimiter, min(len(columns), _SURE_CELLS)).finditer(text, start, end):
            yield Row(Section(line[0], line.start(), earlier), _named(line[1], delimiter, columns))


@lru_cache
def _columns(names: str) -> tuple[str, list[str]]:
    """The delimiter and the names. The match of a header starts within its first quotes."""
    between = re.search(_DELIMITER, names)
    if not between:
        return "", []
    cells = _cells(re.sub(r'^([^",;\t]*+)"', r"\1", names), between[0])
    return between[0], [column_name(cell) for cell in cells if cell]


def column_name(cell: str) -> str:
    """A parameter's name keeps its case, unless its prefix shows that the whole header's was changed."""
    if found := _PARAMETER.fullmatch(cell):
        return PARAMETER_PREFIX + (found[2] if found[1] in ("Param: ", "parameter_") else found[2].lower())
    return cell.lower().replace(" ", "_")


def _named(line: str, delimiter: str, columns: list[str]) -> dict[str, str]:
    cells = _cells(line, delimiter)
    if len(cells) < len(columns) or any(cells[len(columns) :]) or line.count('"') % 2:
        return {}
    return dict(zip(columns, cells, strict=False))


@lru_cache
def _row_pattern(delimiter: str, width: int) -> re.Pattern[str]:
    """Other output may stand around the rows, so a row starts with a quoted name or has `width` cells."""
    cell = rf"[^\n{delimiter}]*+{delimiter}"
    quoted = rf'"[^"\n]++(?:" ?{delimiter}|"?\Z)'
    wide = rf"(?=(?:{cell}){{{width - 1}}}|[^\n]*+\Z)"
    bare = rf'{wide}[^\n]*?{delimiter} ?"?{NUMBER}"? ?(?:{delimiter}|\n|\Z)'
    return re.compile(rf"\n(?=.{{3}}) *+((?={quoted}|{bare})[^\n]{{1,{_MAX_CHARS}}}+)")


def _cells(line: str, delimiter: str) -> list[str]:
    return [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))]
