"""Gives new and edited runs their place in their history, and notes where its replay must start."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from django.db.models import Max, QuerySet

from apps.detection.order import Position, Start, places
from apps.judging import queue
from apps.judging.models import History
from apps.results.bulk import update_rows
from apps.results.models import Run, Track, history_runs

# With more new commits than this, reading the whole history is quicker than looking each one up.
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


def unplaced_runs(track: Track) -> list[Unplaced]:
    runs = Run.objects.filter(track=track, placed=False).order_by()
    return [Unplaced(*row) for row in runs.values_list(*Unplaced._fields)]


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
        touched = _reorder(history_runs(track.project, branch, track.id), of_history)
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


def _reorder(history: QuerySet[Run], unplaced: Sequence[Unplaced]) -> list[Position]:
    """A run's place depends only on those that started before it. Returns the positions that changed."""
    since, new = min(run.started_at for run in unplaced), {run.id for run in unplaced}
    columns = ("id", "place", "placed", "started_at", "committed_at", "commit", "configuration")
    history = history.order_by("started_at", "id")
    rows = list(history.filter(started_at__gte=since).values_list(*columns))
    if context := _earlier_runs_of(history.filter(started_at__lt=since), {row[5] for row in rows} - {""}):
        rows = [*context.values_list(*columns), *rows]
    undated = None
    if any(row[4] for row in rows):
        earlier = history.filter(committed_at=None, started_at__lt=rows[0][3]).reverse()
        undated = earlier.values_list("started_at", flat=True).first()
    rows = [row for row in rows if row[2] or row[0] in new]
    starts = (Start(row[3], row[4], row[5], row[6], row[1] if row[3] < since else None) for row in rows)
    moved = [
        (row[0], row[1], place)
        for row, place in zip(rows, places(starts, undated), strict=True)
        if row[0] in new or place != row[1]
    ]
    update_rows(Run, ["place", "placed"], [(id_, place, True) for id_, _, place in moved])
    left = [Position(old, id_) for id_, old, _ in moved if id_ not in new]
    return [*left, *(Position(place, id_) for id_, _, place in moved)]


def _earlier_runs_of(earlier: QuerySet[Run], commits: set[str]) -> QuerySet[Run] | None:
    """The runs since the last time that each of some commits was measured."""
    if len(commits) > FEW_COMMITS:
        return earlier
    measured = earlier.filter(commit__in=commits).order_by().values("configuration", "commit")
    since = min(measured.annotate(last=Max("started_at")).values_list("last", flat=True), default=None)
    return earlier.filter(started_at__gte=since) if since else None
