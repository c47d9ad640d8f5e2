"""Columns of spreads and of repeats, and the values that they belong to."""

from collections.abc import Sequence
from dataclasses import replace

from apps.formats.tables.columns import COMPUTED, DETAILS, Column, labels, tells_rows_apart
from apps.formats.tables.headers import MAYBE_REPEATS, Role, snake
from apps.formats.tables.layout import Table
from apps.formats.tables.numbers import split
from apps.formats.tables.units import unit_named, unit_of


def attach_details(table: Table, columns: Sequence[Column]) -> list[Column]:
    """The columns, with each one of values knowing where its spreads and repeats are."""
    attached = {column.index: column for column in columns}
    values = {column: _names(table, column) for column in columns if column.role is Role.VALUE}
    has_spreads = any(column.role is Role.STDDEV for column in columns)
    last_spread = -1
    for detail in (column for column in columns if column.role in DETAILS):
        if (
            snake(table.headers[detail.index]) in MAYBE_REPEATS
            and not detail.chosen
            and (
                not (has_spreads or _has_spread_cells(table, list(values)))
                or tells_rows_apart(table, detail.index, labels(columns))
            )
        ):
            attached[detail.index] = Column(detail.index, Role.DOUBTFUL)
            continue
        owners = _named(detail, values) or _unnamed(table, detail, list(values), last_spread)
        if not owners and detail.metric:
            attached[detail.index] = Column(detail.index, Role.VALUE, metric=detail.metric)
        elif not owners and any(column.label for column in values) and not detail.chosen:
            attached[detail.index] = Column(detail.index, Role.IGNORED, reason=COMPUTED)
        elif not owners:
            attached[detail.index] = Column(detail.index, Role.DOUBTFUL)
        for owner in (attached[owner.index] for owner in owners):
            if detail.role is Role.STDDEV:
                attached[owner.index], last_spread = replace(owner, stddev=detail.index), detail.index
            else:
                attached[owner.index] = replace(owner, repeats=detail.index)
    return list(attached.values())


def _names(table: Table, column: Column) -> set[str]:
    """What a column of values may be called: by its header, with or without the unit."""
    name = snake(table.headers[column.index]).removeprefix("metric_")
    unit = unit_of(name)
    return {name, name.removesuffix(f"_{unit.suffix}")} if unit else {name}


def _named(detail: Column, values: dict[Column, set[str]]) -> list[Column]:
    exact = [column for column in values if column.metric and column.metric[:2] == (detail.name, 1)]
    alike = [column for column, names in values.items() if detail.name in names]
    return exact or (alike if len(alike) == 1 else [])


def _unnamed(table: Table, detail: Column, values: Sequence[Column], last_spread: int) -> list[Column]:
    """Repeats are those of the whole row. A spread is that of the one column of values before it."""
    if detail.role is Role.REPEATS:
        return [] if detail.name else list(values)
    before = [column for column in values if last_spread < column.index < detail.index]
    owners = values if len(values) == 1 and last_spread < 0 else before
    if len(owners) != 1:
        return []
    unit = unit_of(snake(table.headers[owners[0].index]))
    return list(owners) if not detail.name or (unit and unit == unit_named(detail.name)) else []


def _has_spread_cells(table: Table, values: Sequence[Column]) -> bool:
    cells = (split(cell) for column in values for cell in table.cells(column.index))
    return any(cell and cell.spread for cell in cells)
