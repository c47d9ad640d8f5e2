"""What a wide table's cells and headers are likeliest to be, from its title and from how they look."""

import re
from collections.abc import Sequence
from statistics import median

from apps.formats.model import Hints
from apps.formats.tables import synonyms, wide
from apps.formats.tables.columns import Column
from apps.formats.tables.headers import (
    MAX_CHARS,
    TAG_WORDS,
    Role,
    is_repeat,
    metric_named,
    snake,
    thread_count,
)
from apps.formats.tables.layout import Table
from apps.formats.tables.numbers import split
from apps.formats.tables.units import unit_named

# With nothing else to go by, figures from here up are more often a rate than a time in seconds.
LEAST_RATE = 100

_REPEAT = re.compile(r"#\d+|\d+(st|nd|rd|th)|(run|trial|repeat) [a-z]", re.IGNORECASE)
_DATABASES = (
    "mysql|mariadb|percona|postgres|pg|sqlite|duckdb|clickhouse|mongo|redis|valkey|rocksdb|myrocks|oracle"
    "|sql ?server|cockroach|tidb|cassandra|scylla|timescale|neo4j"
)
# A tag, and what most of the headers look like if they are its values.
_LOOKS = {
    name: re.compile(pattern, re.IGNORECASE)
    for name, pattern in {
        "kernel": r"linux|\d\.\d+\.\d+-\d+|[3-7]\.\d+(\.\d+)?-rc\d",
        "allocator": r"glibc|\w*malloc",
        "mitigations": r"(no)?k?pti|mitigations|retpoline",
        "filesystem": r"(ext[234]|xfs|btrfs|zfs|f2fs)\b",
        "database": _DATABASES,
        "workload": r"q\d+\b|oltp|tpc|(read|write|insert|update|delete|select|scan|point)",
        "commit": r"(?=\d*[a-f])[0-9a-f]{7,40}$",
    }.items()
}
_LINUX_RELEASE = re.compile(r"v?([3467]\.\d+|5\.([0-48-9]|[12]\d))(\.\d+)?(\D.*)?")
_TITLE_METRICS = re.compile(
    r"\b(?:qps|tps|nopm|tpm|iops|rps|\w+(?:/| per )(?:s|sec|second)\b)\b"
    r"|(?:(?:p\d+|avg|average|mean|median) )?latency(?: p\d+)?,? (?:\(\w+\)|in \w+)"
)
_TITLE_TIMES = re.compile(r"(?:\(|\bin )(\w+)|\b(ms|seconds|milliseconds)\b")


def block_fields(
    table: Table, columns: Sequence[Column], block: Sequence[int], hints: Hints
) -> dict[str, str]:
    """Those of the fields `metric` and `columns` that are lacking. `columns` is to explain `block`."""
    parts = [wide.split_header(table.headers[index]) for index in block]
    taken = {column.name if column.role is Role.TAG else str(column.role) for column in columns}
    taken |= {Role.WORKLOAD} if hints.workload else set()
    fields = {}
    if not hints.metric and Role.METRIC not in taken and not (parts and all(what for _, what in parts)):
        fields["metric"] = _metric(table, block or [column.index for column in columns if column.in_block])
    if values := [value for value, _ in parts if not is_repeat(value)]:
        fields["columns"] = next(name for name in _headers_may_be(values, table.title) if name not in taken)
    return fields


def _metric(table: Table, block: Sequence[int]) -> str:
    title = table.title.lower().replace("_", " ")
    for found in _TITLE_METRICS.finditer(title):
        if metric := metric_named(found[0]):
            return metric.name if metric.scale == 1 else found[0]
    beside = (quantity.unit for cell in table.filled(block[0])[:1] if (quantity := split(cell)))
    if (unit := unit_named(next(beside, ""))) and unit.quantity in ("time", "size"):
        return "time_ms" if unit.quantity == "time" else "size_bytes"
    for found in _TITLE_TIMES.finditer(title):
        if (unit := unit_named(found[1] or found[2])) and unit.quantity == "time":
            return f"time_{unit.suffix}" if unit.size <= 1e9 else f"time ({unit.suffix})"
    if re.search(r"\b(time|latency|elapsed|duration)", title):
        return "latency_ms" if "latency" in title else "time_s"
    largest = max(median(table.numbers(index) or [0]) for index in block)
    return "qps" if largest >= LEAST_RATE else "time_s"


def look_like_repeats(values: Sequence[str]) -> bool:
    count_up = list(values) == [str(number + 1) for number in range(len(values))]
    return len(values) > 1 and (count_up or all(map(_REPEAT.fullmatch, values)))


def _headers_may_be(values: Sequence[str], title: str) -> list[str]:
    """The likeliest first. The last is a name that no other column has."""
    names = []
    if all(thread_count(value) and not value.startswith("0") for value in values):
        names.append(str(Role.CONCURRENCY))
    if look_like_repeats(values):
        names.append(str(Role.REPEATS))
    if synonyms.are_dates(values):
        names.append(str(Role.STARTED_AT))
    if len(first := {snake(re.split(r"[ =:]", value)[0]) for value in values}) == 1 and first <= set(
        TAG_WORDS
    ):
        names += first
    words = re.findall(r"[a-z]+", title[: MAX_CHARS * 3].lower())
    names += [
        name for name, look in _LOOKS.items() if sum(map(bool, map(look.match, values))) * 2 > len(values)
    ]
    names += [name for name in TAG_WORDS if name in words or f"{name}s" in words]
    # The others may turn out to be computed.
    versions = [value for value in values if re.match(r"v?\d", value)]
    if len(versions) >= min(len(values), 2):
        names += ["kernel", "version"] if all(map(_LINUX_RELEASE.fullmatch, versions)) else ["version"]
    return [*names, "variant", "tag.column header"]
