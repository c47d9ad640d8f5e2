"""What each column of a table holds."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from apps.formats.errors import InputError, quote
from apps.formats.model import Hints
from apps.formats.tables import headers
from apps.formats.tables.headers import Metric, Role, metric_named, snake
from apps.formats.tables.layout import Table
from apps.formats.tables.numbers import DASHES, EMPTY, is_number, split
from apps.formats.tables.units import unit_named, unit_of

LABELS = (Role.WORKLOAD, Role.CONCURRENCY, Role.COMMIT, Role.BRANCH, Role.STARTED_AT, Role.TAG, Role.METRIC)

_LONG_FORM = {role.value: role for role in (Role.METRIC, Role.VALUE, Role.UNIT, Role.BETTER)}
# In a wide table these are worked out from the other columns, and are not configurations.
_DERIVED = re.compile(r"(^|_)(ratio|change|diff|difference|delta|speedup|vs|pct)(_|$)|^(total|average|mean)$")


@dataclass(frozen=True)
class Column:
    index: int
    role: Role
    # A tag's name; for spreads and repeats, the words that name their metric.
    name: str = ""
    # Of a column of values; None where each row names its own.
    metric: Metric | None = None
    # In a wide table, what the header says of the column's values: ("concurrency", "64").
    label: tuple[str, str] | None = None
    # Where the spreads and repeats of its values are.
    stddev: int | None = None
    repeats: int | None = None


def read_columns(table: Table, hints: Hints) -> list[Column]:
    """The columns that are neither ignored nor empty. Values know where their spreads and repeats are."""
    names = {snake(header) for header in table.headers}
    long_form = "metric" in names or bool("value" in names and hints.metric)
    columns = [
        column
        for index in _wanted(table, hints.ignore)
        if (column := _read_column(table, index, hints, long_form=long_form))
    ]
    _refuse_twins(table, columns)
    values = [column for column in columns if column.role is Role.VALUE]
    if not values:
        raise InputError(
            "No column of the table holds a metric's values. Name one like qps or load_time_s, or "
            "metric.NAME. For a wide table, send the fields metric and columns."
        )
    if hints.metric and all(column.metric for column in values):
        raise InputError("The field metric is for a wide table. Send columns with it, or leave it out.")
    if not hints.metric and not long_form and not all(column.metric for column in values):
        raise InputError("This is a wide table. Say what its cells are with the field metric: metric=qps.")
    return _attach_details(table, columns)


def _wanted(table: Table, ignore: Sequence[str]) -> list[int]:
    def key(header: str) -> str:
        return snake(header) or header.strip()

    ignored = set(map(key, ignore))
    return [index for index, header in enumerate(table.headers) if not header or key(header) not in ignored]


def _read_column(table: Table, index: int, hints: Hints, *, long_form: bool) -> Column | None:
    header = table.headers[index]
    blank = DASHES if headers.label_role(header) in (Role.TAG, Role.WORKLOAD) else EMPTY
    cells = [cell for cell in dict.fromkeys(table.cells(index)) if cell not in blank]
    if not cells or (not header and _counts_rows(table.cells(index))):
        return None
    if not header:
        raise InputError(f"Column {index + 1} holds {quote(cells[0])} but has no header. Give it one.")
    if role := headers.label_role(header):
        name = (headers.prefixed(header, "tag") or snake(header)) if role is Role.TAG else ""
        return Column(index, role, name)
    if long_form and snake(header) in _LONG_FORM:
        return Column(index, _LONG_FORM[snake(header)])
    if label := _wide_label(header, cells, hints):
        return Column(index, Role.VALUE, label=label)
    return _measured(index, header, cells) or _tag(index, header, cells)


def _counts_rows(cells: Sequence[str]) -> bool:
    """pandas and R put the row's number in a column with no header."""
    return any(all(cell == str(at) for at, cell in enumerate(cells, start)) for start in (0, 1))


def _wide_label(header: str, cells: Sequence[str], hints: Hints) -> tuple[str, str] | None:
    count = headers.thread_count(header)
    role = headers.label_role(hints.columns)
    if role is Role.CONCURRENCY or not hints.columns:
        # `64 threads` speaks for itself; `64` does not.
        known = count is not None and (role or not is_number(header))
        return (Role.CONCURRENCY, str(count)) if known else None
    if not any(map(is_number, cells)) and not all(map(split, cells)):
        return None
    if _DERIVED.search(snake(header)) or headers.detail(header):
        raise InputError(
            f"The column {quote(header)} does not look like a value of {quote(hints.columns)}. "
            "Leave it out with the field ignore, or rename it."
        )
    if role and role is not Role.TAG:
        return role, header
    return f"tag.{headers.prefixed(hints.columns, 'tag') or snake(hints.columns)}", header


