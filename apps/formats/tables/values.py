"""The cells that hold measurements."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from apps.formats.metrics import Better, MetricSpec, spec_of
from apps.formats.model import Hints
from apps.formats.tables.columns import Column
from apps.formats.tables.escaping import unescape
from apps.formats.tables.grid import Row, Stored
from apps.formats.tables.headers import Metric, Role
from apps.formats.tables.layout import Table
from apps.formats.tables.metric_names import name_metric, scale_from
from apps.formats.tables.numbers import EMPTY, Decimal, evident_decimal, plain_number, read_number, split
from apps.inputs.errors import InputError, located, quote
from apps.inputs.notices import Notice
from apps.inputs.validation import MAX_INT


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
        for column in columns:
            if column.role is Role.VALUE and column.metric:
                self._stated(column.metric)

    def read(self, row: Row, column: Column) -> Value | None:
        if row.cells[column.index] in EMPTY:
            return None
        metric = column.metric or self._row_metric(row, column)
        value, stddev = self._quantity(row, column.index, metric)
        if column.stddev is not None and row.cells[column.stddev] not in EMPTY:
            stddev, _ = self._quantity(row, column.stddev, metric, percent_of=value)
        if stddev is not None and stddev < 0:
            index = column.index if column.stddev is None else column.stddev
            raise self.table.fault(row, index, "has a negative spread")
        if column.repeats is not None and row.cells[column.repeats] not in EMPTY:
            return Value(metric.name, value, stddev, self._repeats(row, column.repeats))
        return Value(metric.name, value, stddev, 1 if stddev is None else None)

    def doubtful_points(self, columns: Sequence[Column]) -> Iterator[Notice]:
        """A rate of `301.200` may well be in thousands, where no other cell shows the decimal mark."""
        for column in columns:
            spec = spec_of(column.metric.name if column.metric else self.hints.metric.lower())
            if self.decimals[column.index] or not spec or spec.better is not Better.HIGHER:
                continue
            dotted = (c for c in self.table.filled(column.index) if "." in c and not isinstance(c, Stored))
            if cell := next((cell for cell in dotted if "." in "".join(split(cell) or ".")), None):
                message = (
                    f"{quote(cell)} in {self.table.name(column.index)} was read with a decimal point. "
                    "If the point marks thousands, send decimal=comma; if not, send decimal=point."
                )
                yield Notice("decimal_mark", message)
                return

    def _row_metric(self, row: Row, column: Column) -> Metric:
        name, unit, better = (
            unescape(row.cells[self.at[role]]) if role in self.at else ""
            for role in (Role.METRIC, Role.UNIT, Role.BETTER)
        )
        with located(self.table.grid.place(row)):
            if name:
                return self._metric(name, unit or column.unit, better)
            hints = self.hints
            return self._metric(hints.metric, unit or column.unit or hints.unit, better or hints.better)

    def _name_metric(self, name: str, unit: str, better: str) -> Metric:
        return self._stated(name_metric(name, unit, better))

    def _stated(self, metric: Metric) -> Metric:
        spec = metric.stated
        if spec != MetricSpec() and self.specs.setdefault(metric.name, spec) != spec:
            raise InputError(f"{quote(metric.name)} has another unit or direction than in an earlier row")
        return metric

    def _quantity(
        self, row: Row, index: int, metric: Metric, percent_of: float | None = None
    ) -> tuple[float, float | None]:
        """A cell's value and spread, in the unit of the metric's name."""
        cell = row.cells[index]
        if metric.scale == 1 and (plain := plain_number(cell, self.decimals[index])) is not None:
            return plain, None
        relative = percent_of is not None and cell.endswith("%")
        in_percent = metric.stated.unit == "%" or metric.name.endswith("_pct")
        relative = relative and not in_percent
        quantity = split(cell.removesuffix("%") if relative or (in_percent and "±" not in cell) else cell)
        try:
            if quantity is None:
                raise InputError("is not a number")
            unit = quantity.unit or quantity.spread_unit.strip("%")
            scale = abs(percent_of or 0) / 100 if relative else scale_from(unit, metric)
            value = self._number(quantity.value, index, scale)
            if not quantity.spread:
                return value, None
            if quantity.spread_unit:
                scale = (
                    abs(value) / 100
                    if quantity.spread_unit == "%"
                    else scale_from(quantity.spread_unit, metric)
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
