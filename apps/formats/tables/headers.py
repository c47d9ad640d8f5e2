"""What a header's words mean."""

import re
import unicodedata
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

from apps.formats.metrics import MetricSpec, spec_of
from apps.formats.tables.units import PER_SECOND, Unit, unit_named, unit_of
from apps.formats.tags import FIRST_CLASS_TAGS
from apps.formats.tools.units import metric_of_unit

# Longer text is a title or a note. It is cut here so that the patterns below stay quick.
MAX_CHARS = 300


class Role(StrEnum):
    WORKLOAD = "workload"
    CONCURRENCY = "concurrency"
    COMMIT = "commit"
    BRANCH = "branch"
    STARTED_AT = "started_at"
    COMMITTED_AT = "committed_at"
    TAG = "tag"
    # A column of values, and those that say more of them.
    VALUE = "value"
    METRIC = "metric"
    UNIT = "unit"
    BETTER = "better"
    STDDEV = "stddev"
    REPEATS = "repeats"
    NOTE = "note"
    IGNORED = "ignore"
    # Neither its header nor its cells say what it holds.
    DOUBTFUL = "doubtful"


class Metric(NamedTuple):
    name: str
    # What turns the cells into the unit of the name.
    scale: float = 1
    # The unit and the direction that were given with the name.
    stated: MetricSpec = MetricSpec()


# Usual names of tags.
TAG_WORDS = (*FIRST_CLASS_TAGS, "database", "version", "release", "filesystem", "compiler", "engine")
_THREADS = "threads?|clients?"
_SYNONYMS = {
    Role.CONCURRENCY: re.compile(rf"concurrency|((n|no|num|number)_?(of_)?)?({_THREADS})(_count)?"),
    Role.STARTED_AT: re.compile("started(_at)?(_utc)?|start_time|(run_)?date(_?time)?(_utc)?|timestamp"),
    Role.COMMITTED_AT: re.compile("committed_at|commit_(date|time)"),
    Role.WORKLOAD: re.compile("workload"),
    Role.COMMIT: re.compile("(git_)?(commit(_(id|hash|sha))?|sha)"),
    Role.BRANCH: re.compile("(git_)?branch"),
}
# Each is the workload where nothing else is. The likeliest come first.
WORKLOAD_NAMES = [
    re.compile(rf"({words})(_?(name|id|no|num|number))?")
    for words in ("workloads?", "query|queries", "benchmarks?|bench", "tests?|test_?case", "case|scenario")
] + [re.compile("operation|op|endpoint|command|function|task")]
_THREAD_COUNT = re.compile(
    rf"(?:(?:{_THREADS}|concurrency|[tc])[ =:_-]*)?(\d{{1,9}})(?:\.0+)?"
    rf"(?:[ _-]?(?:{_THREADS}|conn(?:ection)?s?|users?|jobs?|vus?|thr|[tc]))?"
)
_REPEAT_WORDS = "run|repeat|rep|trial|try|attempt|sample|iteration|iter|pass|round"
_REPEAT = re.compile(rf"(?:{_REPEAT_WORDS})_?\d{{1,4}}|\d{{1,2}}(?:st|nd|rd|th)_(?:{_REPEAT_WORDS})")
# These count repeats only beside a spread. `n` is as often the size of a problem.
MAYBE_REPEATS = ("n", "runs", "trials", "samples")
_SPREAD = "stddev|std_dev|stdev|std|sd|standard_deviation"
_DETAIL = re.compile(rf"(?:(.+?)_)??(?:({_SPREAD})|repeats|n)(?:_(.+))?")
# `pool 4 GB` is a setting, not a metric in GB.
_AMOUNT = re.compile(r"(^|[ =])[\d.]+ ?[a-zμ]+(/[a-z]+)?$")
_BRACKETED = re.compile(r"(.*?) ?[(\[]([^()\[\]]*)[)\]]")
_DIRECTION = re.compile(r"[ ,;]*[(\[]?(higher|lower|more|less) is better[)\]]?")
_STATISTIC = r"p\d+(?:_\d+)?|\d+(?:_\d+)?(?:th)?(?:_percentile|_pct)?|avg|average|mean|median|min|max"
_LATENCY = re.compile(
    rf"(?:latency|lat)(?:_({_STATISTIC}))?|({_STATISTIC})_(?:latency|lat)|(p\d+|\d+th_percentile)"
)
# `ops/ms` is a rate, though it ends like a time.
_PER_MOMENT = re.compile(r"(.*\w) ?(?:/|\bper )\s?([nuμm]s(?:ec)?|min(?:ute)?|h(?:our|r)?)[)\]]?")
_STATISTICS = {"average": "avg", "mean": "avg", "median": "p50"}
_RATES = {
    "queries_per_s": "qps",
    "transactions_per_s": "tps",
    "trx_per_s": "tps",
    "txn_per_s": "tps",
    "operations_per_s": "ops_per_s",
    "op_per_s": "ops_per_s",
    "req_per_s": "requests_per_s",
    "reqs_per_s": "requests_per_s",
    "rps": "requests_per_s",
}
# `ops_s` and `rows_sec` are rates, though they end like a time.
_COUNTED_PER_SECOND = re.compile(
    r"(^|_)(ops?|reqs?|requests|queries|rows|records|docs|items|txn?s?|trx|transactions|msgs?|messages|events"
    r"|tokens|frames|packets|bytes|inserts|updates|deletes|reads|writes|commits)_s(ec)?$"
)
# Alone, these are a time. `Min` is a statistic.
_ONLY_TIME = re.compile(r"[(\[]?((?:[nuμm]s|\w*sec(?:ond)?s?|minutes|hours)(?:/\w+)?|s/\w+)[)\]]?")
_MS, _SECOND, _MIB_S = (unit_named(name) for name in ("ms", "s", "MiB/s"))


