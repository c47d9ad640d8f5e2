"""redis-benchmark and valkey-benchmark: the long report, -q and --csv."""

import re
from collections.abc import Iterator
from itertools import islice

from apps.formats.tools.csv_rows import Row, has_header, header, rows
from apps.formats.tools.figures import COUNT, NUMBER, Figure, Figures, figure, is_count, number, without_zeros
from apps.formats.tools.log import ARGUMENTS, Log, Section
from apps.formats.tools.reading import Form, tool
from apps.formats.tools.results import (
    MAX_REPORTS,
    FailedRunError,
    Progress,
    Result,
    cut_off,
    echoed,
    failed,
    named,
    options_of,
)

_TITLE = r"====== ([^\n]{1,300}?) ======(?=\n++\d++ requests completed|[\d\s]*+\Z)"
_RATE = rf"{NUMBER} requests per second"
# Its clock counts milliseconds, so a test that took less than one has no rate.
_NO_RATE = r"(?:inf|-?nan) requests per second"
_REPORT = rf": rps={NUMBER} \(overall: \S++ avg_msec=(?:{NUMBER}|-?nan) "
_REPORT_S = 0.25
_QUIET = rf"(?=.{{20}})(?!throughput summary)([^\n]{{1,300}}?): {_RATE}"
_QUIET_NO_RATE = rf"(?=.{{20}})(?!throughput summary)[^\n]{{1,300}}?: {_NO_RATE}"
_UNFINISHED = r"[A-Z][A-Z_0-9]{1,30}+(?: \([^)\n]{1,60}+\))?: [\d.,]*+(?: r[a-z ]*+)?\n*+\Z"
_ERROR = r"Error from server|Could not connect to (?:Redis|Valkey|server)"
_SUMMARY = rf"\navg min p50 p95 p99 max\n++{NUMBER} \S++ {NUMBER} {NUMBER} {NUMBER} \d++[.,]\d{{3}}"
# With any other column, such as a kernel, it is a table of one's own, whose rows are no repeats.
_ONLY_LATENCIES = r'(?=(?:[ ",;\t]++(?:min|max|p\d\d)[_ ]latency[_ ]ms)*+[ ",;\t]*+(?:\n|\Z))'
# A table of one's own may have these two columns too, but has no reason to quote them.
_CSV_HEADER = rf'{header("test,rps")}(?:[ ",;\t]++avg[_ ]latency[_ ]ms{_ONLY_LATENCIES}|(?="\s*+"))'
# Before version 6.2 there is no header, so the file is known by the names of the tests.
_OLD_CSV = (
    r'\A[^"]*+(?<=\n)"(?:PING_\w++|[SG]ET|INCR|[LR]P(?:USH|OP)|[SZ]ADD|HSET|SPOP|MSET)\b[^"\n]*+"[,; ]"\d'
)
_RANKS = ("p50", "p95", "p99")
_SETTING = rf"\n{COUNT} (parallel clients|bytes payload)"
_COMMAND = rf"-benchmark {ARGUMENTS}"
# Its histogram starts at 10 µs, which makes the narrowest bucket 8 µs wide.
_BUCKET_MS = 0.008
# Anything slower is counted as this.
_CEILING_MS = 3000


def _detects_text(log: Log) -> bool:
    return log.has(
        r" requests completed in \S++ seconds\n++\d++ parallel clients",
        rf": (?:{_RATE}|{_NO_RATE})",
        ": rps=",
    )


def _split_text(log: Log) -> Iterator[Section]:
    return log.sections(
        [": rps="], rf"\n(?=.{{4}})(?:{_QUIET}|{_UNFINISHED}|{_QUIET_NO_RATE})|{_TITLE}|{_ERROR}"
    )


def _read_text(test: Section) -> Iterator[Result]:
    if complaint := test.word(rf"((?:{_ERROR})[^\n]*+)"):
        raise failed(complaint)
    if test.search(rf"\s{_NO_RATE}"):
        raise FailedRunError("was too short to be timed; raise -n")
    if name := test.word(_TITLE):
        yield _result(test, name, _long_figures(test))
    elif quiet := test.search(rf"\n{_QUIET}(?:, p50={NUMBER} msec|(?!,))"):
        median = Figure(number(quiet[3]), _BUCKET_MS) if quiet[3] else None
        yield _result(test, quiet[1], {"requests_per_s": figure(quiet[2]), "latency_p50_ms": median})
    else:
        raise cut_off()


