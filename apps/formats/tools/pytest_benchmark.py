"""pytest-benchmark: the JSON of --benchmark-json or --benchmark-save."""

from collections.abc import Iterator
from typing import Any

from pydantic import AliasChoices, AliasPath, BaseModel, Field

from apps.formats.tools.documents import Count, Document, Moment, documents, has_keys, validated
from apps.formats.tools.figures import NANOSECONDS, Figure
from apps.formats.tools.log import Section
from apps.formats.tools.reading import Form, tool
from apps.formats.tools.results import FailedRunError, Result

_KEYS = ("machine_info", "benchmarks")
_TABLE = r"Name \(time in \w{1,2}\) "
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
        )


def _refuse_table(_: Section) -> Iterator[Result]:
    raise FailedRunError("is a table, whose names and columns vary; upload the file of --benchmark-json")


FORMAT = tool(
    "pytest-benchmark",
    Form(lambda log: has_keys(log.text, *_KEYS), lambda log: documents(log, *_KEYS), _read_json),
    Form(lambda log: log.has(_TABLE), lambda log: log.sections([_TABLE]), _refuse_table),
)
