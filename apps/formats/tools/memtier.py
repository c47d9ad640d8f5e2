"""memtier_benchmark: its report, and the file of --json-out-file."""

import re
from collections.abc import Iterator, Mapping
from fractions import Fraction
from itertools import islice
from statistics import NormalDist
from typing import Any

from pydantic import AliasChoices, AliasPath, BaseModel, Field

from apps.formats.tools.documents import Count, Document, Moment, as_number, validated
from apps.formats.tools.figures import (
    COUNT,
    NUMBER,
    Figure,
    Figures,
    figure,
    is_count,
    is_number,
    mean_of,
    number,
    percentile_metric,
    without_zeros,
)
from apps.formats.tools.log import ARGUMENTS, Section
from apps.formats.tools.reading import Form, json_form, tool
from apps.formats.tools.results import (
    MAX_REPORTS,
    FailedRunError,
    Progress,
    Result,
    cut_off,
    echoed,
    failed,
    named,
)

_KEYS = ("run information",)
_AVERAGE = r"AGGREGATED AVERAGE RESULTS \(([0-9]{1,9}) runs\)"
_EXTREMES = ("BEST RUN RESULTS", "WORST RUN RESULTS")
_STARTED = r"\[RUN #1\] Preparing"
_THREADS = rf"\n{COUNT} Threads\n"
_SUMMARY = rf"ALL STATS\n|{_AVERAGE}\n"
_REPORT = rf"\[RUN #{COUNT} \d++%, \d++ secs\] {COUNT} threads[^:\n]{{0,60}}+: \d++ ops, {COUNT} \(avg"
_COMMAND = rf"memtier_benchmark {ARGUMENTS}"
_ECHOED = r"-[dP]|--(?:data-size[\w-]*+|pipeline|ratio|key-(?:pattern|m\w++)|rate-limiting|protocol|tls)"
# Settings in its JSON that change the work, each with its default.
_OPTIONS = {
    "protocol": "redis",
    "tls": "false",
    "rate_limit": "0",
    "key_pattern": "R:R",
    "key_maximum": "10000000",
    "data_size_range": "0:0",
    "data_size_list": "",
    "random_data": "false",
    "expiry_range": "0:0",
    "multi_key_get": "0",
    "reconnect_interval": "0",
    "wait-ratio": "0:0",
}
_USUAL_ROWS = ("Sets", "Gets", "Waits", "Totals")
# The counts of a short run are not quite in the ratio that was asked for.
_MAX_RATIO_SUM = 12
# A time series is filled up to this many times its length.
_MAX_GAPS = 20
_TABLE = re.compile(
    r"\nType (Ops/sec [^\n]{0,1000}+)(?:\n++[^\n]{1,1000}+){0,200}?\n++Totals ([^\n]{0,1000}+)"
)
_COLUMNS = {"Ops/sec": "ops_per_s", "Avg. Latency": "latency_avg_ms", "Latency": "latency_avg_ms"}
# Its histogram keeps two significant digits.
_BUCKET_WIDTH = 1 / 128


class _Second(BaseModel):
    count: float = Field(alias="Count")


class _Row(BaseModel):
    rate: float = Field(alias="Ops/sec")
    latency: float = Field(0, validation_alias=AliasChoices("Average Latency", "Latency"))


class _Totals(_Row):
    percentiles: dict[str, Any] = Field(default_factory=dict, alias="Percentile Latencies")
    seconds: dict[str, Any] = Field(default_factory=dict, alias="Time-Serie")
    lost_connections: float = Field(0, alias="Connection Errors")


class _Stats(BaseModel):
    totals: _Totals = Field(alias="Totals")
    started_at: Moment = Field(None, validation_alias=AliasPath("Runtime", "Start time"))
    interrupted: bool = Field(False, validation_alias=AliasPath("Runtime", "Interrupted"))


class _Settings(BaseModel, frozen=True):
    version: str = ""
    ratio: str = ""
    pipeline: Count = 1
    data_size: Count = 0


class _Report(BaseModel):
    settings: _Settings = Field(_Settings(), alias="configuration")
    threads: Count = Field(validation_alias=AliasPath("run information", "Threads"))
    connections: Count = Field(validation_alias=AliasPath("run information", "Connections per thread"))


