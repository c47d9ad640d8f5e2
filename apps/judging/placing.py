"""Gives new and edited runs their place in their history, and notes where its replay must start."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from django.db.models import Max

from apps import sql
from apps.detection.order import Position, Start, places
from apps.judging import queue
from apps.judging.models import History
from apps.results.bulk import update_rows
from apps.results.models import Run, Track, history_runs
from apps.results.values import OF_A_HISTORY

# With more new commits than this, judging all later runs again is simpler than looking each one up.
FEW_COMMITS = 500


class Unplaced(NamedTuple):
    id: int
    branch: str
    study_id: int | None
    bisection_id: int | None
    started_at: datetime
    commit: str
    notify: bool
    analysed_at: datetime | None


class _Started(NamedTuple):
    id: int
    place: str
    placed: bool
    started_at: datetime
    committed_at: datetime | None
    commit: str
    configuration_id: int


class _Time(NamedTuple):
    at: datetime


_UNPLACED = """
    SELECT id, branch, study_id, bisection_id, started_at, "commit", notify, analysed_at
    FROM results_run WHERE track_id = %(track)s AND NOT placed
"""
_STARTED_SINCE = f"""
    SELECT id, place, placed, started_at, committed_at, "commit", configuration_id FROM results_run r
    WHERE track_id = %(track)s AND started_at >= %(since)s AND {OF_A_HISTORY}
    ORDER BY started_at, id
"""
# Of the last times that each configuration measured each of some commits, the earliest. Adding zero makes
# the database look the commits up, rather than read the track's whole history.
_LAST_MEASURED = f"""
    SELECT max(started_at) FROM results_run r
    WHERE project_id = %(project)s AND "commit" IN %(commits)s
        AND track_id + 0 = %(track)s AND started_at < %(since)s AND {OF_A_HISTORY}
    GROUP BY configuration_id, "commit" ORDER BY 1 LIMIT 1
"""


def unplaced_runs(track: Track) -> list[Unplaced]:
    return sql.select(Unplaced, _UNPLACED, track=track.id)


def place_runs(track: Track, runs: Sequence[Unplaced], histories: dict[str, History]) -> None:
    """Changes the histories in memory too, and adds those that are new."""
    by_history: dict[str | None, list[Unplaced]] = defaultdict(list)
    for run in runs:
        apart = run.study_id or run.bisection_id
        by_history[None if apart else track.project.history_of(run.branch)].append(run)
    for branch, of_history in by_history.items():
        if branch is None:
            _place_outside(track, of_history)
            continue
        history = histories.setdefault(branch, History(track=track, branch=branch))
        touched = _reorder(track, branch, of_history)
        history.replay_from = min(history.replay_from, min(touched).key)
        history.replay_until = max(history.replay_until, max(touched).key)
        history.losses_changed |= len(touched) > len(of_history)
        history.announce |= any(run.notify and not run.analysed_at for run in of_history)
        history.save()


def _place_outside(track: Track, runs: Sequence[Unplaced]) -> None:
    """They need no order; but a later run of the same commit counts them among its repeats."""
    commits = {run.commit for run in runs if run.commit and not (run.study_id or run.bisection_id)}
    if commits:
        later = queue.branch_runs([track.id]).filter(started_at__gte=min(run.started_at for run in runs))
        queue.judge_again(later.filter(commit__in=commits) if len(commits) <= FEW_COMMITS else later)
    update_rows(Run, ["placed"], [(run.id, True) for run in runs])


def _reorder(track: Track, branch: str, unplaced: Sequence[Unplaced]) -> list[Position]:
    """A run's place depends only on those that started before it. Returns the positions that changed."""
    since, new = min(run.started_at for run in unplaced), {run.id for run in unplaced}
    runs = _runs_that_decide(track, branch, since)
    undated = None
    if any(run.committed_at for run in runs):
        earlier = history_runs(track.project, branch, track.id).filter(started_at__lt=runs[0].started_at)
        undated = earlier.filter(committed_at=None).aggregate(last=Max("started_at"))["last"]
    runs = [run for run in runs if run.placed or run.id in new]
    starts = (
        Start(
            run.started_at,
            run.committed_at,
            run.commit,
            run.configuration_id,
            run.place if run.started_at < since else None,
        )
        for run in runs
    )
    moved = [
        (run, place)
        for run, place in zip(runs, places(starts, undated), strict=True)
        if run.id in new or place != run.place
    ]
    update_rows(Run, ["place", "placed"], [(run.id, place, True) for run, place in moved])
    left = [Position.of(run) for run, _ in moved if run.id not in new]
    return [*left, *(Position(place, run.id) for run, place in moved)]


def _runs_that_decide(track: Track, branch: str, since: datetime) -> list[_Started]:
    """Those that started since a time, and before it back to when their commits were last measured."""
    history = {"project": track.project_id, "track": track.id, "branches": track.project.branches_of(branch)}
    runs = sql.select(_Started, _STARTED_SINCE, **history, since=since)
    commits = {run.commit for run in runs} - {""}
    if commits and (measured := sql.select(_Time, _LAST_MEASURED, **history, since=since, commits=commits)):
        return sql.select(_Started, _STARTED_SINCE, **history, since=measured[0].at)
    return runs
