"""What people decide about alerts."""

from collections.abc import Collection
from typing import Literal, Self

from django.db import transaction
from pydantic import model_validator

from apps.alerts.episodes import ADOPTED
from apps.alerts.models import Action, Alert, AlertKind, AlertState
from apps.analysis import queue
from apps.inputs.errors import InputError
from apps.inputs.validation import Input, Prose
from apps.projects.models import Project
from apps.results.models import Run
from apps.results.values import Position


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
def triage(alert_ids: Collection[int], project: Project, decision: Decision, actor: str) -> None:
    """Apply a decision to all these alerts, or raise InputError and change none."""
    alerts = Alert.objects.filter(project=project, id__in=alert_ids).defer("evidence", "hold")
    for track_id in sorted(set(alerts.values_list("track_id", flat=True))):
        queue.revise(track_id)
    found = list(alerts.order_by("id"))
    if missing := set(alert_ids).difference(alert.id for alert in found):
        raise InputError(f"There is no alert {min(missing)} in {project.slug}.")
    for alert in found:
        if decision.state and decision.state != alert.state:
            _set_state(alert, AlertState(decision.state))
            action = Action.REOPENED if alert.state == AlertState.OPEN else Action(decision.state)
        elif decision.note.strip():
            action = Action.NOTED
        else:
            continue
        alert.save()
        alert.events.create(action=action, actor=actor, note=decision.note.strip())


def _set_state(alert: Alert, state: AlertState) -> None:
    if state not in ADOPTED:
        alert.closed_by = alert.recovered_by = None
    elif alert.kind == AlertKind.REGRESSION and not alert.closed_by:
        alert.closed_by = _last_judged(alert)
    alert.state = state


def _last_judged(alert: Alert) -> Run:
    """The runs up to it keep the verdicts that people saw when they decided."""
    latest = queue.newest_first(alert.track_id).filter(judgement__counted=True).first()
    return max(filter(None, (latest, alert.opened_by, alert.run)), key=Position.of)
