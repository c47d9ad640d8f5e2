"""A bisection's page, and its part of its alert's."""

from collections.abc import Iterator
from dataclasses import dataclass

from django.http import HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, render

from apps.alerts.bisection.reads import BisectionAnswer, describe
from apps.alerts.bisection.trials import trials_of
from apps.alerts.models import Alert
from apps.dashboard.access import ProjectRequest, origin, project_page
from apps.dashboard.charts.addresses import Address
from apps.dashboard.charts.bisection import bisection_rows, bisection_sheet
from apps.dashboard.charts.model import Figure, Sheet
from apps.projects.models import Project
from apps.results.models import Bisection


@dataclass(frozen=True)
class Shown:
    answer: BisectionAnswer
    figures: list[Figure]


def shown(bisection: Bisection) -> Shown:
    trials = trials_of(bisection)
    figures = bisection_sheet(bisection, trials).at(Address(bisection.get_absolute_url())).figures
    return Shown(describe(bisection, "", trials), figures)


def of_alert(request: ProjectRequest, alert: Alert) -> dict[str, object]:
    """Its latest bisection that has runs, and the command that starts one."""
    latest = alert.bisections.exclude(runs_seen=0).order_by("-id").first()
    site = f"--url {origin(request)} --project {request.project.slug}"
    return {
        "bisection": latest and shown(latest),
        "bisect_command": f"sh runner.sh bisect {site} \\\n  --alert {alert.id} -- ./build-and-bench.sh",
    }


def sheet(project: Project, parameters: QueryDict, id: int) -> Sheet:
    bisection = get_object_or_404(project.bisections, id=id)
    return bisection_sheet(bisection, trials_of(bisection))


def rows(project: Project, parameters: QueryDict, id: int) -> Iterator[list[object]]:
    bisection = get_object_or_404(project.bisections, id=id)
    return bisection_rows(bisection, trials_of(bisection))


@project_page()
def page(request: ProjectRequest, id: int) -> HttpResponse:
    bisection = shown(get_object_or_404(request.project.bisections, id=id))
    return render(request, "dashboard/bisection.html", {"bisection": bisection, "alone": True})
