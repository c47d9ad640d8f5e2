"""Text with commas, semicolons, tabs, bars or spaces between its cells."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from itertools import islice

from apps.formats import vmstat
from apps.formats.model import Hints, Limits
from apps.formats.source import Source
from apps.formats.tables import aligned
from apps.formats.tables.grid import Grid, Row, collect
from apps.formats.tables.layout import HEAD_ROWS, find_header, known_names
from apps.formats.tables.numbers import is_figure, split
from apps.inputs.errors import InputError, TooLargeError

DELIMITERS = ",;\t|"
# Enough for a title, the widest header and a few rows.
HEAD_CHARS = 2**16
# Excel may save all its million rows, empty. More delimiters than that would take seconds to pass over.
MAX_DELIMITERS = 10_000_000

_BOX_BARS = re.compile("[│┃║]")
_BOX_RULE = re.compile("[─-╿| ]+")
_BINARY = re.compile("[\x00-\x08]")


def detects(source: Source) -> bool:
    """A header with rows of numbers in step below it, or one whose names leave no doubt."""
    rows = head(source)
    at = find_header(rows) if rows else 0
    if not rows or any(_BINARY.search("".join(row.cells)) for row in rows[: at + 1]):
        return False
    header, below = rows[at].cells, rows[at + 1 :]
    in_step = [row.cells for row in below if len(row.cells) == len(header)]
    has_numbers = any(is_figure(cell) for cells in in_step for cell in cells)
    if len(header) == 1:
        return has_numbers and known_names(header) > 0
    if names := known_names(header):
        return bool(in_step) or (names > 1 and names * 2 >= len(header))
    return has_numbers and len(in_step) * 2 > len(below)


def loader(source: Source, limits: Limits) -> Callable[[Hints], Grid]:
    delimiter, _ = _sniff(source)
    if source.text.count(delimiter) + source.text.count("\n") > MAX_DELIMITERS:
        raise TooLargeError(f"The table has over {MAX_DELIMITERS:,} cells, counting empty ones.")
    rows = collect(_rows(source.text, delimiter, strict=True), limits)
    grid = Grid(rows, semicolons=delimiter == ";", file_name=source.name)
    return lambda hints: grid


def head(source: Source) -> list[Row]:
    """The first rows."""
    return _sniff(source)[1]


def _sniff(source: Source) -> tuple[str, list[Row]]:
    """The delimiter that gives the most telling header, and the first rows as it cuts them."""
    start = source.text[: len(source.text) - len(source.text.lstrip("\n")) + HEAD_CHARS]
    cuts = {delimiter: _head(start, delimiter) for delimiter in DELIMITERS}
    best = max(cuts.items(), key=lambda cut: _fit(cut[1]))
    if sum(len(row.cells) > 1 for row in best[1]) * 2 <= len(best[1]) and not vmstat.detects(source):
        for spaces in aligned.SPACES:
            if aligned.is_table(rows := _head(start, spaces)):
                return spaces, rows
    return best


def _head(text: str, delimiter: str) -> list[Row]:
    return list(islice(_rows(text, delimiter, strict=False), HEAD_ROWS))


def _fit(rows: list[Row]) -> tuple[int, ...]:
    if not rows:
        return ()
    header = rows[find_header(rows)].cells
    in_step = sum(len(row.cells) == len(header) for row in rows)
    # Under the wrong delimiter, a title may pass for the header of one column.
    names = known_names(header) if len(header) > 1 or any(split(row.cells[0]) for row in rows) else 0
    return names, len(header) > 1, in_step, len(header)


def _rows(text: str, delimiter: str, *, strict: bool) -> Iterator[Row]:
    if delimiter in aligned.SPACES:
        return aligned.rows(text, delimiter)
    return _delimited_rows(_BOX_BARS.sub("|", text) if delimiter == "|" else text, delimiter, strict=strict)


def _delimited_rows(text: str, delimiter: str, *, strict: bool) -> Iterator[Row]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=strict)
    trim = _without_emphasis if delimiter == "|" else str.strip
    line = 1
    try:
        for cells in reader:
            if any(cells) and not _is_decoration(cells, delimiter):
                yield Row(line, list(map(trim, cells)))
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"line {line}: a quotation mark is unclosed or a cell too long ({error})") from None


def _without_emphasis(cell: str) -> str:
    """A Markdown table often has its header or its best figures in bold, and names as code."""
    cell = cell.strip()
    for mark in ("**", "`"):
        if cell.startswith(mark) and cell.endswith(mark) and cell.count(mark) == 2 and cell.strip(mark):
            cell = cell.strip(mark)
    return cell


def _is_decoration(cells: list[str], delimiter: str) -> bool:
    """Excel's hint of the delimiter, a code fence, or a rule of a Markdown, psql or DuckDB table."""
    text = "".join(cells) if delimiter == "|" or len(cells) <= 2 else ""
    is_rule = ("---" in text and not text.strip("-+|:= ")) or _BOX_RULE.fullmatch(text)
    return text[:4].lower() == "sep=" or text[:3] == "```" or bool(is_rule)
