"""Reads the runs of an upload's files, as each file states them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import filterfalse

from apps.formats import vmstat
from apps.formats.detection import format_named, formats_of, unknown_format
from apps.formats.edited_csv import edited_format
from apps.formats.fields import Fields
from apps.formats.folders.archives import is_archive
from apps.formats.json_runs import JSON
from apps.formats.metrics import MetricSpec, merge_specs
from apps.formats.model import Format, Parsed, ParsedRun
from apps.formats.source import Source
from apps.formats.tables import CSV, LOADERS, WORKBOOKS
from apps.formats.tables.reading import Loader
from apps.formats.tools import TOOLS
from apps.formats.tools.warm_up import WarmUpError
from apps.inputs.errors import InputError, TooLargeError, located, quote
from apps.inputs.notices import Notice

# The workload of results that no tool made and that nothing names.
DEFAULT_WORKLOAD = "default"


class UnknownFormatError(InputError):
    """A file that is empty, or in no known format."""


@dataclass
class Contents:
    """All that the files hold. Every reading and timeline has a workload."""

    runs: list[tuple[Format, ParsedRun]] = field(default_factory=list)
    metrics: dict[str, MetricSpec] = field(default_factory=dict)
    warnings: list[Notice] = field(default_factory=list)
    readings: int = 0
    # Of the first table.
    headers: Sequence[str] = ()


def read_files(sources: Sequence[Source], fields: Fields) -> Contents:
    """A tool's failed run beside good ones is a warning. Any other fault refuses the whole upload."""
    contents, failures, logs = Contents(), [], []
    for number, source in enumerate(sources, 1):
        place = f"file {number} {quote(source.name)}" if len(sources) > 1 else ""
        before = len(contents.runs)
        failures += read_file(source, fields, place, contents)
        if not any(format is JSON for format, _ in contents.runs[before:]):
            logs.append(source)
    if not contents.runs:
        raise failures[0] if failures else InputError("there is no result; send vmstat's output beside one")
    contents.warnings += [Notice("failed_run", f"Not stored: {error}") for error in failures]
    for source in filter(vmstat.detects, logs):
        _add_costs(contents, source)
    return contents


def read_file(source: Source, fields: Fields, place: str, contents: Contents) -> list[InputError]:
    """Adds its runs to the contents, and returns the faults of its tools' failed runs."""
    failures = []
    for format in _formats(source, fields, place):
        try:
            with located(place):
                _add(contents, format, format.parse(source, fields.hints), fields, place)
        except InputError as error:
            if format not in TOOLS or isinstance(error, TooLargeError | WarmUpError):
                raise
            failures.append(error)
    return failures


def first_table(sources: Sequence[Source], fields: Fields) -> Loader | None:
    """The rows of the first file that is a table. A file in no known format is left to `read_files`."""
    for source in filterfalse(is_archive, sources):
        try:
            formats = _formats(source, fields, "")
        except InputError:
            continue
        if formats and formats[0] in (CSV, *WORKBOOKS):
            return LOADERS[formats[0].name](source, fields.hints.limits)
    return None


def _formats(source: Source, fields: Fields, place: str) -> list[Format]:
    with located(place):
        if fields.named.format:
            format = format_named(fields.named.format)
            if edited := edited_format(source, fields.hints.limits, format):
                return [edited]
            return [] if not format.detects(source) and vmstat.detects(source) else [format]
        formats = formats_of(source, fields.hints.limits)
        if not formats and not vmstat.detects(source):
            if fields.named.header:
                return [CSV]
            raise UnknownFormatError(*unknown_format(source).args)
        return formats


def _add(contents: Contents, format: Format, parsed: Parsed, fields: Fields, place: str) -> None:
    if fields.named.warmup_s and format not in TOOLS:
        raise InputError("warmup_s needs a tool's log with progress lines, and this file is none")
    contents.runs += [(format, replace(_named(run, format, fields), file=place)) for run in parsed.runs]
    contents.warnings += [
        replace(one, message=f"In {place}: {one.message}") if place and format in TOOLS else one
        for one in parsed.warnings
    ]
    contents.headers = contents.headers or parsed.headers
    for name, spec in parsed.metrics.items():
        merge_specs(contents.metrics, name, spec)
    contents.readings += sum(len(run.readings) for run in parsed.runs)
    if contents.readings > (limit := fields.hints.limits.measurements):
        raise TooLargeError(f"there are over {limit:,} measurements, counting repeats; split the upload")


def _named(run: ParsedRun, format: Format, fields: Fields) -> ParsedRun:
    """With the upload's workload, concurrency and host facts where the file has none."""
    given = fields.named

    def workload(work: str) -> str:
        if given.workload or format not in TOOLS:
            return given.workload or DEFAULT_WORKLOAD
        name = f"{format.name} {work}" if work and format.prints_work else format.name
        return name[: fields.hints.limits.name_chars]

    def level(own: int | None) -> int | None:
        return given.concurrency if own is None else own

    readings = [
        r
        if r.workload and r.concurrency is not None
        else r._replace(workload=r.workload or workload(r.work), concurrency=level(r.concurrency))
        for r in run.readings
    ]
    timelines = [
        replace(t, workload=t.workload or workload(t.work), concurrency=level(t.concurrency))
        for t in run.timelines
    ]
    return replace(run, readings=readings, timelines=timelines, facts={**run.facts, **fields.facts})


def _add_costs(contents: Contents, source: Source) -> None:
    runs, warnings = vmstat.add_costs([run for _, run in contents.runs], source)
    contents.runs = [(format, run) for (format, _), run in zip(contents.runs, runs, strict=True)]
    contents.warnings += warnings