@lru_cache(maxsize=4096)
def _folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).lower().split())


def snake(header: str) -> str:
    """`Block cache` is `block_cache`."""
    return re.sub(r"[\W_]+", "_", _folded(header[:MAX_CHARS]).replace("%", " pct ")).strip("_")


def prefixed(header: str, prefix: str) -> str:
    """NAME in `tag.NAME`. Its case is kept, unless the prefix shows that the whole header's was changed."""
    start, _, name = header.partition(".")
    if start.lower() != prefix:
        return ""
    return name.strip() if start == prefix else name.strip().lower()


def label_role(header: str) -> Role | None:
    name = snake(header)
    if name in FIRST_CLASS_TAGS or prefixed(header, "tag"):
        return Role.TAG
    return next((role for role, pattern in _SYNONYMS.items() if pattern.fullmatch(name)), None)


def names_workload(header: str) -> bool:
    return any(pattern.fullmatch(snake(header)) for pattern in WORKLOAD_NAMES)


def thread_count(text: str) -> int | None:
    """64 from `64`, `64 threads` or `c=64`."""
    found = _THREAD_COUNT.fullmatch(_folded(text[:MAX_CHARS]))
    return int(found[1]) if found else None


def is_repeat(header: str) -> bool:
    """As in `Run 1`, `Run 2`."""
    return bool(_REPEAT.fullmatch(snake(header)))


def detail(header: str) -> tuple[Role, str] | None:
    """For a column of spreads or repeats: which, and the words that name its metric."""
    for role, prefix in ((Role.STDDEV, "stddev"), (Role.REPEATS, "n")):
        if name := prefixed(header, prefix):
            return role, name
    if snake(header) in MAYBE_REPEATS:
        return Role.REPEATS, ""
    found = _DETAIL.fullmatch("stddev" if header in ("±", "+/-") else snake(header))
    if not found:
        return None
    return Role.STDDEV if found[2] else Role.REPEATS, "_".join(filter(None, (found[1], found[3])))


def metric_named(header: str) -> Metric | None:
    """`Latency p95 (µs)` is latency_p95_ms, in thousandths. A name that is already a metric's is kept."""
    if name := prefixed(header, "metric"):
        return Metric(name)
    text = _DIRECTION.sub("", _folded(header[:MAX_CHARS]))
    if rate := _PER_MOMENT.fullmatch(text):
        return Metric(metric_of_unit(f"{rate[1]}/{rate[2]}").removeprefix("throughput_"))
    if (alone := _ONLY_TIME.fullmatch(text)) and (unit := unit_named(alone[1])):
        return _in_unit("time", unit)
    if underscored := text == snake(text):
        text = _COUNTED_PER_SECOND.sub(r"\1\2_per_s", text)
        if spec_of(text):
            return Metric(text)
        text = text.replace("_", " ")
    if _AMOUNT.search(text):
        return None
    words, unit = split_unit(text)
    return _in_unit(snake(words), unit) if unit else _rate_named(text, underscored=underscored)


def _rate_named(text: str, *, underscored: bool) -> Metric | None:
    # In `Throughput (ops/s)` the brackets hold the name, and in `QPS (queries/s)` they repeat it.
    names = [_rate(text)]
    if bracketed := _BRACKETED.fullmatch(text):
        outer, inner = _rate(bracketed[1]), _rate(bracketed[2])
        if outer in ("throughput", "rate", inner):
            names.insert(0, inner)
        elif outer in ("avg", "average", "mean") or inner in ("avg", "average", "mean"):
            names = [outer, inner]
    plain = re.sub("^(avg|average|mean|throughput)_|_(avg|average|mean)$", "", names[0])
    names.insert(
        0 if underscored and names[0].startswith("throughput_") else len(names), _RATES.get(plain, plain)
    )
    return next((Metric(name) for name in names if spec_of(name)), None)


def is_latency(header: str) -> bool:
    return bool(_LATENCY.fullmatch(snake(header)))


def _rate(text: str) -> str:
    name = snake(PER_SECOND.sub(" per s", text))
    return _RATES.get(name, name)


def split_unit(text: str) -> tuple[str, Unit | None]:
    if bracketed := _BRACKETED.fullmatch(text):
        # `Latency (ms, 95%)` is how sysbench puts it.
        unit, *statistic = re.split("[,;]", bracketed[2], maxsplit=1)
        return " ".join([bracketed[1], *statistic]), unit_named(unit)
    words, _, last = text.rpartition(" ")
    # `Latency min` is a statistic, `Setup B` a name, and `rows per s` and `MB s` are not times.
    if last in ("min", "b", "h") or (
        last in ("s", "sec") and (words.endswith(("per", "/")) or unit_of(snake(words)))
    ):
        return text, None
    return words.removesuffix(" in"), unit_named(last) if words or "/" in last else None


def _in_unit(stem: str, unit: Unit) -> Metric | None:
    """Latencies go to milliseconds and binary bandwidths to MiB/s, as the tools' do."""
    target: Unit | None = unit
    if unit.quantity == "time" and (latency := _LATENCY.fullmatch(stem)):
        statistic = next(filter(None, latency.groups()), "")
        if digits := re.match(r"p?(\d+(_\d+)?)", statistic):
            statistic = f"p{digits[1]}"
        stem, target = f"latency_{_STATISTICS.get(statistic, statistic)}".rstrip("_"), _MS
    elif unit.suffix in ("min", "h"):
        target = _SECOND
    elif unit.suffix in ("kib_s", "gib_s"):
        target = _MIB_S
    stem = stem or ("throughput" if unit.quantity == "bandwidth" else "")
    return Metric(f"{stem}_{target.suffix}", unit.size / target.size) if stem and target else None
