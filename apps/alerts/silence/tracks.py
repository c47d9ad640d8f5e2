"""Alerts for a track that reported regularly and has stopped."""

from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet, Subquery
from django.utils import timezone
from django.utils.timesince import timesince

from apps.alerts.delivery import outbox
from apps.alerts.models import ACTIVE, Action, Alert, AlertKind, AlertState
from apps.alerts.silence import cadence
from apps.analysis.text.wording import tag_list
from apps.projects.models import DEFAULT_MAIN_BRANCHES
from apps.results.models import IN_HISTORY, Run, Track

# Enough for a week of nights, each uploaded point by point.
MAX_RUNS_READ = 1000
# A track that ended longer ago is history.
RETIRED = timedelta(days=365)
# A track that was overdue by this much when its last run was uploaded came with an import.
IMPORTED = timedelta(days=7)


def main_runs() -> QuerySet[Run]:
    """Newest first. Runs of other branches come when people push, so they have no bearing on silence."""
    named = Q(branch="") | Q(branch=F("project__main_branch"))
    by_default = Q(project__main_branch="", branch__in=DEFAULT_MAIN_BRANCHES)
    return Run.objects.filter(IN_HISTORY, named | by_default).order_by("-started_at", "-id")


def open_overdue() -> None:
    now = timezone.now()
    for last in _last_runs_of_quiet_tracks(now):
        period = cadence.period_of(_starts(last))
        deadline = _deadline(last, period) if period else None
        if period and deadline and deadline < now:
            _open(last, period, tell=last.notify and last.upload.received_at < deadline + IMPORTED)


def end_resumed(alerts: QuerySet[Alert]) -> None:
    """Of these, the silences of whole tracks that a run has broken since."""
    for alert in alerts.filter(kind=AlertKind.SILENCE, stopped__isnull=True, state__in=ACTIVE).select_related(
        "run"
    ):
        if newest := main_runs().filter(track=alert.track_id, started_at__gt=alert.run.started_at).first():
            mark_fixed(alert, tell=newest.notify)


def announce(alert: Alert, *, tell: bool) -> None:
    alert.events.create(action=Action.OPENED)
    if tell:
        outbox.enqueue(alert, Action.OPENED)


@transaction.atomic
def mark_fixed(alert: Alert, *, tell: bool) -> None:
    still_active = Alert.objects.filter(id=alert.id, state__in=ACTIVE)
    if still_active.update(state=AlertState.FIXED, updated_at=timezone.now()):
        alert.refresh_from_db()
        alert.events.create(action=Action.FIXED)
        if tell:
            outbox.follow_up(alert, Action.FIXED)


def _last_runs_of_quiet_tracks(now: datetime) -> QuerySet[Run]:
    newest = main_runs().filter(track=OuterRef("id")).values("id")[:1]
    return (
        Run.objects.filter(id__in=Track.objects.values(last=Subquery(newest)))
        .filter(started_at__range=(now - RETIRED, now - cadence.MIN_GRACE))
        .exclude(
            Exists(Alert.objects.filter(kind=AlertKind.SILENCE, stopped__isnull=True, run=OuterRef("id")))
        )
        .select_related("project", "upload")
        .defer("upload__content")
    )


def _starts(last: Run) -> list[datetime]:
    return list(main_runs().filter(track=last.track_id).values_list("started_at", flat=True)[:MAX_RUNS_READ])


def _deadline(last: Run, period: timedelta) -> datetime | None:
    """None for a track under a week old: it may be a one-off study, and its weekend is yet to be seen."""
    starts = (
        main_runs().filter(track=last.track_id).order_by("started_at").values_list("started_at", flat=True)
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
        stopped__isnull=True,
        run=last,
        defaults={
            "project": last.project,
            "track": last.track,
            "configuration": last.configuration,
            "title": f"{title} ({tag_list(last.track.tags)})" if last.track.tags else title,
        },
    )
    if is_new:
        announce(alert, tell=tell)
