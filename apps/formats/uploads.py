"""An upload's files and fields, to the runs that would be stored."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cache

from apps.formats.attachments import read_attachments
from apps.formats.commits import MAX_AHEAD, Ancestry, read_ancestry
from apps.formats.fields import Fields, read_fields
from apps.formats.files import DEFAULT_WORKLOAD, read_files
from apps.formats.folders.reading import Folder, Origin, read_folder
from apps.formats.folders.selection import refuse_archives
from apps.formats.folding import SeriesName, Value, files_apart, fold
from apps.formats.host import complete_tags
from apps.formats.metrics import MetricSpec, merge_specs, stored_name
from apps.formats.model import Format, Limits, ParsedRun, Timeline
from apps.formats.secrets import NameMasker, scrub
from apps.formats.source import Source
from apps.formats.steadiness import STALL, stall_warnings, variation_pct
from apps.formats.tags import clean_tags
from apps.formats.timelines import thinned
from apps.formats.workloads import Work, WorkHistory, WorkloadNamer, no_history
from apps.inputs.errors import InputError, TooLargeError
from apps.inputs.notices import Notice
from apps.inputs.secrets import masked
from apps.inputs.validation import MAX_TEXT_CHARS, clean_name

MAX_FACTS = 200
# Each run stores its own. This is all of MySQL's for 4,000 runs.
MAX_SETTINGS_CHARS = 100 * 2**20
# Nobody reads more, and each run stores its own.
MAX_WARNINGS = 20


@dataclass(frozen=True)
class NewRun:
    tags: dict[str, str]
    facts: dict[str, str]
    started_at: datetime
    time_stated: bool
    commit: str
    branch: str
    ancestry: Ancestry
    format: str
    values: dict[SeriesName, Value]
    timelines: list[Timeline]
    warnings: list[Notice]
    round: int | None = None
    notes: Sequence[str] = ()
    works: Mapping[str, Work] = field(default_factory=dict)
    # Of a folder's files, the places of its own.
    file_numbers: list[int] | None = None


@dataclass(frozen=True)
class Submission:
    runs: list[NewRun]
    # The units and directions that the upload states.
    metrics: dict[str, MetricSpec]
    warnings: list[Notice]
    # With secrets removed.
    files: list[Source]
    dry_run: bool
    notify: bool
    study: str = ""
    bisection: int | None = None
    # Of the first table.
    headers: Sequence[str] = ()
    is_folder: bool = False
    # With secrets removed. Each run gets them all.
    attachments: Sequence[Source] = ()


def read_upload(
    files: Sequence[Source],
    given: Mapping[str, str],
    limits: Limits,
    now: datetime,
    history: WorkHistory = no_history,
    attachments: Sequence[Source] = (),
) -> Submission:
    fields = read_fields(given, limits)
    folder = read_folder(files, given, fields) if fields.named.pattern else _loose_files(files, fields)
    contents = folder.contents
    reader = _RunReader(fields, now, folder.origins, history)
    groups = reader.grouped()
    if (
        len(groups) * sum(len(name) + len(value) for name, value in fields.settings.items())
        > MAX_SETTINGS_CHARS
    ):
        raise TooLargeError(
            f"the settings are too many to keep with each of {len(groups):,} runs; split the upload"
        )
    made = [reader.run(group) for group in groups]
    runs = [run for run in made if run.values]
    if not runs:
        causes = " ".join(warning.message for warning in _distinct(made[0].warnings))
        raise InputError(f"there is no usable value in the upload. {causes}".strip())
    if sum(len(run.values) for run in runs) > limits.measurements:
        raise TooLargeError(f"there are over {limits.measurements:,} measurements; split the upload")
    stored = [scrub(source, reader.masker.known, limits) for source in folder.files]
    if any(sent.is_binary and not kept.is_binary for sent, kept in zip(folder.files, stored, strict=True)):
        message = "A workbook holds a secret, so only the text of its sheets is kept, with the secret masked."
        reader.warnings.append(Notice("workbook_not_kept", message))
    return Submission(
        runs=runs,
        metrics=reader.specs(contents.metrics),
        warnings=contents.warnings
        + _distinct([*(one for run in made for one in run.warnings), *reader.warnings]),
        files=stored,
        dry_run=fields.named.dry_run,
        notify=fields.named.notify,
        study=folder.study,
        bisection=fields.named.bisection,
        headers=contents.headers,
        is_folder=bool(fields.named.pattern),
        attachments=read_attachments(attachments, limits, reader.masker.known),
    )


def _loose_files(files: Sequence[Source], fields: Fields) -> Folder:
    """All have the same fields."""
    refuse_archives(files, fields.hints.limits)
    contents = read_files(files, fields)
    origin = Origin(fields, runs=contents.runs, warnings=contents.warnings)
    return Folder(list(files), [origin], replace(contents, warnings=[]), fields.named.study)


@dataclass(frozen=True)
class _Part:
    """A file's share of a run, with the upload's fields applied."""

    run: ParsedRun
    format: Format
    warnings: list[Notice]
    origin: Origin
    # Before the fields were applied.
    own: ParsedRun


class _RunReader:
    def __init__(
        self, fields: Fields, now: datetime, origins: Sequence[Origin], history: WorkHistory
    ) -> None:
        self.fields, self.now, self.origins = fields, now, origins
        # A failed benchmark's log gives no part, yet belongs to the run that its path names.
        self.warnings_by_run: dict[tuple[str, ...], list[Notice]] = defaultdict(list)
        self.other_files: dict[tuple[str, ...], list[int]] = defaultdict(list)
        for origin in origins:
            self.warnings_by_run[origin.run_key] += origin.warnings
            self.other_files[origin.run_key] += origin.other_files
        for key, own in self.warnings_by_run.items():
            self.warnings_by_run[key] = _distinct(fields.warnings + own)
        self.warnings = [warning for own in self.warnings_by_run.values() for warning in own]
        self.limits = fields.hints.limits
        self.masker = NameMasker()
        # Most names recur, within a run and from run to run.
        self.workload = cache(self._workload)
        self.metric = cache(self._metric)
        given = {origin.fields.named.workload for origin in origins}
        self.namer = WorkloadNamer(given, history, self.workload, self.limits.name_chars)

    def grouped(self) -> list[list[_Part]]:
        """A group for each configuration, commit, branch, start time and round, in the upload's order."""
        groups: dict[object, list[_Part]] = {}
        configurations = set()
        for part in (self._part(*run, origin) for origin in self.origins for run in origin.runs):
            configurations.add(tags := frozenset(part.run.tags.items()))
            key = (tags, part.run.commit, part.run.branch, part.run.started_at, part.run.round)
            groups.setdefault(key, []).append(part)
            for count, limit, what in (
                (len(groups), self.limits.runs, "runs"),
                (len(configurations), self.limits.configurations, "configurations"),
            ):
                if count > limit:
                    raise TooLargeError(f"there are over {limit:,} {what}; split the upload")
        for group in groups.values():
            _refuse_merged(group)
        return list(groups.values())

    def run(self, parts: Sequence[_Part]) -> NewRun:
        first, fields = parts[0].run, parts[0].origin.fields
        keys = dict.fromkeys(part.origin.run_key for part in parts)
        named = self.namer.named([(part.format, part.run) for part in parts])
        readings = [reading for run in named.runs for reading in run.readings]
        values, warnings = fold(readings, self.workload, self.metric)
        values |= _server_memory(values, self.fields.named.server_memory_mib)
        facts = dict(self.fields.settings)
        facts |= {name: value for part in parts for name, value in part.run.facts.items()}
        done = {Work(reading.work, reading.details.options) for reading in readings}
        if works := sorted(set(map(str, done)) - {""}):
            facts["work"] = ", ".join(map(self.masker.masked, works))[:MAX_TEXT_CHARS]
        ancestry, doubts = read_ancestry([part.run for part in parts], fields, self.now)
        timelines = [
            replace(t, workload=self.workload(t.workload)) for run in named.runs for t in run.timelines
        ]
        if warmup_s := fields.named.warmup_s:
            facts["warmup_s"] = f"{warmup_s:g}"
        warnings = [*stall_warnings(timelines, warmup_s), *files_apart(named.runs), *warnings, *doubts]
        of_files = [warning for key in keys for warning in self.warnings_by_run[key]]
        numbers = {part.run.file_number for part in parts if part.run.file_number is not None}
        return NewRun(
            tags=dict(first.tags),
            facts=facts,
            started_at=self._not_ahead(first.started_at or self.fields.queued_at or self.now),
            time_stated=first.started_at is not None,
            commit=first.commit,
            branch=first.branch,
            ancestry=ancestry,
            round=first.round,
            notes=list(dict.fromkeys(self.masker.masked(note) for part in parts for note in part.run.notes)),
            format=parts[0].format.name,
            values=values,
            timelines=[thinned(replace(t, variation_pct=variation_pct(t, warmup_s))) for t in timelines],
            works=named.works,
            file_numbers=sorted(numbers.union(*map(self.other_files.__getitem__, keys))) if numbers else None,
            warnings=_distinct([*of_files, *(w for part in parts for w in part.warnings), *warnings]),
        )

    def specs(self, stated: Mapping[str, MetricSpec]) -> dict[str, MetricSpec]:
        specs: dict[str, MetricSpec] = {}
        for name, spec in stated.items():
            merge_specs(specs, self.metric(name), replace(spec, unit=self._name(spec.unit, "the unit")))
        return specs

    def _part(self, format: Format, run: ParsedRun, origin: Origin) -> _Part:
        if len(run.facts) > MAX_FACTS:
            raise InputError(f"there are {len(run.facts):,} facts; the limit is {MAX_FACTS}")
        facts = {
            self._name(name, "the fact name"): clean_name(
                self.masker.fact(name, value), f"fact {name}", MAX_TEXT_CHARS
            )
            for name, value in run.facts.items()
        }
        typed = clean_tags(run.tags.items(), self.limits) | dict(origin.fields.tags)
        tags, warnings = complete_tags(self.masker.tags(typed), facts)
        given = origin.fields.named
        applied = replace(
            run,
            tags=clean_tags(tags.items(), self.limits),
            facts=facts,
            round=run.round if given.round is None else given.round,
            started_at=origin.fields.started_at or run.started_at,
            commit=self._name(given.commit or run.commit, "commit"),
            branch=self._name(given.branch or run.branch, "branch").removeprefix("refs/heads/"),
        )
        return _Part(applied, format, warnings, origin, run)

    def _not_ahead(self, started_at: datetime) -> datetime:
        if started_at - self.now > MAX_AHEAD:
            raise InputError(
                f"started_at: {started_at.isoformat()} is over a day ahead; check the runner's clock"
            )
        return started_at

    def _name(self, text: str, kind: str) -> str:
        return clean_name(self.masker.name(text, kind), kind, self.limits.name_chars)

    def _workload(self, text: str | None) -> str:
        return self._name(text or "", "workload") or DEFAULT_WORKLOAD

    def _metric(self, text: str) -> str:
        name = self._name(text, "the metric name")
        if not name:
            raise InputError("a metric has no name")
        return stored_name(name)


