"""A project's status badge, for a README."""

from dataclasses import dataclass

from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import cache_control

from apps.alerts.models.alert import ACTIVE, AlertKind
from apps.alerts.unwatched import anything_watched, unwatched_branches
from apps.analysis.text.wording import counted
from apps.dashboard.access import ProjectRequest, project_page, route
from apps.projects.models import Project

# The mean width of a character of 11 px Verdana; the text is then stretched to fit exactly.
CHARACTER_PX = 6.4
RED, AMBER, GREEN, GREY = "#b5350b", "#805600", "#046b7c", "#5a6373"


@dataclass(frozen=True)
class Status:
    text: str
    colour: str

    @property
    def width(self) -> int:
        return round(len(self.text) * CHARACTER_PX)


def status_of(project: Project) -> Status:
    kinds = list(project.alerts.filter(state__in=ACTIVE).values_list("kind", flat=True))
    if regressions := kinds.count(AlertKind.REGRESSION):
        return Status(counted(regressions, "regression"), RED)
    if kinds:
        return Status("silent", AMBER)
    if not anything_watched(project):
        return Status("not watched" if project.runs.exists() else "no runs", GREY)
    if branches := len(unwatched_branches(project)):
        return Status(
            "a branch is not watched" if branches == 1 else f"{branches} branches are not watched", GREY
        )
    return Status("no regressions", GREEN)


@project_page()
# GitHub's image proxy keeps a badge for days unless it is told this.
@cache_control(no_cache=True)
def badge(request: ProjectRequest) -> HttpResponse:
    return render(request, "dashboard/badge.svg", {"status": status_of(request.project)}, "image/svg+xml")


urlpatterns = [route("badge.svg", badge, "badge")]
