"""Reads a file's table as the fields say, or finds the fields of its likeliest reading."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from apps.formats.model import Hints, Parsed
from apps.formats.tables.choices import as_fields, with_fields
from apps.formats.tables.columns import Column
from apps.formats.tables.grid import Grid
from apps.formats.tables.layout import Table, find_table
from apps.formats.tables.roles import read_columns
from apps.formats.tables.runs import read_runs
from apps.inputs.errors import DoubtError, InputError

# One each for the sheet, the header, the block, the other columns, the metric and the decimal mark.
MAX_GUESSES = 6

# The rows of a file, or of the sheet that the hints name.
Loader = Callable[[Hints], Grid]


@dataclass
class Attempt:
    """How far reading came with some hints."""

    hints: Hints
    table: Table | None = None
    columns: Sequence[Column] = ()
    parsed: Parsed | None = None
    error: InputError | None = None


def read_table(load: Loader, hints: Hints) -> Parsed:
    """A doubt is refused with the fields of the likeliest reading, where there is one."""
    first = attempt(load, hints)
    if first.parsed:
        return first.parsed
    assert first.error
    if not isinstance(first.error, DoubtError):
        raise first.error
    last = likeliest(load, first)
    if last is first or isinstance(last.error, DoubtError):
        raise DoubtError(str(first.error), {})
    raise DoubtError(str(first.error), as_fields(last.hints))


def attempt(load: Loader, hints: Hints) -> Attempt:
    made = Attempt(hints)
    try:
        made.table = find_table(load(hints), hints)
        made.columns = read_columns(made.table, hints)
        made.parsed = read_runs(made.table, made.columns, hints)
    except InputError as error:
        # Its traceback would hold every row in memory.
        made.error = error.with_traceback(None)
    return made


def likeliest(load: Loader, made: Attempt) -> Attempt:
    """Takes up each proposal in turn, until there is no doubt or no more to propose."""
    for _ in range(MAX_GUESSES):
        if not isinstance(made.error, DoubtError):
            break
        hints = with_fields(made.hints, made.error.proposal)
        if hints == made.hints:
            break
        made = attempt(load, hints)
    return made