def _measured(index: int, header: str, cells: Sequence[str]) -> Column | None:
    has_numbers = any(map(split, cells))
    if has_numbers and not headers.prefixed(header, "metric") and (detail := headers.detail(header)):
        role, words = detail
        if role is Role.STDDEV or headers.prefixed(header, "n") or not metric_named(header):
            return Column(index, role, words)
    metric = metric_named(header)
    if metric is None and headers.is_latency(header) and (first := split(cells[0])):
        metric = metric_named(f"{header} ({first.unit})")
    # A header that merely ends like a unit may be over text, as in `Disk (GB)`: small, large.
    if metric and (has_numbers or not unit_of(metric.name) or headers.prefixed(header, "metric")):
        return Column(index, Role.VALUE, metric=metric)
    return None


def _tag(index: int, header: str, cells: Sequence[str]) -> Column:
    if all(is_number(cell.removesuffix("%")) for cell in cells):
        raise _unexplained(header)
    return Column(index, Role.TAG, snake(header) or header)


def _unexplained(header: str) -> InputError:
    name = quote(snake(header))[1:-1]
    wide = " For a wide table, send the fields metric and columns."
    return InputError(
        f"The column {quote(header)} holds numbers, but its name does not say what they are. Call it "
        f"metric.{name} or tag.{name}, end it in a unit such as _ms, or send ignore={name}.{wide}"
    )


def _refuse_twins(table: Table, columns: Sequence[Column]) -> None:
    seen: dict[object, str] = {}
    for column in columns:
        meaning = (column.role, column.name, column.metric and column.metric.name, column.label)
        header = table.headers[column.index]
        if meaning in seen and column.role not in (Role.STDDEV, Role.REPEATS):
            raise InputError(
                f"The columns {quote(seen[meaning])} and {quote(header)} mean the same. "
                "Rename one (tag.NAME makes it a tag), or leave it out with the field ignore."
            )
        seen[meaning] = header
    in_rows = {f"tag.{column.name}" if column.role is Role.TAG else column.role for column in columns}
    for column in columns:
        if column.label and column.label[0] in in_rows:
            raise InputError(
                f"Both a column and the header {quote(table.headers[column.index])} give "
                f"{quote(column.label[0])}. The field columns names what the headers are values of."
            )


def _attach_details(table: Table, columns: Sequence[Column]) -> list[Column]:
    values = {column.index: column for column in columns if column.role is Role.VALUE}
    for column in columns:
        if column.role is Role.STDDEV:
            owner = _owner(table, column, list(values.values()))
            values[owner.index] = replace(owner, stddev=column.index)
    for column in columns:
        if column.role is Role.REPEATS:
            # `n` is as often the size of a problem, so alone it counts repeats only beside a spread.
            if snake(table.headers[column.index]) == "n" and not _has_spread(table, list(values.values())):
                raise _unexplained(table.headers[column.index])
            owners = [_owner(table, column, list(values.values()))] if column.name else list(values.values())
            values |= {owner.index: replace(owner, repeats=column.index) for owner in owners}
    return [values.get(column.index, column) for column in columns]


def _owner(table: Table, detail: Column, values: Sequence[Column]) -> Column:
    """The values that a column of spreads or repeats names, else those to its left."""
    header = table.headers[detail.index]
    exact = [column for column in values if column.metric and column.metric.name == detail.name]
    if exact:
        owners = exact
    elif not detail.name or unit_named(detail.name):
        owners = [column for column in values if column.index < detail.index][-1:] or list(values[:1])
        if detail.name and unit_named(detail.name) != unit_of(snake(table.headers[owners[0].index])):
            raise InputError(f"The column {quote(header)} must be in the unit of the values to its left.")
    else:
        named = {detail.name, detail.name.removeprefix("metric_")}
        owners = [column for column in values if named & _names(table, column)]
    if len(owners) != 1 or (detail.role is Role.STDDEV and owners[0].stddev is not None):
        raise _unexplained(header)
    return owners[0]


def _names(table: Table, column: Column) -> set[str]:
    """A column's header, with and without its unit."""
    name = snake(table.headers[column.index]).removeprefix("metric_")
    unit = unit_of(name)
    return {name, name.removesuffix(f"_{unit.suffix}")} if unit else {name}


def _has_spread(table: Table, values: Sequence[Column]) -> bool:
    cells = (split(cell) for column in values for cell in table.cells(column.index))
    return any(column.stddev is not None for column in values) or any(cell and cell.spread for cell in cells)
