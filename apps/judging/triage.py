"""What people decide about alerts. Accepting and dismissing are inputs of the replay."""

from collections.abc import Collection, Mapping
from typing import Literal, Self

from django.db import transaction
from pydantic import model_validator

from apps.alerts.delivery import outbox
from apps.alerts.models import ACTIVE, ADOPTED, Action, Alert, AlertKind, AlertState
from apps.detection.order import Position
from apps.inputs.errors import InputError
from apps.inputs.validation import Input, Prose
from apps.judging import queue
from apps.projects.models import Project
from apps.results.catalogue import lock_catalogue
from apps.results.models import Run, history_runs


class Decision(Input):
    """A new state, a note, or both."""

    # `fixed` and `withdrawn` follow from the runs alone.
    state: Literal["open", "acknowledged", "accepted", "dismissed"] | None = None
    note: Prose = ""

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if not self.state and not self.note.strip():
            raise ValueError("Give a state, a note, or both.")
        return self


@transaction.atomic
def triage(
    alert_ids: Collection[int],
    project: Project,
    decision: Decision,
    actor: str,
    shown: Mapping[int, str] | None = None,
) -> set[int]:
    """Apply it to all these alerts, or raise InputError and change none. Returns the tracks to wake.

    `shown` has the states that a page showed. A new state is about those, while a note alone suits any.
    """
    project = lock_catalogue(project)
    alerts = Alert.objects.filter(project=project, id__in=alert_ids).defer("evidence")
    queue.hold_tracks(alerts.values("track"))
    found, note = list(alerts.order_by("id").select_for_update(no_key=True)), decision.note.strip()
    if missing := set(alert_ids).difference(alert.id for alert in found):
        raise InputError(f"There is no alert {min(missing)} in {project.slug}.")
    for alert in found:
        if decision.state and decision.state != alert.state:
            if shown and shown.get(alert.id, alert.state) != alert.state:
                raise InputError(
                    f"Nothing was changed: alert {alert.id} has become {alert.state} since that page was "
                    "loaded. Look at it again, and then decide."
                )
            _decide(project, alert, AlertState(decision.state), actor, note)
        elif note:
            alert.save(update_fields=["updated_at"])
            alert.events.create(action=Action.NOTED, actor=actor, note=note)
    return {alert.track_id for alert in found}


def _decide(project: Project, alert: Alert, state: AlertState, actor: str, note: str) -> None:
    was_active = alert.state in ACTIVE
    if state not in alert.possible_states:
        raise InputError(
            f"Alert {alert.id} is over, so there is no loss to mark as {state}. "
            "To hold later runs to some level, pin a run."
        )
    if alert.kind == AlertKind.REGRESSION and not alert.is_over:
        _place_decision(project, alert, state)
    action, was = Action.REOPENED if state == AlertState.OPEN else Action(state), alert.state
    alert.state = state
    alert.save()
    alert.events.create(action=action, actor=actor, note=note)
    if state in ADOPTED and (was_active or was in ADOPTED):
        outbox.follow_up(alert, action, note)
    elif was in ADOPTED:
        outbox.follow_up(alert, Action.OPENED)


def _place_decision(project: Project, alert: Alert, state: AlertState) -> None:
    if state in ADOPTED and alert.state not in ADOPTED:
        alert.closed_by = _last_judged(project, alert)
    if alert.closed_by:
        at = Position.of(alert.closed_by)
        queue.ask_for_replay([alert.track_id], f"Alert {alert.id} was marked as {state}.", at, at)
    if state not in ADOPTED:
        alert.closed_by = None


def _last_judged(project: Project, alert: Alert) -> Run:
    """The runs up to it keep the verdicts that people saw when they decided."""
    runs = history_runs(project, alert.branch, alert.track_id).filter(analysed_at__isnull=False)
    latest = runs.order_by("place", "id").last()
    return max(filter(None, (latest, alert.opened_by, alert.run)), key=Position.of)
