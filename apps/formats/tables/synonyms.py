"""Columns that are the workload, the concurrency or the time only where nothing else is."""

import re
from collections.abc import Collection, Sequence

from apps.formats.dates import read_time
from apps.formats.tables.headers import WORKLOAD_NAMES, Role, metric_named, snake, thread_count
from apps.formats.tables.layout import Table
from apps.formats.tables.numbers import estimate, is_failure, is_number
from apps.inputs.errors import InputError

# A column is known by this many of its cells.
SAMPLE_CELLS = 20

_LOADS = re.compile(r"((n|num|number)_?(of_)?)?(thds?|thr|conns?|connections|vus|(virtual|concurrent)_users)")
_TIMES = re.compile(r"time(_utc)?|time_stamp|when|day|night|ts|start|(run|test)_(at|time|date)|\w+ed_at")
_END_TIMES = re.compile(r"(end|finish|stop)(_time|_date)?|(ended|finished|completed)(_at)?")
_RUN_NUMBERS = re.compile(r"run(_?(id|no|nr|num|number|index))?")
_REPEAT_NUMBERS = re.compile(
    r"(repeat|repetition|rep|trial|try|attempt|iteration|iter|pass|round|sample)(_?(id|no|nr|num|number))?"
)
_ROW_NUMBERS = ("", "no", "nr", "id", "idx", "index", "row", "unnamed_0")
_SERIAL = re.compile(r"(?:(?:run|rep|repeat|trial|r)[ _-]?)?#?(\d{1,18})(?:[.,]0+)?", re.IGNORECASE)


def stand_ins(table: Table, open_columns: Sequence[int], taken: Collection[Role]) -> dict[int, Role]:
    """At most one of these columns for each role that is not taken."""
    names = {index: snake(table.headers[index]) for index in open_columns}
    candidates = {
        Role.WORKLOAD: (
            index
            for pattern in WORKLOAD_NAMES
            for index, name in names.items()
            if pattern.fullmatch(name) and _are_names(table, index)
        ),
        Role.CONCURRENCY: (
            index
            for index, name in names.items()
            if _LOADS.fullmatch(name) and None not in map(thread_count, _sample(table, index))
        ),
        Role.STARTED_AT: (
            index
            for pattern in (_TIMES, _END_TIMES)
            for index, name in names.items()
            if pattern.fullmatch(name) and are_dates(_sample(table, index))
        ),
    }
    roles = {
        index: role
        for role, found in candidates.items()
        if role not in taken and (index := next(found, None)) is not None
    }
    corner = table.corner
    if corner in names and not table.headers[corner] and table.header:
        role = _corner_role(_sample(table, corner))
        if role and role not in (*taken, *roles.values()):
            roles[corner] = role
    return roles


def is_other_time(header: str, cells: Sequence[str]) -> bool:
    """Such as the end of a run. As a tag, it would give each run a history of its own."""
    name = snake(header)
    return bool(_TIMES.fullmatch(name) or _END_TIMES.fullmatch(name)) and are_dates(cells)


def numbers_repeats(header: str, cells: Sequence[str]) -> bool:
    """`Run` does. `Iteration` does if it counts up, and is a setting if it holds 1000 and 5000."""
    name = snake(header)
    if _RUN_NUMBERS.fullmatch(name):
        return all(_SERIAL.fullmatch(cell) or _is_whole(cell) or is_failure(cell) for cell in cells)
    return bool(_REPEAT_NUMBERS.fullmatch(name)) and _count_up(cells)


def numbers_rows(header: str, cells: Sequence[str]) -> bool:
    """As pandas and R do, in a column with no header."""
    return snake(header) in _ROW_NUMBERS and all(map(str.isdecimal, cells)) and _count_up(cells)


def are_dates(cells: Sequence[str]) -> bool:
    return all(map(_is_date, cells[:SAMPLE_CELLS]))


def _is_date(cell: str) -> bool:
    # Of all numbers only Unix time in this century counts, and of dotted ones only those with a whole year.
    if is_number(cell):
        return bool(re.fullmatch(r"1\d{9}(\d{3}|\.\d+)?", cell))
    if re.match(r"\d+\.\d+\.\d+", cell) and not re.match(r"20\d\d\.|\d+\.\d+\.20\d\d", cell):
        return False
    for order in ("dmy", "mdy"):
        try:
            read_time(cell, order)
        except InputError:
            continue
        return True
    return False


def _is_whole(cell: str) -> bool:
    return is_number(cell) and (estimate(cell) or 0.0).is_integer()


def _count_up(cells: Sequence[str]) -> bool:
    found = [_SERIAL.fullmatch(cell) for cell in cells]
    numbers = sorted({int(match[1]) for match in found if match})
    return all(found) and numbers[0] <= 1 and numbers[-1] - numbers[0] == len(numbers) - 1


def _sample(table: Table, index: int) -> Sequence[str]:
    return table.filled(index)[:SAMPLE_CELLS]


def _are_names(table: Table, index: int) -> bool:
    """Queries may be numbered, but beside `Base` a column `Test` holds results."""
    cells = _sample(table, index)
    if any(estimate(cell) is None for cell in cells):
        return True
    before = range(table.corner, index)
    return all(map(str.isdecimal, cells)) and not any(
        any(map(is_number, _sample(table, at))) for at in before
    )


def _corner_role(cells: Sequence[str]) -> Role | None:
    """What the rows are, where the corner of the table is empty."""
    if any(estimate(cell) is not None and thread_count(cell) is None for cell in cells) or any(
        map(is_number, cells)
    ):
        return None
    if all(map(metric_named, cells)):
        return Role.METRIC
    if None not in map(thread_count, cells):
        return Role.CONCURRENCY
    return Role.STARTED_AT if are_dates(cells) else Role.WORKLOAD
