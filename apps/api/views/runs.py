"""Reading runs."""

from dataclasses import dataclass

from rest_framework.request import Request
from rest_framework.response import Response

from apps.api.base import ProjectView, route
from apps.api.paging import Page, next_url
from apps.api.schema import operation
from apps.api.views.upload import UploadView
from apps.formats.model import Notice
from apps.results import reads
from apps.results.reads import Result, RunQuery, RunSummary


@dataclass(frozen=True)
class RunDetail(RunSummary):
    results: list[Result]
    warnings: list[Notice]


class RunsView(UploadView):
    @operation("list_runs", {200: Page[RunSummary]}, query=RunQuery)
    def get(self, request: Request) -> Response:
        """Runs, newest first."""
        query = RunQuery.read(request.query_params)
        runs, cursor = reads.page_of_runs(reads.filter_runs(self.project, query), query)
        origin = self.origin
        return Response(
            Page([reads.summarise(run, origin) for run in runs], cursor and next_url(request, cursor))
        )


class RunView(ProjectView):
    @operation("get_run", {200: RunDetail})
    def get(self, request: Request, id: int) -> Response:
        """A run with its results, and its comparison with its baseline."""
        run = reads.get_run(self.project, id)
        return Response(
            RunDetail(
                **vars(reads.summarise(run, self.origin)),
                results=reads.results_of(run),
                warnings=reads.warnings_of(run),
            )
        )


urlpatterns = [*route("runs/", RunsView, "runs"), *route("runs/<id:id>/", RunView, "run")]
