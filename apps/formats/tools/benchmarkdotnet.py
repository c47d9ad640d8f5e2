"""BenchmarkDotNet: the files of `--exporters json`, brief or full."""

import re
from collections.abc import Iterator
from typing import Any

from pydantic import AliasChoices, AliasPath, BaseModel, Field

from apps.formats.tools.documents import Count, Document, validated
from apps.formats.tools.figures import Figure
from apps.formats.tools.reading import json_form, tool
from apps.formats.tools.results import Outcome, Result, failed

# As in `Maps.Get: Job-QWERTY(Runtime=.NET 8.0) [Size=100]`. Such an id is made up anew for each run.
_JOB = re.compile(r": (?:Job-[A-Z]{6})?(.{0,500}?)(?: \[|\Z)")


class _Statistics(BaseModel):
    mean_ns: float = Field(alias="Mean")
    stddev_ns: float | None = Field(None, alias="StandardDeviation")
    n: Count | None = Field(None, alias="N")


class _Benchmark(BaseModel):
    name: str = Field(validation_alias=AliasChoices("FullName", "DisplayInfo"))
    display: str = Field("", alias="DisplayInfo")
    statistics: _Statistics | None = Field(None, alias="Statistics")
    allocated: float | None = Field(None, validation_alias=AliasPath("Memory", "BytesAllocatedPerOperation"))


class _Report(BaseModel):
    benchmarks: list[Any] = Field(alias="Benchmarks")
    version: str = Field("", validation_alias=AliasPath("HostEnvironmentInfo", "BenchmarkDotNetVersion"))
    runtime: str = Field("", validation_alias=AliasPath("HostEnvironmentInfo", "RuntimeVersion"))


def _read(document: Document) -> Iterator[Outcome]:
    report = document.read(_Report)
    for row in report.benchmarks:
        benchmark = validated(_Benchmark, row)
        if not (stats := benchmark.statistics):
            yield failed("it has no statistics", benchmark.name)
            continue
        time = Figure(stats.mean_ns, stddev=None if stats.n == 1 else stats.stddev_ns, n=stats.n or None)
        allocated = None if benchmark.allocated is None else Figure(benchmark.allocated, step=1)
        job = _JOB.search(benchmark.display[:2000])
        yield Result(
            {"time_ns": time, "allocated_bytes": allocated},
            benchmark.name,
            setup=[re.sub(r"^\((.*)\)$", r"\1", job[1]) if job else ""],
            version=report.version,
            facts={"dotnet_version": report.runtime},
        )


FORMAT = tool("benchmarkdotnet", json_form(_read, "Benchmarks", "Statistics"))