def _read_json(document: Document) -> Iterator[Result]:
    report, tables = document.read(_Report), document.value
    average = next(filter(None, map(re.compile(_AVERAGE).fullmatch, tables)), None)
    title = average[0] if average else "ALL STATS"
    stats = validated(_Stats, tables.get(title))
    # The average has no start, and no time series.
    runs = [validated(_Stats, tables[one]) for one in _EXTREMES if one in tables] or [stats]
    if any(run.interrupted for run in (stats, *runs)):
        raise FailedRunError("was interrupted")
    rows = {
        name: validated(_Row, row)
        for name, row in tables[title].items()
        if name != "Totals" and isinstance(row, dict) and "Ops/sec" in row
    }
    figures = _json_figures(stats.totals)
    figures["latency_avg_ms"] = Figure(_mean_latency(stats.totals.latency, rows), 0.001)
    if average:
        figures = _averaged(figures, int(average[1]), [run.totals.rate for run in runs])
    settings, given = report.settings, tables.get("configuration", {})
    commands = _commands({name: row.rate for name, row in rows.items()})
    yield Result(
        _completed(figures),
        concurrency=report.threads * report.connections,
        work=f"{settings.ratio}, {settings.data_size} bytes, pipeline {settings.pipeline}",
        version=settings.version,
        started_at=min((run.started_at for run in runs if run.started_at), default=None),
        progress=lambda: [found for run in runs for found in _json_progress(run.totals)],
        caveat=_lost(max(run.totals.lost_connections for run in (stats, *runs))),
        options=[
            commands,
            *(named(key, str(given.get(key) or usual), usual) for key, usual in _OPTIONS.items()),
        ],
    )


def _mean_latency(total: float, rows: Mapping[str, _Row]) -> float:
    """Versions 2.1.2 to 2.3.0 cut the total to whole milliseconds, but not each command's."""
    timed = [row for row in rows.values() if row.rate > 0 and row.latency > 0]
    if not timed or not total.is_integer():
        return total
    return round(sum(row.rate * row.latency for row in timed) / sum(row.rate for row in timed), 3)


def _commands(rates: Mapping[str, float]) -> str:
    """Those of --command, which take the place of the ratio."""
    return " + ".join(name for name, rate in rates.items() if rate > 0 and name not in _USUAL_ROWS)


def _lost(connections: float) -> str:
    return f"had {connections:,.0f} connection errors" if connections else ""


def _json_figures(totals: _Totals) -> Figures:
    figures: Figures = {"ops_per_s": Figure(totals.rate, 0.01)}
    for rank, latency in totals.percentiles.items():
        if metric := _metric(rank):
            figures[metric] = Figure(as_number(latency), 0.001).bucketed(_BUCKET_WIDTH)
    return figures


def _json_progress(totals: _Totals) -> list[Progress]:
    """A second with no answer is left out of the series. The run ends within its last second."""
    counts = {int(key): validated(_Second, one).count for key, one in totals.seconds.items() if is_count(key)}
    seconds = range(min(max(counts, default=0), MAX_REPORTS, _MAX_GAPS * len(counts)))
    rates = [counts.get(second, 0) for second in seconds]
    return [Progress([second + 1 for second in seconds], {"ops_per_s": rates})] if rates else []


def _text_progress(run: Section) -> list[Progress]:
    """It reports once a second, but its clock stands while no answer comes.

    Once a thread has finished, it prints no true rate.
    """
    repeats: dict[str, tuple[str, list[float]]] = {}
    for found in islice(run.find_all(_REPORT), MAX_REPORTS):
        threads, rates = repeats.setdefault(found[1], (found[2], []))
        if found[2] == threads != "0":
            rates.append(float(found[3]))
    return [
        Progress(range(1, len(rates) + 1), {"ops_per_s": rates}) for _, rates in repeats.values() if rates
    ]


def _point(run: Section) -> str:
    return named("concurrency", _connections(run))


def _connections(run: Section) -> int | None:
    threads, each = run.count(_THREADS), run.count(rf"\n{COUNT} Connections per thread")
    return threads and each and threads * each


def _ratio(rates: Mapping[str, float]) -> str:
    """Of sets to gets. The report does not print it."""
    sets, gets = rates.get("Sets", 0), rates.get("Gets", 0)
    if not sets + gets:
        return ""
    share = Fraction(sets / (sets + gets)).limit_denominator(_MAX_RATIO_SUM)
    return f"{share.numerator}:{share.denominator - share.numerator}"


