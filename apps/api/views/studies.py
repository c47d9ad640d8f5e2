"""Studies, and their reports."""

from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Literal

from django.http import HttpResponse
from pydantic import Field
from rest_framework.request import Request
from rest_framework.response import Response

from apps.api.base import ProjectView, route
from apps.api.bodies import read_body
from apps.api.paging import Page, PageQuery, page_of_rows
from apps.api.schema import operation
from apps.dashboard.studies.reports import report_response
from apps.judging.studies import RunsFate, delete_study
from apps.projects.access import Access
from apps.results.models import Study
from apps.results.queries import Query
from apps.results.studies import NewStudy, StudyChange, change_study, create_study, get_study, studies_of
from apps.worker.dispatch import wake_analysis


@dataclass(frozen=True)
class StudyAnswer:
    name: str
    url: str
    title: str
    text: str
    created_at: datetime
    runs: int


class DeletionQuery(Query):
    runs: Annotated[
        RunsFate | None,
        Field(description="What becomes of its runs. Without it, a study that has any is a 409."),
    ] = None


class ReportQuery(Query):
    format: Annotated[
        Literal["html", "markdown"], Field(description="Markdown comes in a ZIP, with its pictures.")
    ] = "html"


class _StudyView(ProjectView):
    def described(self, study: Study) -> StudyAnswer:
        runs = study.run_count if hasattr(study, "run_count") else study.runs.count()
        url = self.origin + study.get_absolute_url()
        return StudyAnswer(study.name, url, study.title, study.text, study.created_at, runs)


class StudiesView(_StudyView):
    needs = {"POST": Access.EDIT}

    @operation("list_studies", {200: Page[StudyAnswer]}, query=PageQuery)
    def get(self, request: Request) -> Response:
        """Studies, newest first."""
        query = PageQuery.read(request.query_params)
        return Response(page_of_rows(request, query, studies_of(self.project), self.described))

    @operation("create_study", {201: StudyAnswer}, body=NewStudy)
    def post(self, request: Request) -> Response:
        """Begin a study that has no runs yet. An upload with the field `study` makes one too."""
        return Response(self.described(create_study(self.project, read_body(request, NewStudy))), status=201)


class StudyView(_StudyView):
    needs = {"PATCH": Access.EDIT}

    @operation("get_study", {200: StudyAnswer})
    def get(self, request: Request, name: str) -> Response:
        """A study. `runs/?study=NAME` lists its runs."""
        return Response(self.described(get_study(self.project, name)))

    @operation("change_study", {200: StudyAnswer}, body=StudyChange)
    def patch(self, request: Request, name: str) -> Response:
        """Change its title or its text."""
        change_study(get_study(self.project, name), read_body(request, StudyChange))
        return self.get(request, name)

    @operation("delete_study", {204: None}, query=DeletionQuery)
    def delete(self, request: Request, name: str) -> Response:
        """Delete a study, and either delete its runs or move them into the history."""
        fate = DeletionQuery.read(request.query_params).runs
        wake_analysis(delete_study(get_study(self.project, name), fate))
        return Response(status=204)


class ReportView(ProjectView):
    @operation("get_report", {(200, "text/html"): str, (200, "application/zip"): bytes}, query=ReportQuery)
    def get(self, request: Request, name: str) -> HttpResponse:
        """One file with the study's text, charts, configurations and method, which opens with no server."""
        form = ReportQuery.read(request.query_params).format
        return report_response(get_study(self.project, name), self.origin, form)


urlpatterns = [
    *route("studies/", StudiesView, "studies"),
    *route("studies/<str:name>/", StudyView, "study"),
    *route("studies/<str:name>/report/", ReportView, "report"),
]
