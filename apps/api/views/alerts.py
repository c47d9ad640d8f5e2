"""Alerts and their triage."""

from dataclasses import dataclass
from typing import Annotated

from django.shortcuts import get_object_or_404
from pydantic import Field
from rest_framework.request import Request
from rest_framework.response import Response

from apps.alerts import reads
from apps.alerts.reads import AlertAnswer, AlertEvent, AlertQuery
from apps.analysis.answers.pair import Pair
from apps.analysis.inventory import Inventory
from apps.api.base import ProjectView, route
from apps.api.bodies import read_body
from apps.api.paging import Page, PageQuery, page_of_rows
from apps.api.schema import operation
from apps.inputs.validation import Id
from apps.judging.triage import Decision, triage
from apps.projects.access import Access
from apps.worker.dispatch import wake_analysis

# As many as one page of the list can show.
MAX_AT_ONCE = 1000


class AlertPageQuery(AlertQuery, PageQuery):
    pass


class BulkDecision(Decision):
    ids: Annotated[list[Id], Field(min_length=1, max_length=MAX_AT_ONCE)]


@dataclass(frozen=True)
class AlertDetail(AlertAnswer):
    comparison: Pair | None
    events: list[AlertEvent]


class AlertsView(ProjectView):
    needs = {"PATCH": Access.EDIT}

    @operation("list_alerts", {200: Page[AlertAnswer]}, query=AlertPageQuery)
    def get(self, request: Request) -> Response:
        """The project's alerts, newest first."""
        query, inventory = AlertPageQuery.read(request.query_params), Inventory(self.project)
        alerts = reads.alerts_of(self.project, query)
        return Response(
            page_of_rows(request, query, alerts, lambda one: reads.describe(one, self.origin, inventory))
        )

    @operation("triage_alerts", {200: Page[AlertAnswer]}, body=BulkDecision)
    def patch(self, request: Request) -> Response:
        """Set the state of several alerts, or add a note to them: all or none."""
        decision, inventory = read_body(request, BulkDecision), Inventory(self.project)
        wake_analysis(triage(decision.ids, self.project, decision, self.actor))
        alerts = reads.alerts_of(self.project).filter(id__in=decision.ids)
        return Response(Page([reads.describe(alert, self.origin, inventory) for alert in alerts], None))


class AlertView(ProjectView):
    needs = {"PATCH": Access.EDIT}

    @operation("get_alert", {200: AlertDetail})
    def get(self, request: Request, alert_id: int) -> Response:
        """An alert, with its comparison and the log of who did what."""
        return self._detail(alert_id)

    @operation("triage_alert", {200: AlertDetail}, body=Decision)
    def patch(self, request: Request, alert_id: int) -> Response:
        """Set an alert's state, or add a note. `accepted` and `dismissed` make the new level the baseline."""
        alert = get_object_or_404(reads.alerts_of(self.project), id=alert_id)
        wake_analysis(triage([alert.id], self.project, read_body(request, Decision), self.actor))
        return self._detail(alert_id)

    def _detail(self, alert_id: int) -> Response:
        alert, inventory = (
            get_object_or_404(reads.alerts_of(self.project), id=alert_id),
            Inventory(self.project),
        )
        answer = vars(reads.describe(alert, self.origin, inventory))
        return Response(
            AlertDetail(**answer, comparison=reads.pair_of(alert, inventory), events=reads.events_of(alert))
        )


urlpatterns = [*route("alerts/", AlertsView, "alerts"), *route("alerts/<id:alert_id>/", AlertView, "alert")]
