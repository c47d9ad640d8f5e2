"""The gate for CI: the verdict of a run or a commit as a status code, with a summary for the job's log."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from http import HTTPStatus
from typing import Annotated, Literal

from django.db.models import Min
from django.http import Http404, HttpResponse
from django.utils import timezone
from pydantic import Field
from rest_framework.request import Request
from rest_framework.response import Response

from apps.analysis.answers.pair import Pair
from apps.analysis.gate import reports
from apps.analysis.gate.rules import PASSED, STATUSES, WAITING, RunGate, gate_of_commit, gate_of_run
from apps.analysis.text import markdown
from apps.api.base import ProjectView, route
from apps.api.problems import problem
from apps.api.schema import operation
from apps.inputs.errors import quote
from apps.inputs.validation import Text
from apps.results.models import Run, RunVerdict
from apps.results.queries import Query
from apps.results.tags import ordered

# A client is asked to wait for a quarter of the time that the run has waited, within these bounds. A verdict
# then comes promptly, and `curl --retry 30` still outlasts a backlog of five minutes.
MIN_WAIT_S, MAX_WAIT_S, WAIT_SHARE = 1, 30, 0.25
# The most that the summary of a GitHub Actions job may hold.
MAX_MARKDOWN_BYTES = 2**20

_TEXT = "text/plain"
_SUMMARIES = {(int(status), kind): str for status in STATUSES for kind in (_TEXT, markdown.MEDIA_TYPE)}


class GateQuery(Query):
    format: Annotated[
        Literal["text", "markdown", "json"] | None,
        Field(description="By default text, or JSON if the Accept header prefers it."),
    ] = None
    strict: Annotated[bool, Field(description="422 also for missing results, or for no baseline.")] = False


class CommitGateQuery(GateQuery):
    commit: Annotated[Text, Field(description="The whole commit, as it was uploaded.")]


@dataclass(frozen=True)
class Gate:
    run: int
    url: str
    verdict: RunVerdict
    summary: str
    comparison: Pair | None


@dataclass(frozen=True)
class GatedRun:
    run: int
    url: str
    tags: dict[str, str]
    verdict: RunVerdict
    summary: str


@dataclass(frozen=True)
class GatedCommit:
    commit: str
    summary: str
    # Worst first.
    runs: list[GatedRun]


class GateView(ProjectView):
    @operation("gate", {200: Gate} | _SUMMARIES, query=GateQuery)
    def get(self, request: Request, run_id: int) -> Response | HttpResponse:
        """503 while pending, 422 if a benchmark or the analysis failed, 412 on a regression, else 200."""
        query = GateQuery.read(request.query_params)
        run = self.project.runs.select_related("configuration").filter(id=run_id).first()
        if run is None:
            raise Http404(f"This project has no run {run_id}.")
        gate, form = gate_of_run(run, strict=query.strict), query.format or _preferred(request)
        if form == "markdown":
            return _answer(form, reports.run_markdown(gate, self.origin), [gate])
        if form == "text":
            return _answer(form, reports.run_text(gate, self.origin), [gate])
        summary, url = reports.run_summary(gate), self.origin + run.get_absolute_url()
        if gate.status != PASSED:
            return _answer(form, summary, [gate])
        return Response(Gate(run.id, url, gate.verdict, summary, gate.judged.comparison))


class CommitGateView(ProjectView):
    @operation("gate_commit", {200: GatedCommit} | _SUMMARIES, query=CommitGateQuery)
    def get(self, request: Request) -> Response | HttpResponse:
        """One gate for a commit's latest runs: the first of 503, 422, 412 and 200 that any of them has."""
        query = CommitGateQuery.read(request.query_params)
        gate = gate_of_commit(self.project, query.commit, strict=query.strict)
        if gate is None:
            raise Http404(f"No run has the commit {quote(query.commit)}. Give it as it was uploaded.")
        form = query.format or _preferred(request)
        if form == "markdown":
            return _answer(form, reports.commit_markdown(gate, self.origin, MAX_MARKDOWN_BYTES), gate.runs)
        if form == "text" or gate.status != PASSED:
            return _answer(form, reports.commit_text(gate, self.origin), gate.runs)
        runs = [self._described(one, rank < reports.MAX_IN_FULL) for rank, one in enumerate(gate.runs)]
        return Response(GatedCommit(gate.commit, reports.commit_summary(gate), runs))

    def _described(self, gate: RunGate, in_full: bool) -> GatedRun:
        run = gate.run
        summary = reports.run_summary(gate) if in_full else f"{reports.outcome(gate).capitalize()}."
        url = self.origin + run.get_absolute_url()
        return GatedRun(run.id, url, ordered(run.configuration.tags), gate.verdict, summary)


def _preferred(request: Request) -> str:
    wanted = request.get_preferred_type([_TEXT, "application/json", "application/problem+json"])
    return "text" if wanted in (_TEXT, None) else "json"


def _answer(form: str, report: str, worst_first: Sequence[RunGate]) -> HttpResponse:
    status: HTTPStatus = worst_first[0].status
    headers = {"Retry-After": str(_wait_s(worst_first))} if status == WAITING else {}
    if form == "json":
        return problem(status, report, headers)
    kind = markdown.MEDIA_TYPE if form == "markdown" else _TEXT
    return HttpResponse(report, f"{kind}; charset=utf-8", status, headers=headers)


def _wait_s(gates: Sequence[RunGate]) -> int:
    waiting = Run.objects.filter(id__in=[gate.run.id for gate in gates if gate.status == WAITING])
    now = timezone.now()
    waited = (now - waiting.aggregate(since=Min("upload__received_at", default=now))["since"]) / timedelta(
        seconds=1
    )
    return int(min(max(round(WAIT_SHARE * waited), MIN_WAIT_S), MAX_WAIT_S))


urlpatterns = [
    *route("runs/<id:run_id>/gate/", GateView, "gate"),
    *route("gate/", CommitGateView, "commit-gate"),
]
