"""The addresses of charts. Under each are `csv/`, `markdown/`, and `embed/` for another site's frame."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from urllib.parse import urlsplit

from csp.decorators import csp_replace
from django.http import Http404, HttpResponse, QueryDict
from django.shortcuts import render
from django.urls import URLPattern, resolve, reverse
from django.utils.http import content_disposition_header
from django.views.decorators.clickjacking import xframe_options_exempt

from apps.dashboard.access import ProjectRequest, View, origin, project_page, route
from apps.dashboard.charts.addresses import Address
from apps.dashboard.charts.export import csv_text, sheet_rows
from apps.dashboard.charts.model import Sheet
from apps.dashboard.charts.takeaways import figure_markdown
from apps.dashboard.views import bisections, compare, explore, history, run_charts
from apps.inputs.errors import InputError, quote
from apps.projects.models import Project


@dataclass(frozen=True)
class Source:
    """A page of charts. Its functions take the project, the query and the other parts of the path."""

    path: str
    page: View
    sheet: Callable[..., Sheet]
    # The rows of its CSV, where those are not results.
    rows: Callable[..., Iterable[Iterable[object]]] | None = None


SOURCES = {
    "explore": Source("explore/", explore.page, explore.sheet),
    "compare": Source("compare/", compare.page, compare.sheet),
    "history": Source("history/", history.page, history.sheet),
    "run-charts": Source("runs/<id:id>/charts/", run_charts.run_page, run_charts.of_run),
    "alert-charts": Source("alerts/<id:id>/charts/", run_charts.alert_page, run_charts.of_alert),
    "bisection": Source("bisections/<id:id>/", bisections.page, bisections.sheet, bisections.rows),
    "timelines": Source(
        "runs/<id:id>/timelines/", run_charts.timelines_page, run_charts.of_timelines, run_charts.reports
    ),
}


def sheet_at(project: Project, address: str) -> Sheet:
    """The charts at one of the project's addresses, for `{% chart figure away=True %}`. Raises InputError."""
    try:
        parts = urlsplit(address)
        found = resolve(parts.path.removesuffix("embed/"))
        if found.url_name not in SOURCES or found.kwargs.pop("project") != project.slug:
            raise Http404
        return _sheet(project, found.url_name, QueryDict(parts.query), found.kwargs)
    except InputError:
        raise
    except (Http404, ValueError):
        raise InputError(f"{quote(address)} is not the address of a chart of {project.slug}.") from None


def _address(project: Project, name: str, parameters: QueryDict, parts: dict[str, int]) -> Address:
    return Address.of(reverse(f"pages:{name}", kwargs={"project": project.slug, **parts}), parameters)


def _sheet(project: Project, name: str, parameters: QueryDict, parts: dict[str, int]) -> Sheet:
    return SOURCES[name].sheet(project, parameters, **parts).at(_address(project, name, parameters, parts))


def _routes(name: str, source: Source) -> list[URLPattern]:
    @project_page(takes_token=True)
    def as_csv(request: ProjectRequest, **parts: int) -> HttpResponse:
        project = request.project
        if source.rows:
            rows = source.rows(project, request.GET, **parts)
        else:
            rows = sheet_rows(_sheet(project, name, request.GET, parts))
        file = "-".join([project.slug, name, *map(str, parts.values())])
        headers = {"Content-Disposition": content_disposition_header(True, f"{file}.csv")}
        return HttpResponse(csv_text(rows), content_type="text/csv; charset=utf-8", headers=headers)

    @project_page(takes_token=True)
    def as_markdown(request: ProjectRequest, **parts: int) -> HttpResponse:
        figures = _sheet(request.project, name, request.GET, parts).figures
        text = "\n".join(figure_markdown(figure, origin(request)) for figure in figures)
        return HttpResponse(text, content_type="text/markdown; charset=utf-8")

    @project_page()
    @xframe_options_exempt
    @csp_replace({"frame-ancestors": ["*"]})  # type: ignore[arg-type]  # It knows no subclass of a request.
    def embedded(request: ProjectRequest, **parts: int) -> HttpResponse:
        # Even a member gets no frame of a private project: the site around it could be anyone's.
        if not request.project.public:
            raise Http404
        view = (request.project, name, request.GET, parts)
        return render(request, "charts/embed.html", {"sheet": _sheet(*view), "address": _address(*view)})

    return [
        route(source.path, source.page, name),
        route(f"{source.path}csv/", as_csv, f"{name}-csv"),
        route(f"{source.path}markdown/", as_markdown, f"{name}-markdown"),
        route(f"{source.path}embed/", embedded, f"{name}-embed"),
    ]


urlpatterns = [
    *(pattern for name, source in SOURCES.items() for pattern in _routes(name, source)),
    route("history/note/", history.note, "history-note"),
]
