"""The alert inbox, an alert's page, and triage."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST
from pydantic import Field

from apps.alerts.models import ACTIVE, Action, Alert, AlertKind, AlertState, Event, Severity
from apps.alerts.reads import AlertQuery, alerts_of, compared_of, describe, events_of
from apps.analysis.inventory import Inventory
from apps.analysis.text.markdown import pair_markdown
from apps.analysis.text.wording import counted
from apps.dashboard.access import ProjectRequest, project_page, route
from apps.dashboard.charts.facets import shared_tags
from apps.dashboard.charts.picks import unpacking_picks
from apps.dashboard.filters import choice_filter, tag_filters
from apps.dashboard.posted import read_form
from apps.dashboard.views import bisections
from apps.dashboard.workload_pages import WorkloadQuery, listing
from apps.inputs.errors import InputError
from apps.inputs.validation import Id
from apps.judging.triage import Decision, triage
from apps.projects.access import Access
from apps.results.queries import Query
from apps.worker.dispatch import wake_analysis

ALERTS_A_PAGE = 50


class InboxQuery(AlertQuery):
    page: int = 1


class Ticked(Query):
    alert: Annotated[list[Id], Field(min_length=1)]


@dataclass(frozen=True)
class Tab:
    # None is the inbox: the alerts that still want attention.
    state: str | None
    label: str
    count: int


@dataclass(frozen=True)
class Move:
    state: AlertState
    label: str
    effect: str


MOVES = (
    Move(AlertState.ACKNOWLEDGED, "Acknowledge", "Someone is on it. The baseline stays frozen."),
    Move(AlertState.ACCEPTED, "Accept", "It is real and stays. The new level becomes the baseline."),
    Move(AlertState.DISMISSED, "Dismiss", "A false alarm. The next run settles the baseline."),
    Move(AlertState.OPEN, "Reopen", "Puts it back in the inbox, as open."),
)
# A loss that is over has no level left to adopt.
MOVES_ONCE_OVER = (Move(AlertState.DISMISSED, "Dismiss", "Records that it was a false alarm."),)


@project_page()
@unpacking_picks
def inbox(request: ProjectRequest) -> HttpResponse:
    query = InboxQuery.read(request.GET)
    alerts = alerts_of(request.project, query.model_copy(update={"state": None}))
    state = None if query.state == "active" else query.state
    inventory = Inventory(request.project)
    page = Paginator(alerts.filter(state__in=[state] if state else ACTIVE), ALERTS_A_PAGE).get_page(
        query.page
    )
    configurations = list(request.project.configurations.order_by("id").values_list("tags", flat=True))
    answers, reasons = [describe(alert, "", inventory) for alert in page], _why_withdrawn(page)
    context = {
        "state": state,
        "tabs": _tabs(alerts),
        "filters": [
            choice_filter("severity", Severity.choices, query.severity),
            choice_filter("kind", AlertKind.choices, query.kind),
            *tag_filters(configurations, query.tag),
        ],
        "shared_tags": shared_tags(configurations),
        "page": page,
        "alerts": answers,
        "rows": [(alert, reasons.get(alert.id)) for alert in answers],
        "moves": _moves(page, state or AlertState.OPEN),
    }
    return render(request, "dashboard/alerts.html", context)


@project_page()
def alert_page(request: ProjectRequest, id: int) -> HttpResponse:
    alert = get_object_or_404(alerts_of(request.project), id=id)
    inventory = Inventory(request.project)
    compared = compared_of(alert, inventory)
    pair = compared.brief if compared else None
    context = {
        "alert": describe(alert, "", inventory),
        "run": alert.run,
        "pair": pair,
        "listing": listing([compared] if compared else [], WorkloadQuery.among(request.GET)),
        "stopped": len(alert.stopped or ()),
        "markdown": pair and pair_markdown(pair),
        "events": events_of(alert),
        "why_withdrawn": _why_withdrawn([alert]).get(alert.id),
        "moves": _moves([alert], alert.state),
        **bisections.of_alert(request, alert),
    }
    return render(request, "dashboard/alert.html", context)


@project_page(Access.EDIT)
@require_POST
def triage_one(request: ProjectRequest, id: int) -> HttpResponse:
    alert = get_object_or_404(request.project.alerts, id=id)
    _decide(request, [alert.id])
    return redirect(alert)


@project_page(Access.EDIT)
@require_POST
def triage_ticked(request: ProjectRequest) -> HttpResponse:
    _decide(request, Ticked.read({"alert": request.POST.getlist("alert")}).alert)
    return redirect(reverse("pages:alerts", args=[request.project.slug], query=request.GET))


def _decide(request: ProjectRequest, ids: list[int]) -> None:
    try:
        decision = read_form(request, Decision)
        shown = {id_: state for id_ in ids if (state := request.POST.get(f"shown-{id_}"))}
        wake_analysis(triage(ids, request.project, decision, request.user.get_username(), shown))
    except InputError as error:
        messages.error(request, str(error))
        return
    outcome = f"marked as {decision.state}" if decision.state else "given a note"
    messages.success(request, f"{counted(len(ids), 'alert')} {outcome}.")


def _tabs(alerts: QuerySet[Alert]) -> list[Tab]:
    counts = dict(alerts.order_by().values_list("state").annotate(Count("id")))
    inbox = Tab(None, "Inbox", sum(counts.get(state, 0) for state in ACTIVE))
    return [inbox, *(Tab(state, state.label, counts.get(state, 0)) for state in AlertState)]


def _moves(alerts: Sequence[Alert], shown: str) -> list[Move]:
    """The decisions that some of these alerts can take, other than the state that the page shows."""
    possible = {state for alert in alerts for state in alert.possible_states if state != shown}
    moves = MOVES_ONCE_OVER if all(alert.is_over for alert in alerts) else MOVES
    return [move for move in moves if move.state in possible]


def _why_withdrawn(alerts: Sequence[Alert]) -> dict[int, str]:
    """The note of each withdrawn alert's latest withdrawal."""
    ids = [alert.id for alert in alerts if alert.state == AlertState.WITHDRAWN]
    events = Event.objects.filter(alert__in=ids, action=Action.WITHDRAWN).order_by("id")
    return dict(events.values_list("alert", "note"))


urlpatterns = [
    route("alerts/", inbox, "alerts"),
    route("alerts/triage/", triage_ticked, "triage"),
    route("alerts/<id:id>/", alert_page, "alert"),
    route("alerts/<id:id>/triage/", triage_one, "triage-one"),
]
