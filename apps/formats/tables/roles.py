"""Tells what each column holds: from the upload's fields, else from its header and its cells."""

import re
from collections.abc import Sequence
from dataclasses import replace

from apps.formats.folding import WIDE_SPREAD
from apps.formats.model import Hints
from apps.formats.tables import computed, headers, remarks, synonyms, wide
from apps.formats.tables.choices import Choice, chosen_column, read_choices
from apps.formats.tables.columns import COMPUTED, LABELS, NO_CELLS, SERIAL, Column, labels, tells_rows_apart
from apps.formats.tables.details import attach_details
from apps.formats.tables.escaping import SHOWN
from apps.formats.tables.headers import Role, metric_named, snake
from apps.formats.tables.layout import Table
from apps.formats.tables.numbers import is_failure, is_figure, is_number, split
from apps.formats.tables.units import unit_named

_LONG_FORM = {role.value: role for role in (Role.METRIC, Role.VALUE, Role.UNIT, Role.BETTER)}
# A size or a time may be a setting, as in `Disk (GB)`: small, large.
_MAYBE_TEXT = re.compile(r"(?!latency_|time_).*_([kmg]i?b|bytes|[num]s|(?<!per_)(?<!b_)s)")
# With cells such as `12 ms` these are results, where `Duration` or `Timeout` would be a setting.
_TIMING = re.compile(r"(\w+_)?(time|elapsed|runtime)|mean|avg|average|median|min|max|best")
# So are these with `12 MB`, where `Memory` would be a setting.
_FOOTPRINT = re.compile(r"(\w+_)?(rss|vsz)|peak_\w+")
# As in `4.4 (Avg)`.
_OF_ONE_VALUE = re.compile(r"(.+?)[ _,:]+\(?([A-Za-z ]+)\)?")


def read_columns(table: Table, hints: Hints) -> list[Column]:
    """One for each header. Those that nothing explains are doubtful."""
    reader = _ColumnReader(table, hints)
    columns = computed.without_computed(table, [reader.column(index) for index in range(len(table.headers))])
    columns = [_reconsidered(table, column, columns) for column in columns]
    return attach_details(table, columns)


