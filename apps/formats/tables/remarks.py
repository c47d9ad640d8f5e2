"""Columns of remarks, which become notes on the runs. As a tag, a remark would start a new history."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from apps.formats.tables.columns import LABELS, SERIAL, Column, tells_rows_apart
from apps.formats.tables.headers import Role, snake
from apps.formats.tables.layout import Table
from apps.formats.tables.numbers import EMPTY
from apps.inputs.errors import quote
from apps.inputs.notices import Notice

# A run's page shows them all. Further ones share the last note.
MAX_NOTES = 20
# As long as a note that someone types.
MAX_NOTE_CHARS = 10_000
# A tag's value is seldom this many words.
SENTENCE_WORDS = 3

_REMARKS = re.compile(
    r"(\w+_)?(notes?|comments?|remarks?|observations?|annotations?|memo)(_\d+)?"
    "|why|reason|explanation|what_changed|commit_(message|msg|subject|title)"
)
# These may as well say what was measured.
_MAYBE_REMARKS = re.compile(
    r"description|desc|details|info|message|changes?|(\w+_)?(url|link|log|report|file)"
)


def names_remarks(header: str) -> bool:
    return bool(_REMARKS.fullmatch(snake(header)))


def holds_remarks(header: str, cells: Sequence[str]) -> bool:
    """Whether a column of text has sentences on a few rows, or a description of its own on each."""
    name, filled = snake(header), [cell for cell in cells if cell not in EMPTY]
    # A merged cell is saved once, with blanks below it.
    merged = bool(cells[0]) and len(filled) > 1 and not any(map(all, pairwise([*cells, "end"])))
    sparse = len(filled) * 2 <= len(cells) and not merged
    if _MAYBE_REMARKS.fullmatch(name):
        return sparse or len(set(filled)) == len(filled) > 2
    return sparse and any(len(cell.split()) >= SENTENCE_WORDS for cell in filled)


def as_tag_if_needed(table: Table, column: Column, columns: Sequence[Column]) -> Column:
    """Text on every row that alone tells the rows apart says what was measured, whatever its header."""
    if column.chosen or not all(table.cells(column.index)) or not _tells_apart(table, column, columns):
        return column
    name = snake(table.headers[column.index])
    return replace(column, role=Role.TAG if name else Role.DOUBTFUL, name=name)


def averaged_despite_remarks(table: Table, columns: Sequence[Column]) -> Iterator[Notice]:
    for column in columns:
        if column.role is Role.NOTE and not column.chosen and _tells_apart(table, column, columns):
            yield Notice(
                "repeats_with_remarks",
                f"Rows that differ only in {table.name(column.index)} were averaged as repeats. "
                "If they are not, give them a date or a tag.",
            )


def _tells_apart(table: Table, column: Column, columns: Sequence[Column]) -> bool:
    labels = (other for other in columns if other.role in LABELS or other.reason == SERIAL)
    return tells_rows_apart(table, column.index, labels)


def as_notes(remarks: Iterable[tuple[str, str]], places: int) -> list[str]:
    """From a run's remarks, each with its row's workload and concurrency. The run has this many `places`."""
    where: dict[str, dict[str, None]] = {}
    for text, place in remarks:
        where.setdefault(text, {})[place] = None
    notes = [
        text if len(at) == places or "" in at else f"{text} ({_listed(list(at))})"
        for text, at in where.items()
    ]
    notes[MAX_NOTES - 1 :] = filter(None, ["\n".join(notes[MAX_NOTES - 1 :])])
    return [note[:MAX_NOTE_CHARS] for note in notes]


def _listed(places: Sequence[str]) -> str:
    shown = "; ".join(quote(place)[1:-1] for place in places[:3])
    return f"{shown}; and {len(places) - 3:,} more" if len(places) > 3 else shown
