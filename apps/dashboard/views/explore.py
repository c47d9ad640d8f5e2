"""The explorer's page."""

from django.http import HttpResponse, QueryDict
from django.shortcuts import render
from django.utils.http import urlencode

from apps.dashboard.access import ProjectRequest, project_page
from apps.dashboard.charts.explorer import ExploreQuery, Explorer
from apps.dashboard.charts.facets import facets
from apps.dashboard.charts.model import Sheet
from apps.projects.models import Project


@project_page()
def page(request: ProjectRequest) -> HttpResponse:
    query = ExploreQuery.read_repeated(request.GET)
    explorer = Explorer.of(request.project, query.model_copy(update={"page": query.page or 1}))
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


def sheet(project: Project, parameters: QueryDict) -> Sheet:
    return Explorer.of(project, ExploreQuery.read_repeated(parameters)).sheet
