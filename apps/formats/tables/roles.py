"""Tells what each column holds, from its header and its cells."""

import re
from collections.abc import Sequence

from apps.formats.model import Hints
from apps.formats.tables import headers
from apps.formats.tables.columns import DETAILS, Column, unexplained
from apps.formats.tables.details import attach_details
from apps.formats.tables.escaping import SHOWN
from apps.formats.tables.headers import Role, metric_named, snake
from apps.formats.tables.layout import Table
from apps.formats.tables.numbers import DASHES, EMPTY, is_number, split
from apps.inputs.errors import InputError, quote

_LONG_FORM = {role.value: role for role in (Role.METRIC, Role.VALUE, Role.UNIT, Role.BETTER)}
# In a wide table these are worked out from the other columns, and are not configurations.
_DERIVED = re.compile(r"(^|_)(ratio|change|diff|difference|delta|speedup|vs|pct)(_|$)|^(total|average|mean)$")
# A size or a time may be a setting, as in `Disk (GB)`: small, large.
_MAYBE_TEXT = re.compile(r"(?!latency_|time_).*_([kmg]i?b|bytes|[num]s|(?<!per_)(?<!b_)s)")


def read_columns(table: Table, hints: Hints) -> list[Column]:
    """The columns that are neither ignored nor empty. Values know where their spreads and repeats are."""
    names = {snake(header) for header in table.headers}
    repeats = [] if hints.columns else _repeats(table)
    wide = hints.columns or repeats or any(headers.thread_count(h) is not None for h in table.headers)
    long_form = bool((wide or "value" in names) and (hints.metric or "metric" in names))
    columns = [
        column
        for index in _wanted(table, hints.ignore)
        if (column := _read_column(table, index, hints, long_form=long_form, repeat=index in repeats))
    ]
    columns = attach_details(table, columns)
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
    return columns


def _repeats(table: Table) -> list[int]:
    """The columns such as `Run 1`, if they hold the table's values."""
    numbered = [index for index, header in enumerate(table.headers) if headers.is_repeat(header)]
    if not numbered or any(map(metric_named, table.headers)):
        return []
    return numbered if any(split(cell) for index in numbered for cell in table.cells(index)) else []


def _wanted(table: Table, ignore: Sequence[str]) -> list[int]:
    def key(header: str) -> str:
        return snake(header) or header.strip()

    ignored = set(map(key, ignore))
    ignored |= {key(header) for header in table.headers if header.startswith(SHOWN)}
    return [index for index, header in enumerate(table.headers) if not header or key(header) not in ignored]


def _read_column(table: Table, index: int, hints: Hints, *, long_form: bool, repeat: bool) -> Column | None:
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
    if label := (Role.REPEATS, snake(header)) if repeat else _wide_label(header, cells, hints):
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
    if _DERIVED.search(snake(header)) or headers.detail(header) or metric_named(header):
        raise InputError(
            f"The column {quote(header)} does not look like a value of {quote(hints.columns)}. "
            "Leave it out with the field ignore, or rename it."
        )
    if role and role is not Role.TAG:
        return role, header
    if not (tag := headers.prefixed(hints.columns, "tag") or snake(hints.columns)):
        raise InputError(f"columns: {quote(hints.columns)} is neither concurrency nor the name of a tag.")
    return f"tag.{tag}", header


def _measured(index: int, header: str, cells: Sequence[str]) -> Column | None:
    metric = metric_named(header)
    if headers.prefixed(header, "metric"):
        return Column(index, Role.VALUE, metric=metric)
    has_numbers = any(split(cell.removesuffix("%")) for cell in cells)
    if has_numbers and (detail := headers.detail(header)):
        return Column(index, *detail, metric=metric)
    if metric is None and headers.is_latency(header) and (first := split(cells[0])):
        metric = metric_named(f"{header} ({first.unit})")
    if metric and (has_numbers or not _MAYBE_TEXT.fullmatch(metric.name)):
        return Column(index, Role.VALUE, metric=metric)
    return None


def _tag(index: int, header: str, cells: Sequence[str]) -> Column:
    if all(is_number(cell.removesuffix("%")) for cell in cells):
        raise unexplained(header)
    return Column(index, Role.TAG, snake(header) or header)


def _refuse_twins(table: Table, columns: Sequence[Column]) -> None:
    seen: dict[object, str] = {}
    for column in columns:
        meaning = (column.role, column.name, column.metric and column.metric.name, column.label)
        header = table.headers[column.index]
        if meaning in seen and column.role not in DETAILS:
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
                f"{quote(column.label[0])}. The field columns names what the headers are values of, "
                "and a column's header what the cells below it are."
            )
