"""JMH: the files of `-rf json`, `csv` and `scsv`, and the table at the end of its output."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import lru_cache
from typing import Any

from pydantic import AliasChoices, AliasPath, BaseModel, Field, RootModel

from apps.formats.tools.csv_rows import Row, has_header, header, rows
from apps.formats.tools.documents import Count, Document, Items, validated
from apps.formats.tools.figures import (
    COUNT,
    NANOSECONDS,
    NUMBER,
    Figure,
    Figures,
    figure,
    is_number,
    mean_of,
    number,
)
from apps.formats.tools.log import Section
from apps.formats.tools.reading import Form, json_form, tool
from apps.formats.tools.results import FailedRunError, Outcome, Result, cut_off, failed, named
from apps.inputs.errors import quote

_KEYS = ("primaryMetric", "scoreUnit")
_VERSION = r"# JMH (?:version: )?(\d\S{0,20}+)"
_HEADER = r"Benchmark ((?:\(\w{1,100}+\) ){0,50}+)Mode (?:Cnt |Samples )?Score"
_CSV_HEADER = header("Benchmark,Mode,Threads,Samples,Score")
# Before 1.37 the names of secondary figures start with a middle dot.
_ALLOCATED = "gc.alloc.rate.norm"
_TIME_UNITS = {unit: NANOSECONDS[unit] for unit in ("ns", "us", "ms", "s")} | {
    "min": NANOSECONDS["m"],
    "hr": NANOSECONDS["h"],
}
# The metric for each unit of a score, and the factor that converts to it.
_UNITS = {f"{unit}/op": ("time_ns", size) for unit, size in _TIME_UNITS.items()} | {
    f"ops/{unit}": ("ops_per_s", NANOSECONDS["s"] / size) for unit, size in _TIME_UNITS.items()
}
# A name with a colon is a secondary figure. Java may print the ± in another encoding, or as `?`.
_ROW = re.compile(
    rf"\n([\w.$]{{1,500}}+)(:\S{{0,2}}?{_ALLOCATED})? ((?:\S{{1,500}}+ ){{0,100}}?)(thrpt|avgt|sample|ss)\b"
    rf"(?: (?:([1-9]\d{{0,8}}+) )?{NUMBER}(?: \S{{1,4}} (?:{NUMBER}|NaN))? (\S++))?"
)
_THREADS = r"# Threads: (\d{1,9}+) [^\n]*+\n++# Benchmark mode[^\n]*+\n++# Benchmark: (\S{1,500}+)"
_BENCHMARK = r"# Benchmark: (\S{1,500}+)"
_FAILURE = r"<(?:failure>\n++|(?=forked VM failed))([^\n]*+)"
# The error that JMH prints is half the width of a 99.9% confidence interval.
_ERROR_QUANTILE = 0.9995


class _Score(BaseModel):
    score: float
    unit: str = Field(alias="scoreUnit")
    forks: Items[Items[float]] = Field(default_factory=list, alias="rawData")


class _Benchmark(BaseModel):
    name: str = Field(alias="benchmark")
    mode: str
    threads: Count | None = None
    params: dict[str, Any] = Field(default_factory=dict)
    primary: _Score = Field(alias="primaryMetric")
    version: str = Field("", alias="jmhVersion")
    jdk: str = Field("", alias="jdkVersion")
    jvm_options: Items[str] = Field(default_factory=list, alias="jvmArgs")
    batch_size: Count = Field(1, alias="measurementBatchSize")
    allocated: float | None = Field(
        None,
        validation_alias=AliasChoices(
            *(AliasPath("secondaryMetrics", dot + _ALLOCATED, "score") for dot in ("", "·"))
        ),
    )


_Benchmarks = RootModel[list[Any]]


def _read_json(document: Document) -> Iterator[Result]:
    for row in document.read(_Benchmarks).root:
        benchmark = validated(_Benchmark, row)
        iterations = [value for fork in benchmark.primary.forks for value in fork]
        score = replace(mean_of(iterations or [0]), value=benchmark.primary.score)
        allocated = None if benchmark.allocated is None else Figure(benchmark.allocated)
        yield Result(
            _figures(score, benchmark.primary.unit) | _allocation(allocated),
            _workload(_short(benchmark.name), benchmark.params, benchmark.mode),
            benchmark.threads,
            work=benchmark.name,
            version=benchmark.version,
            facts={"jdk_version": benchmark.jdk},
            setup=_setup(benchmark.jdk, benchmark.jvm_options, benchmark.batch_size),
        )


def _setup(jdk: str, jvm_options: Iterable[str], batch_size: int) -> list[str]:
    """Build tools pass paths and ports of their own, which differ between repeats."""
    tuning = (
        one for one in jvm_options if one.startswith(("-X", "-D")) and not re.search(r"[/\\]|port", one)
    )
    return [named("JDK", jdk), *tuning, named("batch size", batch_size, 1)]


def _read_text(run: Section) -> Iterator[Outcome]:
    setups, timed_out = {}, set()
    for block in run.text.split("\n# JMH "):
        name, complaint = _short(_word(_BENCHMARK, block)), _word(_FAILURE, block)
        if complaint or "<failure>" in block:
            parameters = _word(r"# Parameters: ([^\n]*+)", block)
            yield failed(complaint, f"{name} {parameters}".strip())
        if "(benchmark timed out" in block or "(*interrupt*)" in block:
            timed_out.add(name)
        jdk, options = _word(r"# VM version: JDK ([^\s,]++)", block), _word(r"# VM options: ([^\n]*+)", block)
        setups[name] = _setup(
            jdk, options.split(), int(_word(rf"# Measurement: [^\n]*? {COUNT} calls", block) or 1)
        )
    table = run.search(_HEADER)
    if not table or not (first := _ROW.search(run.text, table.end())):
        raise cut_off()
    threads = {_short(found[2]): int(found[1]) for found in run.find_all(_THREADS)}
    names, version = re.findall(r"\w++", table[1]), run.word(_VERSION)
    for row in _ROW.finditer(run.text, first.start()):
        name, allocated, cells, mode, n, printed, error, unit = row.groups("")
        if allocated and unit != "B/op":
            continue  # Too little to print, as in `≈ 10⁻⁴`.
        if not allocated and unit not in _UNITS:
            yield FailedRunError(
                f"shows no score for {quote(name)}; if it is too small to print, use -rf json"
            )
            continue
        short = _short(name)
        score = _with_spread(figure(printed), error, int(n or 1), mode)
        figures = _allocation(score) if allocated else _figures(score, unit)
        yield Result(
            figures,
            _workload(short, _params(names, cells), mode),
            threads.get(short),
            name,
            version,
            caveat="was interrupted for taking too long" if short in timed_out and not allocated else "",
            setup=setups.get(short, ()),
        )


def _word(pattern: str, text: str) -> str:
    found = re.search(pattern, text)
    return found[1] if found else ""


def _params(names: list[str], cells: str) -> dict[str, str]:
    if not names:
        return {}
    values = cells.strip().split(" ", len(names) - 1)
    return {name: value for name, value in zip(names, values, strict=False) if value != "N/A"}


def _read_csv(row: Row) -> Iterator[Result]:
    name, _, secondary = row.text("benchmark").partition(":")
    if secondary and not secondary.endswith(_ALLOCATED):
        return
    mode, score = row.text("mode").lower(), row.figure("score")
    if not score:
        raise cut_off()
    error = next((cell for column, cell in row.cells.items() if column.startswith("score_error")), "")
    score = _with_spread(score, error, row.count("samples") or 1, mode)
    figures = _allocation(score) if secondary else _figures(score, row.text("unit"))
    yield Result(figures, _workload(_short(name), row.parameters, mode), row.count("threads"), work=name)


def _with_spread(score: Figure, error: str, n: int, mode: str) -> Figure:
    # In sample mode the count is of calls, not of iterations.
    if n == 1 or mode == "sample":
        return score
    return score.repeated(number(error) / _error_per_stddev(n) if is_number(error) else None, n)


def _allocation(score: Figure | None) -> Figures:
    """It is counted in whole bytes. Fractions of one are the harness's own."""
    return {"allocated_bytes": score and Figure(score.value, step=1)}


