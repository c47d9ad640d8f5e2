"""Rows of text, whatever file they came from."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from apps.formats.model import Limits
from apps.inputs.errors import TooLargeError
from apps.inputs.notices import Notice

# A column for each of the most configurations that an upload may hold, twice over.
MAX_COLUMNS = 1000
# A measurement in the long form has a row to itself, with its tags.
CELLS_PER_MEASUREMENT = 30
# Titles, headers and notes hold no measurement.
SPARE_ROWS = 1000


class Stored(str):
    """A cell that a workbook stores as a number, so that its point is beyond doubt."""

    __slots__ = ()


@dataclass(frozen=True, slots=True)
class Row:
    line: int
    cells: list[str]


@dataclass(frozen=True)
class Grid:
    """The rows that are not empty, their cells without padding."""

    rows: Sequence[Row]
    # What a message calls a row.
    row_word: str = "line"
    # Spreadsheets write semicolons in the countries that have a decimal comma.
    semicolons: bool = False
    warnings: Sequence[Notice] = ()
    file_name: str = ""
    # Of a workbook: the sheet that was read, and all that could be.
    sheet: str = ""
    sheets: Sequence[str] = ()

    def place(self, row: Row) -> str:
        return f"{self.row_word} {row.line}"


def collect(rows: Iterable[Row], limits: Limits) -> list[Row]:
    """The rows that hold anything, read no further than the limits."""
    kept: list[Row] = []
    most_rows = limits.measurements + SPARE_ROWS
    most_cells, cells = most_rows * CELLS_PER_MEASUREMENT, 0
    for row in rows:
        cells += len(row.cells)
        if cells > most_cells:
            raise TooLargeError(f"The table has over {most_cells:,} cells. Upload it in parts.")
        if any(row.cells[MAX_COLUMNS:]):
            raise TooLargeError(f"The table has over {MAX_COLUMNS:,} columns.")
        if any(row.cells):
            del row.cells[MAX_COLUMNS:]
            kept.append(row)
        if len(kept) > most_rows:
            raise too_many("measurements", limits.measurements)
    return kept


def too_many(what: str, limit: int) -> TooLargeError:
    return TooLargeError(f"The table holds over {limit:,} {what}. Upload it in parts.")
