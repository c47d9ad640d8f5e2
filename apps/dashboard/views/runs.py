"""The list of runs, a run's page, and its raw log."""

from dataclasses import dataclass, replace
from urllib.parse import urlencode

from django.http import HttpResponse
from django.shortcuts import render
from django.utils.html import escape

from apps.alerts.reads import AlertQuery, alerts_of
from apps.analysis.compare.stalls import each_stall_once
from apps.analysis.judgements import judgement_of
from apps.analysis.pins import pinned_runs, pins_of
from apps.analysis.text.markdown import pair_markdown
from apps.dashboard.access import ProjectRequest, project_page, route
from apps.dashboard.charts.catalogue import Catalogue
from apps.dashboard.charts.facets import shared_tags
from apps.dashboard.charts.picks import unpacking_picks
from apps.dashboard.filters import choice_filter, name_filter, state_filter, tag_filters
from apps.dashboard.result_tables import page_of_points, result_tables
from apps.dashboard.search import RunSearch, search_runs
from apps.dashboard.views.pending import count_pending
from apps.dashboard.workload_pages import WorkloadQuery, run_listing
from apps.formats.source import Source
from apps.projects.access import Access
from apps.results import reads
from apps.results.attachments import attachments_of
from apps.results.models import RunVerdict
from apps.results.raw import raw_files

RUNS_A_PAGE = 50
# Of HTML, which keeps the page within 500 kB.
LOG_BYTES = 450_000


@dataclass(frozen=True)
class LogFile:
    name: str
    size: int
    text: str
    whole: bool


@project_page()
@unpacking_picks
def run_list(request: ProjectRequest) -> HttpResponse:
    project = request.project
    query = RunSearch.read({"limit": RUNS_A_PAGE} | request.GET.dict())
    runs, cursor = search_runs(project, query)
    listed = project.configurations.order_by("id")
    if query.study:
        listed = listed.filter(id__in=project.runs.filter(study__name=query.study).values("configuration"))
    configurations = list(listed.values_list("tags", flat=True))
    studies = project.studies.order_by("-id").values_list("name", flat=True)
    context = {
        "q": query.q,
        "runs": runs,
        "cursor": cursor,
        "listing": urlencode(
            {name: value for name, value in request.GET.dict().items() if value and name != "cursor"}
        ),
        "pinned": pinned_runs(project),
        "pending": count_pending(project),
        "shared_tags": shared_tags(configurations) if len(configurations) > 1 else {},
        "filters": [
            choice_filter("verdict", RunVerdict.choices, query.verdict),
            state_filter(query.excluded, query.pinned),
            *([name_filter("study", studies, query.study)] if studies else []),
            *tag_filters(configurations, query.tag),
        ],
    }
    return render(request, "dashboard/runs.html", context)


@project_page()
def run_page(request: ProjectRequest, id: int) -> HttpResponse:
    project, run = request.project, reads.get_run(request.project, id)
    catalogue, query = Catalogue(project, run.study), WorkloadQuery.among(request.GET)
    judged = judgement_of(run, catalogue)
    pair, warnings = judged.brief, each_stall_once(run, [*reads.warnings_of(run), *judged.warnings])
    series = catalogue.series_of(run)
    if query.q:
        series = {id_: key for id_, key in series.items() if query.matches(key.workload, key.metric)}
    page, series_ids = page_of_points(series, request.GET.get("page"))
    context = {
        "run": run,
        "judged": judged,
        "pair": pair,
        "markdown": pair and pair_markdown(replace(pair, warnings=warnings)),
        "warnings": warnings,
        "alerts": alerts_of(project, AlertQuery.read({"run": run.id})),
        "page": page,
        "listing": run_listing(catalogue, run, judged, query),
        "catalogue": catalogue,
        "tables": result_tables(reads.results_of(run, series_ids)),
        "selector": catalogue.selector(run.configuration.tags),
        "pin": pins_of(project).filter(run=run).first(),
        "pinned": pinned_runs(project),
        "attachments": attachments_of(run),
        "notes": run.notes.order_by("id"),
    }
    return render(request, "dashboard/run.html", context)


@project_page(Access.FILES)
def log_page(request: ProjectRequest, id: int) -> HttpResponse:
    run = reads.get_run(request.project, id)
    files = raw_files(run)
    shown = [_log_file(file, LOG_BYTES // len(files)) for file in files]
    return render(request, "dashboard/log.html", {"run": run, "files": shown})


def _log_file(file: Source, room: int) -> LogFile:
    start = file.text[:room]
    while (size := len(escape(start).encode())) > room:
        start = start[: len(start) * room // size]
    text = "" if "\0" in start else start
    return LogFile(file.name, len(file.data), text, whole=len(text) == len(file.text))


urlpatterns = [
    route("runs/", run_list, "runs"),
    route("runs/<id:id>/", run_page, "run"),
    route("runs/<id:id>/log/", log_page, "log"),
]
