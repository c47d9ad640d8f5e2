"""Alerts for a track that reported regularly and has stopped."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any

from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet, Subquery
from django.utils import timezone
from django.utils.timesince import timesince

from apps.alerts.delivery import outbox
from apps.alerts.models import ACTIVE, Action, Alert, AlertKind, AlertState
from apps.alerts.silence import cadence
from apps.analysis.text.wording import tag_list
from apps.projects.models import DEFAULT_MAIN_BRANCHES, MAIN, Project
from apps.results.models import IN_HISTORY, Run, Track, history_runs

# Enough for a week of nights, each uploaded point by point.
MAX_RUNS_READ = 1000
# A track that ended longer ago is history.
RETIRED = timedelta(days=365)
# A track that was overdue by this much when its last run was uploaded came with an import.
IMPORTED = timedelta(days=7)


def watched_runs(project: Project, history: str, track_id: int) -> QuerySet[Run]:
    """Newest first."""
    return history_runs(project, history, track_id).order_by("-started_at", "-id")


def open_overdue() -> None:
    now = timezone.now()
    for last in _last_runs_of_quiet_histories(now):
        history = last.project.target_of(last.branch)
        starts = watched_runs(last.project, history, last.track_id).values_list("started_at", flat=True)
        period = cadence.period_of(list(starts[:MAX_RUNS_READ]))
        deadline = _deadline(last, period, starts.reverse()) if period else None
        if period and deadline and deadline < now:
            _open(last, history, period, tell=last.notify and last.upload.received_at < deadline + IMPORTED)


def end_resumed(alerts: QuerySet[Alert]) -> None:
    """Of these, the silences of whole tracks that a run has broken since."""
    for alert in _active(alerts).filter(stopped__isnull=True):
        runs = watched_runs(alert.project, alert.branch, alert.track_id)
        if newest := runs.filter(started_at__gt=alert.run.started_at).first():
            end(alert, Action.FIXED, tell=newest.notify)


def withdraw_unwatched() -> None:
    """No run could end the silence of a branch that has lost its history."""
    for alert in _active(Alert.objects.exclude(branch=MAIN)):
        if alert.project.history_of(alert.branch) != alert.branch:
            end(alert, Action.WITHDRAWN, f"{alert.branch} is no longer a tracked branch.", tell=True)


def announce(alert: Alert, *, tell: bool) -> None:
    alert.events.create(action=Action.OPENED)
    if tell:
        outbox.enqueue(alert, Action.OPENED)


@transaction.atomic
def end(alert: Alert, action: Action, why: str = "", *, tell: bool) -> None:
    still_active = Alert.objects.filter(id=alert.id, state__in=ACTIVE)
    if still_active.update(state=AlertState(action), updated_at=timezone.now()):
        alert.refresh_from_db()
        alert.events.create(action=action, note=why)
        if tell:
            outbox.follow_up(alert, action, why)


def _active(alerts: QuerySet[Alert]) -> QuerySet[Alert]:
    return alerts.filter(kind=AlertKind.SILENCE, state__in=ACTIVE).select_related("project", "run")


def _last_runs_of_quiet_histories(now: datetime) -> QuerySet[Run]:
    reported = Alert.objects.filter(kind=AlertKind.SILENCE, stopped__isnull=True, run=OuterRef("id"))
    return (
        Run.objects.filter(Q(id__in=_last_on_main()) | Q(id__in=list(_last_on_tracked_branches(now))))
        .filter(started_at__range=(now - RETIRED, now - cadence.MIN_GRACE))
        .exclude(Exists(reported))
        .select_related("project", "upload")
        .defer("upload__content")
    )


def _last_on_main() -> QuerySet[Track, Any]:
    """The id of each track's newest run, as a subquery."""
    named = Q(branch="") | Q(branch=F("project__main_branch"))
    by_default = Q(project__main_branch="", branch__in=DEFAULT_MAIN_BRANCHES)
    runs = Run.objects.filter(IN_HISTORY, named | by_default, track=OuterRef("id"))
    return Track.objects.values(last=Subquery(runs.order_by("-started_at", "-id").values("id")[:1]))


def _last_on_tracked_branches(now: datetime) -> Iterator[int]:
    for project in Project.objects.exclude(tracked_branches=[]):
        runs = project.runs.filter(IN_HISTORY, started_at__gte=now - RETIRED)
        for branch, track_id in runs.values_list("branch", "track").distinct():
            if project.history_of(branch) not in (MAIN, None):
                yield from watched_runs(project, branch, track_id).values_list("id", flat=True)[:1]


def _deadline(last: Run, period: timedelta, starts: QuerySet[Run, datetime]) -> datetime | None:
    """`starts` are oldest first.

    None for a history under a week old: it may be a one-off study, and its weekend is yet to be seen.
    """
    first = starts.first() or last.started_at
    moments = [at for at in cadence.same_moment_in_earlier_weeks(last.started_at, period) if at >= first]
    waits = [(starts.filter(started_at__gt=at).first() or at) - at for at in moments]
    return cadence.deadline(last.started_at, period, waits) if moments else None


@transaction.atomic
def _open(last: Run, history: str, period: timedelta, *, tell: bool) -> None:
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
            "branch": history,
            "configuration": last.configuration,
            "title": f"{title} ({tag_list(last.track.tags)})" if last.track.tags else title,
        },
    )
    if is_new:
        announce(alert, tell=tell)
