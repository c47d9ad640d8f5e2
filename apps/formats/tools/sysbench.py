"""sysbench 0.4, 0.5 and 1.x: the OLTP scripts and the built-in tests."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

from apps.formats.tools.figures import (
    COUNT,
    MIB_PER_KIB,
    MILLISECONDS,
    NUMBER,
    Figure,
    Figures,
    figure,
    number,
    percentile_metric,
    without_zeros,
)
from apps.formats.tools.log import ARGUMENTS, Log, Section
from apps.formats.tools.reading import Form, tool
from apps.formats.tools.results import (
    FailedRunError,
    Progress,
    Result,
    cut_off,
    echoed,
    error_caveat,
    failed,
    find_progress,
    named,
)
from apps.formats.tools.sysbench_checkpoints import COUNTED_FROM, without_checkpoints

_BANNER = r"sysbench v?([0-9][\w.,+~-]{0,40}+)(?: \(using |: multi-threaded|\n++Running the test)"
_OPTIONS = r"Running the test with following options"
_QUERIES = r"queries performed:"
_EVENTS = rf"total number of events: {COUNT}"
# `prepare`, `prewarm` and `cleanup` print the banner too.
_SET_UP = r"Creating|Dropping|Removing|Inserting|Prewarming|Preloading|Reusing|Extending|bytes written"
_TESTS = {
    "cpu": r"Prime numbers limit|prime number checked",
    "memory": r"memory (?:operations )?speed test",
    "threads": r"Doing thread subsystem",
    "mutex": r"Doing mutex",
}
# Those that a built-in test prints and that make it different work.
_SETTINGS = (
    r"operation(?:s type)?: (read|write|none)",
    r"lock size:? (\w{1,20}+)",
    rf"(?:Prime numbers limit|checked in CPU test): {COUNT}",
)
# Further options that it prints, each with what it prints by default.
_OPTIONS_SHOWN = (
    ("rate", rf"Target transaction rate: {COUNT}", ""),
    ("scope", r"\n(?:scope|Memory scope type): (\w{1,10}+)", "global"),
    ("flags", r"Extra file open flags: (?!0\n)([^\n]{1,40}+)", "(none)"),
    ("files", rf"\n{COUNT} files, \S++ each\n", "128"),
    ("size", r"\n(\S{1,20}+) total file size", "2GiB"),
    ("reads per write", rf"combined random IO test: {NUMBER}(?=(?s:.{{0,400}}?)random r/w)", "1.50"),
    ("fsync every", rf"calling fsync\(\) each {COUNT}", "100"),
    ("fsync every", r"Calling fsync\(\) after each (write)", ""),
    ("mode", r"Using ([a-z ]{1,20}?) I/O mode", "synchronous"),
    ("with", r"(?:request|checksums|\n) ?([Vv]alidation)(?: checks: on| enabled|\.)", ""),
)
# Many times what it prints before its threads start.
_HEADER_CHARS = 20_000
_THREADS = rf"Number of threads: {COUNT}"
_COMMAND = rf"sysbench (?!v?\d){ARGUMENTS}"
_SCRIPT = re.compile(
    r"(?:^|[ /=])(oltp_\w{1,30}+|select_random_\w{1,10}+|bulk_insert|\w{1,40}+(?=\.lua))(?:\.lua)?\s"
)
# The scripts that the mix of statements already names.
_USUAL_SCRIPTS = ("oltp_read_only", "oltp_read_write", "oltp_write_only", "oltp_point_select", "oltp")
# The statements that read in a transaction of oltp_read_only, by default.
_USUAL_READS = 14
# Options that change the work, and that only an echoed command shows.
_ECHOED = (
    r"--(?:oltp[-_][\w-]++|tables|table[-_]size|scale|rand[-_]type|db[-_]ps[-_]mode|mysql[-_]storage[-_]engine"
    r"|[a-z_-]{1,20}[-_](?:ranges|selects|updates|inserts|size|trx)|secondary|auto[-_]inc"
    r"|thread-(?:yields|locks)|mutex-\w++|memory-(?:access-mode|hugetlb)|file-fsync-mode)"
)
# Percentiles come from 1,024 buckets that span 0.001 ms to 100 s.
_BUCKET_WIDTH = 1e8 ** (1 / 1023) - 1
# A sound read-write run has some deadlocks, and TPC-C rolls back 1% of its orders on purpose.
_NOTABLE_ERRORS = 0.02
# Anything slower is counted in the last bucket.
_CEILING_MS = 100_000
# Versions before 1.0 write "Kb" and "Mb" for binary multiples of bytes.
_MIB = {"": MIB_PER_KIB**2, "K": MIB_PER_KIB, "M": 1, "G": 1024, "T": 1024**2}

_SECOND = rf"\[ ?{NUMBER}s ?\] "
_LATENCY = rf"(?:\(ms, ?[\d.,]++%\)|time): {NUMBER}"
_REPORTS = {
    rf"thds: \d++ tps: {NUMBER} qps: {NUMBER} \([^)\n]{{0,99}}+\) lat ": ("tps", "qps"),
    rf"threads: \d++, tps: {NUMBER}, [^\n]{{0,99}}?response ": ("tps",),
    rf"thds: \d++ eps: {NUMBER} lat ": ("events_per_s",),
    rf"reads: {NUMBER} Mi?B/s writes: {NUMBER} Mi?B/s fsyncs: \S++ \w++ ": ("read_mib_s", "write_mib_s"),
}


def _detects(log: Log) -> bool:
    return log.has(_BANNER, _OPTIONS, r"execution time \(avg/stddev\):")


def _split(log: Log) -> Iterator[Section]:
    return without_checkpoints(log).sections(_BANNER, _OPTIONS, _QUERIES, _EVENTS)


def _point(run: Section) -> str:
    return named("concurrency", run.word(_THREADS))


def _read(run: Section) -> Iterator[Result]:
    if not run.search(r"\n(?:Threads fairness|sum: \d++[.,]\d\d)"):
        if complaint := run.word(r"((?:FATAL|PANIC): [^\n]*+)"):
            raise failed(complaint)
        if _OPTIONS not in run.text and run.search(_SET_UP):
            return
        raise cut_off()
    # A worker that meets a fatal error stops, and older versions report on the rest all the same.
    fatal = run.search(r"FATAL: [^\n]*+")
    if fatal and "\nThreads fairness" not in run.text[: fatal.start()]:
        raise failed(fatal[0])
    if "forced shutdown" in run.text.lower() or not _did_work(run):
        raise FailedRunError("did not complete its events")
    work, rates = _rates(run)
    command = run.before(_COMMAND)
    yield Result(
        rates | _latencies(run),
        concurrency=run.count(_THREADS),
        work=work,
        version=run.word(_BANNER),
        progress=lambda: _progress(run),
        caveat=_caveat(run),
        options=[*_oltp_options(run, work, command), *_options(run)],
        setup=echoed(command, _ECHOED),
    )


def _options(run: Section) -> list[str]:
    header = replace(run, text=run.text[:_HEADER_CHARS].partition("Threads started")[0])
    options = [named(label, header.word(pattern), default) for label, pattern, default in _OPTIONS_SHOWN]
    writes = "file open flags" in header.text and header.search(r"Doing \w++ (?:r/w|write|rewrite)")
    return [*options, "no fsync" if writes and not header.search(r"fsync\(\) (?:after )?each") else ""]


def _oltp_options(run: Section, work: str, command: str) -> list[str]:
    """Scripts with the same kinds of statements are told apart by an echoed name, or by their reads."""
    if _QUERIES not in run.text:
        return []
    if script := _unusual_script(command):
        return [script]
    transactions = run.count(rf"\ntransactions: {COUNT}")
    if work != "read-only" or not transactions:
        return []
    reads = (run.count(rf"\nread: {COUNT}") or 0) / transactions
    # A script that draws its statements at random has no whole number of them.
    return [named("reads", round(reads), _USUAL_READS)] if abs(reads - round(reads)) < reads / 100 else []


@lru_cache(maxsize=1)
def _unusual_script(command: str) -> str:
    script = _SCRIPT.search(command) if re.search(r"\brun\b", command) else None
    return script[1] if script and script[1] not in _USUAL_SCRIPTS else ""


def _caveat(run: Section) -> str:
    """A transaction that met an error is tried again, and its queries count all the same."""
    errors = run.count(rf"ignored errors: {COUNT}") or run.count(rf"deadlocks: {COUNT}") or 0
    done = run.count(rf"\ntransactions: {COUNT}") or 0
    lost, capped = run.count(rf"reconnects: {COUNT}"), run.search(rf"percentile: {_CEILING_MS}[.,]00")
    doubts = [
        errors and error_caveat(errors, done + errors, "transactions", _NOTABLE_ERRORS),
        lost and f"lost its connection {lost:,} times",
        capped and "has latencies of over 100 s, which its percentiles cannot show",
    ]
    return ", and ".join(doubt for doubt in doubts if doubt)


def _did_work(run: Section) -> bool:
    """The fileio test of 1.1 does not count its events."""
    return bool(run.count(_EVENTS)) or "\nfsync: IOPS=" in run.text


def _rates(run: Section) -> tuple[str, Figures]:
    """What kind of work the run did, and how fast."""
    if _QUERIES in run.text:
        return _oltp_work(run), _oltp_rates(run)
    if mode := run.word(r"Doing ((?:random|sequential) [\w/]{1,20})"):
        return _with_settings(f"fileio {mode}", run), _file_rates(run)
    test = next((name for name, sign in _TESTS.items() if run.search(sign)), "other")
    events = (
        run.figure(rf"events per second: {NUMBER}")
        or run.figure(rf"events/s \(eps\): {NUMBER}")
        or _per_second(run, run.figure(_EVENTS))
    )
    moved = run.figure(rf"B transferred \({NUMBER} Mi?B/sec")
    return _with_settings(test, run), {"events_per_s": events, "throughput_mib_s": moved}


def _with_settings(test: str, run: Section) -> str:
    return " ".join(filter(None, [test, *map(run.word, _SETTINGS)]))


def _oltp_rates(run: Section) -> Figures:
    def rate(label: str) -> Figure | None:
        return run.figure(rf"{label}: \d++ \({NUMBER} per sec")

    qps = rate("queries")
    # Before 1.0 the queries are counted in two parts.
    if not qps and (requests := rate("read/write requests")) and (others := rate("other operations")):
        qps = Figure(round(requests.value + others.value, 2), requests.step)
    return {"qps": qps, "tps": rate("transactions")}


def _oltp_work(run: Section) -> str:
    """The output does not name its script, but the mix of statements tells the usual ones apart."""
    reads, writes, total, transactions = (
        run.count(rf"\n{label}: {COUNT}") or 0 for label in ("read", "write", "total", "transactions")
    )
    if total < 1.5 * transactions:
        return "single-read" if reads else "single-write"
    if reads and writes:
        return "read-write"
    return "read-only" if reads else "write-only"


def _file_rates(run: Section) -> Figures:
    figures: Figures = {}
    for way, operations, moved in (("read", "[Rr]ead", "[Rr]ead"), ("write", "[Ww]rite", "[Ww]ritten")):
        iops = (
            run.figure(rf"\n{way}s/s: {NUMBER}")
            or run.figure(rf"\n{way}: IOPS={NUMBER}")
            or _per_second(run, run.figure(rf" {COUNT} {operations}s?,"))
        )
        size = run.search(rf"{moved} {NUMBER}([KMGT]?)b ")
        speed = (
            run.figure(rf"\n{moved}, MiB/s: {NUMBER}")
            or run.figure(rf"\n{way}: IOPS=\S++ {NUMBER} MiB/s")
            or _per_second(run, figure(size[1], _MIB[size[2]]) if size else None)
        )
        if iops and iops.value:
            figures |= {f"{way}_iops": iops, f"{way}_mib_s": speed}
    return figures


def _per_second(run: Section, amount: Figure | None) -> Figure | None:
    seconds = run.figure(rf"\n(?:total time|time elapsed): {NUMBER}s")
    if not amount or not seconds or not seconds.value:
        return None
    # The counts start again at a checkpoint, and the clock goes on.
    start = max((number(found[1]) for found in run.find_all(COUNTED_FROM)), default=0)
    return amount.times(1 / (seconds.value - start if start < seconds.value else seconds.value))


def _latencies(run: Section) -> Figures:
    # The earliest releases of 0.4 print seconds.
    to_ms = MILLISECONDS["s" if run.search(rf"\navg: {NUMBER}s") else "ms"]
    figures = {"latency_avg_ms": run.figure(rf"\navg: {NUMBER}", to_ms)}
    for found in run.find_all(rf"\n(?:approx\. )?{NUMBER}(?:th)? percentile: {NUMBER}"):
        if (metric := percentile_metric(found[1])) and number(found[2]) * to_ms != _CEILING_MS:
            figures[metric] = figure(found[2], to_ms).bucketed(_BUCKET_WIDTH)
    return without_zeros(figures)


def _progress(run: Section) -> list[Progress]:
    if not run.search(_SECOND):
        return []
    rank = run.word(rf"\(ms, ?{NUMBER}%\)") or run.word(rf"ms \({NUMBER}%\)")
    latency = percentile_metric(rank) or "latency_percentile_ms"
    for report, metrics in _REPORTS.items():
        if progress := find_progress(run, _SECOND + report + _LATENCY, *metrics, latency):
            return progress
    return find_progress(run, rf"{_SECOND}{NUMBER} Mi?B/sec", "throughput_mib_s")


FORMAT = tool("sysbench", Form(_detects, _split, _read, point=_point), prints_work=False, work_lasts=True)
