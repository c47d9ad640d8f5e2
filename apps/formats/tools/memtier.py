"""memtier_benchmark: its report, and the file of --json-out-file."""

import re
from collections.abc import Iterator
from statistics import NormalDist
from typing import Any

from pydantic import AliasChoices, AliasPath, BaseModel, Field

from apps.formats.tools.documents import Count, Document, Moment, as_number, validated
from apps.formats.tools.figures import (
    COUNT,
    Figure,
    Figures,
    figure,
    is_number,
    mean_of,
    percentile_metric,
    without_zeros,
)
from apps.formats.tools.log import Section
from apps.formats.tools.reading import Form, json_form, tool
from apps.formats.tools.results import FailedRunError, Progress, Result, cut_off, failed, find_progress

_KEYS = ("run information",)
_AVERAGE = r"AGGREGATED AVERAGE RESULTS \(([0-9]{1,9}) runs\)"
_EXTREMES = ("BEST RUN RESULTS", "WORST RUN RESULTS")
_STARTED = r"\[RUN #1\] Preparing"
_THREADS = rf"\n{COUNT} Threads\n"
_SUMMARY = rf"ALL STATS\n|{_AVERAGE}\n"
_REPORT = rf"%, {COUNT} secs\] \d++ threads[^:\n]{{0,40}}+: \d++ ops, {COUNT} \(avg"
_TABLE = re.compile(
    r"\nType (Ops/sec [^\n]{0,1000}+)(?:\n++[^\n]{1,1000}+){0,200}?\n++Totals ([^\n]{0,1000}+)"
)
_COLUMNS = {"Ops/sec": "ops_per_s", "Avg. Latency": "latency_avg_ms", "Latency": "latency_avg_ms"}
# Its histogram keeps two significant digits.
_BUCKET_WIDTH = 1 / 128


class _Second(BaseModel):
    count: float = Field(alias="Count")


class _Totals(BaseModel):
    rate: float = Field(alias="Ops/sec")
    latency: float = Field(0, validation_alias=AliasChoices("Average Latency", "Latency"))
    percentiles: dict[str, Any] = Field(default_factory=dict, alias="Percentile Latencies")
    seconds: dict[str, Any] = Field(default_factory=dict, alias="Time-Serie")


class _Stats(BaseModel):
    totals: _Totals = Field(alias="Totals")
    started_at: Moment = Field(None, validation_alias=AliasPath("Runtime", "Start time"))


class _Extreme(BaseModel):
    rate: float = Field(validation_alias=AliasPath("Totals", "Ops/sec"))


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
    stats = validated(_Stats, tables.get(average[0] if average else "ALL STATS"))
    figures = _json_figures(stats.totals)
    if average:
        extremes = [validated(_Extreme, tables[title]).rate for title in _EXTREMES if title in tables]
        figures = _averaged(figures, int(average[1]), extremes)
    settings = report.settings
    yield Result(
        _completed(figures),
        concurrency=report.threads * report.connections,
        work=f"{settings.ratio}, {settings.data_size} bytes, pipeline {settings.pipeline}",
        version=settings.version,
        started_at=stats.started_at,
        progress=lambda: _json_progress(stats.totals),
    )


def _json_figures(totals: _Totals) -> Figures:
    figures: Figures = {
        "ops_per_s": Figure(totals.rate, 0.01),
        "latency_avg_ms": Figure(totals.latency, 0.001),
    }
    for rank, latency in totals.percentiles.items():
        if metric := _metric(rank):
            figures[metric] = Figure(as_number(latency), 0.001).bucketed(_BUCKET_WIDTH)
    return figures


def _json_progress(totals: _Totals) -> Progress | None:
    # The run ends part of the way through its last second.
    counts = [validated(_Second, second).count for second in totals.seconds.values()][:-1]
    return Progress(range(1, len(counts) + 1), {"ops_per_s": counts}) if counts else None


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
    threads, connections = run.count(_THREADS), run.count(rf"\n{COUNT} Connections per thread")
    complaint = run.word(r"(handle error response): ")
    yield Result(
        _completed(figures),
        concurrency=threads and connections and threads * connections,
        progress=lambda: find_progress(run, _REPORT, "ops_per_s"),
        caveat=complaint and "had errors from the server, which count in its rate",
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
    ),
    # Only the JSON has the settings, and both forms should continue one history.
    prints_work=False,
)
