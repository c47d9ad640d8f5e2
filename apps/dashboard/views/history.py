"""The page of one series' history."""

from django.http import HttpResponse
from django.shortcuts import render
from django.utils.http import urlencode

from apps.dashboard.access import ProjectRequest, project_page
from apps.dashboard.charts.catalogue import Catalogue, Option
from apps.dashboard.charts.history import events
from apps.dashboard.charts.model import Sheet
from apps.dashboard.charts.picks import family, unpacking_picks
from apps.dashboard.charts.trend import Trend, TrendQuery
from apps.results.tags import Tags

LIMITS = (100, 1000, 10_000)


@project_page()
@unpacking_picks
def page(request: ProjectRequest) -> HttpResponse:
    trend = _trend(request)
    catalogue, history = trend.catalogue, trend.history

    def option(tags: Tags) -> Option:
        return Option(urlencode(family("tag", catalogue.selector(tags))), catalogue.label(tags))

    context = {
        "trend": trend,
        "query": trend.query,
        "choice": trend.choice,
        "history": history,
        "sheet": trend.sheet,
        "events": events(history, trend.alerts),
        "configurations": [option(tags) for tags in reversed(catalogue.tags)],
        "configuration": history.series and option(history.series.tags),
        "limits": sorted({*LIMITS, trend.query.limit}),
    }
    return render(request, "charts/history.html", context)


def sheet(request: ProjectRequest) -> Sheet:
    return _trend(request).sheet


def _trend(request: ProjectRequest) -> Trend:
    return Trend(Catalogue(request.project), TrendQuery.read(request.GET))
