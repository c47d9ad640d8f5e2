"""hyperfine: the JSON of versions 1 and 2, and the CSV and report of version 1."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any

from pydantic import AliasChoices, AliasPath, BaseModel, Field

from apps.formats.tools.csv_rows import Row, has_header, header, rows
from apps.formats.tools.documents import Count, Document, Items, Moment, documents, has_keys, validated
from apps.formats.tools.figures import (
    COUNT,
    NANOSECONDS,
    NUMBER,
    Figure,
    figure,
    is_whole,
    mean_of,
    number,
)
from apps.formats.tools.log import Log, Noted
from apps.formats.tools.reading import Form, tool
from apps.formats.tools.results import FailedRunError, Outcome, Result, cut_off, failed, named

_KEYS = ("results", "command", "median|time_wall_clock|times")
_CSV_HEADER = header("command,mean,stddev,(?:median|user)")
_TITLE = r"Benchmark #?\d++: ([^\n]*+)"
# Windows may have replaced the signs, so any word serves for one.
_TIME = rf"{NUMBER} (\S?s)\b"
_MEASURED = rf"Time \((?:mean|abs)[^)\n]{{0,20}}+\): {_TIME}(?: [^\s\[]{{1,4}} {_TIME})? \["
_CONCURRENCY = re.compile(r"(?:num_?|n_?)?(?:threads|clients|jobs|workers|concurrency)", re.IGNORECASE)
_DIGITS = re.compile(r"([0-9]++)")
# One that ends a longer word, as in `sha1`, counts only after an option. One in `2>&1` is no argument.
_WHOLE_NUMBER = re.compile(r"[0-9](?:(?<![\w.&].)|(?<=-[a-zA-Z].))[0-9]*+(?![\w.>])")

# A command, and its parameters.
_Call = tuple[str, Mapping[str, Any]]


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
    commands = [validated(_Command, row) for row in report.results]
    points = _points([(command.name, command.parameters) for command in commands])
    for row, command, point in zip(report.results, commands, points, strict=True):
        if {*command.exit_codes, *[run.exit_code for run in command.measurements]} - {0}:
            yield failed("non-zero exit code", command.name)
            continue
        if times := command.times or [run.seconds for run in command.measurements]:
            time = mean_of(times)
        else:
            summary = command.summary or validated(_Summary, row)
            time = Figure(summary.mean, stddev=summary.stddev, n=summary.count or None)
        yield _timed(point, time, report.version, report.started_at)


def _timed(
    point: Result, seconds: Figure | None, version: str = "", started_at: datetime | None = None
) -> Result:
    """It takes off the time that a shell needs to start, and writes 0 where nothing is left."""
    too_short = seconds and not seconds.value
    return Result(
        {"time_ns": seconds and seconds.times(NANOSECONDS["s"])},
        point.workload,
        point.concurrency,
        version=version,
        started_at=started_at,
        setup=point.setup,
        caveat="was too short to be timed through a shell; use --shell=none" if too_short else "",
    )


def _points(calls: Sequence[_Call]) -> list[Result]:
    """Each call's workload, concurrency and set-up. A scan over a parameter such as `threads` is a sweep."""
    points: list[Result] = []
    scans = defaultdict(list)
    for command, parameters in calls:
        values = {
            name: one.get("value") if isinstance(one, dict) else one for name, one in parameters.items()
        }
        levels = (
            (name, count[1])
            for name, value in values.items()
            if _CONCURRENCY.fullmatch(name) and isinstance(value, str) and (count := is_whole(value))
        )
        name, level = next(levels, ("", ""))
        # A parameter may stand in --setup or --prepare alone.
        setup = tuple(f"{other}={value}" for other, value in values.items() if other != name)
        if name:
            scans[name, setup, tuple(_DIGITS.split(command)[::2])].append(len(points))
        points.append(Result({}, command, int(level) if level else None, setup=setup))
    for (name, _, _), members in scans.items():
        for at, template in zip(members, _templates([points[n] for n in members], name), strict=True):
            points[at] = replace(points[at], workload=template)
    return points


def _templates(scan: Sequence[Result], name: str) -> Iterator[str]:
    """With the parameter's name for each number that follows it through commands that are otherwise alike."""
    pieces = [_DIGITS.split(point.workload or "") for point in scan]
    levels = [str(point.concurrency) for point in scan]
    follows = [list(column) == levels for column in zip(*pieces, strict=True)]
    is_scan = any(follows) and len(set(levels)) > 1
    for point, own, level in zip(scan, pieces, levels, strict=True):
        if is_scan:
            yield "".join(
                f"{{{name}}}" if is_it else piece for piece, is_it in zip(own, follows, strict=True)
            )
            continue
        command = point.workload or ""
        uses = [found for found in _WHOLE_NUMBER.finditer(command) if found[0] == level]
        yield (
            f"{command[: uses[0].start()]}{{{name}}}{command[uses[0].end() :]}" if len(uses) == 1 else command
        )


def _split_csv(log: Log) -> Iterator[Noted[tuple[Row, Result]]]:
    found = list(rows(log, _CSV_HEADER))
    points = _points([(row.cells.get("command", ""), row.parameters) for row in found])
    return (Noted(row.section, (row, point)) for row, point in zip(found, points, strict=True))


def _read_csv(noted: Noted[tuple[Row, Result]]) -> Iterator[Result]:
    """It tells neither the number of runs nor their exit codes."""
    row, point = noted.note
    mean, stddev = row.figure("mean"), row.figure("stddev")
    yield _timed(point, mean and Figure(mean.value, stddev=(stddev and stddev.value) or None, n=None))


def _detects_text(log: Log) -> bool:
    return log.has(_MEASURED)


def _split_text(log: Log) -> Iterator[Noted[int]]:
    """With how often one call of hyperfine has listed the command: the report hides what differs."""
    listed: Counter[str] = Counter()
    for run in log.sections(_TITLE):
        if run.search(r"\ABenchmark #?1: "):
            listed.clear()
        listed[name := run.word(_TITLE)] += 1
        yield Noted(run, listed[name])


def _read_text(noted: Noted[int]) -> Iterator[Result]:
    run = noted.section
    name, measured = run.word(_TITLE), run.search(_MEASURED)
    if complaint := run.word(r"(Command terminated with [^\n]*+)") or run.word(
        "(Ignoring non-zero exit code)"
    ):
        raise failed(complaint)
    runs = run.count(rf"\nRange [^\n]{{0,99}} {COUNT} runs")
    # Early versions do not print the number of runs.
    if not measured or (measured[3] and not runs and not run.search(r"\nRange [^\n]{1,99}+\n")):
        raise cut_off()
    if not {measured[2], measured[4] or "s"} <= NANOSECONDS.keys():
        raise FailedRunError("has a unit that cannot be read; upload the file of --export-json")
    stddev = number(measured[3]) * NANOSECONDS[measured[4]] if measured[3] else None
    time = figure(measured[1], NANOSECONDS[measured[2]])
    yield Result(
        {"time_ns": time.repeated(stddev, runs if measured[3] else 1)},
        name,
        setup=[named("variant", noted.note)],
    )


FORMAT = tool(
    "hyperfine",
    Form(_detects_json, lambda log: documents(log, *_KEYS), _read_json, streams=True),
    Form(lambda log: has_header(log, _CSV_HEADER), _split_csv, _read_csv),
    Form(_detects_text, _split_text, _read_text, point=lambda noted: noted.section.word(_TITLE)),
)
