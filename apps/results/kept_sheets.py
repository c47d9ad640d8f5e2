"""Finds what is stored already of a sheet or a folder that someone keeps, adds to, and uploads again."""

import math
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from django.db.models import Case, F, Max, Q, When

from apps.formats.folding import SeriesName, Value
from apps.formats.tables import LOADERS
from apps.formats.uploads import NewRun, Submission
from apps.projects.models import Project
from apps.results.models import Measurement, Run
from apps.results.tags import fingerprint

# A run of a sheet is stored in one more part each time that it has grown. Older parts count as new again.
MAX_PARTS = 50

# Configuration, commit, branch, round, and the time if it was stated.
_Place = tuple[str, str, str, int | None, datetime | None]
_Figures = tuple[float, float | None, int | None]


def without_stored(project: Project, submission: Submission) -> list[NewRun | Run]:
    """For each of the upload's runs, what is new of it; or if nothing is, the run that holds it."""
    kept = [run for run in submission.runs if submission.is_folder or run.format in LOADERS]
    if not kept or submission.bisection:
        return list(submission.runs)
    earlier = _earlier_runs(project, submission, kept)
    values = _values([run_id for ids in earlier.values() for run_id in ids])
    found = [
        _subtract(
            run, [(run_id, values[run_id]) for run_id in earlier.get(_place(run), ())], len(submission.runs)
        )
        if submission.is_folder or run.format in LOADERS
        else run
        for run in submission.runs
    ]
    stored = project.runs.select_related("project", "configuration", "study")
    runs = stored.in_bulk([run_id for run_id in found if isinstance(run_id, int)])
    # One that was deleted meanwhile is new again.
    return [
        runs.get(outcome, run) if isinstance(outcome, int) else outcome
        for outcome, run in zip(found, submission.runs, strict=True)
    ]


def _place(run: NewRun) -> _Place:
    return (
        fingerprint(run.tags),
        run.commit,
        run.branch,
        run.round,
        run.started_at if run.time_stated else None,
    )


def _earlier_runs(
    project: Project, submission: Submission, runs: Sequence[NewRun]
) -> dict[_Place, list[int]]:
    """At each place, the ids of the latest run of each layout that came the same way, newest first."""
    study = submission.study
    alike = Q(file_numbers__isnull=False) if submission.is_folder else Q(format__in=LOADERS)
    places = set(map(_place, runs))
    configurations, commits, _, _, times = map(set, zip(*places, strict=True))
    stated = [time for time in times if time]
    when = Q(time_stated=False) if None in times else Q(pk=None)
    if stated:
        when |= Q(time_stated=True, started_at__range=(min(stated), max(stated)))
    rows = (
        project.runs.filter(when, Q(study__name=study) if study else Q(study=None), bisection=None)
        .filter(alike, configuration__fingerprint__in=configurations, commit__in=commits)
        .annotate(stated=Case(When(time_stated=True, then=F("started_at"))))
        .values_list("configuration__fingerprint", "commit", "branch", "round", "stated", "layout")
        .annotate(latest=Max("id"))
        .order_by("-latest")
    )
    earlier: dict[_Place, list[int]] = {}
    for row in rows:
        if (place := row[:5]) in places and len(ids := earlier.setdefault(place, [])) < MAX_PARTS:
            ids.append(row[-1])
    return earlier


def _values(run_ids: Sequence[int]) -> dict[int, dict[SeriesName, _Figures]]:
    values: dict[int, dict[SeriesName, _Figures]] = {run_id: {} for run_id in run_ids}
    names = ("series__workload", "series__concurrency", "series__metric__name")
    for row in Measurement.objects.filter(run__in=run_ids).values_list("run", *names, "value", "stddev", "n"):
        values[row[0]][SeriesName(*row[1:4])] = row[4:]
    return values


def _subtract(
    run: NewRun, earlier: Sequence[tuple[int, dict[SeriesName, _Figures]]], runs_in_upload: int
) -> NewRun | int:
    """Takes away each earlier run that the new one holds whole, unless a later one had other values."""
    left, holders = dict(run.values), []
    seen: set[SeriesName] = set()
    for run_id, values in earlier:
        if seen.isdisjoint(values) and all(
            _same(left.get(name), figures) for name, figures in values.items()
        ):
            holders.append(run_id)
            left = {name: value for name, value in left.items() if name not in values}
        seen.update(values)
    if not holders:
        return run
    if left:
        points = {(name.workload, name.concurrency) for name in left}
        timelines = [one for one in run.timelines if (one.workload, one.concurrency) in points]
        return replace(run, values=left, timelines=timelines)
    # A job may well send one equal result night after night. That is a retry only within the hour.
    return run if runs_in_upload == len(holders) == 1 else holders[0]


def _same(value: Value | None, stored: _Figures) -> bool:
    """Repeats in another order may give another last bit."""
    mean, stddev, n = stored
    return (
        value is not None
        and value.n == n
        and math.isclose(value.value, mean, rel_tol=1e-12)
        and math.isclose(value.stddev or 0, stddev or 0, rel_tol=1e-9)
    )
