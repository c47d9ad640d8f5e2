"""sysbench 0.4, 0.5 and 1.x: the OLTP scripts and the built-in tests."""

from collections.abc import Iterator

from apps.formats.tools.figures import (
    COUNT,
    MIB_PER_KIB,
    MILLISECONDS,
    NUMBER,
    Figure,
    Figures,
    figure,
    percentile_metric,
    without_zeros,
)
from apps.formats.tools.log import Log, Noted, Section
from apps.formats.tools.reading import Form, tool
from apps.formats.tools.results import FailedRunError, Progress, Result, cut_off, failed, find_progress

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
_SCRIPT = r"[ /](oltp_\w{1,30}+|select_random_\w{1,10}+|bulk_insert)(?:\.lua)?\s"
# Percentiles come from 1,024 buckets that span 0.001 ms to 100 s.
_BUCKET_WIDTH = 1e8 ** (1 / 1023) - 1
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


def _split(log: Log) -> Iterator[Noted[str]]:
    """Each run with its script, in a log whose echoed commands name several."""
    scripts = (found[1] for found in log.find_all(_SCRIPT))
    first = next(scripts, "")
    several = any(script != first for script in scripts)
    for run in log.sections(_BANNER, _OPTIONS, _QUERIES, _EVENTS):
        yield Noted(run, run.before(_SCRIPT) if several else "")


def _read(noted: Noted[str]) -> Iterator[Result]:
    run, script = noted.section, noted.note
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
    yield Result(
        rates | _latencies(run),
        concurrency=run.count(rf"Number of threads: {COUNT}"),
        work=script if script and _QUERIES in run.text else work,
        version=run.word(_BANNER),
        progress=lambda: _progress(run),
    )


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
    return amount.times(1 / seconds.value) if amount and seconds and seconds.value else None


def _latencies(run: Section) -> Figures:
    # The earliest releases of 0.4 print seconds.
    to_ms = MILLISECONDS["s" if run.search(rf"\navg: {NUMBER}s") else "ms"]
    figures = {"latency_avg_ms": run.figure(rf"\navg: {NUMBER}", to_ms)}
    for found in run.find_all(rf"\n(?:approx\. )?{NUMBER}(?:th)? percentile: {NUMBER}"):
        if metric := percentile_metric(found[1]):
            figures[metric] = figure(found[2], to_ms).bucketed(_BUCKET_WIDTH)
    return without_zeros(figures)


def _progress(run: Section) -> Progress | None:
    if not run.search(_SECOND):
        return None
    rank = run.word(rf"\(ms, ?{NUMBER}%\)") or run.word(rf"ms \({NUMBER}%\)")
    latency = percentile_metric(rank) or "latency_percentile_ms"
    for report, metrics in _REPORTS.items():
        if progress := find_progress(run, _SECOND + report + _LATENCY, *metrics, latency):
            return progress
    return find_progress(run, rf"{_SECOND}{NUMBER} Mi?B/sec", "throughput_mib_s")


FORMAT = tool("sysbench", Form(_detects, _split, _read), prints_work=False)