@lru_cache
def _error_per_stddev(n: int) -> float:
    # Importing SciPy takes longer than most uploads, and no other format needs it.
    from scipy.special import stdtrit

    return float(stdtrit(n - 1, _ERROR_QUANTILE)) / math.sqrt(n)


def _figures(score: Figure, unit: str) -> Figures:
    if unit not in _UNITS:
        raise FailedRunError("has a unit that is neither a time per operation nor operations per time")
    metric, factor = _UNITS[unit]
    return {metric: score.times(factor)}


def _workload(name: str, params: Mapping[str, object], mode: str) -> str:
    """Such as `Maps.get (size=100)`. Three modes measure a time, so two of them are named."""
    details = [f"{key}={value}" for key, value in sorted(params.items())]
    if mode in ("sample", "ss"):
        details.append(mode)
    return f"{name} ({', '.join(details)})" if details else name


def _short(name: str) -> str:
    """The class and method: the table leaves out the package."""
    return ".".join(name.rsplit(".", 2)[-2:])


FORMAT = tool(
    "jmh",
    json_form(_read_json, *_KEYS),
    Form(lambda log: has_header(log, _CSV_HEADER), lambda log: rows(log, _CSV_HEADER), _read_csv),
    Form(lambda log: log.has(_HEADER, _VERSION), lambda log: log.sections([_VERSION], _HEADER), _read_text),
)