def _point(test: Section) -> str:
    return test.word(_TITLE) or test.word(r"\n([^\n]{1,100}?): (?:rps=|\S++ requests per second)")


def _progress(test: Section) -> list[Progress]:
    """It reports at the start and then four times a second, with no time."""
    reports = [found.groups("") for found in islice(test.find_all(_REPORT), 1, MAX_REPORTS)]
    metrics: dict[str, list[float | None]] = {
        "requests_per_s": [number(rate) for rate, _ in reports],
        "latency_avg_ms": [number(latency) if latency else None for _, latency in reports],
    }
    return [Progress([_REPORT_S * (n + 1) for n in range(len(reports))], metrics)] if reports else []


def _timed(test: Section, rate: Figure) -> Figure:
    """With --threads, it notices the end only when it next reports."""
    requests, tick_s = test.count(rf"\n{COUNT} requests completed"), 0.001
    if "multi-thread: yes" in test.text:
        tick_s = _REPORT_S
    return Figure(rate.value, max(rate.step or 0, rate.value**2 * tick_s / requests)) if requests else rate


def _long_figures(test: Section) -> Figures:
    if rate := test.figure(rf"\n{_RATE}"):  # Before version 6.2.
        return {"requests_per_s": _timed(test, rate)}
    rate, summary = test.figure(rf"throughput summary: {_RATE}"), test.search(_SUMMARY)
    if not rate or not summary:
        raise cut_off()
    return {"requests_per_s": _timed(test, rate), **_latencies(*map(figure, summary.groups()))}


def _detects_csv(log: Log) -> bool:
    return log.has(_OLD_CSV) or has_header(log, _CSV_HEADER)


def _split_csv(log: Log) -> Iterator[Row]:
    between = re.search(r'"([,;\t])"', log.printed) if log.has(_OLD_CSV) else None
    return rows(log, _CSV_HEADER, implied=f"test{between[1]}rps" if between else "")


def _read_csv(row: Row) -> Iterator[Result]:
    latencies = _latencies(*(row.figure(f"{name}_latency_ms") for name in ("avg", *_RANKS)))
    yield _result(row.section, row.text("test"), {"requests_per_s": row.figure("rps"), **latencies})


def _latencies(mean: Figure | None, *percentiles: Figure | None) -> Figures:
    return {"latency_avg_ms": mean} | {
        f"latency_{rank}_ms": found and Figure(found.value, _BUCKET_MS)
        for rank, found in zip(_RANKS, percentiles, strict=True)
    }


def _result(test: Section, name: str, figures: Figures) -> Result:
    """-q and --csv print no settings, but a command echoed above them may."""
    command = test.before(_COMMAND)
    options = {name[1:]: value for name, value in options_of(command, "-[cdP]").items() if is_count(value)}
    settings = {name: value for value, name in re.findall(_SETTING, test.text)}
    clients = settings.get("parallel clients") or options.get("c")
    size = settings.get("bytes payload") or options.get("d")
    slow = {name for name, one in figures.items() if one and "latency_p" in name and one.value >= _CEILING_MS}
    # The mean comes from the same histogram.
    capped = slow and {*slow, "latency_avg_ms"}
    return Result(
        without_zeros({metric: found for metric, found in figures.items() if metric not in capped}),
        name,
        int(clients) if clients else None,
        work=f"{size} bytes" if size else "",
        progress=lambda: _progress(test),
        caveat="has latencies of over 3 s, which it cannot show" if capped else "",
        options=[
            named("pipeline", options.get("P"), "1"),
            named("keep alive", test.word(r"keep alive: (0)")),
        ],
        setup=[
            named("appendonly", test.word(r'"appendonly": (\w++)')),
            "cluster" if "cluster mode: yes" in test.text else "",
            *echoed(command, "-r|-k|--rps"),
        ],
    )


FORMAT = tool(
    "redis-benchmark",
    Form(_detects_text, _split_text, _read_text, point=_point),
    Form(_detects_csv, _split_csv, _read_csv, point=lambda row: row.cells.get("test", "")),
    work_lasts=True,
)
