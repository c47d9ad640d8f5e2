"""The charts of a run's page and of an alert's, at addresses of their own."""

from collections.abc import Iterator

from django.http import HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, render

from apps.alerts.reads import alerts_of, compared_of
from apps.analysis.compare.stalls import each_stall_once
from apps.analysis.judgements import judgement_of
from apps.dashboard.access import ProjectRequest, project_page
from apps.dashboard.charts.catalogue import Catalogue
from apps.dashboard.charts.comparison import ComparisonCharts
from apps.dashboard.charts.model import Sheet
from apps.dashboard.charts.single_run import run_sheet
from apps.dashboard.charts.timelines import TimelineQuery, Timelines, reported_metrics
from apps.dashboard.workload_pages import Listing, WorkloadQuery, listing, run_listing
from apps.projects.models import Project
from apps.results.reads import get_run, warnings_of


def of_run(project: Project, parameters: QueryDict, id: int) -> Sheet:
    return _of_run(project, parameters, id, whole=True)[0]


def of_alert(project: Project, parameters: QueryDict, id: int) -> Sheet:
    return _of_alert(project, parameters, id, whole=True)[0]


def of_timelines(project: Project, parameters: QueryDict, id: int) -> Sheet:
    return _timelines(project, parameters, id).sheet()


def reports(project: Project, parameters: QueryDict, id: int) -> Iterator[list[object]]:
    return _timelines(project, parameters, id).rows()


@project_page()
def run_page(request: ProjectRequest, id: int) -> HttpResponse:
    sheet, shown = _of_run(request.project, request.GET, id, whole=False)
    return render(request, "charts/alone.html", _alone(f"Run {id}", "Charts", sheet) | {"listing": shown})


@project_page()
def alert_page(request: ProjectRequest, id: int) -> HttpResponse:
    sheet, shown = _of_alert(request.project, request.GET, id, whole=False)
    return render(request, "charts/alone.html", _alone(f"Alert {id}", "Charts", sheet) | {"listing": shown})


@project_page()
def timelines_page(request: ProjectRequest, id: int) -> HttpResponse:
    timelines = _timelines(request.project, request.GET, id)
    every = timelines.every
    context = {
        "query": timelines.query,
        "places": len(timelines.places),
        "workloads": list(dict.fromkeys(each.workload for each in every)),
        "metrics": reported_metrics(every),
        "levels": sorted({each.concurrency for each in every if each.concurrency is not None}),
    }
    return render(
        request, "charts/timelines.html", context | _alone(f"Run {id}", "Timelines", timelines.sheet())
    )


def _of_run(project: Project, parameters: QueryDict, id: int, whole: bool) -> tuple[Sheet, Listing]:
    run, query = get_run(project, id), WorkloadQuery.read(parameters)
    catalogue = Catalogue(project, run.study)
    judged = judgement_of(run, catalogue)
    shown = run_listing(catalogue, run, judged, query, whole=whole)
    if shown.pairs:
        sheet = ComparisonCharts(shown.pairs, catalogue).sheet(chart=query.chart)
    else:
        sheet = run_sheet(catalogue, run, shown.page.items, query.chart)
    return sheet.warned(each_stall_once(run, [*warnings_of(run), *judged.warnings])), shown


def _of_alert(project: Project, parameters: QueryDict, id: int, whole: bool) -> tuple[Sheet, Listing]:
    catalogue, query = Catalogue(project), WorkloadQuery.read(parameters)
    compared = compared_of(get_object_or_404(alerts_of(project), id=id), catalogue)
    shown = listing([compared] if compared else [], query, whole=whole)
    return ComparisonCharts(shown.pairs, catalogue).sheet(chart=query.chart), shown


def _timelines(project: Project, parameters: QueryDict, id: int) -> Timelines:
    query = TimelineQuery.read(parameters)
    baseline = get_run(project, query.baseline) if query.baseline and query.baseline != id else None
    return Timelines(get_run(project, id), baseline, query)


def _alone(owner: str, title: str, sheet: Sheet) -> dict[str, object]:
    return {"owner": owner, "title": title, "sheet": sheet, "away": True}
