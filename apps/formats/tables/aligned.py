"""Columns with spaces between them, as gnuplot reads them and as programs print them."""

import io
import re
from collections.abc import Iterator, Sequence
from itertools import islice

from apps.formats.tables.grid import MAX_COLUMNS, Row
from apps.formats.tables.numbers import is_number

# Where two spaces part the columns, one may stand within a name.
SPACES = {"  ": re.compile(r"\s{2,}|\t"), " ": re.compile(r"\s+")}
_WORD = re.compile(r'"([^"]{0,300}+)"(?!\S)|(\S+)')


def rows(text: str, spaces: str) -> Iterator[Row]:
    """The last comment before the data is their header, if it has a word for each column."""
    comment, begun = None, False
    for line, content in enumerate(map(str.strip, io.StringIO(text)), 1):
        if not content.strip("-=+ "):
            continue
        cells = _cells(content.lstrip("# \t"), spaces)
        if content.startswith("#"):
            comment = Row(line, cells) if any(cells) else comment
            continue
        if comment and not begun and len(comment.cells) == len(cells) and any(map(is_number, cells)):
            yield comment
        begun = True
        yield Row(line, cells)


def _cells(line: str, spaces: str) -> list[str]:
    """gnuplot takes a name with a space in quotation marks."""
    if '"' not in line:
        return SPACES[spaces].split(line, maxsplit=MAX_COLUMNS)
    return [word[1] or word[2] or "" for word in islice(_WORD.finditer(line), MAX_COLUMNS + 1)]


def is_table(head: Sequence[Row]) -> bool:
    """Any log has spaces, so all rows but a title must be in step, and many columns hold numbers."""
    widths = [len(row.cells) for row in head]
    body = head[1:] if len(head) > 2 and widths[0] != widths[1] else head
    if len(body) < 2 or len({len(row.cells) for row in body}) > 1 or widths[-1] < 2:
        return False
    columns = list(zip(*(row.cells for row in body[1:]), strict=True))
    numeric = sum(all(map(is_number, column)) for column in columns)
    return numeric > 0 and numeric * 3 >= len(columns) and not any(c.endswith(":") for c in body[-1].cells)
