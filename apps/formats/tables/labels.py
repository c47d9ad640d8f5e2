"""The cells that say what a row's values are of: workload, concurrency, tags, commit, branch and time."""

import re
import unicodedata
from bisect import bisect
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime, timedelta
from itertools import chain, pairwise
from typing import Any, NamedTuple, TypeVar

from apps.formats.dates import DateOrder, evident_order, read_time
from apps.formats.model import Hints
from apps.formats.tables.columns import Column
from apps.formats.tables.escaping import unescape
from apps.formats.tables.grid import too_many
from apps.formats.tables.headers import Role, prefixed, thread_count
from apps.formats.tables.layout import Table
from apps.formats.tables.numbers import DASHES, EMPTY, evident_decimal, is_number, read_number
from apps.formats.tags import FIRST_CLASS_TAGS
from apps.inputs.errors import InputError, quote
from apps.inputs.notices import Notice
from apps.inputs.validation import MAX_INT, plain

T = TypeVar("T")

# Spreadsheets count days from here. Five digits span 1927 to 2173.
_DAY_ZERO = datetime(1899, 12, 30, tzinfo=UTC)
_SERIAL_DATE = re.compile(r"\d{5}([.,]\d+)?")
# A wrapped line or a no-break space looks like a space.
_BREAKS = re.compile(r"[\n\t\xa0]+")
# A concurrency is whole, so `1,024` is beyond doubt. `1.000` is not.
_GROUPED = re.compile(r"[1-9]\d{0,2}([,\s'’]\d{3}|\.(?!000)\d{3})")


class Point(NamedTuple):
    """What a value is of. The names of the fields are those of the roles."""

    workload: str
    concurrency: int | None
    commit: str
    branch: str
    started_at: datetime | None
    committed_at: datetime | None
    tags: tuple[tuple[str, str], ...]


def read_points(table: Table, columns: Sequence[Column], hints: Hints) -> tuple[list[Point], list[Notice]]:
    """A point for each row."""
    _refuse_sections(table, columns)
    warnings = [notice for column in columns for notice in _settle_blanks(table, column)]
    at = {column.role: column.index for column in columns}
    dates = [table.filled(at[role]) for role in (Role.STARTED_AT, Role.COMMITTED_AT) if role in at]
    if any(len(column) > hints.limits.runs for column in dates):
        raise too_many("runs", hints.limits.runs)
    order = hints.date_order or evident_order(sorted(chain(*dates)))
    fields = [_read(table, at.get(role), read) for role, read in _readers(order).items()]
    tags = {column.name: _read(table, column.index, _text) for column in columns if column.role is Role.TAG}
    if not hints.metric and not hints.columns:
        guessed = [column.name for column in columns if column.role is Role.TAG and not column.chosen]
        warnings += _ever_changing({name: tags[name] for name in guessed})
    tag_rows = list(zip(*tags.values(), strict=True)) or [()] * len(table.rows)
    if len(configurations := set(tag_rows)) > hints.limits.runs:
        raise too_many("configurations", hints.limits.configurations)
    pairs = {row: tuple(pair for pair in zip(tags, row, strict=True) if pair[1]) for row in configurations}
    points = map(Point._make, zip(*fields, map(pairs.get, tag_rows), strict=True))
    return list(points), [*warnings, *_near_twins(tags)]


def read_remarks(table: Table, columns: Sequence[Column]) -> list[str]:
    """A remark for each row, or an empty text."""
    texts = [_read(table, column.index, _remark) for column in columns if column.role is Role.NOTE]
    return ["; ".join(filter(None, row)) for row in zip(*texts, strict=True)] or [""] * len(table.rows)


def under_header(column: Column, order: DateOrder | None) -> Callable[[Point], Point]:
    """What adds to a row's point that which the header of a wide table says."""
    if column.label is None or column.label[0] == Role.REPEATS:
        return lambda point: point
    name, text = column.label
    if tag := prefixed(name, "tag"):
        pair = (tag, " ".join(text.split()))
        return lambda point: point._replace(tags=(*point.tags, pair))
    change = {name: _readers(order)[Role(name)](text)}
    return lambda point: point._replace(**change)


def _readers(order: DateOrder | None) -> dict[Role, Callable[[str], Any]]:
    return {
        Role.WORKLOAD: _text,
        Role.CONCURRENCY: _concurrency,
        Role.COMMIT: _text,
        Role.BRANCH: _text,
        Role.STARTED_AT: lambda cell: _date(cell, order),
        Role.COMMITTED_AT: lambda cell: _date(cell, order),
    }


