"""db_bench, of RocksDB and of LevelDB."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, starmap

import numpy as np

from apps.formats.tools.figures import (
    COUNT,
    MILLISECONDS,
    NUMBER,
    Figures,
    figure,
    is_count,
    number,
    without_zeros,
)
from apps.formats.tools.log import ARGUMENTS, Log, Noted, Section
from apps.formats.tools.reading import Form, tool
from apps.formats.tools.results import (
    MAX_REPORTS,
    FailedRunError,
    Outcome,
    Progress,
    Result,
    cut_off,
    echoed,
    failed,
    named,
    options_of,
)
from apps.inputs.errors import quote

_HEADER = r"Keys: \d++ bytes each"
_WARM_UP = rf"Warming up benchmark by running {COUNT} times"
_TIMED = rf"[\n ]([A-Za-z]\w{{0,60}}+) ?: {NUMBER} micros/op"
_VALUE_SIZE = rf"Values: {COUNT} bytes each"
_COMMAND = rf"db_bench {ARGUMENTS}"
_MS_PER_US = MILLISECONDS["us"]
_REPORT = re.compile(
    rf"\.\.\. thread {COUNT}: \(\d++,{COUNT}\) ops and [^\n]{{0,99}}? in \(\d++[.,]\d++,{NUMBER}\)"
)
_CRASH = re.compile(
    r"\n(db_bench: [^\n]*?Assertion [^\n]*+|Received signal [^\n]*+|\w{1,20}+ error: [^\n]*+)"
)
# A crash follows the result, or the histogram that --histogram puts after it.
_CRASH_CHARS = 50_000
# Benchmarks that leave the database in another state.
_WRITES = re.compile("fill|writ|compact|delete|update|merge|append|replace|flush|transaction")
# Benchmarks that are meant to find nothing.
_MISSES = re.compile("missing|tocache")
_FEW_HITS = 0.1
# Lines of the header, each with its default.
_OPTIONS = (
    ("key size", rf"Keys: {COUNT} bytes each", "16"),
    ("write rate", rf"Write rate: {COUNT} bytes", "0"),
    ("read rate", rf"Read rate: {COUNT} ops", "0"),
)
# These are what users compare by a tag, so they start no new series.
_SETUP = {
    "entries": rf"\nEntries: {COUNT}",
    "compression": r"\nCompression: (\w{1,40}+)",
    "memtable": r"\nMemtablerep: (\w{1,40}+)",
    "prefix": rf"\nPrefix: {COUNT}",
}
# Of its hundreds of flags, all but these change the work or the database.
_ECHOED = (
    r"--?(?!(?:threads|seed|benchmarks|db|duration|histogram|statistics|use_existing_\w++|value_size|num"
    r"|stats_\w++|report_\w++|\w*?(?:_dir|_file|_path|_uri))(?!\w))\w++"
)


@dataclass(frozen=True)
class _Before:
    """What came before a benchmark's result."""

    # The last other benchmark that wrote.
    writer: str
    # The text since the last result. Reports go to the error stream, and may overtake even the header.
    text: str


def _detects(log: Log) -> bool:
    return log.has(r" micros/op(?<=\d micros/op)(?:;| \d++ ops/sec)", _HEADER, r"RocksDB: version \d")


def _split(log: Log) -> Iterator[Noted[_Before]]:
    """A warm-up prints its result like any other run."""
    warm_ups, done, writers = 0, 0, ["", ""]
    for run in log.sections(_HEADER, r"DB path: \[", _WARM_UP, _TIMED):
        warm_ups, timed = run.count(_WARM_UP) or warm_ups, run.search(_TIMED)
        name, end = (timed[1], run.start + timed.end()) if timed else ("", done)
        if warm_ups and timed:
            warm_ups -= 1
        else:
            # A fill starts from an empty database.
            writer = "" if name.startswith("fill") else writers[-2 if writers[-1] == name else -1]
            yield Noted(run, _Before(writer, log.text[done:end]))
        done = end
        for step in (name, run.word(r"\n(waitforcompaction)")):
            if _WRITES.search(step) and writers[-1] != step:
                writers = [writers[-1], step]


