"""Keeps alerts, with their notes and triage, when their runs are moved or deleted. The replay that follows
finds out what each is now about."""

from collections.abc import Collection

from django.db.models import Q, QuerySet

from apps.alerts.delivery import outbox
from apps.alerts.evidence import unpack_evidence
from apps.alerts.headline import write_headline
from apps.alerts.models import ACTIVE, ADOPTED, Action, Alert, AlertKind, AlertState
from apps.analysis.inventory import Inventory, keys_of_ids
from apps.detection.order import END, Position
from apps.judging.models import History, StoredLoss
from apps.projects.models import Project
from apps.results.bulk import update_rows
from apps.results.models import Run, history_runs, runs_before, runs_from
from apps.results.values import run_values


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


def retitle(project: Project, old_value: str) -> None:
    """After a rename, for the alerts that a replay may pass over because it no longer finds their loss."""
    alerts = project.alerts.filter(state__in=(AlertState.WITHDRAWN, *ADOPTED), previous_run__isnull=False)
    runs = ("run__configuration", "previous_run__configuration", "last_suspect__configuration")
    stale = list(alerts.filter(title__contains=old_value).select_related(*runs))
    inventory = Inventory(project)
    for alert in stale:
        write_headline(alert, inventory)
    Alert.objects.bulk_update(stale, ["title"])


def keep_decisions(project: Project, runs: QuerySet[Run]) -> None:
    """A decision outlives the first slow run's leaving its history: it then covers the next slow run too."""
    decided = Alert.objects.filter(run__in=runs.values("id"), state__in=ADOPTED, closed_by__isnull=False)
    for alert in decided.select_related("run", "closed_by", "recovered_by"):
        run = alert.run
        if run.excluded or run.study_id or project.history_of(run.branch) is None:
            left = history_runs(project, alert.branch, alert.track_id).order_by("place", "id")
            if following := _next_slow_run(alert, left):
                _decide_after(alert, following)
                alert.save(update_fields=["closed_by"])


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
            _decide_after(alert, following)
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
    return following if following and (alert.confirmed or _is_slow(alert, following)) else None


def _is_slow(alert: Alert, run: Run) -> bool:
    """Whether most of the alert's series that the run has lie nearer to the slow level than to the old."""
    evidence, (own,) = unpack_evidence(alert.evidence), run_values([run.id])
    keys = keys_of_ids(run.project_id, own.series_ids.tolist())
    values = dict(zip(map(keys.get, own.series_ids.tolist()), own.value[:, 0].tolist(), strict=True))
    slow = evidence.only(evidence.regressed)
    votes = [
        abs(values[key] - row["candidate"]) < abs(values[key] - row["baseline"])
        for key, row in zip(slow.keys, slow.rows, strict=True)
        if key in values
    ]
    return bool(2 * sum(votes) >= len(votes))


def _decide_after(alert: Alert, run: Run) -> None:
    if alert.closed_by:
        alert.closed_by = max(alert.closed_by, run, key=Position.of)


def _withdraw_and_delete(alert: Alert) -> None:
    if alert.state in ACTIVE:
        alert.state = AlertState.WITHDRAWN
        outbox.follow_up(alert, Action.WITHDRAWN, "Its run was deleted.")
    alert.delete()
