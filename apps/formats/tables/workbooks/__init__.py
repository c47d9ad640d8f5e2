"""Spreadsheet files. A module for each kind gives its sheets; this one chooses the sheet to read.

python-calamine would read all three kinds, but it gives `#DIV/0!` as an empty cell and the kernel 5.10 as
5.1, and two cells far apart make it abort the process (tafia/calamine#693).
"""

import html
import io
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from typing import NamedTuple

from apps.formats.model import Hints, Limits
from apps.formats.source import Source
from apps.formats.tables.grid import Grid, Row
from apps.formats.tables.layout import find_header, known_names
from apps.formats.tables.numbers import is_number
from apps.formats.tables.workbooks import ods, xls, xlsx
from apps.formats.tables.workbooks.sheets import Sheet, check_size
from apps.inputs.errors import DoubtError, InputError, quote
from apps.inputs.notices import Notice

# A message lists no more than these.
SHOWN_SHEETS = 30


class Kind(NamedTuple):
    detects: Callable[[Source], bool]
    sheets: Callable[[bytes, Limits], Sequence[Sheet]]


# By the ending of their files' names.
KINDS = {
    "xlsx": Kind(xlsx.detects, xlsx.sheets),
    "ods": Kind(ods.detects, ods.sheets),
    "xls": Kind(xls.detects, xls.sheets),
}


def kind_of(source: Source) -> str | None:
    return next((name for name, kind in KINDS.items() if kind.detects(source)), None)


def loader(source: Source, limits: Limits) -> Callable[[Hints], Grid]:
    if not (kind := kind_of(source)):
        raise InputError("This is not an .xlsx, .ods or .xls workbook.")
    with _refusing_damage(kind):
        sheets = KINDS[kind].sheets(source.data, limits)

    @cache
    def load(name: str) -> Grid:
        with _refusing_damage(kind):
            return _read_sheet(sheets, name, source.name)

    return lambda hints: load(hints.sheet)


def all_rows(source: Source, limits: Limits) -> dict[str, Sequence[Row]]:
    """Of each sheet, hidden ones too. Of one that cannot be read whole, the first."""
    kind = kind_of(source) or "xlsx"
    with _refusing_damage(kind):
        sheets = KINDS[kind].sheets(source.data, limits)
    found = {sheet.name: sheet.head for sheet in sheets}
    for sheet in sheets:
        with suppress(InputError), _refusing_damage(kind):
            found[sheet.name] = sheet.rows()
    return found


def strings(source: Source, limits: Limits) -> bytes:
    """All the text in a workbook, with its comments, links and connections, and much else."""
    if not source.is_zip:
        # Its text has one byte a letter, or two.
        return source.data.replace(b"\0", b"")
    with _refusing_damage(kind_of(source) or "xlsx"):
        check_size(archive := zipfile.ZipFile(io.BytesIO(source.data)), limits)
        xml = b"".join(
            archive.read(one) for one in archive.infolist() if one.filename.endswith((".xml", ".rels"))
        )
    return html.unescape(xml.decode(errors="replace").replace("<", "\n").replace(">", "\n")).encode()


@contextmanager
def _refusing_damage(kind: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    # A damaged file makes zipfile, zlib, the XML parser and openpyxl raise errors of a dozen types.
    except Exception as error:
        raise InputError(
            f"This is not a readable .{kind} workbook: {quote(error)}. Save it again."
        ) from error


def _read_sheet(sheets: Sequence[Sheet], wanted: str, file_name: str) -> Grid:
    """The sheet that was asked for, else the only one with a table."""
    names = ", ".join(quote(sheet.name) for sheet in sheets[:SHOWN_SHEETS])
    if wanted:
        filled = [sheet for sheet in sheets if sheet.name.strip().lower() == wanted.strip().lower()][:1]
        if not filled:
            raise InputError(f"There is no sheet {quote(wanted)}. The workbook has {names}.")
    else:
        filled = [sheet for sheet in sheets if sheet.visible and sheet.head]
    tables = (
        [sheet for sheet in filled if sheet.head and known_names(sheet.head[find_header(sheet.head)].cells)]
        or [sheet for sheet in filled if any(is_number(cell) for row in sheet.head for cell in row.cells)]
        or filled
    )
    if len(tables) > 1:
        message = f"Several sheets hold a table. Choose one of {names} with the field sheet."
        raise DoubtError(message, {"sheet": tables[0].name})
    if not tables:
        raise InputError("The workbook is empty.")
    (sheet,) = tables
    only = Notice("sheets_skipped", f"Only the sheet {quote(sheet.name)} was read, of {names}.")
    return Grid(
        sheet.rows(),
        row_word="row",
        warnings=[only] if len(filled) > 1 else [],
        file_name=file_name,
        sheet=sheet.name,
        sheets=[other.name for other in sheets if other is sheet or (other.visible and other.head)],
    )