def _date(cell: str, order: DateOrder | None) -> datetime | None:
    if _SERIAL_DATE.fullmatch(cell):
        return _DAY_ZERO + timedelta(seconds=round(float(cell.replace(",", ".")) * 86400))
    return None if cell in EMPTY else read_time(cell, order)


def _read(table: Table, index: int | None, read: Callable[[str], T]) -> list[T]:
    """A column's cells, each different one read once."""
    if index is None:
        return [read("")] * len(table.rows)
    known: dict[str, T] = {}
    for row in table.rows:
        if (cell := row.cells[index]) not in known:
            try:
                known[cell] = read(cell)
            except InputError as error:
                raise InputError(
                    f"{table.grid.place(row)}, column {table.bare_name(index)}: {error}"
                ) from None
    return [known[cell] for cell in table.cells(index)]


def _text(cell: str) -> str:
    return "" if cell in DASHES else plain(unescape(_BREAKS.sub(" ", cell)))


def _remark(cell: str) -> str:
    return "" if cell in EMPTY or cell.lower() in ("n/a", "none") else _text(cell)


def _concurrency(cell: str) -> int | None:
    if cell in EMPTY:
        return None
    if _GROUPED.fullmatch(cell):
        return int(re.sub(r"\D", "", cell))
    count = thread_count(re.sub(r",00?$", "", cell))
    if count is None and is_number(cell) and "e" in cell.lower():
        number = read_number(cell, evident_decimal([cell]))
        count = int(number) if number.is_integer() and 0 <= number <= MAX_INT else None
    if count is None:
        raise InputError(f"{quote(cell)} is not a number of threads: a whole number, not negative")
    return count


def _settle_blanks(table: Table, column: Column) -> Iterator[Notice]:
    """A merged cell is saved as text once, with blanks below it. Those take its value; other blanks stay."""
    header, cells = table.headers[column.index], table.cells(column.index)
    if column.role not in (Role.WORKLOAD, Role.TAG, Role.STARTED_AT) or all(cells) or prefixed(header, "tag"):
        return
    first = table.grid.place(table.rows[cells.index("")])
    alone = all(not (cell and below) for cell, below in pairwise([*cells, "end"]))
    if cells[0] and alone and cells.count("") > 1:
        for above, row in pairwise(table.rows):
            row.cells[column.index] = row.cells[column.index] or above.cells[column.index]
        outcome = "took the value above them, as merged cells do"
    else:
        outcome = "were read as having no value. Fill them in if they stand for the value above"
    yield Notice("empty_cells", f"Empty cells in {table.name(column.index)}, first in {first}, {outcome}.")


def _refuse_sections(table: Table, columns: Sequence[Column]) -> None:
    """Under the headings `glibc` and `jemalloc` the same rows are not repeats."""
    headings = [note for note in table.notes if not note.cells[0].startswith("#")]
    lines = [note.line for note in headings]
    first_seen: dict[tuple[str, ...], int] = {}
    for row in table.rows if headings else ():
        section = bisect(lines, row.line)
        point = tuple(row.cells[column.index] for column in columns)
        if first_seen.setdefault(point, section) != section:
            heading = headings[section - 1]
            raise InputError(
                f"{table.grid.place(heading)}: {quote(max(heading.cells))} heads a section whose rows repeat "
                "earlier ones. Say what differs in a column, or upload each section with its own tags."
            )


def _ever_changing(tags: dict[str, list[str]]) -> Iterator[Notice]:
    for name, values in tags.items():
        # Two kernels in two rows are a comparison.
        if all(values) and len(set(values)) == len(values) > (2 if name in FIRST_CLASS_TAGS else 1):
            yield Notice(
                "tag_differs_on_every_row",
                f"The tag {quote(name)} differs on every row, so each row is a configuration of its own. "
                "If it is a note or a serial number, have it read as a note, or ignore it.",
            )


def _near_twins(tags: dict[str, list[str]]) -> Iterator[Notice]:
    for name, values in tags.items():
        spellings: dict[str, str] = {}
        for value in dict.fromkeys(values):
            key = unicodedata.normalize("NFKC", value).casefold().rstrip(".")
            if (twin := spellings.setdefault(key, value)) != value:
                message = f"The tag {quote(name)} is both {quote(twin)} and {quote(value)}, which stay apart."
                yield Notice("tag_spelled_twice", message)
                break
