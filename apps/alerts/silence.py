"""Alerts for a track that reported regularly and has stopped."""

from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet, Subquery
from django.utils import timezone
from django.utils.timesince import timesince

from apps.alerts import cadence
from apps.alerts.delivery import outbox
from apps.alerts.models import ACTIVE, Action, Alert, AlertKind, AlertState
from apps.analysis.queue import newest_first
from apps.analysis.text.wording import tag_list
from apps.results.models import Run, Track

# Enough for a week of nights, each uploaded point by point.
MAX_RUNS_READ = 1000
# A track that ended longer ago is history.
RETIRED = timedelta(days=365)
# A track that was overdue by this much when its last run was uploaded came with an import.
IMPORTED = timedelta(days=7)
_NEWEST_FIRST = ("-started_at", "-id")


def check_silence() -> None:
    """Open an alert for each track that is overdue. The work grows with the tracks, not with their runs."""
    now = timezone.now()
    _end(Alert.objects.all())
    for last in _last_runs_of_quiet_tracks(now):
        period = cadence.period_of(_starts(last))
        deadline = _deadline(last, period) if period else None
        if period and deadline and deadline < now:
            _open(last, period, tell=last.notify and last.upload.received_at < deadline + IMPORTED)


def end_silence(track_id: int) -> None:
    """Mark the track's silence as fixed, if a run has come since."""
    _end(Alert.objects.filter(track=track_id))


def _last_runs_of_quiet_tracks(now: datetime) -> QuerySet[Run]:
    newest = Run.objects.filter(track=OuterRef("id")).order_by(*_NEWEST_FIRST).values("id")[:1]
    return (
        Run.objects.filter(id__in=Track.objects.values(last=Subquery(newest)))
        .filter(started_at__range=(now - RETIRED, now - cadence.MIN_GRACE))
        .exclude(Exists(Alert.objects.filter(kind=AlertKind.SILENCE, run=OuterRef("id"))))
        .select_related("project", "upload")
        .defer("upload__content")
    )


def _starts(last: Run) -> list[datetime]:
    """Runs of other branches come when people push, so they are no part of a schedule."""
    latest = newest_first(last.track_id)[:MAX_RUNS_READ]
    main = last.project.main_branches
    return [started_at for started_at, branch in latest.values_list("started_at", "branch") if branch in main]


def _deadline(last: Run, period: timedelta) -> datetime | None:
    """None for a track under a week old: it may be a one-off study, and its weekend is yet to be seen."""
    starts = (
        Run.objects.filter(track=last.track_id).order_by("started_at").values_list("started_at", flat=True)
    )
    first = starts.first() or last.started_at
    moments = [at for at in cadence.same_moment_in_earlier_weeks(last.started_at, period) if at >= first]
    waits = [(starts.filter(started_at__gt=at).first() or at) - at for at in moments]
    return cadence.deadline(last.started_at, period, waits) if moments else None


@transaction.atomic
def _open(last: Run, period: timedelta, *, tell: bool) -> None:
    # A twentieth more, so that 23 hours and 58 minutes reads as a day.
    usual = timesince(last.started_at - period * 1.05, last.started_at, depth=1).replace("\xa0", " ")
    title = f"No run since {last.started_at:%Y-%m-%d}, after one every {usual.removeprefix('1 ')}"
    alert, is_new = Alert.objects.get_or_create(
        kind=AlertKind.SILENCE,
        run=last,
        defaults={
            "project": last.project,
            "track": last.track,
            "configuration": last.configuration,
            "title": f"{title} ({tag_list(last.track.tags)})" if last.track.tags else title,
        },
    )
    if is_new:
        alert.events.create(action=Action.OPENED)
        if tell:
            outbox.enqueue(alert, Action.OPENED)


def _end(alerts: QuerySet[Alert]) -> None:
    later = Run.objects.filter(track=OuterRef("track"), started_at__gt=OuterRef("run__started_at"))
    ended = alerts.filter(Exists(later), kind=AlertKind.SILENCE, state__in=ACTIVE)
    for alert in ended.annotate(tell=Subquery(later.order_by(*_NEWEST_FIRST).values("notify")[:1])):
        with transaction.atomic():
            still_active = Alert.objects.filter(id=alert.id, state__in=ACTIVE)
            if still_active.update(state=AlertState.FIXED, updated_at=timezone.now()):
                alert.refresh_from_db()
                alert.events.create(action=Action.FIXED)
                if alert.tell:
                    outbox.follow_up(alert, Action.FIXED)