class _ColumnReader:
    def __init__(self, table: Table, hints: Hints) -> None:
        self.table, self.hints = table, hints
        self.choices = read_choices(table.headers, hints)
        self.repeats = [] if hints.columns else wide.repeat_columns(table)
        self.repeated = {wide.split_header(one)[0] for one in table.headers if wide.split_repeat(one)[1]}
        self.wide = bool(
            hints.columns
            or self.repeats
            or any(headers.thread_count(header) is not None for header in table.headers)
        )
        names = {snake(header) for header in table.headers}
        self.long_form = bool((self.wide or "value" in names) and (hints.metric or "metric" in names))
        self.stated = {index: self._stated(index) for index in range(len(table.headers))}
        taken = {column.role for column in self.stated.values() if column}
        taken |= {role for role in map(headers.label_role, [hints.columns]) if role}
        taken |= {Role.WORKLOAD} if hints.workload else set()
        unstated = [index for index, column in self.stated.items() if not column]
        self.stand_ins = synonyms.stand_ins(table, unstated, taken)

    def column(self, index: int) -> Column:
        if role := self.stand_ins.get(index):
            return Column(index, role)
        return self.stated[index] or self._aside(index) or self._inferred(index)

    def _stated(self, index: int) -> Column | None:
        """What a field or a header says outright."""
        header, choice = self.table.headers[index], self.choices.get(index, Choice())
        if not self.table.filled(index):
            return Column(index, Role.IGNORED, reason=NO_CELLS)
        if choice != Choice():
            return replace(self._chosen(index, header, choice), chosen=True)
        if header.startswith(SHOWN):
            return Column(index, Role.IGNORED, reason="only for show")
        if role := headers.label_role(header):
            name = (headers.prefixed(header, "tag") or snake(header)) if role is Role.TAG else ""
            return Column(index, role, name)
        if headers.prefixed(header, "metric"):
            return Column(index, Role.VALUE, metric=metric_named(header))
        if self.long_form and snake(header) in _LONG_FORM:
            return Column(index, _LONG_FORM[snake(header)])
        return None

    def _chosen(self, index: int, header: str, choice: Choice) -> Column:
        column = chosen_column(index, header, choice)
        if column.role is not Role.VALUE or column.metric or snake(header) == "value":
            return column
        value, what = wide.split_header(header)
        repeat = not self.hints.columns and headers.is_repeat(value)
        column = wide.labelled(index, header or str(index + 1), self.hints, repeat=repeat)
        # Until `columns` says what its header is, the header does not name its metric either.
        return column if column.label else replace(column, metric=None, unit=what if unit_named(what) else "")

    def _aside(self, index: int) -> Column | None:
        """A column that is neither a result nor what a result is of."""
        header, cells = self.table.headers[index], self.table.filled(index)
        if not self.table.header:
            return Column(index, Role.DOUBTFUL)
        if synonyms.numbers_repeats(header, cells) or synonyms.numbers_rows(header, cells):
            return Column(index, Role.IGNORED, reason=SERIAL)
        value = wide.split_header(header)[0] if self.wide else header
        if computed.names_comparison(value, cells) or (self.wide and self._sums_up_block(value)):
            return (
                Column(index, Role.IGNORED, reason=COMPUTED)
                if self.wide or not metric_named(header)
                else None
            )
        if synonyms.is_other_time(header, cells):
            return Column(index, Role.IGNORED, reason="not the start time")
        is_text = not any(map(is_number, cells))
        trailing = not header and not any(self.table.headers[index:])
        if is_text and (trailing or remarks.holds_remarks(header, self.table.cells(index))):
            return Column(index, Role.NOTE)
        return Column(index, Role.NOTE) if remarks.names_remarks(header) else None

    def _sums_up_block(self, value: str) -> bool:
        """A spread after each column of the block is that column's own."""
        if (found := _OF_ONE_VALUE.fullmatch(value)) and found[1] in self.repeated:
            return computed.names_statistic(found[2])
        return computed.names_statistic(value) and (bool(self.repeats) or not headers.detail(value))

    def _inferred(self, index: int) -> Column:
        header, cells = self.table.headers[index], self.table.filled(index)
        if not header:
            return Column(index, Role.DOUBTFUL)
        if index in self.repeats:
            return wide.labelled(index, header, self.hints, repeat=True)
        if headers.names_workload(header) and index == self.table.corner:
            return Column(index, Role.TAG, snake(header))
        if column := wide.block_column(index, header, cells, self.hints) or _measured(index, header, cells):
            return column
        figures = [cell.removesuffix("%") for cell in cells if not is_failure(cell)]
        if figures and all(map(is_number, figures)):
            return Column(index, Role.DOUBTFUL)
        return Column(index, Role.TAG, snake(header) or header)


def _measured(index: int, header: str, cells: Sequence[str]) -> Column | None:
    metric = metric_named(header)
    has_numbers = any(split(cell.removesuffix("%")) for cell in cells)
    if has_numbers and (detail := headers.detail(header)):
        return Column(index, *detail, metric=metric)
    if (
        has_numbers
        and wide.is_version(wide.split_header(header)[0].split()[-1])
        and not wide.names_result(header)
    ):
        return Column(index, Role.DOUBTFUL) if any(map(is_number, cells)) else None
    unit = unit_named(first.unit) if (first := split(cells[0])) else None
    timed = headers.is_latency(header) or _TIMING.fullmatch(snake(header))
    if metric is None and timed and unit and unit.quantity == "time":
        # One name, whichever unit the first cell happens to have.
        metric = metric_named(f"{header} (ms)")
    if metric is None and unit and unit.quantity == "size" and _FOOTPRINT.fullmatch(snake(header)):
        metric = metric_named(f"{header} (MiB)")
    if metric is None and unit and unit.quantity == "size" and snake(header) == "allocated":
        metric = metric_named("allocated_bytes")
    if metric and (has_numbers or not _MAYBE_TEXT.fullmatch(metric.name)):
        return Column(index, Role.VALUE, metric=metric)
    return None


