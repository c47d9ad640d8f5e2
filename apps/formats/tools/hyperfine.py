"""hyperfine: the JSON of versions 1 and 2, and the CSV and report of version 1."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from pydantic import AliasChoices, AliasPath, BaseModel, Field

from apps.formats.tools.csv_rows import Row, has_header, header, rows
from apps.formats.tools.documents import Count, Document, Items, Moment, documents, has_keys, validated
from apps.formats.tools.figures import (
    COUNT,
    NANOSECONDS,
    NUMBER,
    Figure,
    Figures,
    figure,
    is_whole,
    mean_of,
    number,
)
from apps.formats.tools.log import Log, Section
from apps.formats.tools.reading import Form, tool
from apps.formats.tools.results import FailedRunError, Outcome, Result, cut_off, failed

_KEYS = ("results", "command", "median|time_wall_clock|times")
_CSV_HEADER = header("command,mean,stddev,median", "command,mean,stddev,user")
_TITLE = r"Benchmark #?\d++: ([^\n]*+)"
# Windows may have replaced the signs, so any word serves for one.
_TIME = rf"{NUMBER} (\S?s)\b"
_MEASURED = rf"Time \((?:mean|abs)[^)\n]{{0,20}}+\): {_TIME}(?: [^\s\[]{{1,4}} {_TIME})? \["
_CONCURRENCY = re.compile(r"(?:num_?|n_?)?(?:threads|clients|jobs|workers|concurrency)", re.IGNORECASE)
# One that ends a longer word, as in `sha1`, counts only after an option.
_WHOLE_NUMBER = re.compile(r"[0-9](?:(?<![\w.].)|(?<=-[a-zA-Z].))[0-9]*+(?![\w.])")


class _Summary(BaseModel):
    mean: float
    stddev: float | None = None
    count: Count = 0


class _Measurement(BaseModel):
    seconds: float = Field(validation_alias=AliasPath("time_wall_clock", "value"))
    exit_code: int | None = 0


class _Command(BaseModel):
    name: str = Field(validation_alias=AliasChoices("name", "command"))
    parameters: dict[str, Any] = Field(default_factory=dict)
    # Version 1, which has the summary's fields beside them.
    times: Items[float] | None = None
    exit_codes: Items[int | None] = Field(default_factory=list)
    # Version 2.
    measurements: Items[_Measurement] = Field(default_factory=list)
    summary: _Summary | None = Field(None, validation_alias=AliasPath("summary", "time_wall_clock"))


class _Report(BaseModel):
    results: list[Any]
    version: str = Field("", validation_alias=AliasPath("metadata", "hyperfine_version"))
    started_at: Moment = Field(None, validation_alias=AliasPath("metadata", "start_time"))


def _detects_json(log: Log) -> bool:
    # Benchsite's own JSON has results too, and its tags and metrics may have any name.
    return has_keys(log, *_KEYS) and not has_keys(log, "metrics")


def _read_json(document: Document) -> Iterator[Outcome]:
    report = document.read(_Report)
    for row in report.results:
        command = validated(_Command, row)
        if {*command.exit_codes, *[run.exit_code for run in command.measurements]} - {0}:
            yield failed("non-zero exit code", command.name)
            continue
        if times := command.times or [run.seconds for run in command.measurements]:
            time = mean_of(times)
        else:
            summary = command.summary or validated(_Summary, row)
            time = Figure(summary.mean, stddev=summary.stddev, n=summary.count or None)
        figures: Figures = {"time_ns": time.times(NANOSECONDS["s"])}
        yield Result(
            figures,
            *_point(command.name, command.parameters),
            version=report.version,
            started_at=report.started_at,
        )


def _point(command: str, parameters: Mapping[str, Any]) -> tuple[str, int | None]:
    """A scan over a parameter such as `threads` is one workload's sweep."""
    for name, given in parameters.items():
        value = given.get("value") if isinstance(given, dict) else given
        if _CONCURRENCY.fullmatch(name) and isinstance(value, str) and (count := is_whole(value)):
            uses = [found for found in _WHOLE_NUMBER.finditer(command) if found[0] == count[1]]
            if len(uses) == 1:
                command = f"{command[: uses[0].start()]}{{{name}}}{command[uses[0].end() :]}"
            return command, int(count[1])
    return command, None


def _read_csv(row: Row) -> Iterator[Result]:
    """It tells neither the number of runs nor their exit codes."""
    mean, stddev = row.figure("mean"), row.figure("stddev")
    time = mean and Figure(mean.value, stddev=(stddev and stddev.value) or None, n=None).times(
        NANOSECONDS["s"]
    )
    yield Result({"time_ns": time}, *_point(row.text("command"), row.parameters))


def _detects_text(log: Log) -> bool:
    return log.has(_MEASURED)


def _read_text(run: Section) -> Iterator[Result]:
    name, measured = run.word(_TITLE), run.search(_MEASURED)
    if complaint := run.word(r"(Command terminated with [^\n]*+)") or run.word(
        "(Ignoring non-zero exit code)"
    ):
        raise failed(complaint, name)
    runs = run.count(rf"\nRange [^\n]{{0,99}} {COUNT} runs")
    # Early versions do not print the number of runs.
    if not measured or (measured[3] and not runs and not run.search(r"\nRange [^\n]{1,99}+\n")):
        raise cut_off()
    if not {measured[2], measured[4] or "s"} <= NANOSECONDS.keys():
        raise FailedRunError("has a unit that cannot be read; upload the file of --export-json")
    stddev = number(measured[3]) * NANOSECONDS[measured[4]] if measured[3] else None
    time = figure(measured[1], NANOSECONDS[measured[2]])
    yield Result({"time_ns": time.repeated(stddev, runs if measured[3] else 1)}, name)


FORMAT = tool(
    "hyperfine",
    Form(_detects_json, lambda log: documents(log, *_KEYS), _read_json, streams=True),
    Form(lambda log: has_header(log, _CSV_HEADER), lambda log: rows(log, _CSV_HEADER), _read_csv),
    Form(_detects_text, lambda log: log.sections(_TITLE), _read_text),
)