def _refuse_merged(parts: Sequence[_Part]) -> None:
    """A field wins over the file, but `kernel=6.1` must not make repeats of a sheet's two kernels."""
    holders: dict[object, _Part] = {}
    for part in parts if len(parts) > 1 else ():
        for one in part.own.readings:
            first = holders.setdefault((part.own.file, *one[:3], one.work, one.details), part)
            if first is not part and (name := _overridden(first.own, part.own, part.origin.fields)):
                raise InputError(
                    f"the field {name} would average results that the file keeps apart by their own {name}. "
                    "Leave the field out, or upload each on its own"
                )


def _overridden(one: ParsedRun, other: ParsedRun, fields: Fields) -> str:
    differences = {name: one.tags.get(name) != other.tags.get(name) for name in fields.tags} | {
        name: getattr(one, name) != getattr(other, name)
        for name in ("commit", "branch", "started_at")
        if getattr(fields.named, name)
    }
    return next((name for name, differs in differences.items() if differs), "")


def _server_memory(values: Mapping[SeriesName, Value], mib: float | None) -> dict[SeriesName, Value]:
    """Under the run's workload, if it has just one."""
    if mib is None or not values:
        return {}
    workload, *others = {name.workload for name in values}
    return {
        SeriesName("server" if others else workload, None, "server_memory_mib"): Value(mib, None, None, 1)
    }


def _distinct(warnings: Sequence[Notice]) -> list[Notice]:
    found = list(dict.fromkeys(warnings))
    if len(found) > MAX_WARNINGS:
        # The gate goes by the failed runs, and comparisons tell of the stalls.
        kept = sorted(found, key=lambda one: (one.code != "failed_run", one.code != STALL))[
            : MAX_WARNINGS - 1
        ]
        found = [*kept, Notice("more_warnings", "There were more warnings, which are not shown.")]
    return [replace(warning, message=masked(warning.message)) for warning in found]
