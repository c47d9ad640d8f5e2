"""The gate for CI: a run's verdict as a status code, with a summary to print in the job's log."""

from dataclasses import dataclass
from datetime import timedelta
from http import HTTPStatus
from typing import Annotated, Literal

from django.http import Http404, HttpResponse
from django.utils import timezone
from pydantic import Field
from rest_framework.request import Request
from rest_framework.response import Response

from apps.analysis.answers.pair import Pair
from apps.analysis.judgements import judgement_of
from apps.analysis.text import markdown
from apps.analysis.text.reports import pair_text
from apps.analysis.text.wording import verdict_name
from apps.api.base import ProjectView, route
from apps.api.problems import problem
from apps.api.schema import operation
from apps.results.models import Run, RunVerdict
from apps.results.queries import Query

# A client is asked to wait for a quarter of the time that the run has waited, within these bounds. A verdict
# then comes promptly, and `curl --retry 30` still outlasts a backlog of five minutes.
MIN_WAIT_S, MAX_WAIT_S, WAIT_SHARE = 1, 30, 0.25

_STATUSES = {
    RunVerdict.REGRESSION: HTTPStatus.PRECONDITION_FAILED,
    RunVerdict.FAILED: HTTPStatus.UNPROCESSABLE_ENTITY,
    RunVerdict.PENDING: HTTPStatus.SERVICE_UNAVAILABLE,
}
_WITHOUT_COMPARISON = {
    RunVerdict.PENDING: "It has not been judged yet.",
    RunVerdict.FAILED: "Its analysis failed; the server's log says why.",
}
_TEXT = "text/plain"
_SUMMARIES = {
    (int(status), kind): str for status in (200, *_STATUSES.values()) for kind in (_TEXT, markdown.MEDIA_TYPE)
}


class GateQuery(Query):
    format: Annotated[
        Literal["text", "markdown", "json"] | None,
        Field(description="By default text, or JSON if the Accept header prefers it."),
    ] = None


@dataclass(frozen=True)
class Gate:
    run: int
    url: str
    verdict: RunVerdict
    summary: str
    comparison: Pair | None


class GateView(ProjectView):
    @operation("gate", {200: Gate} | _SUMMARIES, query=GateQuery)
    def get(self, request: Request, run_id: int) -> Response | HttpResponse:
        """412 on a regression, 503 with Retry-After while pending, 422 if the analysis failed, else 200."""
        form = GateQuery.read(request.query_params).format or _preferred(request)
        run = (
            Run.objects.select_related("project", "configuration")
            .filter(project=self.project, id=run_id)
            .first()
        )
        if run is None:
            raise Http404(f"This project has no run {run_id}.")
        gate = _gate(run, self.origin)
        status = _STATUSES.get(gate.verdict, HTTPStatus.OK)
        headers = {"Retry-After": str(_wait_s(run))} if gate.verdict == RunVerdict.PENDING else {}
        if form == "json":
            return Response(gate) if status == HTTPStatus.OK else problem(status, gate.summary, headers)
        body, kind = (
            (_as_markdown(gate), markdown.MEDIA_TYPE) if form == "markdown" else (_as_text(gate), _TEXT)
        )
        return HttpResponse(body, f"{kind}; charset=utf-8", status, headers=headers)


def _preferred(request: Request) -> str:
    wanted = request.get_preferred_type([_TEXT, "application/json", "application/problem+json"])
    return "text" if wanted in (_TEXT, None) else "json"


def _gate(run: Run, origin: str) -> Gate:
    url = origin + run.get_absolute_url()
    verdict = RunVerdict(run.verdict) if run.analysed_at else RunVerdict.PENDING
    if verdict in _WITHOUT_COMPARISON:
        return Gate(run.id, url, verdict, _WITHOUT_COMPARISON[verdict], None)
    judged = judgement_of(run)
    pair = judged.comparison
    summary = pair.sentence if pair else " ".join(warning.message for warning in judged.warnings)
    return Gate(run.id, url, verdict, summary, pair)


def _wait_s(run: Run) -> int:
    received_at = Run.objects.values_list("upload__received_at", flat=True).get(id=run.id)
    waited = (timezone.now() - received_at) / timedelta(seconds=1)
    return min(max(round(WAIT_SHARE * waited), MIN_WAIT_S), MAX_WAIT_S)


def _as_text(gate: Gate) -> str:
    title = f"Run {gate.run}: {verdict_name(gate.verdict)}."
    if gate.verdict == RunVerdict.PENDING:
        return f"{title}\n"
    report = pair_text(gate.comparison) if gate.comparison else f"{gate.summary}\n"
    return f"{title}\n{report}{gate.url}\n"


def _as_markdown(gate: Gate) -> str:
    plain = f"**{verdict_name(gate.verdict).capitalize()}.** {markdown.escape(gate.summary)}\n"
    report = markdown.pair_markdown(gate.comparison) if gate.comparison else plain
    return f"{report}\n[Run {gate.run}]({gate.url})\n"


urlpatterns = route("runs/<id:run_id>/gate/", GateView, "gate")
