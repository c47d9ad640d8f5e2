"""Keeps alerts, triage and pins true when runs are deleted or regrouped.

Call these inside the transaction that does it, and wake the analysis of the tracks afterwards.
"""

from collections.abc import Collection

from django.db.models import OuterRef, Q, Subquery

from apps.alerts.episodes import ADOPTED
from apps.alerts.models import Alert, AlertKind
from apps.alerts.models.alert import MARKS
from apps.analysis import queue
from apps.analysis.lines import Family, save_parents
from apps.analysis.pins import unpin
from apps.results.models import Run, Track
from apps.results.values import Position


def before_deleting(run: Run) -> None:
    """An alert that rests on this run alone goes with it. One that other runs bear out moves to the next."""
    queue.revise(run.track_id)
    for pin in run.pins.all():
        unpin(pin)
    later = queue.runs_from(run.track_id, Position.of(run).after)
    counted = later.filter(excluded=False, branch__in=run.project.main_branches)
    following = counted.filter(configuration=run.configuration_id).first() or counted.first()
    previous = queue.runs_before(run.track_id, Position.of(run)).first()
    marked = Q(*((mark, run) for mark in MARKS), _connector=Q.OR)
    for alert in Alert.objects.filter(marked, kind=AlertKind.REGRESSION):
        _move_marks(alert, run, previous, following)
        alert.save()
    queue.requeue(later)
    if previous and not following:
        queue.requeue(Run.objects.filter(id=previous.id))


def after_regrouping(track_ids: Collection[int]) -> None:
    """Runs moved into these tracks or between their configurations, or the main branch changed.

    Call it before deleting the tracks and configurations that were left empty.
    """
    runs = Run.objects.filter(id=OuterRef("run"))
    for track in Track.objects.filter(id__in=track_ids).select_related("project").order_by("id"):
        queue.revise(track.id)
        Alert.objects.filter(run__track=track).update(
            track=track, configuration=Subquery(runs.values("configuration"))
        )
        save_parents(Family.of(track.id, track.project.main_branches).stale_parents())
        queue.requeue(queue.newest_first(track.id))


def _move_marks(alert: Alert, run: Run, previous: Run | None, following: Run | None) -> None:
    adopted = alert.state in ADOPTED and not alert.recovered_by
    if alert.retracted and alert.run != run:
        alert.opened_by = alert.closed_by = alert.run
    elif alert.run == run and following and (alert.confirmed or adopted) and not alert.retracted:
        alert.run, alert.configuration_id = following, following.configuration_id
    if alert.opened_by == run:
        alert.opened_by = alert.run if alert.run == following else following or previous
    if alert.confirmed_by == run:
        alert.confirmed = False
    if adopted and alert.closed_by == run:
        alert.closed_by = max(filter(None, (previous, alert.opened_by)), key=Position.of, default=None)
    elif alert.recovered_by == run:
        alert.recovered_by = alert.closed_by
    elif alert.closed_by == run:
        alert.recovered_by = None
