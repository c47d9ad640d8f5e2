"""BenchBase: its summary.json, and its log."""

import re
from collections.abc import Iterator

from pydantic import BaseModel, Field

from apps.formats.tools.documents import Count, Document, Moment
from apps.formats.tools.figures import (
    COUNT,
    MILLISECONDS,
    NUMBER,
    Figure,
    Figures,
    figure,
    number,
    without_zeros,
)
from apps.formats.tools.log import Section
from apps.formats.tools.reading import Form, json_form, tool
from apps.formats.tools.results import FailedRunError, Result, cut_off, failed, named

_LATENCIES = {"Average": "avg", "Median": "p50", "95th Percentile": "p95", "99th Percentile": "p99"}
_BENCHMARK = r"\nBenchmark: (\w{1,50}+) \{com\.oltpbenchmark\."
_RESULTS = rf"\) = {NUMBER} requests/sec \(throughput\), {NUMBER} requests/sec \(goodput\)"
# TPC-C rolls some transactions back on purpose, so a smaller gap to the goodput is no fault.
_LEAST_GOODPUT = 0.9


class _Summary(BaseModel):
    benchmark: str = Field("", alias="Benchmark Type")
    throughput: float = Field(alias="Throughput (requests/second)")
    goodput: float | None = Field(None, alias="Goodput (requests/second)")
    latencies: dict[str, float] = Field(alias="Latency Distribution")
    terminals: Count | None = None
    scale: float | None = Field(None, alias="scalefactor")
    isolation: str | None = None
    state: str = Field("", alias="Final State")
    database: str | None = Field(None, alias="DBMS Version")
    started_at: Moment = Field(None, alias="Start timestamp (milliseconds)")


def _read_json(document: Document) -> Iterator[Result]:
    summary = document.read(_Summary)
    if summary.state == "ERROR":
        raise failed("Final State: ERROR")
    latencies: Figures = {
        f"latency_{ours}_ms": Figure(value, step=1).times(MILLISECONDS["us"])
        for name, ours in _LATENCIES.items()
        # It writes -1 where there was no request.
        if (value := summary.latencies.get(f"{name} Latency (microseconds)", 0)) > 0
    }
    throughput, goodput = (
        Figure(summary.throughput),
        None if summary.goodput is None else Figure(summary.goodput),
    )
    yield Result(
        {"requests_per_s": throughput, "goodput_per_s": goodput, **without_zeros(latencies)},
        concurrency=summary.terminals,
        work=_work(summary.benchmark, summary.scale, summary.isolation or ""),
        facts={"database_version": summary.database or ""},
        started_at=summary.started_at,
        caveat=_caveat(throughput, goodput),
    )


def _read_log(run: Section) -> Iterator[Result]:
    results = run.search(_RESULTS)
    if "Results(state=ERROR" in run.text:
        raise failed("state=ERROR")
    if not results:
        # A run may only create and load its tables.
        if "Skipping benchmark workload execution" in run.text:
            return
        raise cut_off()
    throughput, goodput, scale = figure(results[1]), figure(results[2]), run.word(rf"Scale Factor: {NUMBER}")
    work = _work(run.word(_BENCHMARK), number(scale) if scale else None, run.word(r"\nIsolation: (\w++)"))
    rate, mix = run.word(rf"\[Rate={NUMBER}\]"), re.findall(NUMBER, run.word(r"\[Ratios=\[([^\]\n]{1,500}+)"))
    yield Result(
        {"requests_per_s": throughput, "goodput_per_s": goodput},
        concurrency=run.count(rf"(?:\nTerminals:|Creating) {COUNT}(?:\n| virtual terminals)"),
        work=work,
        options=[
            rate and f"rate {number(rate):g}",
            named("mix", ":".join(f"{number(one):g}" for one in mix)),
        ],
        caveat=_caveat(throughput, goodput),
    )


def _work(benchmark: str, scale: float | None, isolation: str) -> str:
    level = isolation.removeprefix("TRANSACTION_").replace("_", " ")
    return ", ".join(filter(None, (benchmark, f"scale {scale:g}" if scale else "", level))).lower()


def _caveat(throughput: Figure, goodput: Figure | None) -> str:
    if not throughput.value or (goodput and not goodput.value):
        raise FailedRunError("failed: it completed no transaction")
    if goodput and goodput.value < _LEAST_GOODPUT * throughput.value:
        return f"completed only {goodput.value / throughput.value:.1%} of its transactions"
    return ""


FORMAT = tool(
    "benchbase",
    json_form(_read_json, "Latency Distribution", r"Throughput \(requests/second\)"),
    Form(
        lambda log: log.has(_BENCHMARK, r"requests/sec \(goodput\)"),
        lambda log: log.sections(_BENCHMARK, r"Results\((?:state|nanoSeconds)="),
        _read_log,
    ),
    work_lasts=True,
)
