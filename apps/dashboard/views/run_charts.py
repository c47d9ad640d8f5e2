"""The charts of a run's page and of an alert's, at addresses of their own."""

from collections.abc import Iterator

from django.http import HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, render

from apps.alerts.reads import alerts_of, pair_of
from apps.analysis.judgements import judgement_of
from apps.dashboard.access import ProjectRequest, project_page
from apps.dashboard.charts.addresses import ChartQuery
from apps.dashboard.charts.catalogue import Catalogue
from apps.dashboard.charts.comparison import ComparisonCharts
from apps.dashboard.charts.model import Sheet
from apps.dashboard.charts.single_run import run_sheet
from apps.dashboard.charts.timelines import timeline_figures, timeline_rows
from apps.projects.models import Project
from apps.results.reads import get_run


def of_run(project: Project, parameters: QueryDict, id: int) -> Sheet:
    run, chart = get_run(project, id), ChartQuery.read(parameters).chart
    pair = judgement_of(run).comparison
    if pair and pair.workloads:
        return ComparisonCharts([pair], Catalogue(project)).sheet(chart=chart)
    return run_sheet(run, chart)


def of_alert(project: Project, parameters: QueryDict, id: int) -> Sheet:
    catalogue, chart = Catalogue(project), ChartQuery.read(parameters).chart
    pair = pair_of(get_object_or_404(alerts_of(project), id=id), catalogue)
    return ComparisonCharts([pair], catalogue).sheet(chart=chart) if pair else Sheet([])


def of_timelines(project: Project, parameters: QueryDict, id: int) -> Sheet:
    return Sheet(timeline_figures(get_run(project, id)))


def reports(project: Project, parameters: QueryDict, id: int) -> Iterator[list[object]]:
    return timeline_rows(get_run(project, id), parameters.get("workload"))


@project_page()
def run_page(request: ProjectRequest, id: int) -> HttpResponse:
    return _page(request, f"Run {id}", "Charts", of_run(request.project, request.GET, id))


@project_page()
def alert_page(request: ProjectRequest, id: int) -> HttpResponse:
    return _page(request, f"Alert {id}", "Charts", of_alert(request.project, request.GET, id))


@project_page()
def timelines_page(request: ProjectRequest, id: int) -> HttpResponse:
    return _page(request, f"Run {id}", "Timelines", of_timelines(request.project, request.GET, id))


def _page(request: ProjectRequest, owner: str, title: str, sheet: Sheet) -> HttpResponse:
    return render(
        request, "charts/alone.html", {"owner": owner, "title": title, "sheet": sheet, "away": True}
    )
