"""Google Benchmark: its JSON, its CSV and its table."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby
from typing import Any, Literal

from pydantic import AliasPath, BaseModel, Field

from apps.formats.tools.csv_rows import Row, has_header, header, rows
from apps.formats.tools.documents import Count, Document, Moment, validated
from apps.formats.tools.figures import COUNT, NANOSECONDS, NUMBER, Figure, Figures, figure
from apps.formats.tools.log import Log, Noted, Section
from apps.formats.tools.reading import Form, json_form, tool
from apps.formats.tools.results import Outcome, Result, Skipped, cut_off, failed, named

_KEYS = ("benchmarks", "real_time")
_AGGREGATE = re.compile(r"(.*)_(mean|median|stddev|cv|BigO|RMS)")
_HEADER = r"Benchmark Time CPU Iterations"
_CSV_HEADER = header("name,iterations,real_time,cpu_time,time_unit")
_TIME = rf"{NUMBER} (ns|us|ms|s)"
_ROW = re.compile(rf"\n([^\n]{{1,500}}?) (?:{_TIME} {_TIME} {COUNT}([^\n]*+)|ERROR OCCURRED: ([^\n]*+))")
# Bytes come in powers of 1,024, whether or not a version writes the `i`. Before 1.5 the rates had no names.
_BYTES = re.compile(rf" (?:bytes_per_second=|(?=\S{{1,40}}B/s)){NUMBER}([kKMGT]?)i?B?/s")
_ITEMS = re.compile(rf" (?:items_per_second=|(?=\S{{1,40}}+ items/s)){NUMBER}([kMGT]?)(?: items)?/s")
_POWERS = {"": 0, "k": 1, "K": 1, "M": 2, "G": 3, "T": 4}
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
    skip_message: str = ""
    # The last digit of a time in the table.
    step: float | None = None

    @property
    def benchmark(self) -> str:
        return self.run_name or (self.name if self.run_type == "iteration" else _stem(self.name))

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
    program: str = Field("", validation_alias=AliasPath("context", "executable"))
    host: str = Field("", validation_alias=AliasPath("context", "host_name"))
    build: str = Field("", validation_alias=AliasPath("context", "library_build_type"))


def _read_json(document: Document) -> Iterator[Outcome]:
    report = document.read(_Report)
    for outcome in _outcomes(validated(_Row, row) for row in report.benchmarks):
        if isinstance(outcome, Result):
            yield replace(
                outcome,
                version=report.version.removeprefix("v"),
                started_at=report.started_at,
                setup=[report.program, report.host, named("library", report.build)],
            )
        else:
            yield outcome


def _read_table(table: Section) -> Iterator[Outcome]:
    program = table.before(r"\nRunning (\S++)\n++Run on ")
    for outcome in _outcomes(map(_table_row, _ROW.finditer(table.text))):
        yield replace(outcome, setup=[program]) if isinstance(outcome, Result) else outcome
    yield from (Skipped(*found.groups()) for found in table.find_all(r"\n(\S++) SKIPPED: ([^\n]*+)"))
    last_line = table.text[table.text.rfind("\n") :]
    if not _ROW.search(table.text) or (re.match(_ROW_START, last_line) and not _ROW.match(last_line)):
        yield cut_off()


def _table_row(line: re.Match[str]) -> _Row:
    name, real, unit, cpu, _, iterations, counters, complaint = line.groups()
    if complaint is not None:
        return _Row(name=name, error_message=complaint)
    time = figure(real)
    return _Row(
        name=name,
        real_time=time.value,
        cpu_time=figure(cpu).value,
        time_unit=unit,
        step=time.step,
        bytes_per_second=_rate(_BYTES.search(counters), 1024),
        # Versions that did not name it counted items in powers of 1,024 too.
        items_per_second=_rate(_ITEMS.search(counters), 1024 if " items/s" in counters else 1000),
        # For an aggregate, that column holds the number of repeats.
        repetitions=int(iterations[:9]),
    )


def _rate(found: re.Match[str] | None, base: int) -> float | None:
    return figure(found[1], base ** _POWERS[found[2]]).value if found else None


def _split_csv(log: Log) -> Iterator[Noted[list[Row]]]:
    """A benchmark's repeats with their aggregates. The rows of a fitted complexity hold no times."""
    timed = (
        row for row in rows(log, _CSV_HEADER) if not row.cells.get("name", "").endswith(("_BigO", "_RMS"))
    )
    for _, group in groupby(timed, lambda row: _stem(row.cells.get("name", ""))):
        lines = list(group)
        yield Noted(lines[0].section, lines)


def _read_csv(benchmark: Noted[list[Row]]) -> Iterator[Outcome]:
    return _outcomes(map(_csv_row, benchmark.note))


def _csv_row(row: Row) -> _Row:
    measured = ("real_time", "cpu_time", "bytes_per_second", "items_per_second")
    given: dict[str, object] = {column: found.value for column in measured if (found := row.figure(column))}
    given |= {column: cell for column in ("name", "time_unit", "error_message") if (cell := row.text(column))}
    given["skipped"] = row.text("error_occurred").lower() == "false"
    if row.text("name").endswith("_mean"):
        given["repetitions"] = row.count("iterations") or 0
    return validated(_Row, given)


def _stem(name: str) -> str:
    aggregate = _AGGREGATE.fullmatch(name)
    return aggregate[1] if aggregate else name


def _outcomes(reported: Iterable[_Row]) -> Iterator[Outcome]:
    """Aggregates serve only where the repeats behind them were not reported."""
    for name, group in groupby(reported, lambda row: row.benchmark):
        aggregates, repeated = {}, False
        for row in group:
            if row.name != name:
                aggregates[row.name.removeprefix(name)] = row
            elif row.skipped:
                yield Skipped(name, row.skip_message or row.error_message)
            else:
                repeated = True
                yield failed(row.error_message, name) if row.error_message else _result(name, row.figures())
        if not repeated and "_mean" in aggregates:
            yield _result(name, _with_spread(aggregates["_mean"], aggregates.get("_stddev")))


def _with_spread(mean: _Row, stddev: _Row | None) -> Figures:
    spreads = {metric: found.value for metric, found in (stddev.figures() if stddev else {}).items() if found}
    return {
        metric: found and found.repeated(spreads.get(metric), mean.repetitions or None)
        for metric, found in mean.figures().items()
    }


def _result(name: str, figures: Figures) -> Result:
    threads = re.search(rf"/threads:{COUNT}", name)
    return Result(figures, _HOW.sub("", name), int(threads[1]) if threads else 1)


FORMAT = tool(
    "google-benchmark",
    json_form(_read_json, *_KEYS),
    Form(lambda log: has_header(log, _CSV_HEADER), _split_csv, _read_csv),
    Form(lambda log: log.has(_HEADER), lambda log: log.sections(_HEADER), _read_table),
)
