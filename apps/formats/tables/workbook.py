"""Excel workbooks (.xlsx)."""

import io
import re
import time
import warnings
import zipfile
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import islice
from typing import Any

from apps.formats.model import Hints, Limits
from apps.formats.source import Source
from apps.formats.tables.grid import CELLS_PER_MEASUREMENT, Grid, Row, Stored, collect
from apps.formats.tables.layout import HEAD_ROWS, find_header, known_names
from apps.inputs.errors import InputError, TooLargeError, quote
from apps.inputs.notices import Notice

# Excel's own last row.
MAX_ROWS = 2**20
# About 200,000 cells, which openpyxl reads in a few seconds.
MAX_ELEMENTS = 500_000
# A sheet, a chart and a picture are each a part or two.
MAX_PARTS = 1000
# For a workbook that is within those limits and still slow, such as one whose sheets are all the same part.
MAX_CPU_SECONDS = 10
# A longer cell is a note, or is refused later as a name. Many cells may share one vast text.
MAX_CELL_CHARS = 1000
# A message lists no more than these.
SHOWN_SHEETS = 30

_FIXED_DECIMALS = re.compile(r"0\.0{1,15}")
# openpyxl's streaming reader passes over both of these.
_MERGED = re.compile(rb'mergeCell ref="([A-Z]{1,3})(\d{1,7}):[A-Z]{1,3}(\d{1,7})"')
_UNCOMPUTED = re.compile(rb'<c r="(\w+)"(?![^<>]*t="str")[^<>]*><f[^<>]*>[^<]*</f>(?:<v ?/>|<v></v>)?</c>')


# It warns of what it would lose on saving, and nothing is saved here.
warnings.filterwarnings("ignore", module="openpyxl")


class _TimedFile(io.BytesIO):
    """Stops openpyxl, which reads as it parses, once its time is up."""

    def __init__(self, data: bytes) -> None:
        super().__init__(data)
        self.deadline = time.thread_time() + MAX_CPU_SECONDS

    def read(self, size: int | None = -1, /) -> bytes:
        if time.thread_time() > self.deadline:
            raise TooLargeError("The workbook takes too long to read. Save the results as CSV.")
        return super().read(size)


def detects(source: Source) -> bool:
    return source.is_zip and b"xl/workbook" in source.data


def read(source: Source, hints: Hints) -> Grid:
    # It loads 175 modules, which a server that never meets a workbook need not hold.
    import openpyxl

    file = _TimedFile(source.data)
    try:
        _check_size(zipfile.ZipFile(file), hints.limits)
        book = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
        return _read_sheet(book.worksheets, hints)
    except InputError:
        raise
    # A damaged file makes zipfile, zlib, the XML parser and openpyxl raise errors of a dozen types.
    except Exception as error:
        raise InputError(f"This is not a readable .xlsx workbook: {quote(error)}. Save it again.") from error


def _check_size(archive: zipfile.ZipFile, limits: Limits) -> None:
    parts = archive.infolist()
    # zipfile unpacks other kinds whole, whatever size they state.
    if any(part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for part in parts):
        raise zipfile.BadZipFile("unusual compression")
    if sum(part.file_size for part in parts) > limits.body_bytes:
        raise TooLargeError(f"The workbook unpacks to over {limits.body_bytes:,} bytes. Save it as CSV.")
    contents = (archive.open(part).read(part.file_size) for part in parts)
    if len(parts) > MAX_PARTS or sum(map(_elements, contents)) > MAX_ELEMENTS:
        raise TooLargeError("The workbook has too many cells or sheets. Save the results as CSV.")


def _elements(xml: bytes) -> int:
    """An entity could stand for any number of them. defusedxml would refuse it too, but parses slowly."""
    # In UTF-16 each of these letters has a zero byte beside it.
    if b"<!ENTITY" in xml.replace(b"\0", b""):
        raise InputError(
            "A sheet or a picture declares XML entities, which are not read. Save the results as CSV."
        )
    return xml.count(b"<") - xml.count(b"</")