def _reconsidered(table: Table, column: Column, columns: Sequence[Column]) -> Column:
    """What the other columns show of one. None is set aside if rows would be averaged that are no repeats."""
    if column.chosen:
        return column
    if column.role is Role.NOTE:
        return remarks.as_tag_if_needed(table, column, columns)
    if column.role is Role.IGNORED:
        is_doubtful = _may_be_needed(table, column, columns)
    elif column.role is Role.VALUE:
        is_doubtful = _may_be_setting(table, column, columns)
    else:
        is_doubtful = column.role is Role.TAG and _may_be_result(table, column, columns)
    if is_doubtful:
        return Column(column.index, Role.DOUBTFUL)
    if column.role in (Role.TAG, Role.DOUBTFUL):
        return remarks.as_note_if_needless(table, column, columns)
    return column


def _may_be_needed(table: Table, column: Column, columns: Sequence[Column]) -> bool:
    header, cells = table.headers[column.index], table.filled(column.index)
    if column.reason == COMPUTED:
        # `Loss` may be that of packets, and a `Factor` that of scale.
        results = [other.index for other in columns if other.role in (Role.VALUE, Role.DOUBTFUL)]
        comes_first = column.index < min(results, default=0)
        if any(other.label for other in columns):
            return comes_first and tells_rows_apart(table, column.index, labels(columns))
        return comes_first or tells_rows_apart(table, column.index, labels(columns))
    if column.reason != SERIAL or synonyms.numbers_repeats(header, cells) or (not header and cells[0] == "0"):
        return False
    # Rows that are numbered from 1 may be queries, or threads.
    return len(cells) > 1 and not any(other.role in LABELS for other in columns)


def _may_be_setting(table: Table, column: Column, columns: Sequence[Column]) -> bool:
    """`Buffer pool (GB)` with 4 and 16, before the results of rows that are otherwise alike."""
    header = table.headers[column.index]
    if not column.metric or column.label or headers.prefixed(header, "metric"):
        return False
    if not wide.may_name_setting(column.metric.name):
        return False
    numbers = table.numbers(column.index)
    return (
        any(other.role in (Role.VALUE, Role.DOUBTFUL) for other in columns[column.index + 1 :])
        and all(number.is_integer() for number in numbers)
        and max(numbers, default=0) > (1 + WIDE_SPREAD) * min(numbers, default=0)
        and tells_rows_apart(table, column.index, labels(columns))
    )


def _may_be_result(table: Table, column: Column, columns: Sequence[Column]) -> bool:
    """Figures such as `0.31 us` that differ from row to row, and that look measured."""
    header, cells = table.headers[column.index], table.filled(column.index)
    if headers.label_role(header) or len(cells) < 2 or not all(map(is_figure, cells)):
        return False
    results = [other.index for other in columns if other.role in (Role.VALUE, Role.DOUBTFUL)]
    if not results:
        later = (other for other in columns[column.index + 1 :] if other.role in LABELS)
        return all(is_figure(table.filled(other.index)[0]) for other in later)
    numbers = table.numbers(column.index)
    if column.index > results[0]:
        return not all(number.is_integer() for number in numbers)
    # People set times such as 0.5 s and 250 ms, and measure 604 ms.
    is_time = all(
        (unit := unit_named(one.unit)) and unit.quantity == "time" for one in map(split, cells) if one
    )
    return is_time and any(
        re.fullmatch(r"\d{2,}[1-46-9]", f"{n:g}".replace(".", "").strip("0")) for n in numbers
    )
