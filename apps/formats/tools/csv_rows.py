"""The rows of a tool's own CSV, as it wrote them or as a spreadsheet saved them again."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice, pairwise

from apps.formats.errors import TooLargeError, quote
from apps.formats.tools.figures import COUNT, NUMBER, Figure, figure
from apps.formats.tools.log import Earlier, Log, Section
from apps.formats.tools.results import FailedRunError, cut_off

# Two for each of the most measurements that an upload holds by default, as some rows are aggregates.
MAX_ROWS = 200_000
# Longer lines are no rows, which also keeps cells within what `csv` takes.
_MAX_CHARS = 20_000
_DELIMITER = "[,;\t]"


@dataclass(frozen=True)
class Row:
    section: Section
    # By column. Empty if the row is cut off.
    cells: dict[str, str]

    @property
    def place(self) -> str:
        return self.section.place

    def text(self, column: str) -> str:
        if not self.cells:
            raise cut_off()
        return self.cells.get(column, "")

    def figure(self, column: str) -> Figure | None:
        return figure(cell) if (cell := self._matching(column, NUMBER)) else None

    def count(self, column: str) -> int | None:
        return int(cell) if (cell := self._matching(column, COUNT)) else None

    def _matching(self, column: str, pattern: str) -> str:
        cell = self.text(column)
        if cell and not re.fullmatch(pattern, cell):
            raise FailedRunError(f"has {quote(cell)} in column {column}, which is not a number")
        return cell


def header(first: str, *others: str) -> str:
    """The pattern of a header that starts with these columns."""
    return rf'{first}(?<![^\s"]{first})' + "".join(rf' ?"? ?{_DELIMITER} ?"? ?{name}' for name in others)


def has_header(log: Log, pattern: str) -> bool:
    return bool(re.search(pattern, log.printed))


def rows(log: Log, pattern: str, implied: str = "") -> Iterator[Row]:
    """Those below each header that matches, and under the header `implied` those above the first."""
    found = _rows(log.printed, pattern, implied)
    yield from filter(None, islice(found, MAX_ROWS))
    if any(True for _ in found):
        raise TooLargeError(f"the file holds over {MAX_ROWS:,} rows; upload it in parts")


def _rows(text: str, pattern: str, implied: str) -> Iterator[Row | None]:
    """With None for each header, so that these count towards the limit."""
    earlier = Earlier(text)
    headers = chain([None], re.finditer(rf"{pattern}[^\n]{{0,2000}}+", text), [None])
    for above, below in pairwise(headers):
        yield None
        names = re.sub(r'^([^",;\t]*+)"', r"\1", above[0]).rstrip() if above else implied
        if not (between := re.search(_DELIMITER, names)):
            continue
        columns = list(filter(None, _cells(names, between[0])))
        end = text.rfind("\n", 0, below.start()) if below else len(text)
        for line in _row_pattern(between[0], len(columns)).finditer(text, above.end() if above else 0, end):
            cells = _cells(line[1], between[0])
            whole = (
                len(cells) >= len(columns) and not any(cells[len(columns) :]) and line[1].count('"') % 2 == 0
            )
            yield Row(
                Section(line[0], line.start(), earlier),
                dict(zip(columns, cells, strict=False)) if whole else {},
            )


def _row_pattern(delimiter: str, width: int) -> re.Pattern[str]:
    """Other output may stand around the rows, so a row starts with a quoted name or has a cell a column."""
    cell = rf"[^\n{delimiter}]*+{delimiter}"
    quoted = rf'"[^"\n]++(?:" ?{delimiter}|"?\Z)'
    bare = (
        rf'(?=[^\n]*?{delimiter} ?"?{NUMBER}"? ?(?:{delimiter}|\n|\Z))(?:(?:{cell}){{{width - 1}}}|[^\n]*+\Z)'
    )
    return re.compile(rf"\n(?=.{{3}}) *+((?={quoted}|{bare})[^\n]{{1,{_MAX_CHARS}}}+)")


def _cells(line: str, delimiter: str) -> list[str]:
    return [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))]