def _read_sheet(sheets: Sequence[Any], hints: Hints) -> Grid:
    """The sheet that was asked for, else the only one with a table."""
    names = ", ".join(quote(sheet.title) for sheet in sheets[:SHOWN_SHEETS])
    if hints.sheet:
        sheets = [sheet for sheet in sheets if sheet.title.strip().lower() == hints.sheet.strip().lower()]
        if not sheets:
            raise InputError(f"There is no sheet {quote(hints.sheet)}. The workbook has {names}.")
    else:
        sheets = [sheet for sheet in sheets if sheet.sheet_state == "visible"]
    heads = [(sheet, collect(islice(_rows(sheet), HEAD_ROWS), hints.limits)) for sheet in sheets]
    filled = [sheet for sheet, head in heads if head]
    tables = [sheet for sheet, head in heads if head and known_names(head[find_header(head)].cells)] or filled
    if len(tables) > 1:
        raise InputError(f"Several sheets hold a table. Choose one of {names} with the field sheet.")
    if not tables:
        raise InputError("The workbook is empty.")
    (sheet,) = tables
    rows = collect(_rows(sheet), hints.limits)
    _complete(sheet, rows, hints.limits)
    only = Notice("sheets_skipped", f"Only the sheet {quote(sheet.title)} was read, of {names}.")
    return Grid(rows, row_word="row", warnings=[only] if len(filled) > 1 else [])


def _rows(sheet: Any) -> Iterator[Row]:
    # The size that a sheet states may be wrong, or vast.
    sheet.reset_dimensions()
    for line, cells in enumerate(sheet.iter_rows(), 1):
        if line > MAX_ROWS:
            raise TooLargeError(f"The sheet {quote(sheet.title)} has over {MAX_ROWS:,} rows.")
        if cells:
            yield Row(line, [_text(cell) for cell in cells])


def _text(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if type(value) in (int, float):
        # A workbook keeps 15 digits; further ones are the noise of a formula.
        return Stored(_padded(f"{value:.15g}", cell.number_format))
    if isinstance(value, datetime):
        # A workbook stores a date as its midnight.
        return value.isoformat().removesuffix("T00:00:00")
    return str(value)[:MAX_CELL_CHARS].strip()


def _padded(number: str, style: str) -> str:
    """With the zeros that its style shows: as a tag, 5.10 is not 5.1."""
    if not _FIXED_DECIMALS.fullmatch(style) or "e" in number:
        return number
    whole, _, decimals = number.partition(".")
    return f"{whole}.{decimals.ljust(len(style) - 2, '0')}"


def _complete(sheet: Any, rows: Sequence[Row], limits: Limits) -> None:
    """Makes all rows as wide as the widest, and repeats a merged cell in each row that it spans."""
    from openpyxl.utils import column_index_from_string

    with sheet._get_source() as file:
        xml = file.read()
    if formula := _UNCOMPUTED.search(xml):
        raise InputError(
            f"cell {formula[1].decode()}: its formula was never computed. "
            "Open the workbook in a spreadsheet program and save it."
        )
    width = max(len(row.cells) for row in rows)
    budget = limits.measurements * CELLS_PER_MEASUREMENT - width * len(rows)
    lines = [row.line for row in rows]
    merges = [
        (column_index_from_string(column.decode()) - 1, int(top), int(bottom))
        for column, top, bottom in _MERGED.findall(xml)
    ]
    spans = [(column, bisect_left(lines, top), bisect_right(lines, bottom)) for column, top, bottom in merges]
    if sum(max(end - start, 0) for _, start, end in spans) > budget:
        raise TooLargeError("The sheet has too many cells. Save the results as CSV.")
    for row in rows:
        row.cells.extend([""] * (width - len(row.cells)))
    for column, start, end in spans:
        for row in rows[start + 1 : end] if column < width else ():
            row.cells[column] = rows[start].cells[column]
