"""The page of one series' history."""

from django.http import HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.http import urlencode
from django.views.decorators.http import require_POST

from apps.alerts.models import ACTIVE
from apps.dashboard.access import ProjectRequest, project_page
from apps.dashboard.charts.addresses import Address
from apps.dashboard.charts.catalogue import Catalogue, Option
from apps.dashboard.charts.history import MAX_EVENTS, events
from apps.dashboard.charts.model import Sheet
from apps.dashboard.charts.picks import family, unpacking_picks
from apps.dashboard.charts.trend import Trend, TrendQuery, series_query
from apps.inputs.validation import Id
from apps.projects.access import Access
from apps.projects.models import Project
from apps.results.notes import NewNote, add_note
from apps.results.queries import Query
from apps.results.tags import Tags

LIMITS = (100, 1000, 10_000)


class _RunNote(NewNote, Query):
    run: Id


@project_page()
@unpacking_picks
def page(request: ProjectRequest) -> HttpResponse:
    if not request.GET and (alerted := _latest_alerted(request.project)):
        return redirect(f"{request.path}?{alerted}")
    trend = _trend(request.project, request.GET)
    catalogue, history = trend.catalogue, trend.history

    def option(tags: Tags) -> Option:
        return Option(urlencode(family("tag", catalogue.exact(tags))), catalogue.label(tags))

    listed = [option(tags) for tags in reversed(catalogue.newest_tags)]
    chosen = [option(trend.configuration.tags)] if trend.configuration else []
    every = events(history, trend.alerts, trend.shown)
    context = {
        "trend": trend,
        "query": trend.query,
        "choice": trend.choice,
        "history": history,
        "sheet": trend.sheet.at(Address.of(request.path, request.GET)),
        "events": every[:MAX_EVENTS],
        "earlier": {"to": str(every[MAX_EVENTS].point.run)} if len(every) > MAX_EVENTS else None,
        "configurations": list(dict.fromkeys([*listed, *chosen])),
        "chosen": chosen,
        "limits": sorted({*LIMITS, trend.query.limit}),
    }
    return render(request, "charts/history.html", context)


@project_page(Access.EDIT)
@require_POST
def note(request: ProjectRequest) -> HttpResponse:
    """Adds a note, and returns to the history whose query it was posted with."""
    given = _RunNote.read({name: request.POST.get(name, "") for name in _RunNote.model_fields})
    add_note(get_object_or_404(request.project.runs, id=given.run), given, request.user.get_username())
    return redirect(reverse("pages:history", args=[request.project.slug], query=request.GET))


def sheet(project: Project, parameters: QueryDict) -> Sheet:
    return _trend(project, parameters).sheet


def _latest_alerted(project: Project) -> str | None:
    """With nothing asked for, the series of the latest alert that is still active is the one to see."""
    alerts = project.alerts.filter(state__in=ACTIVE, worst__isnull=False).select_related("configuration")
    if not (alert := alerts.order_by("-id").first()) or not alert.worst:
        return None
    place = (alert.worst[part] for part in ("workload", "metric", "concurrency"))
    return series_query(Catalogue(project).on(alert.branch), alert.configuration.tags, *place)


def _trend(project: Project, parameters: QueryDict) -> Trend:
    query = TrendQuery.read(parameters)
    return Trend(Catalogue(project).on(query.branch), query)
