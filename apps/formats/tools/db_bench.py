"""db_bench, of RocksDB and of LevelDB."""

import re
from collections.abc import Iterator

from apps.formats.tools.figures import COUNT, MILLISECONDS, NUMBER, Figures, figure, without_zeros
from apps.formats.tools.log import ARGUMENTS, Log, Section
from apps.formats.tools.reading import Form, tool
from apps.formats.tools.results import Result, cut_off, failed

_HEADER = r"Keys: \d++ bytes each"
_WARM_UP = rf"Warming up benchmark by running {COUNT} times"
_TIMED = rf"[\n ]([A-Za-z]\w{{0,60}}+) ?: {NUMBER} micros/op"
_VALUE_SIZE = rf"Values: {COUNT} bytes each"
_COMMAND = rf"db_bench {ARGUMENTS}"
_MS_PER_US = MILLISECONDS["us"]


def _detects(log: Log) -> bool:
    return log.has(r" micros/op(?<=\d micros/op)(?:;| \d++ ops/sec)", _HEADER, r"RocksDB: version \d")


def _split(log: Log) -> Iterator[Section]:
    """A warm-up prints its result like any other run."""
    warm_ups = 0
    for run in log.sections(_HEADER, r"DB path: \[", _WARM_UP, _TIMED):
        warm_ups = run.count(_WARM_UP) or warm_ups
        if warm_ups and run.search(_TIMED):
            warm_ups -= 1
        else:
            yield run


def _read(run: Section) -> Iterator[Result]:
    line = run.search(rf"{_TIMED}(?:;| {COUNT} ops/sec)([^\n]{{0,500}}+)(\n?)")
    if not line or not (line[5] or line[4].endswith(("MB/s", ")", ";"))):
        complaint = run.word(r"\n([\w ]{1,30} error: [^\n]*+)")
        raise failed(complaint) if complaint else cut_off()
    name, micros, rate, rest, _ = line.groups()
    # What it calls MB are MiB.
    moved = re.search(rf" {NUMBER} MB/s", rest)
    # The output does not tell the threads, but a command echoed above it may.
    threads = re.search(rf"(?<![\w-])--?threads[= ]{COUNT}", run.before(_COMMAND))
    size = run.word(_VALUE_SIZE) or run.before(_VALUE_SIZE)
    yield Result(
        {
            "ops_per_s": figure(rate) if rate else None,
            "throughput_mib_s": figure(moved[1]) if moved else None,
            **without_zeros({"latency_avg_ms": figure(micros, _MS_PER_US), **_percentiles(run)}),
        },
        workload=name,
        concurrency=int(threads[1]) if threads else None,
        work=size and f"{size}-byte values",
        version=run.before(r"DB: version (\S{1,40}+)"),
    )


def _percentiles(run: Section) -> Figures:
    """--histogram prints one for each kind of operation. Those of a mix cannot be pooled."""
    kinds = run.text.count("\nMicroseconds per ")
    found = run.search(
        rf"\nMicroseconds per \w++:(?:\n++[^\n]{{1,200}}+){{2}}\n++Percentiles: P50: {NUMBER} P75: \S++ "
        rf"P99: {NUMBER} "
    )
    if kinds != 1 or not found:
        return {}
    return {"latency_p50_ms": figure(found[1], _MS_PER_US), "latency_p99_ms": figure(found[2], _MS_PER_US)}


FORMAT = tool("db_bench", Form(_detects, _split, _read))
