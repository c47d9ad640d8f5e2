"""The pages of charts. Each also gives its data as CSV, and its first chart to embed in another site."""

from collections.abc import Callable

from csp.decorators import csp_replace
from django.http import Http404, HttpResponse
from django.shortcuts import render
from django.urls import URLPattern, reverse
from django.utils.http import content_disposition_header
from django.views.decorators.clickjacking import xframe_options_exempt

from apps.dashboard.access import ProjectRequest, View, project_page, route
from apps.dashboard.charts.export import Export, csv_text
from apps.dashboard.charts.model import Sheet
from apps.dashboard.charts.timelines import timeline_rows
from apps.dashboard.views import compare, explore, history
from apps.results.reads import get_run


def _download(request: ProjectRequest, name: str, text: str) -> HttpResponse:
    headers = {"Content-Disposition": content_disposition_header(True, f"{request.project.slug}-{name}.csv")}
    return HttpResponse(text, content_type="text/csv; charset=utf-8", headers=headers)


@project_page(takes_token=True)
def timelines_csv(request: ProjectRequest, id: int) -> HttpResponse:
    rows = timeline_rows(get_run(request.project, id), request.GET.get("workload"))
    return _download(request, f"run-{id}-timelines", csv_text(rows))


def _routes(name: str, page: View, sheet_of: Callable[[ProjectRequest], Sheet]) -> list[URLPattern]:
    @project_page(takes_token=True)
    def as_csv(request: ProjectRequest) -> HttpResponse:
        return _download(request, name, Export(sheet_of(request).sweeps).csv())

    @project_page()
    @xframe_options_exempt
    @csp_replace({"frame-ancestors": ["*"]})  # type: ignore[arg-type]  # It knows no subclass of a request.
    def embedded(request: ProjectRequest) -> HttpResponse:
        # Even a member gets no frame of a private project: the site around it could be anyone's.
        if not request.project.public:
            raise Http404
        sheet = Sheet(sheet_of(request).figures[:1], [])
        whole = reverse(f"pages:{name}", args=[request.project.slug], query=request.GET)
        return render(request, "charts/embed.html", {"sheet": sheet, "embedded": whole})

    return [
        route(f"{name}/", page, name),
        route(f"{name}/csv/", as_csv, f"{name}-csv"),
        route(f"{name}/embed/", embedded, f"{name}-embed"),
    ]


urlpatterns = [
    *_routes("explore", explore.page, explore.sheet),
    *_routes("compare", compare.page, compare.sheet),
    *_routes("history", history.page, history.sheet),
    route("history/note/", history.note, "history-note"),
    route("runs/<id:id>/timelines/csv/", timelines_csv, "timelines-csv"),
]
