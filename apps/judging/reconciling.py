"""Makes a history's alerts match its losses, so that ids, notes and triage outlive a replay, and tells
channels the net change: a loss that began and ended within the replay is no news."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from django.db.models import Q

from apps.alerts.delivery import outbox
from apps.alerts.evidence import pack_evidence, regressed_series, unpack_evidence
from apps.alerts.headline import write_headline
from apps.alerts.models import ACTIVE, ADOPTED, Action, Alert, AlertKind, AlertState, Onset, Severity
from apps.analysis.inventory import Inventory, keys_of_ids
from apps.analysis.text.basis import OtherBaseline
from apps.analysis.text.wording import listed
from apps.detection.losses import Evidence, Loss
from apps.detection.order import END, Position, time_of
from apps.judging.models import History, StoredLoss
from apps.judging.packing import unpack_ending, unpack_loss
from apps.results.models import Configuration, Run
from apps.stats.samples import SeriesKey
from apps.stats.verdicts import Assessment

_TRIAGE = (Action.ACKNOWLEDGED, Action.REOPENED)


def reconcile(inventory: Inventory, history: History) -> None:
    rows = list(history.losses.filter(reconciled=False).order_by("opened", "id"))
    losses = {row: unpack_loss(bytes(row.packed), unpack_ending(row.ending)) for row in rows}
    shown = {row: _Shown(inventory, loss, loss.evidence) for row, loss in losses.items() if loss.evidence}
    alerts = Alert.objects.filter(track=history.track_id, branch=history.branch, kind=AlertKind.REGRESSION)
    decided = [loss.ending.alert for loss in losses.values() if loss.ending and loss.ending.alert]
    # Those that stand for no loss now, and those whose loss has changed.
    free = alerts.exclude(id__in=history.losses.filter(reconciled=True, alert__isnull=False).values("alert"))
    found = alerts.filter(Q(id__in=free) | Q(id__in=decided)).defer("evidence").order_by("id")
    unmatched = {
        alert.id: alert for alert in found.select_related("run", "previous_run", "opened_by", "closed_by")
    }
    matches = _match(shown, unmatched)
    for row in rows:
        if row in shown:
            new = Alert(project=inventory.project, track_id=history.track_id, branch=history.branch)
            row.alert = _update(matches.get(row, new), shown[row], history)
        row.reconciled = True
    StoredLoss.objects.bulk_update(rows, ["alert", "reconciled"])
    for alert in unmatched.values():
        if alert.state not in ADOPTED and not alert.retracted:
            why = _why_void(inventory, history, alert, shown)
            _retract(alert, why, tell=bool(history.edit) or _is_loud(history))


@dataclass(frozen=True)
class _Shown:
    """A loss that has an alert, or needs one."""

    inventory: Inventory
    loss: Loss
    evidence: Evidence

    @cached_property
    def assessment(self) -> Assessment:
        ids = self.evidence.series.tolist()
        keys = keys_of_ids(self.inventory.project.id, ids)
        return Assessment([keys[id_] for id_ in ids], self.evidence.rows)

    @cached_property
    def moves(self) -> set[tuple[SeriesKey, bool]]:
        return _moves(self.assessment)

    def is_like(self, alert: Alert) -> bool:
        """Whether some series moved the same way in both. A metric's direction may have been changed."""
        return not self.moves.isdisjoint(_moves(unpack_evidence(alert.evidence)))

    def began_with(self, alert: Alert) -> bool:
        """Whether its first slow run is the alert's, or came between that and the alert's last good one."""
        cause, first = self.loss.cause.position, Position.of(alert.run)
        return cause == first or bool(alert.previous_run and Position.of(alert.previous_run) < cause < first)

    def other_baselines(self) -> list[OtherBaseline]:
        """Of its series that the configuration of the last good run did not measure."""
        frozen, series = self.loss.frozen, self.loss.series
        if len(ids := np.unique(frozen["configuration"]).tolist()) == 1:
            return []
        named = Configuration.objects.filter(runs=self.evidence.last_good).first()
        keys = dict(zip(self.evidence.series.tolist(), self.assessment.keys, strict=True))

        def sweeps(other: Configuration) -> list[tuple[str, str]]:
            return [keys[id_][:2] for id_ in series[frozen["configuration"] == other.id].tolist()]

        others = Configuration.objects.filter(id__in=ids).order_by("id")
        return [
            OtherBaseline.of(sweeps(one), one.tags, named.tags) for one in others if named and one != named
        ]


