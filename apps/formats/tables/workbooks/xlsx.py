"""Excel workbooks (.xlsx)."""

import io
import re
import time
import warnings
import zipfile
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from typing import Any

from apps.formats.model import Limits
from apps.formats.source import Source
from apps.formats.tables.grid import MAX_COLUMNS, Row, collect
from apps.formats.tables.layout import HEAD_ROWS
from apps.formats.tables.workbooks.sheets import (
    MAX_CPU_SECONDS,
    MAX_ROWS,
    Sheet,
    cell_text,
    check_size,
    completed,
)
from apps.inputs.errors import InputError, TooLargeError, quote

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


def sheets(data: bytes, limits: Limits) -> list[Sheet]:
    # It loads 175 modules, which a server that never meets a workbook need not hold.
    import openpyxl

    file = _TimedFile(data)
    check_size(zipfile.ZipFile(file), limits)
    book = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
    return [
        Sheet(
            sheet.title,
            sheet.sheet_state == "visible",
            _head(sheet, limits),
            partial(_all_rows, sheet, limits),
        )
        for sheet in book.worksheets
    ]


def _head(sheet: Any, limits: Limits) -> list[Row]:
    """Cut to the columns that a table may have: only the sheet that is read must be within the limits."""
    rows = (Row(row.line, row.cells[:MAX_COLUMNS]) for row in islice(_rows(sheet), HEAD_ROWS))
    return collect(rows, limits)


def _rows(sheet: Any) -> Iterator[Row]:
    # The size that a sheet states may be wrong, or vast.
    sheet.reset_dimensions()
    for line, cells in enumerate(sheet.iter_rows(), 1):
        if line > MAX_ROWS:
            raise TooLargeError(f"The sheet {quote(sheet.title)} has over {MAX_ROWS:,} rows.")
        if cells:
            yield Row(line, ["" if c.value is None else cell_text(c.value, c.number_format) for c in cells])


def _all_rows(sheet: Any, limits: Limits) -> Sequence[Row]:
    from openpyxl.utils import column_index_from_string

    rows = collect(_rows(sheet), limits)
    with sheet._get_source() as file:
        xml = file.read()
    if formula := _UNCOMPUTED.search(xml):
        raise InputError(
            f"cell {formula[1].decode()}: its formula was never computed. "
            "Open the workbook in a spreadsheet program and save it."
        )
    merges = (
        (column_index_from_string(column.decode()) - 1, int(top), int(bottom))
        for column, top, bottom in _MERGED.findall(xml)
    )
    return completed(rows, merges, limits)
