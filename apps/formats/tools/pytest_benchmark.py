"""pytest-benchmark: the JSON of --benchmark-json or --benchmark-save, and the table."""

import re
from collections.abc import Iterator
from typing import Any

from pydantic import AliasChoices, AliasPath, BaseModel, Field

from apps.formats.tools.documents import Count, Document, Moment, validated
from apps.formats.tools.figures import NANOSECONDS, Figure, figure, is_count
from apps.formats.tools.log import Section
from apps.formats.tools.reading import Form, json_form, tool
from apps.formats.tools.results import FailedRunError, Outcome, Result, cut_off, failed, named

_KEYS = ("machine_info", "benchmarks")
_TABLE = r"Name \(time in ([num]?s)\) "
# The columns, and the rows between two rules.
_BODY = rf"{_TABLE}([^\n]{{1,300}}+)\n++-{{5,}}+((?:\n++(?!-----)[^\n]++)*+)\n++-----"
# After a figure, its ratio to the best. After a column's name, its unit.
_ASIDE = re.compile(r" \((?:>?[\d.,]++|inf|[KM]?ops/s)\)")
_LINE = re.compile(r"[^\n]++")
_TIME = re.compile(r"([0-9][0-9,]{0,30})[.,]([0-9]{4})")
# --benchmark-compare lists saved runs too, and marks this one.
_CURRENT = " (NOW)"
# What it writes where there is no repository, or no branch.
_UNKNOWN = {"unversioned", "unknown", "(unknown)", "(detached head)"}


class _Stats(BaseModel):
    mean: float
    stddev: float | None = None
    rounds: Count = 1


class _Benchmark(BaseModel):
    name: str = Field(validation_alias=AliasChoices("fullname", "name"))
    stats: _Stats


class _Report(BaseModel):
    benchmarks: list[Any]
    version: str = ""
    started_at: Moment = Field(None, alias="datetime")
    commit: str | None = Field(None, validation_alias=AliasPath("commit_info", "id"))
    branch: str | None = Field(None, validation_alias=AliasPath("commit_info", "branch"))
    python: str = Field("", validation_alias=AliasPath("machine_info", "python_version"))
    interpreter: str = Field("", validation_alias=AliasPath("machine_info", "python_implementation"))


def _read_json(document: Document) -> Iterator[Result]:
    report = document.read(_Report)
    commit, branch = (
        name if name and name not in _UNKNOWN else "" for name in (report.commit, report.branch)
    )
    for row in report.benchmarks:
        benchmark = validated(_Benchmark, row)
        stats = benchmark.stats
        # It writes a spread of 0 for a single round.
        time = Figure(stats.mean, stddev=stats.stddev if stats.rounds > 1 else None, n=stats.rounds or 1)
        yield Result(
            {"time_ns": time.times(NANOSECONDS["s"])},
            benchmark.name,
            version=report.version,
            facts={"python_version": report.python},
            started_at=report.started_at,
            commit=commit,
            branch=branch,
            setup=[named(report.interpreter, report.python)],
        )


def _read_table(table: Section) -> Iterator[Outcome]:
    # A test that failed is only missing from the table.
    for found in table.find_all(r"\n(?:FAILED|ERROR) ([^\n]++)"):
        name, _, complaint = found[1].partition(" - ")
        if "::" in name:
            yield failed(complaint or "see its log", name)
    body = table.search(_BODY)
    if not body:
        raise cut_off()
    python = table.before(r"\nplatform \w++ -- (Python [\w.]++)")
    columns, compares = _ASIDE.sub("", body[2]).split(), _CURRENT in body[3]
    for line in _LINE.finditer(_ASIDE.sub("", body[3])):
        name, *cells = line[0].rsplit(" ", len(columns))
        row = dict(zip(columns, cells, strict=False))
        mean, stddev = _time(row.get("Mean", ""), body[1]), _time(row.get("StdDev", ""), body[1])
        if not mean or len(cells) < len(columns):
            raise FailedRunError(
                "has a row with no mean; print that column, or upload the file of --benchmark-json"
            )
        rounds = int(row["Rounds"]) if is_count(row.get("Rounds", "")) else None
        time = mean.repeated(stddev.value if stddev and rounds != 1 else None, rounds or None)
        if name.endswith(_CURRENT) or not compares:
            yield Result({"time_ns": time}, name.removesuffix(_CURRENT), setup=[python])


def _time(cell: str, unit: str) -> Figure | None:
    """Unlike other tools it groups thousands, and it always prints four decimals."""
    found = _TIME.fullmatch(cell)
    return figure(f"{found[1].replace(',', '')}.{found[2]}", NANOSECONDS[unit]) if found else None


FORMAT = tool(
    "pytest-benchmark",
    json_form(_read_json, *_KEYS),
    Form(lambda log: log.has(_TABLE), lambda log: log.sections(_TABLE), _read_table),
)
