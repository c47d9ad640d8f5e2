"""What the kinds of workbook share: a sheet, its cells as text, and the limits on a file."""

import re
import zipfile
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime

from apps.formats.model import Limits
from apps.formats.tables.grid import CELLS_PER_MEASUREMENT, Row, Stored
from apps.inputs.errors import InputError, TooLargeError

# The last row of Excel and of LibreOffice.
MAX_ROWS = 2**20
# About 200,000 cells, which are read in a few seconds.
MAX_ELEMENTS = 500_000
# A sheet, a chart and a picture are each a part or two.
MAX_PARTS = 1000
# For a workbook that is within those limits and still slow, such as one whose sheets are all the same part.
MAX_CPU_SECONDS = 10
# A longer cell is a note, or is refused later as a name. Many cells may share one vast text.
MAX_CELL_CHARS = 1000

_FIXED_DECIMALS = re.compile(r"0\.0{1,15}")

# A merged cell's column, from 0, and its first and last row, from 1.
Merge = tuple[int, int, int]


@dataclass(frozen=True)
class Sheet:
    name: str
    visible: bool
    # Enough rows to tell whether it holds a table.
    head: Sequence[Row]
    rows: Callable[[], Sequence[Row]]


def too_large() -> TooLargeError:
    return TooLargeError("The workbook has too many cells or sheets. Save the results as CSV.")


def check_size(archive: zipfile.ZipFile, limits: Limits) -> None:
    parts = archive.infolist()
    # zipfile unpacks other kinds whole, whatever size they state.
    if any(part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for part in parts):
        raise zipfile.BadZipFile("unusual compression")
    if sum(part.file_size for part in parts) > limits.body_bytes:
        raise TooLargeError(f"The workbook unpacks to over {limits.body_bytes:,} bytes. Save it as CSV.")
    contents = (archive.open(part).read(part.file_size) for part in parts)
    if len(parts) > MAX_PARTS or sum(map(_elements, contents)) > MAX_ELEMENTS:
        raise too_large()


def _elements(xml: bytes) -> int:
    """An entity could stand for any number of them. defusedxml would refuse it too, but parses slowly."""
    # In UTF-16 each of these letters has a zero byte beside it.
    if b"<!ENTITY" in xml.replace(b"\0", b""):
        raise InputError(
            "A sheet or a picture declares XML entities, which are not read. Save the results as CSV."
        )
    return xml.count(b"<") - xml.count(b"</")


def cell_text(value: object, style: str = "") -> str:
    """`style` is a number's format, such as `0.00`."""
    if value is None:
        return ""
    if isinstance(value, int | float) and not isinstance(value, bool):
        # A workbook keeps 15 digits; further ones are the noise of a formula.
        return Stored(_padded(f"{value:.15g}", style))
    if isinstance(value, datetime):
        # A workbook stores a date as its midnight.
        return value.isoformat().removesuffix("T00:00:00")
    return str(value)[:MAX_CELL_CHARS].strip()


def _padded(number: str, style: str) -> str:
    """With the zeros that its style shows: as a tag, 5.10 is not 5.1."""
    if not _FIXED_DECIMALS.fullmatch(style) or not number[-1].isdigit() or "e" in number:
        return number
    whole, _, decimals = number.partition(".")
    return f"{whole}.{decimals.ljust(len(style) - 2, '0')}"


def completed(rows: Sequence[Row], merges: Iterable[Merge], limits: Limits) -> Sequence[Row]:
    """Makes all rows as wide as the widest, and repeats a merged cell in each row that it spans."""
    width = max((len(row.cells) for row in rows), default=0)
    budget = limits.measurements * CELLS_PER_MEASUREMENT - width * len(rows)
    lines = [row.line for row in rows]
    spans = [(column, bisect_left(lines, top), bisect_right(lines, bottom)) for column, top, bottom in merges]
    if sum(max(end - start, 0) for _, start, end in spans) > budget:
        raise TooLargeError("The sheet has too many cells. Save the results as CSV.")
    for row in rows:
        row.cells.extend([""] * (width - len(row.cells)))
    for column, start, end in spans:
        for row in rows[start + 1 : end] if column < width else ():
            row.cells[column] = rows[start].cells[column]
    return rows