def _read(noted: Noted[_Before]) -> Iterator[Outcome]:
    run, before = noted.section, noted.note
    line = run.search(rf"{_TIMED}(?:;| {COUNT} ops/sec)([^\n]{{0,500}}+)(\n?)")
    if not line or not (line[5] or line[4].endswith(("MB/s", ")", ";"))):
        complaint = run.word(r"\n([\w ]{1,30} error: [^\n]*+)")
        raise failed(complaint) if complaint else cut_off()
    name, micros, rate, rest, _ = line.groups()
    # What it calls MB are MiB.
    moved = re.search(rf" {NUMBER} MB/s", rest)
    # The output does not tell the threads, but a command echoed above it may.
    command = run.before(_COMMAND)
    threads = next(filter(is_count, options_of(command, "--?threads").values()), None)
    size = _in_header(run, _VALUE_SIZE)
    setup = {label: _in_header(run, pattern) for label, pattern in _SETUP.items()}
    yield Result(
        {
            "ops_per_s": figure(rate) if rate else None,
            "throughput_mib_s": figure(moved[1]) if moved else None,
            **without_zeros({"latency_avg_ms": figure(micros, _MS_PER_US), **_percentiles(run)}),
        },
        workload=name,
        concurrency=int(threads) if threads else None,
        work=size and f"{size}-byte values",
        version=run.before(r"DB: version (\S{1,40}+)"),
        facts={"entries": setup["entries"], "compression": setup["compression"]},
        progress=lambda: _progress(before.text),
        caveat=_caveat(name, rest),
        options=[named(label, _in_header(run, pattern), default) for label, pattern, default in _OPTIONS],
        setup=[named("after", before.writer), *starmap(named, setup.items()), *echoed(command, _ECHOED)],
    )
    # The next benchmark may die before it prints a line of its own.
    if crash := _CRASH.search(run.text, line.end() - 1, line.end() + _CRASH_CHARS):
        yield FailedRunError(f"failed after {quote(name)}: {quote(crash[1])}")


def _in_header(run: Section, pattern: str) -> str:
    return run.word(pattern) or run.before(pattern)


def _caveat(name: str, rest: str) -> str:
    """After fillrandom about a third of the keys are absent, so only far fewer hits are a doubt."""
    found = re.search(rf"\({COUNT} of {COUNT} found", rest)
    mixed = re.search(rf"\( ?(?:reads|updates|gets):{COUNT} [^)]*?found:{COUNT}", rest)
    hits, reads = map(int, found.groups() if found else mixed.groups()[::-1] if mixed else (0, 0))
    if hits < _FEW_HITS * reads and not _MISSES.search(name):
        return f"found only {hits:,} of the {reads:,} keys that it read; fill the database first"
    return ""


def _progress(text: str) -> list[Progress]:
    """Each thread reports its count of operations at times of its own. Their sum is taken at even steps."""
    threads: defaultdict[str, list[tuple[float, float]]] = defaultdict(lambda: [(0, 0)])
    for found in islice(_REPORT.finditer(text), MAX_REPORTS):
        if (second := number(found[3])) > threads[found[1]][-1][0]:
            threads[found[1]].append((second, int(found[2])))
    counts = [np.array(reports, float).T for reports in threads.values() if reports[1:]]
    if not counts:
        return []
    steps = min(seconds.size for seconds, _ in counts)
    times = np.linspace(0, min(seconds[-1] for seconds, _ in counts), steps)
    rates = np.diff(np.sum([np.interp(times, *thread) for thread in counts], axis=0)) / times[1]
    return [Progress(times[1:].round(2).tolist(), {"ops_per_s": rates.round(1).tolist()})]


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


FORMAT = tool("db_bench", Form(_detects, _split, _read), work_lasts=True)
