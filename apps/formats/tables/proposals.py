"""The likeliest reading of doubtful columns, as upload fields. It is offered, and never stored unasked."""

import re
from collections.abc import Iterator, Sequence
from statistics import median

from apps.formats.model import Hints
from apps.formats.tables import block_guesses, computed, synonyms, wide
from apps.formats.tables.choices import column_keys
from apps.formats.tables.columns import DETAILS, LABELS, Column, labels, tells_rows_apart
from apps.formats.tables.headers import (
    MAYBE_REPEATS,
    TAG_WORDS,
    Role,
    metric_named,
    names_workload,
    snake,
    thread_count,
)
from apps.formats.tables.layout import Table, known_names
from apps.formats.tables.numbers import estimate, is_number, split
from apps.formats.tables.units import unit_named

# A number this many times outside the range of those below it is a header, and no datum.
HEADER_FACTOR = 5
# More threads than these are more likely rows or bytes.
MAX_LIKELY_THREADS = 4096

_HIGHER = re.compile(r"throughput|bandwidth|score|speed|(^|_)(ops|qps|tps|rps|iops|tpmc|hits?)(_|$)")
_LOWER = re.compile(
    r"times?(_|$)|elapsed|latency|(^|_)(lat|p\d+|err|errors?|fail\w*|retries|mem|memory|rss)(_|$)"
)
_COUNT = re.compile(r"(^|_)(ok|total|count|samples|success\w*|\d+_pct)(_|$)")
_LOAD = re.compile(r"c|t|j|(num_)?(workers|jobs|users|procs|processes|parallelism)")
# What becomes of the second column with one of these roles.
_SECOND_CHOICE = {Role.CONCURRENCY: "tag", Role.WORKLOAD: "tag", Role.STARTED_AT: "ignore"}


def lacks_header(table: Table, hints: Hints) -> bool:
    """Whether the row that was taken for the header looks like data."""
    if hints.header or hints.columns or known_names(table.headers) or not table.headers[table.corner]:
        return False
    numbers = {index: estimate(header) for index, header in enumerate(table.headers) if is_number(header)}
    if not numbers or any(map(names_workload, table.headers)):
        return False
    if any(
        header in table.filled(index) for index, header in enumerate(table.headers) if index not in numbers
    ):
        return True
    if len(numbers) > 1 and table.corner not in numbers and all(map(_is_power_of_two, numbers.values())):
        return False
    return all(_in_range(number or 0, table.numbers(index)) for index, number in numbers.items())


def twins(columns: Sequence[Column]) -> Iterator[tuple[Column, Column]]:
    """Pairs of columns that hold the same thing."""
    seen: dict[object, Column] = {}
    for column in columns:
        meaning = (column.role, column.name, column.metric and column.metric.name, column.label)
        first = seen.setdefault(meaning, column)
        if first is not column and column.role not in (Role.NOTE, Role.IGNORED, Role.DOUBTFUL, *DETAILS):
            yield first, column


def propose(table: Table, columns: Sequence[Column], hints: Hints) -> dict[str, str]:
    """Fields to add to those that were given. They may leave doubts, which a further call settles."""
    keys = column_keys(table.headers)
    block = [] if hints.columns else _block(table, columns)
    fields = {}
    if block or any(column.in_block and not column.metric for column in columns):
        fields = block_guesses.block_fields(table, columns, block, hints)
    if "columns" in fields:
        # That changes what the other columns are.
        return fields
    if long_form := _long_form(table, columns):
        return long_form
    guesser = _Guesser(table, columns, hints)
    for column in columns:
        if column.role is Role.DOUBTFUL and column.index not in block:
            guesses = guesser.guess(column.index)
            fields |= {f"{aspect}.{keys[column.index]}": value for aspect, value in guesses.items()}
    for first, second in twins(columns):
        if not (first.chosen and second.chosen) and (role := _SECOND_CHOICE.get(first.role)):
            # With clients beside them, threads are the tool's own.
            yields_first = second.chosen or (
                not first.chosen and "thread" in snake(table.headers[first.index])
            )
            at = (first if yields_first else second).index
            # As a tag, a number of threads that only follows the clients would cut their sweep into runs.
            only_follows = len(table.filled(at)) > 1 and not tells_rows_apart(table, at, labels(columns))
            fields[f"column.{keys[at]}"] = (
                "ignore" if only_follows and first.role is Role.CONCURRENCY else role
            )
    return fields


def _long_form(table: Table, columns: Sequence[Column]) -> dict[str, str]:
    """For a column such as `value` or `Result`, and one of units, with no `metric` beside them."""
    at = {snake(table.headers[column.index]): column for column in columns if not column.chosen}
    name = next((name for name in ("value", "result", "score") if name in at), "")
    if not name or "unit" not in at or at[name].role is not Role.DOUBTFUL:
        return {}
    units = map(unit_named, table.filled(at["unit"].index))
    fields = {"metric": "time_ms" if all(unit and unit.quantity == "time" for unit in units) else name}
    if name != "value":
        keys = column_keys(table.headers)
        fields |= {f"column.{keys[at[name].index]}": "value", f"column.{keys[at['unit'].index]}": "unit"}
    return fields


