"""The explorer's page."""

from django.http import HttpResponse
from django.shortcuts import render
from django.utils.http import urlencode

from apps.dashboard.access import ProjectRequest, project_page
from apps.dashboard.charts.explorer import ExploreQuery, Explorer
from apps.dashboard.charts.facets import facets
from apps.dashboard.charts.model import Sheet


@project_page()
def page(request: ProjectRequest) -> HttpResponse:
    explorer = _explorer(request)
    context = {
        "explorer": explorer,
        "query": explorer.query,
        "unfiltered": urlencode(
            {name: value for name, value in request.GET.dict().items() if not name.startswith("tag.")}
        ),
        "main_metric": explorer.metrics[0] if len(explorer.metrics) == 1 else "Each workload's main",
        "facets": facets(explorer.catalogue.tags, explorer.query.tag),
        "shared": explorer.legend.shared,
        "sheet": explorer.sheet,
    }
    return render(request, "charts/explore.html", context)


def sheet(request: ProjectRequest) -> Sheet:
    return _explorer(request).sheet


def _explorer(request: ProjectRequest) -> Explorer:
    return Explorer(request.project, ExploreQuery.read_repeated(request.GET))
