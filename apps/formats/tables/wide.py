"""The block of a wide table: columns whose headers are values, such as kernels or numbers of threads."""

import re
from collections.abc import Sequence
from dataclasses import replace

from apps.formats.model import Hints
from apps.formats.tables import computed, headers
from apps.formats.tables.columns import COMPUTED, Column
from apps.formats.tables.headers import MAX_CHARS, Role, metric_named, snake
from apps.formats.tables.layout import Table
from apps.formats.tables.metric_names import name_metric
from apps.formats.tables.numbers import is_number, split
from apps.formats.tables.units import unit_named
from apps.inputs.errors import InputError, quote

# What results in a unit are called where nothing else names them.
_QUANTITIES = {"time": "time", "size": "size", "bandwidth": "throughput"}
_SETTING = re.compile(
    r"(\w+_)?(scale|scal(e|ing)_factor|sf|size|rows|tables|warehouses|cores|cpus|nodes|shards|batch|depth|duration"
    r"|workers|jobs|users|iterations|records|seed)"
)
_SIZED_SETTING = re.compile(
    r"(^|_)(size|pool|cache|buffers?|block|page|payload|heap|ram|memory|limit|duration|timeout|interval|delay)_"
)
_RESULT = re.compile(r"(\w+_)?(time|latency|lat|throughput|bandwidth|memory|mem|rss|cpu|p\d+|errors?)(_\w+)?")
_WORD_FIRST = re.compile(r"([^ _]+)[ _,:@]+(?:\((.+)\)|(.+))")
_REPEAT_LAST = re.compile(r"(.+?)[ _,:-]+\(?([A-Za-z]+[ _#]*\d+)\)?")
# `qps_read` and `TPS per core` are metrics of their own.
_PART_OF_NAME = re.compile(
    r"(read|write|other|insert|update|delete|select|scan|per)s?(?![a-z])|/", re.IGNORECASE
)
# `99.9` is a percentile.
_VERSION = re.compile(r"(?!9\d\.)v?\d+(\.\d+)+\S*", re.IGNORECASE)


def split_repeat(header: str) -> tuple[str, str]:
    """`4.4 (Run 1)` is a repeat of 4.4. In `QPS run 1` the repeat is itself the value."""
    header = " ".join(header[:MAX_CHARS].split())
    found = _REPEAT_LAST.fullmatch(header)
    if found and headers.is_repeat(found[2]) and not metric_named(found[1]):
        return found[1], snake(found[2])
    return header, ""


def split_header(header: str) -> tuple[str, str]:
    """`4.4 (qps)` or `QPS 4.4` is the value 4.4, and its cells' metric or unit. `4.4 (PTI)` is one value."""
    header, _ = split_repeat(header)
    brackets = [found.start() for found in re.finditer(r"[(\[]", header)] if header[-1:] in ")]" else []
    for at in brackets[:3]:
        value, what = header[:at].strip(), header[at + 1 : -1].strip()
        if value and what.count("(") == what.count(")") and (unit_named(what) or metric_named(what)):
            return value, what
    if last_word := re.fullmatch(r"(.+?)[ _,:]+([^ _]+)", header):
        value, what = last_word.groups()
        if metric_named(what) or (what in ("ns", "us", "µs", "ms", "sec") and not is_number(value)):
            return value, what
    if (first_word := _WORD_FIRST.fullmatch(header)) and metric_named(what := first_word[1]):
        value = first_word[2] or first_word[3]
        if computed.names_statistic(value) or not (metric_named(header) or _PART_OF_NAME.match(value)):
            return value, what
    return header, ""


def is_version(text: str) -> bool:
    return bool(_VERSION.fullmatch(text))


def names_setting(header: str) -> bool:
    return bool(_SETTING.fullmatch(snake(header)))


def may_name_setting(metric: str) -> bool:
    """`buffer_pool_gb` may be what was set, as well as what was measured."""
    return bool(_SIZED_SETTING.search(metric)) and not metric.endswith(("_per_s", "b_s"))


def names_result(header: str) -> bool:
    """`Avg latency` does, and is no value of a tag."""
    return bool(_RESULT.fullmatch(snake(header)))


def repeat_columns(table: Table) -> list[int]:
    """The columns such as `Run 1`, if they hold the table's values."""
    values = [split_header(header)[0] for header in table.headers]
    numbered = [index for index, value in enumerate(values) if headers.is_repeat(value)]
    others = (
        header
        for header, value in zip(table.headers, values, strict=True)
        if not headers.is_repeat(value) and not computed.names_statistic(value)
    )
    if not numbered or any(map(metric_named, others)):
        return []
    return numbered if any(split(cell) for index in numbered for cell in table.filled(index)) else []


def block_column(index: int, header: str, cells: Sequence[str], hints: Hints) -> Column | None:
    """A column of a wide table. None if it is not of the block, such as one of text."""
    value, _ = split_header(header)
    if not hints.columns or headers.label_role(hints.columns) is Role.CONCURRENCY:
        # `64 threads` speaks for itself; `64` does not.
        known = headers.thread_count(value) is not None and (hints.columns or not is_number(value))
        return labelled(index, header, hints) if known else None
    if not any(map(is_number, cells)) and not all(map(split, cells)):
        return Column(index, Role.IGNORED, reason=COMPUTED) if computed.all_proportions(cells) else None
    if detail := headers.detail(header):
        return Column(index, *detail)
    if names_setting(value):
        return Column(index, Role.DOUBTFUL) if all(map(is_number, cells)) else None
    if metric_named(header) and (value == header or headers.is_latency(value) or names_result(value)):
        return Column(index, Role.DOUBTFUL)
    return labelled(index, header, hints)


def labelled(index: int, header: str, hints: Hints, *, repeat: bool = False) -> Column:
    """A column that is known to be of the block."""
    value, what = split_header(header)
    label = (Role.REPEATS, snake(value)) if repeat else _label(value, hints.columns)
    column = Column(index, Role.VALUE, split_repeat(header)[1], label=label)
    if not what:
        return column
    if (unit := unit_named(what)) and hints.metric:
        return replace(column, unit=what)
    return replace(
        column, metric=name_metric(_QUANTITIES[unit.quantity], what, "") if unit else metric_named(what)
    )


def _label(value: str, columns: str) -> tuple[str, str] | None:
    role = headers.label_role(columns)
    if role is Role.CONCURRENCY or not columns:
        count = headers.thread_count(value)
        if count is None and role:
            raise InputError(f"The header {quote(value)} is not a number of threads.")
        return None if count is None or (is_number(value) and not role) else (Role.CONCURRENCY, str(count))
    if snake(columns) == Role.REPEATS:
        return Role.REPEATS, snake(value)
    name = headers.prefixed(columns, "tag") or snake(columns)
    if not name:
        raise InputError(f"columns: {quote(columns)} is neither concurrency nor the name of a tag.")
    return role if role and role is not Role.TAG else f"tag.{name}", _without_name(value, name)


def _without_name(value: str, name: str) -> str:
    """`Kernel 4.4`, `kernel=4.4` and `4.4 kernel` are all the kernel 4.4."""
    word = "[ _]".join(map(re.escape, name.split("_")))
    found = re.fullmatch(rf"{word}(?:[ =:]+|[_-]?(?=v?\d))(.+)|(v?\d.*) {word}", value, re.IGNORECASE)
    return (found[1] or found[2]) if found else value
