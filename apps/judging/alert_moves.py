"""Keeps alerts, with their notes and triage, when their runs are moved or deleted. The replay that follows
finds out what each is now about."""

from collections.abc import Collection

from django.db.models import Q, QuerySet

from apps.alerts.delivery import outbox
from apps.alerts.models import ACTIVE, ADOPTED, Action, Alert, AlertKind, AlertState
from apps.detection.order import END, Position
from apps.judging.models import History, StoredLoss
from apps.projects.models import Project
from apps.results.bulk import update_rows
from apps.results.models import Run, history_runs, runs_before, runs_from


def follow_runs(project: Project, runs: QuerySet[Run]) -> None:
    """Put alerts where their first runs now are. Call it before pruning, and ask for a replay afterwards."""

    def home_of(run: Run, alert: Alert) -> tuple[int, str]:
        history = project.history_of(run.branch) if alert.kind == AlertKind.REGRESSION else None
        return run.track_id, alert.branch if history is None else history

    alerts = Alert.objects.filter(run__in=runs.values("id")).select_related("run", "confirmed_by")
    rows, moved = [], {}
    for alert in alerts.defer("evidence"):
        run, home = alert.run, (alert.track_id, alert.branch)
        # A loss that another run bears out stays with that one.
        if home_of(run, alert) != home and alert.confirmed_by and home_of(alert.confirmed_by, alert) == home:
            run = alert.confirmed_by
        rows.append((alert.id, run.id, run.configuration_id, *home_of(run, alert)))
        if home_of(run, alert) != home:
            moved[alert.id] = home_of(run, alert)
    update_rows(Alert, ["run_id", "configuration_id", "track_id", "branch"], rows)
    StoredLoss.objects.filter(alert__in=moved).update(alert=None, reconciled=False)
    histories = (History(track_id=track_id, branch=branch) for track_id, branch in set(moved.values()))
    History.objects.bulk_create(histories, ignore_conflicts=True)


def before_deleting(project: Project, run_ids: Collection[int]) -> Position:
    """An alert that rests on these runs alone goes with them. One that others bear out moves to the next.

    Returns the earliest position to which a decision has had to move.
    """
    earliest = END
    marked = Alert.objects.filter(Q(run__in=run_ids) | Q(closed_by__in=run_ids, state__in=ADOPTED))
    for alert in marked.select_related("run", "closed_by", "recovered_by"):
        left = history_runs(project, alert.branch, alert.track_id).exclude(id__in=run_ids)
        left = left.order_by("place", "id")
        if alert.run_id in run_ids:
            if not (following := _next_slow_run(alert, left)):
                _withdraw_and_delete(alert)
                continue
            alert.run, alert.configuration_id = following, following.configuration_id
        if alert.closed_by and alert.closed_by.id in run_ids and alert.state in ADOPTED:
            alert.closed_by = left.filter(runs_before(Position.of(alert.closed_by))).last() or alert.run
            earliest = min(earliest, Position.of(alert.closed_by))
        alert.save()
    return earliest


def _next_slow_run(alert: Alert, left: QuerySet[Run]) -> Run | None:
    if (
        alert.kind != AlertKind.REGRESSION
        or alert.retracted
        or not (alert.confirmed or alert.state in ADOPTED)
    ):
        return None
    later = left.filter(runs_from(Position.of(alert.run)), excluded=False)
    if alert.recovered_by:
        later = later.filter(runs_before(Position.of(alert.recovered_by)))
    following = later.filter(configuration=alert.configuration_id).first() or later.first()
    if following and alert.closed_by and Position.of(alert.closed_by) < Position.of(following):
        alert.closed_by = following
    return following


def _withdraw_and_delete(alert: Alert) -> None:
    if alert.state in ACTIVE:
        alert.state = AlertState.WITHDRAWN
        outbox.follow_up(alert, Action.WITHDRAWN, "Its run was deleted.")
    alert.delete()
