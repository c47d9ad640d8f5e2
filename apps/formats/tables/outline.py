"""A table as it was read, for a person to check and to correct."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from apps.formats.metrics import spec_of
from apps.formats.model import Hints
from apps.formats.tables.choices import (
    COLUMN_PREFIXES,
    TABLE_FIELDS,
    as_fields,
    column_keys,
    read_choices,
    with_fields,
)
from apps.formats.tables.columns import Column
from apps.formats.tables.headers import Metric, Role
from apps.formats.tables.layout import Table
from apps.formats.tables.metric_names import name_metric
from apps.formats.tables.reading import Attempt, Loader, attempt, likeliest
from apps.inputs.errors import InputError

# Enough to tell what a column holds, and few enough to draw at once.
SHOWN_ROWS = 6
SHOWN_CELL_CHARS = 60

# The fields that a table with these headers was last read by.
Recall = Callable[[Sequence[str]], Mapping[str, str]]


@dataclass(frozen=True)
class MetricOutline:
    name: str
    unit: str
    better: str
    # Whether its name settles its unit and its direction.
    known: bool


@dataclass(frozen=True)
class ColumnOutline:
    # NAME in the field `column.NAME`.
    key: str
    header: str
    # As in that field. Empty where it is in doubt.
    holds: str
    tag: str
    metric: MetricOutline | None
    # What a header of a wide table stands for, or why the column is left out.
    caption: str


@dataclass(frozen=True)
class BlockOutline:
    """The columns of a wide table whose headers are values."""

    # None where the rows or the headers name the metrics.
    metric: MetricOutline | None
    # What the headers are values of. Empty for the one column of values in a long table.
    headers: str


@dataclass(frozen=True)
class Outline:
    sheet: str
    sheets: list[str]
    # None for a table with no header.
    header_line: int | None
    columns: list[ColumnOutline]
    block: BlockOutline | None
    # The first ones.
    rows: list[list[str]]
    row_count: int


@dataclass(frozen=True)
class Suggestion:
    # Those that were given, then those that were remembered or guessed.
    fields: dict[str, str]
    guessed: list[str]
    remembered: bool
    headers: Sequence[str]
    # None if not even the rows could be found.
    outline: Outline | None


def suggest(load: Loader, hints: Hints, recall: Recall | None) -> Suggestion:
    """The reading that the hints give, completed by the remembered one and then by guesses."""
    made = _without_stale_block(load, likeliest(load, attempt(load, hints)))
    remembered = recall(made.table.headers) if recall and made.table else {}
    if remembered:
        recalled = with_fields(hints, {"sheet": made.hints.sheet, **remembered, **as_fields(hints)})
        again = likeliest(load, attempt(load, recalled))
        if again.parsed or not made.parsed:
            made, hints = again, replace(recalled, sheet=hints.sheet)
        else:
            remembered = {}
    names = made.table.headers if made.table else ()
    fields, given = (
        _by_keys(names, each) if made.columns else as_fields(each) for each in (made.hints, hints)
    )
    guessed = [name for name in fields if name not in given]
    return Suggestion(
        fields, guessed, bool(remembered), names, _outline(made.table, made) if made.table else None
    )


def _without_stale_block(load: Loader, made: Attempt) -> Attempt:
    """Once every column of a block was given another role, the fields of the block are in the way."""
    if made.parsed or not made.columns or any(column.in_block for column in made.columns):
        return made
    hints = replace(made.hints, metric="", unit="", better="", columns="")
    return made if hints == made.hints else likeliest(load, attempt(load, hints))


def _by_keys(names: Sequence[str], hints: Hints) -> dict[str, str]:
    """With each column called by its key, however the fields spelled it."""
    keys = column_keys(names)
    named = {
        name: value for name, value in as_fields(hints).items() if name in TABLE_FIELDS and name != "ignore"
    }
    return named | {
        f"{prefix}{keys[index]}": value
        for index, choice in sorted(read_choices(names, hints).items())
        for prefix in COLUMN_PREFIXES
        if (value := getattr(choice, prefix.rstrip(".")))
    }


def _outline(table: Table, made: Attempt) -> Outline:
    """A field that was refused leaves no columns, and the table is then shown with nothing decided."""
    columns = made.columns or [Column(index, Role.DOUBTFUL) for index in range(len(table.headers))]
    shown = [column for column in columns if table.filled(column.index)]
    keys = column_keys(table.headers)
    return Outline(
        sheet=table.grid.sheet,
        sheets=list(table.grid.sheets),
        header_line=table.header.line if table.header else None,
        columns=[_column(column, keys[column.index], table.headers[column.index]) for column in shown],
        block=_block(columns, made.hints),
        rows=[[_cut(row.cells[column.index]) for column in shown] for row in table.rows[:SHOWN_ROWS]],
        row_count=len(table.rows),
    )


def _column(column: Column, key: str, header: str) -> ColumnOutline:
    words = {
        Role.VALUE: "value" if column.in_block else "metric",
        Role.METRIC: "metric_name",
        Role.DOUBTFUL: "",
    }
    caption = column.reason
    if column.label:
        name, value = column.label
        caption = "a repeat" if name == Role.REPEATS else f"{name.removeprefix('tag.')} {value}"
        caption += f", {column.metric.name}" if column.metric else ""
    return ColumnOutline(
        key=key,
        header=_cut(header),
        holds=words.get(column.role, column.role.value),
        tag=column.name if column.role is Role.TAG else "",
        metric=_metric(column.metric) if column.metric and not column.in_block else None,
        caption=_cut(caption),
    )


def _block(columns: Sequence[Column], hints: Hints) -> BlockOutline | None:
    block = [column for column in columns if column.in_block]
    headers = next((str(column.label[0]).removeprefix("tag.") for column in block if column.label), "")
    if not block or not (headers or hints.metric):
        return None
    try:
        metric = _metric(name_metric(hints.metric, hints.unit, hints.better)) if hints.metric else None
    except InputError:
        metric = MetricOutline(hints.metric, hints.unit, hints.better, known=False)
    return BlockOutline(metric, headers)


def _metric(metric: Metric) -> MetricOutline:
    known = spec_of(metric.name.lower())
    spec = metric.stated.completed(known)
    return MetricOutline(metric.name, spec.unit, spec.better or "", known is not None)


def _cut(text: str) -> str:
    return f"{text[:SHOWN_CELL_CHARS]}…" if len(text) > SHOWN_CELL_CHARS else str(text)