def _moves(assessment: Assessment) -> set[tuple[SeriesKey, bool]]:
    """Each series that regressed, and whether it rose."""
    slow = assessment.only(assessment.regressed)
    return set(zip(slow.keys, (slow.rows["candidate"] > slow.rows["baseline"]).tolist(), strict=True))


def _match(shown: Mapping[StoredLoss, _Shown], alerts: dict[int, Alert]) -> dict[StoredLoss, Alert]:
    """Each loss takes the likeliest alert that is left, out of `alerts`."""
    pairs = [
        (likeness, row, alert.id)
        for row, one in shown.items()
        for alert in alerts.values()
        if (likeness := _likeness(one, row, alert))
    ]
    matches = {}
    for _, row, alert_id in sorted(pairs, key=lambda pair: pair[0], reverse=True):
        if row not in matches and alert_id in alerts:
            matches[row] = alerts.pop(alert_id)
    return matches


def _likeness(shown: _Shown, row: StoredLoss, alert: Alert) -> tuple[float, ...] | None:
    """None unless the two were in force at the same time, in some of the same series."""
    loss = shown.loss
    if loss.ending and loss.ending.alert == alert.id:
        return (2,)
    if row.alert_id == alert.id:
        return (1,)
    began, last = (
        Position.of(alert.run),
        alert.closed_by or (alert.retracted and (alert.opened_by or alert.run)),
    )
    ended = Position.of(last) if last and not alert.retracted else END
    if began > (loss.ending.at if loss.ending else END) or ended < loss.cause.position:
        return None
    # An alert that was taken back comes back only for the loss that it was.
    if alert.retracted and not (began <= loss.opened and last and loss.cause.position <= Position.of(last)):
        return None
    same_cause = alert.run_id == loss.cause.position.run_id
    same_setup = alert.configuration_id == loss.cause.configuration
    if not shown.is_like(alert):
        return None
    apart = abs(time_of(began.place) - time_of(loss.cause.position.place)).total_seconds()
    standing = not alert.retracted, alert.state != AlertState.OPEN
    return 0, shown.began_with(alert), *standing, same_cause, same_setup, -apart, -alert.id


def _update(alert: Alert, shown: _Shown, history: History) -> Alert:
    was = Alert(pk=alert.pk, state=alert.state, confirmed=alert.confirmed, severity=alert.severity)
    was.run_id = alert.run_id
    _describe(alert, shown)
    if alert.state not in ADOPTED:
        _set_state(alert, shown.loss)
    alert.save()
    events = _events(was, alert)
    for action, note in events:
        if action == Action.CONFIRMED and alert.events.filter(action=action).exists():
            events = [event for event in events if event[0] != action]
        else:
            alert.events.create(action=action, note=note)
    if _is_loud(history):
        _tell(was, alert, [action for action, _ in events])
    return alert


def _describe(alert: Alert, shown: _Shown) -> None:
    loss, evidence = shown.loss, shown.evidence
    alert.run_id, alert.configuration_id = loss.cause.position.run_id, loss.cause.configuration
    alert.opened_by_id, alert.onset, alert.pin_id = loss.opened.run_id, loss.onset, loss.pin
    alert.confirmed, alert.confirmed_by_id = loss.confirmed, loss.confirmed_by and loss.confirmed_by.run_id
    alert.previous_run_id, alert.last_suspect_id = evidence.last_good, evidence.last_suspect
    alert.pooled_runs, alert.shared = evidence.pooled_runs, evidence.shared
    alert.evidence = pack_evidence(shown.assessment, shown.other_baselines())
    write_headline(alert, shown.inventory)


