"""k6: the summary at the end of a test, and the JSON of --summary-export or of handleSummary()."""

import re
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

from pydantic import BaseModel

from apps.formats.tools.documents import Count, Document, validated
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
from apps.formats.tools.log import Log, Section
from apps.formats.tools.reading import Form, json_form, tool
from apps.formats.tools.results import (
    NOTABLE_ERRORS,
    Progress,
    Result,
    cut_off,
    error_caveat,
    failed,
    progress_of_counts,
)

_STATISTICS = {"avg": "avg", "med": "p50", "p(50)": "p50", "p(95)": "p95", "p(99)": "p99"}
# A test's latency is that of the first of these that it has.
_LATENCIES = ("http_req_duration", "grpc_req_duration", "iteration_duration")
_RATES = {"http_reqs": "requests_per_s", "iterations": "iterations_per_s"}
_SCRIPT = r"\nscript: (?:[^\n]{0,500}[/\\])?([^\n]{1,200}+)"
_REPORT = rf"\nrunning \(([\dhms.]{{1,20}}+)\), \d++/\d++ VUs, {COUNT} complete"
_TARGET_RATE = rf"\n\* [\w-]{{1,100}}+: (?:Up to )?{NUMBER} iterations/s for "
_MAX_SCENARIOS = 20
# As Go prints a duration, such as 1m2.5s.
_DURATION = re.compile(rf"{NUMBER}([nµum]?s|m|h)")


def _line(metric: str) -> str:
    return rf"{metric}(?<=\s{metric})\.*+: "


def _detects(log: Log) -> bool:
    return log.has(_line("iteration_duration") + r"[\w().]++=", r"\nexecution: local\n++script: ")


def _split(log: Log) -> Iterator[Section]:
    lines = (r"checks(?<=\schecks)(?:_total)?\.*+: ", _line("http_req_duration"), _line("iteration_duration"))
    return log.sections(r"\nscript: ", "TOTAL RESULTS", *lines, whole_lines=True)


def _read_text(run: Section) -> Iterator[Result]:
    # With --summary-mode=full, each group and scenario follows the totals.
    is_part = run.before(r"(TOTAL RESULTS|GROUP:|SCENARIO:)").endswith(":")
    if is_part and not re.search("^script: |TOTAL RESULTS", run.first_line):
        return
    if complaint := run.word(
        r'level=error msg="([^\n"]{0,300}?(?:aborted|stopped test prematurely)[^\n"]*+)'
    ):
        raise failed(complaint)
    figures = {rate: run.figure(rf"{_line(name)}\d++ {NUMBER}/s") for name, rate in _RATES.items()}
    if not figures["iterations_per_s"]:
        raise cut_off()
    trend = next(filter(None, (run.word(rf"{_line(name)}([^\n]++)") for name in _LATENCIES)), "")
    statistics = dict(re.findall(r"(\S{1,20})=(\S{1,40})", trend[:1000]))
    requests = run.count(rf"{_line('http_reqs')}{COUNT}") or 0
    failing = number(run.word(rf"{_line('http_req_failed')}{NUMBER}%") or "0") / 100
    passing = number(run.word(rf"\schecks(?:_succeeded)?\.*+: {NUMBER}%") or "100") / 100
    dropped = run.count(rf"{_line('dropped_iterations')}{COUNT}") or 0
    yield Result(
        figures | _latencies({name: _duration(text) for name, text in statistics.items()}),
        concurrency=run.count(rf"{_line('vus_max')}{COUNT} ") or run.count(rf", {COUNT} max VUs"),
        work=run.word(_SCRIPT),
        options=[
            f"rate {number(found[1]):g}/s" for found in islice(run.find_all(_TARGET_RATE), _MAX_SCENARIOS)
        ],
        progress=lambda: _progress(run),
        caveat=_caveat(requests, failing, passing, dropped),
    )


def _progress(run: Section) -> list[Progress]:
    reports = ((_duration(found[1]), int(found[2])) for found in run.find_all(_REPORT))
    return progress_of_counts(((ms.value / 1000, done) for ms, done in reports if ms), "iterations_per_s")


def _duration(text: str) -> Figure | None:
    parts = [figure(value, MILLISECONDS[unit]) for value, unit in _DURATION.findall(text)]
    whole = parts and not _DURATION.sub("", text)
    return Figure(sum(part.value for part in parts), parts[-1].step) if whole else None


class _Summary(BaseModel):
    metrics: dict[str, dict[str, Any]]


class _Values(BaseModel):
    count: Count = 0
    rate: float | None = None
    # --summary-export calls a share `value`, and handleSummary() calls it `rate`.
    value: float | None = None

    def share(self, default: float) -> float:
        return next((one for one in (self.rate, self.value) if one is not None and 0 <= one <= 1), default)


class _Gauge(BaseModel):
    max: Count | None = None


class _Trend(BaseModel):
    statistics: dict[str, float]


def _read_json(document: Document) -> Iterator[Result]:
    metrics = {name: one.get("values", one) for name, one in document.read(_Summary).metrics.items()}

    def values(name: str) -> _Values:
        return validated(_Values, metrics.get(name, {}))

    trend: dict[str, Any] = next(
        (metrics[name] for name in _LATENCIES if isinstance(metrics.get(name), dict)), {}
    )
    known = validated(_Trend, {"statistics": {name: trend[name] for name in _STATISTICS if name in trend}})
    figures: Figures = {
        metric: Figure(rate) for name, metric in _RATES.items() if (rate := values(name).rate)
    }
    yield Result(
        figures | _latencies({name: Figure(value) for name, value in known.statistics.items()}),
        concurrency=validated(_Gauge, metrics.get("vus_max", {})).max,
        caveat=_caveat(
            values("http_reqs").count,
            values("http_req_failed").share(0),
            values("checks").share(1),
            values("dropped_iterations").count,
        ),
    )


def _latencies(statistics: Mapping[str, Figure | None]) -> Figures:
    return without_zeros(
        {
            f"latency_{ours}_ms": statistics.get(name)
            for name, ours in _STATISTICS.items()
            if name in statistics
        }
    )


def _caveat(requests: int, failing: float, passing: float, dropped: int) -> str:
    doubts = [
        error_caveat(round(min(failing, 1) * requests), requests, "requests") if requests else "",
        f"passed only {passing:.1%} of its checks" if passing < 1 - NOTABLE_ERRORS else "",
        f"dropped {dropped:,} iterations" if dropped else "",
    ]
    return ", and ".join(filter(None, doubts))


FORMAT = tool(
    "k6",
    json_form(_read_json, "metrics", "iteration_duration"),
    Form(_detects, _split, _read_text),
    work_lasts=True,
)
