"""Columns of remarks, which become notes on the runs. As a tag, a remark would start a new history."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from apps.formats.tables.columns import Column, labels, tells_rows_apart
from apps.formats.tables.headers import TAG_WORDS, Role, label_role, snake
from apps.formats.tables.layout import Table
from apps.formats.tables.numbers import EMPTY, is_figure
from apps.inputs.errors import quote
from apps.inputs.notices import Notice

# A run's page shows them all. Further ones share the last note.
MAX_NOTES = 20
# As long as a note that someone types.
MAX_NOTE_CHARS = 10_000
# A tag's value is seldom this many words.
SENTENCE_WORDS = 3
# A table with more such columns was written by a program, and each would cost a pass over the others.
MAX_LABELS = 20

_REMARKS = re.compile(
    r"(\w+_)?(notes?|comments?|remarks?|observations?|annotations?|memo)(_\d+)?"
    "|why|reason|explanation|what_changed|commit_(message|msg|subject|title)"
    "|kommentare?|bemerkung(en)?|anmerkung(en)?|notiz(en)?|commentaires?|remarques?|comentarios?|notas?"
    "|observaciones|备注|備考|комментарий|примечание"
)
# These may as well say what was measured.
_MAYBE_REMARKS = re.compile(
    r"description|desc|details|info|message|changes?|(\w+_)?(url|link|log|report|file)"
)
# In a history these say how a run went, or who made it.
_ABOUT_THE_RUN = re.compile(r"status|result|outcome|verdict|author|committer|tester|who|(run|tested)_by")
_RUN_NAMES = re.compile(r"run(_(name|label|id))?")
_BUILD_NUMBERS = re.compile(r"(ci_)?(build|job|pipeline)(_(id|no|num|number))?")
_PROSE = re.compile(r"(?<!\S)[a-z]+ [a-z]+(?!\S)")


def names_remarks(header: str) -> bool:
    return bool(_REMARKS.fullmatch(snake(header)))


def holds_remarks(header: str, cells: Sequence[str]) -> bool:
    """Whether a column of text has sentences on a few rows, or a description of its own on each."""
    name, filled = snake(header), [cell for cell in cells if cell not in EMPTY]
    sparse = _is_sparse(cells)
    if _MAYBE_REMARKS.fullmatch(name):
        return sparse or len(set(filled)) == len(filled) > 2
    return sparse and any(len(cell.split()) >= SENTENCE_WORDS for cell in filled)


def as_note_if_needless(table: Table, column: Column, columns: Sequence[Column]) -> Column:
    """For a column with an unknown header. Where the other columns tell the rows apart, its cells decide."""
    header, cells = table.headers[column.index], table.cells(column.index)
    is_export = any(other.role is Role.METRIC for other in columns)
    if (
        is_export
        or len(labels(columns)) > MAX_LABELS
        or label_role(header)
        or snake(header).split("_")[-1] in TAG_WORDS
    ):
        return column
    times = tuple(other.index for other in columns if other.role in (Role.STARTED_AT, Role.COMMIT))
    is_remark = bool(times) and _is_about_runs(
        snake(header), table.filled(column.index), max(table.groups(times)) + 1
    )
    if not is_remark and column.role is Role.TAG:
        is_remark = (not cells[0] and _is_sparse(cells)) or _cuts_a_sweep(table, column, columns)
    return (
        Column(column.index, Role.NOTE) if is_remark and not _tells_apart(table, column, columns) else column
    )


def _cuts_a_sweep(table: Table, column: Column, columns: Sequence[Column]) -> bool:
    """Text after the results that changes with the concurrency, such as the bottleneck."""
    others = [other for other in labels(columns) if other.role is not Role.CONCURRENCY]
    is_after = any(other.role is Role.VALUE for other in columns[: column.index])
    return is_after and tells_rows_apart(table, column.index, others)


def _is_about_runs(name: str, cells: Sequence[str], runs: int) -> bool:
    """`cells` are the different ones."""
    if _RUN_NAMES.fullmatch(name):
        return len(cells) == runs > 1
    if _BUILD_NUMBERS.fullmatch(name):
        return len(cells) == runs > 1 and all(cell.removeprefix("#").isdecimal() for cell in cells)
    if any(map(is_figure, cells)):
        return False
    is_prose = any(len(cell.split()) >= SENTENCE_WORDS and _PROSE.search(cell) for cell in cells)
    return bool(_ABOUT_THE_RUN.fullmatch(name)) or (len(cells) > 1 and is_prose)


def _is_sparse(cells: Sequence[str]) -> bool:
    filled = sum(cell not in EMPTY for cell in cells)
    # A merged cell is saved once, with blanks below it.
    merged = bool(cells[0]) and filled > 1 and not any(map(all, pairwise([*cells, "end"])))
    return filled * 2 <= len(cells) and not merged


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
    return tells_rows_apart(table, column.index, labels(columns))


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
