"""Sends two ticked runs or configurations on to their comparison, with the earlier one as the baseline."""

from urllib.parse import urlencode

from django.http import HttpResponse
from django.shortcuts import redirect

from apps.analysis.compare.selection import selecting
from apps.dashboard.access import ProjectRequest, project_page, route
from apps.dashboard.charts.catalogue import Catalogue
from apps.dashboard.charts.picks import family
from apps.inputs.errors import InputError
from apps.inputs.validation import Id
from apps.projects.models import Project
from apps.results.queries import Query


class Ticked(Query):
    run: list[Id] = []
    configuration: list[Id] = []


@project_page()
def pick(request: ProjectRequest) -> HttpResponse:
    ticked = Ticked.read(dict(request.GET.lists()))
    sides = _runs(request.project, ticked.run) + _configurations(request.project, ticked.configuration)
    if len(sides) != 2:
        raise InputError("Tick two runs, or two configurations, of this project to compare them.")
    query = urlencode(
        family("baseline", sides[0]) | family("candidate", sides[1]) | _study(request.project, ticked.run)
    )
    return redirect(f"{request.project.get_absolute_url()}compare/?{query}")


def _runs(project: Project, ids: list[int]) -> list[dict[str, str]]:
    return [{"run": str(run.id)} for run in project.runs.filter(id__in=ids).order_by("started_at", "id")]


def _study(project: Project, ids: list[int]) -> dict[str, str]:
    """Two runs of one study are compared within it."""
    names = set(project.runs.filter(id__in=ids).values_list("study__name", flat=True))
    return {"study": name} if len(names) == 1 and (name := names.pop()) else {}


def _configurations(project: Project, ids: list[int]) -> list[dict[str, str]]:
    catalogue = Catalogue(project)
    return [
        selecting(catalogue.selector(span.tags)) for span in catalogue.configurations({}) if span.id in ids
    ]


urlpatterns = [route("compare/ticked/", pick, "pick")]
