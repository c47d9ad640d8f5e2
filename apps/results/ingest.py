"""Stores an upload, whole or not at all, and only once."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime, timedelta
from functools import cached_property
from operator import attrgetter

import numpy as np
from django.conf import settings
from django.db import IntegrityError, connection, transaction
from django.utils import timezone

from apps import sql
from apps.detection.order import own_place
from apps.formats.source import Source
from apps.formats.uploads import NewRun, Submission, read_upload
from apps.inputs.errors import ConflictError, quote
from apps.inputs.notices import Notice
from apps.projects.models import Project
from apps.results import bisections, catalogue, raw
from apps.results.attachments import attach_to_upload, check_copies
from apps.results.bulk import FIGURES, as_figures, insert_measurements
from apps.results.kept_sheets import without_stored
from apps.results.models import Configuration, Layout, Metric, Run, Study, Timeline, Upload
from apps.results.notes import add_remarks
from apps.results.stored_work import StoredWork
from apps.results.studies import ensure_study
from apps.results.table_readings import remember
from apps.results.tags import fingerprint
from apps.results.values import Floats, unpack

# Equal results with no stated time are a retry within this long, and a new run after it. A folder's
# logs are the same logs however much later they come.
RETRY_WINDOW = timedelta(hours=1)
_HASHED = [FIGURES.index(name) for name in ("value", "stddev", "n")]


@dataclass(frozen=True)
class Ingested:
    submission: Submission
    # The stored run for each of the submission's; none after a dry run.
    runs: list[Run]
    # Those of them that were not stored before. Their tracks have work waiting.
    created: list[Run]
    # For each of the submission's runs, what is new of it, or else the run that was stored before.
    outcomes: Sequence[NewRun | Run] = ()

    @property
    def values_left_out(self) -> int:
        """Of runs that are new only in part."""
        pairs = zip(self.submission.runs, self.outcomes, strict=False)
        return sum(len(whole.values) - len(new.values) for whole, new in pairs if isinstance(new, NewRun))

    @property
    def warnings(self) -> list[Notice]:
        if not (count := self.values_left_out):
            return self.submission.warnings
        what = "folder" if self.submission.is_folder else "table"
        message = (
            f"The {what} has grown since it was last uploaded. Left out as stored before: {count:,} values."
        )
        return [*self.submission.warnings, Notice("stored_before", message)]


def ingest(
    project: Project,
    files: Sequence[Source],
    fields: Mapping[str, str],
    idempotency_key: str = "",
    attachments: Sequence[Source] = (),
) -> Ingested:
    now = timezone.now()
    submission = read_upload(files, fields, settings.UPLOAD_LIMITS, now, StoredWork(project), attachments)
    check_copies(submission.attachments, len(submission.runs))
    if submission.dry_run or not attachments:
        return _ingest(project, submission, fields, idempotency_key, now)
    with transaction.atomic():
        done = _ingest(project, submission, fields, idempotency_key, now)
        submission.warnings.extend(attach_to_upload(done.runs, submission.attachments))
    return done


def _ingest(
    project: Project, submission: Submission, fields: Mapping[str, str], idempotency_key: str, now: datetime
) -> Ingested:
    if submission.bisection:
        submission.warnings.extend(bisections.admit(project, submission))
    outcomes = list(submission.runs) if idempotency_key else without_stored(project, submission)
    new = [run for run in outcomes if isinstance(run, NewRun)]
    upload = _Upload(project, replace(submission, runs=new), idempotency_key, now)
    if submission.dry_run:
        catalogue.metrics_to_complete(project, submission.metrics)
        retried = iter(upload.retried() if new and not idempotency_key else new)
        return Ingested(
            submission, [], [], [run if isinstance(run, Run) else next(retried) for run in outcomes]
        )
    done = _store_once(upload) if new else Ingested(submission, [], [])
    add_remarks(
        (old, run) for old, run in zip(outcomes, submission.runs, strict=True) if isinstance(old, Run)
    )
    if submission.headers:
        remember(project, submission, fields)
    if len(new) == len(outcomes):
        return replace(done, submission=submission, outcomes=outcomes)
    stored = iter(done.runs)
    runs = [run if isinstance(run, Run) else next(stored) for run in outcomes]
    return Ingested(submission, runs, done.created, outcomes)


def _store_once(upload: "_Upload") -> Ingested:
    try:
        return upload.repeated() or upload.store()
    except IntegrityError:
        # A request with the same key got in first.
        if repeated := upload.repeated():
            return repeated
        raise


def content_hash(figures: Floats, commit: str, branch: str, stated_time: datetime | None) -> str:
    """Runs of one layout with the same hash are the same run. It is stored, so its recipe must not change."""
    numbers = figures[:, _HASHED].astype("<f8")
    time = stated_time and stated_time.astimezone(UTC).isoformat()
    return fingerprint(
        hashlib.sha256(np.nan_to_num(numbers, nan=-1).tobytes()).hexdigest(), commit, branch, time
    )


class _NotInCatalogueError(Exception):
    pass


# Layout, content hash and round. Within a study, or outside all, runs that share these are the same run.
_Identity = tuple[int, str, int | None]


def _identity(run: Run) -> _Identity:
    return run.layout_id, run.content_hash, run.round


class _Entry:
    """A new run, with what identifies it."""

    def __init__(self, project: Project, new: NewRun) -> None:
        self.new = new
        self.shape = catalogue.Shape(project.id, new.tags, new.values.keys())
        # Value, stddev, resolution and n of each series, in the layout's order.
        self.figures = as_figures(zip(*map(new.values.__getitem__, self.shape.sorted_series), strict=True))
        self.hash = content_hash(
            self.figures, new.commit, new.branch, new.started_at if new.time_stated else None
        )

    def identity(self, layout: Layout) -> _Identity:
        return layout.id, self.hash, self.new.round


@dataclass(frozen=True)
class _Upload:
    project: Project
    submission: Submission
    key: str
    now: datetime

    @cached_property
    def entries(self) -> list[_Entry]:
        return [_Entry(self.project, new) for new in self.submission.runs]

    @cached_property
    def request_hash(self) -> str:
        """Of what was read, not of the bytes: a retry has another multipart boundary."""
        if not self.key:
            return ""
        runs = [(entry.shape.portable_fingerprint, entry.hash) for entry in self.entries]
        study, rounds = self.submission.study, [entry.new.round for entry in self.entries]
        if self.submission.bisection:
            return fingerprint(runs, self.submission.bisection)
        # It is stored, so a request with neither must hash as it always has.
        return fingerprint(runs, study, rounds) if study or set(rounds) != {None} else fingerprint(runs)

    def repeated(self) -> Ingested | None:
        """What an earlier request with this one's key stored."""
        if not self.key:
            return None
        keyed = self.project.uploads.exclude(idempotency_key="").defer("content")
        earlier = keyed.filter(idempotency_key=self.key).first()
        if earlier is None:
            return None
        if earlier.request_hash != self.request_hash:
            raise ConflictError(
                f"The Idempotency-Key {quote(self.key)} was used for other results; use a new one."
            )
        runs = earlier.runs.select_related("project", "configuration", "study").order_by("id")
        return Ingested(self.submission, list(runs), [])

    def retried(self) -> list[NewRun | Run]:
        """For a dry run: each run, or the stored one that it would be taken for a retry of."""
        study = self.project.studies.filter(name=name).first() if (name := self.submission.study) else None
        before = {} if name and not study else self._stored_alike(study)
        fingerprints = {entry.shape.fingerprint for entry in self.entries} if before else ()
        layouts = {
            one.fingerprint: one
            for one in Layout.objects.filter(fingerprint__in=fingerprints).defer("series_ids")
        }
        for run in before.values():
            run.project = self.project
        return [
            before.get(entry.identity(layout), entry.new)
            if (layout := layouts.get(entry.shape.fingerprint))
            else entry.new
            for entry in self.entries
        ]

    def store(self) -> Ingested:
        try:
            return self._store(extend_catalogue=False)
        except _NotInCatalogueError:
            # The project's lock must come before the layouts', so this starts again rather than carry on.
            return self._store(extend_catalogue=True)

    @transaction.atomic
    def _store(self, *, extend_catalogue: bool) -> Ingested:
        if extend_catalogue:
            project = catalogue.lock_catalogue(self.project)
            catalogue.ensure_layouts(
                project, (entry.shape for entry in self.entries), self.submission.metrics
            )
        if completed := catalogue.metrics_to_complete(self.project, self.submission.metrics):
            if not extend_catalogue:
                raise _NotInCatalogueError
            Metric.objects.bulk_update(completed, ["unit", "better"], batch_size=1000)
        study = self._study(may_create=extend_catalogue)
        layouts = self._lock_layouts()
        before = {} if self.key else self._stored_alike(study)
        rows = list(zip(self.entries, layouts, strict=True))
        new = [(entry, layout) for entry, layout in rows if entry.identity(layout) not in before]
        created = self._insert(new, study) if new else []
        stored = before | {_identity(run): run for run in created}
        runs = [stored[entry.identity(layout)] for entry, layout in rows]
        for run, entry in zip(runs, self.entries, strict=True):
            # All that an answer needs of these is known already.
            run.project, run.study = self.project, study
            run.configuration = Configuration(id=run.configuration_id, tags=entry.new.tags)
        add_remarks(zip(runs, self.submission.runs, strict=True))
        return Ingested(self.submission, runs, created)

    def _study(self, *, may_create: bool) -> Study | None:
        """Its lock keeps it from being deleted until the runs are in it."""
        if not (name := self.submission.study):
            return None
        if may_create:
            return ensure_study(self.project, name)
        studies = self.project.studies.select_for_update(no_key=True).defer("text")
        if study := studies.filter(name=name).first():
            return study
        raise _NotInCatalogueError

    def _lock_layouts(self) -> list[Layout]:
        """Equal runs have one layout, so its lock makes racing retries take turns."""
        keys = [entry.shape.fingerprint for entry in self.entries]
        lock = "FOR NO KEY UPDATE" if connection.features.has_select_for_update else ""
        layouts = sql.load(Layout, f"fingerprint IN %(keys)s ORDER BY id {lock}", keys=keys)
        found = {layout.fingerprint: layout for layout in layouts}
        if not found.keys() >= set(keys):
            raise _NotInCatalogueError
        return [found[key] for key in keys]

    def _stored_alike(self, study: Study | None) -> dict[_Identity, Run]:
        started = {entry.hash: entry.new.started_at for entry in self.entries}
        where = "project_id = %(project)s AND content_hash IN %(hashes)s"
        alike = sql.load(Run, where, project=self.project.id, hashes=list(started))
        return {
            _identity(run): run
            for run in sorted(alike, key=attrgetter("id"))
            if (self.submission.is_folder or abs(run.started_at - started[run.content_hash]) <= RETRY_WINDOW)
            and run.study_id == (study.id if study else None)
            and run.bisection_id == self.submission.bisection
        }

    def _insert(self, new: Sequence[tuple[_Entry, Layout]], study: Study | None) -> list[Run]:
        content, files = raw.pack(self.submission.files)
        upload = Upload.objects.create(
            project=self.project,
            received_at=self.now,
            content=content,
            files=files,
            idempotency_key=self.key,
            request_hash=self.request_hash,
        )
        runs = Run.objects.bulk_create(
            [self._run(entry, layout, upload, study) for entry, layout in new], batch_size=1000
        )
        pairs = list(zip(runs, new, strict=True))
        insert_measurements(
            np.repeat([run.id for run in runs], [len(entry.figures) for entry, _ in new]),
            np.concatenate([unpack(layout.series_ids) for _, layout in new]),
            np.concatenate([entry.figures for entry, _ in new]),
        )
        Timeline.objects.bulk_create(
            Timeline(
                run=run,
                workload=t.workload or "",
                concurrency=t.concurrency,
                seconds=t.seconds,
                metrics=t.metrics,
                variation_pct=t.variation_pct,
            )
            for run, (entry, _) in pairs
            for t in entry.new.timelines
        )
        return runs

    def _run(self, entry: _Entry, layout: Layout, upload: Upload, study: Study | None) -> Run:
        new = entry.new
        return Run(
            project=self.project,
            track_id=layout.track_id,
            configuration_id=layout.configuration_id,
            layout=layout,
            upload=upload,
            file_numbers=new.file_numbers,
            started_at=new.started_at,
            place=own_place(new.started_at, new.ancestry.committed_at),
            time_stated=new.time_stated,
            commit=new.commit,
            branch=new.branch,
            **vars(new.ancestry),
            study=study,
            bisection_id=self.submission.bisection,
            round=new.round,
            format=new.format,
            facts=new.facts,
            works=dict(new.works),
            warnings=[asdict(warning) for warning in new.warnings],
            content_hash=entry.hash,
            notify=self.submission.notify,
        )
