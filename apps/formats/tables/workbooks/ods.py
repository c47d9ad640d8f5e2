"""OpenDocument spreadsheets (.ods), as LibreOffice saves them."""

import io
import re
import zipfile
from collections.abc import Iterator
from datetime import datetime
from functools import partial
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from apps.formats.model import Limits
from apps.formats.source import Source
from apps.formats.tables.grid import MAX_COLUMNS, Row, collect
from apps.formats.tables.layout import HEAD_ROWS
from apps.formats.tables.workbooks.sheets import (
    MAX_ELEMENTS,
    Merge,
    Sheet,
    cell_text,
    check_size,
    completed,
    too_large,
)

_OFFICE, _STYLE, _TABLE, _TEXT = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("office", "style", "table", "text")
)
_SHOWN_DECIMALS = re.compile(r"-?\d+[.,](\d{1,15})")
_TIME_OF_DAY = re.compile(r"PT(\d+)H(\d\d)M(\d\d)(?:\.\d+)?S")


def detects(source: Source) -> bool:
    """The standard has its type stand first in the archive, but not every program keeps to that."""
    typed = b"application/vnd.oasis.opendocument.spreadsheet" in source.data[:200]
    return source.is_zip and (
        typed or (b"META-INF/manifest.xml" in source.data and b"content.xml" in source.data)
    )


def sheets(data: bytes, limits: Limits) -> list[Sheet]:
    archive = zipfile.ZipFile(io.BytesIO(data))
    check_size(archive, limits)
    # `check_size` has refused entities.
    content = ElementTree.fromstring(archive.read("content.xml"))
    hidden = {
        style.get(f"{_STYLE}name")
        for style in content.iter(f"{_STYLE}style")
        if any(part.get(f"{_TABLE}display") == "false" for part in style)
    }
    reader, found = _Reader(), []
    for table in content.iterfind(f"{_OFFICE}body/{_OFFICE}spreadsheet/{_TABLE}table"):
        merges: list[Merge] = []
        rows = collect(reader.rows(table, merges), limits)
        name, visible = table.get(f"{_TABLE}name", ""), table.get(f"{_TABLE}style-name") not in hidden
        found.append(Sheet(name, visible, rows[:HEAD_ROWS], partial(completed, rows, merges, limits)))
    return found


class _Reader:
    """One element may stand for a million equal rows or cells, so those of all sheets are counted."""

    def __init__(self) -> None:
        self.room = MAX_ELEMENTS

    def rows(self, table: Element, merges: list[Merge]) -> Iterator[Row]:
        line = 1
        for row in table.iter(f"{_TABLE}table-row"):
            cells, times = self._cells(row, line, merges), _count(row, "number-rows-repeated")
            self._spend(len(cells) * times)
            yield from (Row(line + repeat, cells.copy()) for repeat in range(times if cells else 0))
            line += times

    def _cells(self, row: Element, line: int, merges: list[Merge]) -> list[str]:
        """Without the empty ones at its end, which reach to the edge of the sheet."""
        cells: list[str] = []
        column = 0
        for cell in row:
            times = _count(cell, "number-columns-repeated")
            if cell.tag == f"{_TABLE}table-cell" and (text := _text(cell)):
                if column + times > MAX_COLUMNS:
                    raise too_large()
                cells += [""] * (column - len(cells)) + [text] * times
                if (height := _count(cell, "number-rows-spanned")) > 1:
                    merges.append((column, line, line + height - 1))
            column += times
        return cells

    def _spend(self, cells: int) -> None:
        self.room -= cells
        if self.room < 0:
            raise too_large()


def _count(element: Element, attribute: str) -> int:
    return max(int(element.get(f"{_TABLE}{attribute}", "1")), 1)


def _text(cell: Element) -> str:
    # A comment on the cell has paragraphs too, further down.
    shown = "\n".join(map(_paragraph, cell.iterfind(f"{_TEXT}p")))
    match cell.get(f"{_OFFICE}value-type"):
        case "float" | "percentage" | "currency" if not shown.startswith(("#", "Err:")):
            decimals = _SHOWN_DECIMALS.fullmatch(shown)
            style = f"0.{'0' * len(decimals[1])}" if decimals else ""
            return cell_text(float(cell.attrib[f"{_OFFICE}value"]), style)
        case "date":
            return cell_text(datetime.fromisoformat(cell.attrib[f"{_OFFICE}date-value"]))
        case "time" if time := _TIME_OF_DAY.fullmatch(cell.get(f"{_OFFICE}time-value", "")):
            return ":".join(time.groups())
    return cell_text(shown or cell.get(f"{_OFFICE}string-value"))


def _paragraph(element: Element) -> str:
    """Spaces, tabs and line breaks may be elements."""
    if element.tag in (f"{_TEXT}s", f"{_TEXT}tab", f"{_TEXT}line-break"):
        return " "
    return (element.text or "") + "".join(_paragraph(part) + (part.tail or "") for part in element)