def _block(table: Table, columns: Sequence[Column]) -> list[int]:
    """The columns whose headers seem to be values, such as kernels, and not names of metrics."""
    unlabelled = [c.index for c in columns if c.chosen and c.in_block and not c.label]
    open_columns = [
        column
        for column in columns
        if not column.chosen
        and (header := table.headers[column.index])
        and _may_be_value(header)
        and not computed.names_comparison(header, table.filled(column.index))
    ]
    doubtful = [column.index for column in open_columns if column.role is Role.DOUBTFUL]
    # Cells such as `31 ms` were taken for a tag's.
    timed = [c.index for c in open_columns if c.role is Role.TAG and all(map(split, table.filled(c.index)))]
    block = sorted([*unlabelled, *doubtful, *(timed if len(timed) > 1 else [])])
    if unlabelled:
        return block
    results = [
        column
        for column in columns
        if column.role is Role.VALUE
        and not column.in_block
        and not computed.names_statistic(wide.split_header(table.headers[column.index])[0])
    ]
    parts = [wide.split_header(table.headers[column.index]) for column in results]
    say_metric = all(wide.split_header(table.headers[index])[1] for index in block)
    if not all(what and not wide.names_result(value) for value, what in parts) or (
        results and not say_metric
    ):
        return []
    # Beside `Mean (ms)`, other numbers are likelier settings or metrics.
    measured = [column.index for column in columns if column.role is Role.VALUE]
    values = [wide.split_header(table.headers[index])[0] for index in block]
    are_versions = all(wide.is_version(value.split()[-1]) for value in values)
    if measured and not (results or say_metric or are_versions or block_guesses.look_like_repeats(values)):
        return []
    if len(block) == 1 and not (wide.is_version(values[0].split()[-1]) or is_number(values[0])):
        return []
    return block


def _may_be_value(header: str) -> bool:
    value, _ = wide.split_header(header)
    name = snake(value)
    names_figure = any(pattern.search(name) for pattern in (_HIGHER, _LOWER, _COUNT))
    is_setting = wide.names_setting(value) or name in (*MAYBE_REPEATS, *TAG_WORDS, "value", "id", "no", "")
    return not (names_figure or is_setting or computed.names_statistic(value))


class _Guesser:
    """Gives each of the workload, the concurrency and the time to one column at most."""

    def __init__(self, table: Table, columns: Sequence[Column], hints: Hints) -> None:
        self.table, self.columns, self.wide = table, columns, bool(hints.columns)
        self.labels = [column for column in columns if column.role in LABELS]
        self.taken = {str(column.role) for column in columns} | {hints.columns}
        self.taken |= {Role.WORKLOAD} if hints.workload else set()
        results = [column.index for column in columns if column.role is Role.VALUE]
        used = [column.index for column in columns if column.role is not Role.IGNORED]
        self.first_result = min(results, default=max(used, default=0))

    def guess(self, index: int) -> dict[str, str]:
        header, cells = self.table.headers[index], self.table.filled(index)
        if synonyms.are_dates(cells):
            return {"column": self._take(Role.STARTED_AT, "ignore")}
        if not any(estimate(cell.removesuffix("%")) is not None for cell in cells):
            return {"column": self._take(Role.WORKLOAD, "tag")}
        if snake(header).split("_")[-1] in TAG_WORDS:
            return {"column": "tag"}
        if self._is_setting(index):
            return {"column": self._setting(index)}
        if self.wide:
            return {"column": "ignore"}
        name, fields = snake(header), {"column": "metric"}
        if re.search(r"(?<!\d)_pct$", name) or cells[0].endswith("%"):
            fields["unit"] = "%"
        elif (first := split(cells[0])) and unit_named(first.unit):
            fields["unit"] = first.unit
        if better := ("lower" if _LOWER.search(name) else "higher" if _HIGHER.search(name) else ""):
            fields["better"] = better
        return fields

    def _is_setting(self, index: int) -> bool:
        header, cells = self.table.headers[index], self.table.filled(index)
        name = snake(header)
        if any(pattern.search(name) for pattern in (_HIGHER, _LOWER, _COUNT)) or computed.names_statistic(
            header
        ):
            return False
        whole = all(re.fullmatch(r"\d+(,\d{3})*", cell) for cell in cells)
        if (metric := metric_named(header)) and wide.may_name_setting(metric.name):
            return True
        if (first := split(cells[0])) and first.unit:
            return wide.names_setting(header)
        if index >= self.first_result and not self.wide:
            return wide.names_setting(header) and whole and index != self.first_result
        if header:
            before_results = any(column.role is Role.VALUE for column in self.columns)
            return (
                whole
                or wide.names_setting(header)
                or (before_results and tells_rows_apart(self.table, index, self.labels))
            )
        return whole and (Role.CONCURRENCY not in self.taken or len(cells) < len(self.table.rows))

    def _setting(self, index: int) -> str:
        name = snake(self.table.headers[index])
        if name in ("id", "no", "nr"):
            return self._take(Role.WORKLOAD, "tag")
        counts = [thread_count(cell) or MAX_LIKELY_THREADS + 1 for cell in self.table.filled(index)]
        is_load = not name or (_LOAD.fullmatch(name) and tells_rows_apart(self.table, index, self.labels))
        return (
            self._take(Role.CONCURRENCY, "tag") if is_load and median(counts) <= MAX_LIKELY_THREADS else "tag"
        )

    def _take(self, role: Role, otherwise: str) -> str:
        if role in self.taken:
            return otherwise
        self.taken.add(role)
        return role.value


def _is_power_of_two(number: float | None) -> bool:
    return bool(number and number.is_integer() and int(number).bit_count() == 1)


def _in_range(number: float, below: Sequence[float]) -> bool:
    return bool(below) and min(below) / HEADER_FACTOR <= number <= max(below) * HEADER_FACTOR