def _read_text(run: Section) -> Iterator[Result]:
    summary = run.search(_SUMMARY)
    if not summary and _EXTREMES[0] not in run.text:
        # Early versions give the table of a single run no title.
        summary = run.search(r"\nType Ops/sec()")
    if not summary:
        complaint = run.word(r"((?:Connection error|error): [^\n]*+)")
        raise failed(complaint) if complaint else cut_off()
    figures = _table(run.text, summary.start())
    if summary[1]:
        best_and_worst = [_table(run.text, run.text.index(title)) for title in _EXTREMES if title in run.text]
        extremes = [rate.value for table in best_and_worst if (rate := table.get("ops_per_s"))]
        figures = _averaged(figures, int(summary[1]), extremes)
    if run.search(r"\[RUN #\d++\] Interrupted"):
        raise FailedRunError("was interrupted")
    table = run.text[summary.start() :].partition("\nTotals ")[0]
    rates = {name: number(rate) for name, rate in re.findall(rf"\n([A-Z][\w.]{{1,60}}+) {NUMBER} ", table)}
    lost = max((int(found[1]) for found in run.find_all(rf"conns {COUNT} conn errors")), default=0)
    lost = lost or run.text.count("Connection error: ") + run.text.count("connection dropped")
    refused = "handle error response" in run.text
    yield Result(
        _completed(figures),
        concurrency=_connections(run),
        work=_ratio(rates),
        progress=lambda: _text_progress(run),
        caveat="had errors from the server, which count in its rate" if refused else _lost(lost),
        options=[_commands(rates)],
        setup=echoed(run.before(_COMMAND), _ECHOED),
    )


def _table(text: str, start: int) -> Figures:
    """The totals of the first table after `start`. Its columns differ with version and options."""
    header = text.find("\nType Ops/sec", start)
    table = _TABLE.match(text, header) if header >= 0 else None
    if not table:
        raise cut_off()
    columns, cells = re.findall(r"(?:Avg\.|p[\d.,]++) Latency|\S++", table[1]), table[2].split()
    if len(cells) != len(columns) or not re.search(r"[.,]\d\d$|nan$", cells[-1]):
        raise cut_off()
    figures: Figures = {}
    for column, cell in zip(columns, cells, strict=True):
        if (metric := _metric(column)) and is_number(cell):
            figures[metric] = figure(cell) if column in _COLUMNS else figure(cell).bucketed(_BUCKET_WIDTH)
    return figures


def _metric(column: str) -> str | None:
    return _COLUMNS.get(column) or percentile_metric(column.removeprefix("p").removesuffix(" Latency"))


def _averaged(figures: Figures, runs: int, extremes: list[float]) -> Figures:
    averaged = {metric: found and found.repeated(None, max(runs, 1)) for metric, found in figures.items()}
    if (rate := averaged.get("ops_per_s")) and len(extremes) == len(_EXTREMES) and runs > 1:
        averaged["ops_per_s"] = rate.repeated(_spread(runs, rate.value, *extremes), runs)
    return averaged


def _spread(runs: int, mean: float, best: float, worst: float) -> float | None:
    """Only the best and the worst run are printed. With the mean, they give away a third."""
    if runs <= 3:
        return mean_of([best, worst, 3 * mean - best - worst][:runs]).stddev
    # Blom's approximation of how many standard deviations their range is expected to span.
    return abs(best - worst) / (2 * NormalDist().inv_cdf((runs - 0.375) / (runs + 0.25)))


def _completed(figures: Figures) -> Figures:
    rate = figures.get("ops_per_s")
    if not rate or not rate.value > 0:
        raise FailedRunError("completed no operations")
    return without_zeros(figures)


FORMAT = tool(
    "memtier",
    json_form(_read_json, *_KEYS),
    Form(
        lambda log: log.has(r"Type Ops/sec ", _STARTED, r" Connections per thread\n"),
        lambda log: log.sections(_STARTED, _THREADS, _SUMMARY),
        _read_text,
        point=_point,
    ),
    # Only the JSON has all the settings, and both forms should continue one history.
    prints_work=False,
    work_lasts=True,
)