def _set_state(alert: Alert, loss: Loss) -> None:
    if loss.ending and loss.ending.recovered:
        alert.state = AlertState.FIXED if loss.confirmed else AlertState.WITHDRAWN
        alert.closed_by_id, alert.recovered_by_id = loss.ending.at.run_id, loss.ending.recovered.run_id
        return
    alert.closed_by = alert.recovered_by = None
    if alert.state not in ACTIVE:
        said = alert.events.filter(action__in=_TRIAGE).exclude(actor="").order_by("id").last()
        alert.state = (
            AlertState.ACKNOWLEDGED if said and said.action == Action.ACKNOWLEDGED else AlertState.OPEN
        )


def _events(was: Alert, alert: Alert) -> list[tuple[Action, str]]:
    events = [] if was.pk else [(Action.OPENED, "")]
    if alert.state in ACTIVE and was.state not in ACTIVE:
        events.append((Action.REOPENED, "Judged again, the history shows the loss."))
    if was.pk and was.run_id != alert.run_id:
        events.append((Action.MOVED, f"The loss began at run {alert.run_id}."))
    if alert.onset == Onset.SUDDEN and alert.confirmed and not was.confirmed:
        events.append((Action.CONFIRMED, f"Run {alert.confirmed_by_id} is slow too."))
    rank = Severity.values.index
    if was.pk and alert.state in ACTIVE and rank(alert.severity) > rank(was.severity):
        events.append((Action.WORSENED, ""))
    if alert.recovered_by_id and alert.state != was.state:
        events.append((Action(alert.state), f"Back at the old level since run {alert.recovered_by_id}."))
    return events


def _tell(was: Alert, alert: Alert, actions: Sequence[Action]) -> None:
    """One message at most, and none for a run that was uploaded with `notify=false`."""
    was_active, news = bool(was.pk) and was.state in ACTIVE, None
    if alert.state in ACTIVE and not was_active:
        news = Action.OPENED, alert.opened_by_id
    elif alert.state in ACTIVE and Action.CONFIRMED in actions:
        news = Action.CONFIRMED, alert.confirmed_by_id
    elif Action.WORSENED in actions:
        news = Action.WORSENED, alert.last_suspect_id
    elif was_active and alert.state not in ACTIVE:
        news = Action(alert.state), alert.closed_by_id
    if news and Run.objects.filter(id=news[1] or 0, notify=True).exists():
        outbox.enqueue(alert, news[0])


def _is_loud(history: History) -> bool:
    return history.announce and not history.catching_up


def _retract(alert: Alert, why: str, *, tell: bool) -> None:
    was = alert.state
    alert.state, alert.closed_by, alert.recovered_by = AlertState.WITHDRAWN, None, None
    alert.save()
    if was != AlertState.WITHDRAWN:
        alert.events.create(action=Action.WITHDRAWN, note=why)
    if tell and was in ACTIVE:
        outbox.follow_up(alert, Action.WITHDRAWN, why)


def _why_void(
    inventory: Inventory, history: History, alert: Alert, shown: Mapping[StoredLoss, _Shown]
) -> str:
    run = alert.run
    if run.excluded:
        return "Its run was excluded."
    if run.study_id:
        return "Its run was moved into a study."
    if inventory.project.history_of(run.branch) != history.branch:
        return "Its run is on a branch that is neither the main one nor tracked."
    metrics = sorted({key.metric for key in regressed_series(alert.evidence)} & inventory.metrics.keys())
    if metrics and not any(inventory.metrics[name].alerts for name in metrics):
        return f"Alerts for {listed(metrics)} were turned off."
    for row, one in shown.items():
        if one.began_with(alert) and one.is_like(alert):
            return f"{history.edit} Alert {row.alert_id} is about the same loss.".lstrip()
    if history.catching_up:
        why = "Judged by this version of Benchsite, the history does not show this loss."
        return f"{history.edit} {why}".lstrip()
    if history.edit:
        return f"{history.edit} Since then the history does not show this loss."
    return "With a run that arrived late, the history does not show this loss."
