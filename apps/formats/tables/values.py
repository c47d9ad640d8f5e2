"""The cells that hold measurements."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from apps.formats.metrics import Better, MetricSpec, spec_of
from apps.formats.model import Hints
from apps.formats.tables.columns import Column
from apps.formats.tables.escaping import unescape
from apps.formats.tables.grid import Row
from apps.formats.tables.headers import Metric, Role, metric_named, snake
from apps.formats.tables.layout import Table
from apps.formats.tables.numbers import EMPTY, Decimal, evident_decimal, plain_number, read_number, split
from apps.formats.tables.units import unit_named, unit_of
from apps.inputs.errors import InputError, located, quote
from apps.inputs.validation import MAX_INT

# As in `17.1k`. Beside a time or a size they could be a unit, and `m` always could.
_MULTIPLES = {"k": 1e3, "K": 1e3, "M": 1e6}


class Value(NamedTuple):
    metric: str
    value: float
    stddev: float | None
    n: int | None


class ValueReader:
    """Reads numbers by the decimal mark that the uploader gave, else their column's, else the table's."""

    def __init__(self, table: Table, columns: Sequence[Column], hints: Hints) -> None:
        self.table, self.hints = table, hints
        self.at = {column.role: column.index for column in columns}
        numeric = [column.index for column in columns if column.role in (Role.VALUE, Role.STDDEV)]
        own = {index: hints.decimal or evident_decimal(table.cells(index)) for index in numeric}
        marks = set(own.values()) - {None}
        usual = marks.pop() if len(marks) == 1 else None
        self.decimals: dict[int, Decimal | None] = {index: own[index] or usual for index in numeric}
        self.doubt_points = table.grid.semicolons or bool(marks)
        # Units and directions that the table states.
        self.specs: dict[str, MetricSpec] = {}
        self._metric = cache(self._name_metric)

    def read(self, row: Row, column: Column) -> Value | None:
        if row.cells[column.index] in EMPTY:
            return None
        metric = column.metric or self._row_metric(row)
        value, stddev = self._quantity(row, column.index, metric)
        if column.stddev is not None and row.cells[column.stddev] not in EMPTY:
            stddev, _ = self._quantity(row, column.stddev, metric, percent_of=value)
        if stddev is not None and stddev < 0:
            index = column.index if column.stddev is None else column.stddev
            raise self.table.fault(row, index, "has a negative spread")
        if column.repeats is not None and row.cells[column.repeats] not in EMPTY:
            return Value(metric.name, value, stddev, self._repeats(row, column.repeats))
        return Value(metric.name, value, stddev, 1 if stddev is None else None)

    def _row_metric(self, row: Row) -> Metric:
        name, unit, better = (
            unescape(row.cells[self.at[role]]) if role in self.at else ""
            for role in (Role.METRIC, Role.UNIT, Role.BETTER)
        )
        with located(self.table.grid.place(row)):
            return self._metric(name or self.hints.metric, unit, better.lower())

    def _name_metric(self, name: str, unit: str, better: str) -> Metric:
        if not name:
            raise InputError("the metric has no name")
        if better and better not in list(Better):
            raise InputError(f"better is higher or lower, not {quote(better)}")
        metric = metric_named(name)
        if metric and unit and (known := spec_of(metric.name)):
            metric = Metric(metric.name, 1 if unit == known.unit else _scale(unit, metric))
        elif not metric and not better and (with_unit := unit and metric_named(f"{name} ({unit})")):
            metric = with_unit
        metric = metric or Metric(name)
        spec = MetricSpec("" if spec_of(metric.name) else unit, Better(better) if better else None)
        if spec != MetricSpec() and self.specs.setdefault(metric.name, spec) != spec:
            raise InputError(f"{quote(name)} has another unit or direction than in an earlier row")
        return metric

    def _quantity(
        self, row: Row, index: int, metric: Metric, percent_of: float | None = None
    ) -> tuple[float, float | None]:
        """A cell's value and spread, in the unit of the metric's name."""
        cell = row.cells[index]
        if metric.scale == 1 and (plain := plain_number(cell, self.decimals[index])) is not None:
            return plain, None
        relative = percent_of is not None and cell.endswith("%")
        quantity = split(cell.removesuffix("%") if relative else cell)
        try:
            if quantity is None:
                raise InputError("is not a number")
            unit = quantity.unit or quantity.spread_unit.strip("%")
            scale = abs(percent_of or 0) / 100 if relative else _scale(unit, metric)
            value = self._number(quantity.value, index, scale)
            if not quantity.spread:
                return value, None
            if quantity.spread_unit:
                scale = (
                    abs(value) / 100 if quantity.spread_unit == "%" else _scale(quantity.spread_unit, metric)
                )
            return value, self._number(quantity.spread, index, scale)
        except InputError as error:
            raise self.table.fault(row, index, error) from None

    def _number(self, digits: str, index: int, scale: float) -> float:
        number = read_number(digits, self.decimals[index], doubt_points=self.doubt_points)
        # Rounded, so that 990 µs is the very number that 0.99 ms is.
        return number if scale == 1 else float(f"{number * scale:.15g}")

    def _repeats(self, row: Row, index: int) -> int:
        count = row.cells[index].removesuffix(".0")
        if not (count.isdecimal() and len(count) <= len(str(MAX_INT)) and 1 <= int(count) <= MAX_INT):
            raise self.table.fault(row, index, "is not a number of repeats")
        return int(count)


def _scale(unit: str, metric: Metric) -> float:
    """From a unit that is written beside a number to that of the metric's name."""
    if not unit or (metric_named(unit) or Metric(snake(unit))).name == metric.name:
        return metric.scale
    written, wanted = unit_named(unit), unit_of(metric.name)
    if unit in _MULTIPLES and not wanted:
        return _MULTIPLES[unit] * metric.scale
    if not written or not wanted or written.quantity != wanted.quantity:
        raise InputError(f"is not a number in the right unit: {quote(metric.name)} is not in {quote(unit)}")
    return written.size / wanted.size
