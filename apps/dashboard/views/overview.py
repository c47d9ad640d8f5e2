"""A project's overview: what needs attention, then each configuration, then the latest runs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from django.core.paginator import Paginator
from django.db.models import OuterRef, Q, Subquery
from django.http import HttpResponse
from django.shortcuts import render

from apps.alerts.models import ACTIVE
from apps.alerts.reads import alerts_of, describe
from apps.alerts.unwatched import anything_watched, unwatched_branches
from apps.dashboard.access import ProjectRequest, origin, project_page, route
from apps.dashboard.charts.catalogue import Catalogue
from apps.dashboard.charts.facets import shared_tags
from apps.dashboard.commands import curl_line
from apps.dashboard.search import RunSearch, SearchText, search_configurations, search_runs
from apps.dashboard.trends import Trend, trends
from apps.dashboard.views.pending import count_pending
from apps.projects.models import Project
from apps.results.models import Run
from apps.results.queries import Query
from apps.results.spans import Span
from apps.results.studies import studies_of
from apps.results.tags import Tags
from apps.stats.samples import SeriesKey

# Each list is cut so that the next one starts near the first screen.
ALERTS_SHOWN = 5
BRANCHES_SHOWN = 3
CONFIGURATIONS_A_PAGE = 15
STUDIES_SHOWN = 3
RUNS_SHOWN = 10


class OverviewQuery(Query):
    q: SearchText = ""
    page: int = 1


@dataclass(frozen=True)
class Row:
    """A configuration, by its latest run."""

    latest: Run
    trend: Trend | None
    # The tags that name it to other pages.
    selector: Tags


@project_page()
def overview(request: ProjectRequest) -> HttpResponse:
    project = request.project
    # Links from elsewhere bring parameters of their own, such as utm_source.
    query = OverviewQuery.read({name: request.GET.get(name, "") for name in OverviewQuery.model_fields})
    if not project.runs.exists():
        return render(request, "dashboard/first_steps.html", {"curl": curl_line(request)})
    catalogue, alerting = Catalogue(project), _alerting(project)
    found = search_configurations(catalogue.configurations({}), query.q)
    found.sort(key=lambda span: (span.id in alerting, span.latest), reverse=True)
    page = Paginator(found, CONFIGURATIONS_A_PAGE).get_page(query.page)
    # One study may bring thousands of runs, which would push the history's out of the list.
    among = Q() if query.q or not found else Q(study=None)
    runs, _ = search_runs(project, RunSearch.read({"q": query.q, "limit": RUNS_SHOWN}), among)
    alerts = alerts_of(project).filter(state__in=ACTIVE)
    home = origin(request) + project.get_absolute_url()
    context = {
        "q": query.q,
        "pending": count_pending(project),
        "alerts": [
            describe(alert, "", catalogue) for alert in alerts.order_by("-state", "-id")[:ALERTS_SHOWN]
        ],
        "watched": anything_watched(project),
        "unwatched": unwatched_branches(project)[:BRANCHES_SHOWN],
        "page": page,
        "rows": _rows(catalogue, page, alerting),
        "shared_tags": shared_tags(catalogue.tags) if len(catalogue.tags) > 1 else {},
        "runs": runs,
        "studies": [] if query.q else studies_of(project).defer("text")[:STUDIES_SHOWN],
        "badge_markdown": f"[![benchmarks]({home}badge.svg)]({home})",
    }
    return render(request, "dashboard/overview.html", context)


def _alerting(project: Project) -> dict[int, SeriesKey]:
    """The worst series of each configuration that has an open regression."""
    alerts = project.alerts.filter(state__in=ACTIVE).order_by("id")
    return {
        configuration_id: SeriesKey(*(worst[name] for name in SeriesKey._fields))
        for configuration_id, worst in alerts.values_list("configuration_id", "worst")
        if worst
    }


def _rows(catalogue: Catalogue, shown: Sequence[Span], alerting: Mapping[int, SeriesKey]) -> list[Row]:
    latest = _latest_runs(catalogue.project, shown)
    return [
        Row(run, trend, catalogue.selector(run.configuration.tags))
        for run, trend in zip(latest, trends(catalogue.project, latest, alerting), strict=True)
    ]


def _latest_runs(project: Project, shown: Sequence[Span]) -> list[Run]:
    """Of the main branch where a configuration has any, so that a pull request does not speak for it."""
    main = Run.objects.filter(configuration=OuterRef("pk"), excluded=False, branch__in=project.main_branches)
    newest = Subquery(main.order_by("-started_at", "-id").values("id")[:1])
    of_main = dict(
        project.configurations.filter(id__in=[span.id for span in shown]).values_list("id", newest)
    )
    ids = [of_main.get(span.id) or span.latest.run_id for span in shown]
    found = Run.objects.filter(id__in=ids).select_related("configuration", "layout", "judgement")
    return sorted(found.defer("judgement__figures"), key=lambda run: ids.index(run.id))


urlpatterns = [route("", overview, "overview")]
