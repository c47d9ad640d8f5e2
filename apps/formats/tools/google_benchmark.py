"""Google Benchmark: its JSON, and its table."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby
from typing import Any, Literal

from pydantic import AliasPath, BaseModel, Field

from apps.formats.tools.documents import Count, Document, Moment, documents, has_keys, validated
from apps.formats.tools.figures import COUNT, NANOSECONDS, NUMBER, Figure, Figures, figure
from apps.formats.tools.log import Section
from apps.formats.tools.reading import Form, tool
from apps.formats.tools.results import Outcome, Result, cut_off, failed

_KEYS = ("benchmarks", "real_time")
_AGGREGATE = re.compile(r"(.*)_(mean|median|stddev|cv|BigO|RMS)")
_HEADER = r"Benchmark Time CPU Iterations"
_TIME = rf"{NUMBER} (ns|us|ms|s)"
_ROW = re.compile(rf"\n([^\n]{{1,500}}?) (?:{_TIME} {_TIME} {COUNT}|ERROR OCCURRED: ([^\n]*+))")
_ROW_START = r"\n\S++ \d[^%]*+\Z"
# Parts of a name that say how it was run, not what.
_HOW = re.compile(r"/(?:threads|repeats):\d++")


class _Row(BaseModel):
    name: str
    # Old versions have none of the next three, and mark an aggregate by its name alone.
    run_name: str = ""
    run_type: str = ""
    repetitions: Count = 0
    real_time: float | None = None
    cpu_time: float | None = None
    time_unit: Literal["ns", "us", "ms", "s"] = "ns"
    bytes_per_second: float | None = None
    items_per_second: float | None = None
    error_message: str = ""
    skipped: bool = False
    # The last digit of a time in the table.
    step: float | None = None

    @property
    def benchmark(self) -> str:
        aggregate = _AGGREGATE.fullmatch(self.name) if self.run_type != "iteration" else None
        return self.run_name or (aggregate[1] if aggregate else self.name)

    def figures(self) -> Figures:
        measured = {
            "time_ns": (self.real_time, self.step, NANOSECONDS[self.time_unit]),
            "cpu_time_ns": (self.cpu_time, self.step, NANOSECONDS[self.time_unit]),
            "throughput_mib_s": (self.bytes_per_second, None, 2**-20),
            "items_per_s": (self.items_per_second, None, 1),
        }
        return {
            metric: Figure(value, step).times(factor)
            for metric, (value, step, factor) in measured.items()
            if value is not None
        }


class _Report(BaseModel):
    benchmarks: list[Any]
    started_at: Moment = Field(None, validation_alias=AliasPath("context", "date"))
    version: str = Field("", validation_alias=AliasPath("context", "library_version"))


def _read_json(document: Document) -> Iterator[Outcome]:
    report = document.read(_Report)
    for outcome in _outcomes(validated(_Row, row) for row in report.benchmarks):
        if isinstance(outcome, Result):
            yield replace(outcome, version=report.version.removeprefix("v"), started_at=report.started_at)
        else:
            yield outcome


def _read_table(table: Section) -> Iterator[Outcome]:
    yield from _outcomes(map(_table_row, _ROW.finditer(table.text)))
    last_line = table.text[table.text.rfind("\n") :]
    if not _ROW.search(table.text) or (re.match(_ROW_START, last_line) and not _ROW.match(last_line)):
        yield cut_off()


def _table_row(line: re.Match[str]) -> _Row:
    name, real, unit, cpu, _, iterations, complaint = line.groups()
    if complaint is not None:
        return _Row(name=name, error_message=complaint)
    time = figure(real)
    return _Row(
        name=name,
        real_time=time.value,
        cpu_time=figure(cpu).value,
        time_unit=unit,
        step=time.step,
        # For an aggregate, that column holds the number of repeats.
        repetitions=int(iterations[:9]),
    )


def _outcomes(rows: Iterable[_Row]) -> Iterator[Outcome]:
    """Aggregates serve only where the repeats behind them were not reported."""
    for name, group in groupby(rows, lambda row: row.benchmark):
        aggregates, repeated = {}, False
        for row in group:
            if row.name != name:
                aggregates[row.name.removeprefix(name)] = row
            elif not row.skipped:
                repeated = True
                yield failed(row.error_message, name) if row.error_message else _result(name, row.figures())
        if not repeated and "_mean" in aggregates:
            yield _result(name, _with_spread(aggregates["_mean"], aggregates.get("_stddev")))


def _with_spread(mean: _Row, stddev: _Row | None) -> Figures:
    spreads = {metric: found.value for metric, found in (stddev.figures() if stddev else {}).items() if found}
    return {
        metric: found and found._replace(stddev=spreads.get(metric), n=mean.repetitions or None)
        for metric, found in mean.figures().items()
    }


def _result(name: str, figures: Figures) -> Result:
    threads = re.search(rf"/threads:{COUNT}", name)
    return Result(figures, _HOW.sub("", name), int(threads[1]) if threads else 1)


FORMAT = tool(
    "google-benchmark",
    Form(lambda log: has_keys(log.text, *_KEYS), lambda log: documents(log, *_KEYS), _read_json),
    Form(lambda log: log.has(_HEADER), lambda log: log.sections(_HEADER), _read_table),
)
