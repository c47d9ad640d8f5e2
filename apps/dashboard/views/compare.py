"""The comparison's page. It takes the query of the API's `compare`."""

from typing import Any, Literal

from django.core.paginator import Page, Paginator
from django.http import HttpResponse, QueryDict
from django.shortcuts import render
from django.utils.http import urlencode

from apps.analysis.answers.pair import Pair, PairList
from apps.analysis.compare.comparing import Comparison, comparison_of
from apps.analysis.compare.pairing import Compared
from apps.analysis.effects.tag_effects import effects
from apps.analysis.metric_order import by_interest
from apps.analysis.queries import CompareQuery, PooledQuery
from apps.analysis.text.markdown import comparison_markdown
from apps.dashboard.access import ProjectRequest, project_page
from apps.dashboard.charts.catalogue import Catalogue
from apps.dashboard.charts.comparison import ComparisonCharts
from apps.dashboard.charts.curves import View
from apps.dashboard.charts.forest import forest, leading_effects
from apps.dashboard.charts.model import Sheet
from apps.dashboard.charts.picker import pickers
from apps.dashboard.charts.picks import family, unpacking_picks
from apps.dashboard.charts.sections import pair_id, sections
from apps.dashboard.workload_pages import WorkloadQuery, listing
from apps.inputs.validation import Id
from apps.projects.models import Project

# They make 50 lines on a chart.
PAIRS_PER_PAGE = 25
# Of one workload and metric, in all the pairs of a page. With more, they alone would not fit in 500 kB.
MAX_SWEEP_POINTS = 400


class ComparePageQuery(CompareQuery, WorkloadQuery):
    view: Literal["absolute", "relative"] = "absolute"
    y: Literal["linear", "log"] = "linear"
    page: Id = 1
    # Shows only the pair with this id.
    pair: str = ""


@project_page()
@unpacking_picks
def page(request: ProjectRequest) -> HttpResponse:
    query, catalogue = _read(request.project, request.GET)
    comparison = _compare(catalogue, query)
    pages = _page_of(comparison, query)
    shown = listing(list(pages), query)
    charts = ComparisonCharts(shown.pairs, catalogue)
    measured = catalogue.series(None, None).values()
    metrics = by_interest(series.metric for series in measured)
    metric = query.metric or next(iter([*(metric for _, metric in charts.leading), *metrics]), None)
    context = {
        "query": query,
        "catalogue": catalogue,
        "pickers": pickers(catalogue, {"baseline": query.baseline, "candidate": query.candidate}),
        "workloads": sorted({series.workload for series in measured}),
        "metrics": metrics,
        "swapped": _swapped(request),
        **_effects(request, query, metric, shown.pairs),
        "effects_metric": metric,
        "warnings": comparison.warnings,
        "pages": pages,
        "pairs": sections(shown.pairs),
        "listing": shown,
        "markdown": comparison_markdown(PairList([one.brief for one in pages], comparison.warnings)),
    }
    return render(request, "charts/compare.html", context | _results(shown.pairs, charts, query))


def sheet(project: Project, parameters: QueryDict) -> Sheet:
    query, catalogue = _read(project, parameters)
    comparison = _compare(catalogue, query)
    charts = ComparisonCharts(listing(list(_page_of(comparison, query)), query, whole=True).pairs, catalogue)
    return charts.sheet(View(query.view), query.y == "log", query.chart).warned(comparison.warnings)


def _read(project: Project, parameters: QueryDict) -> tuple[ComparePageQuery, Catalogue]:
    """A metric that was chosen for another workload gives way to those that this one has."""
    query = ComparePageQuery.read(parameters)
    catalogue = Catalogue.of(project, query.study)
    if (
        query.workload
        and query.metric in catalogue.metrics
        and not catalogue.series(query.workload, query.metrics)
    ):
        query = query.model_copy(update={"metric": None})
    return query, catalogue


def _compare(catalogue: Catalogue, query: CompareQuery) -> Comparison:
    return comparison_of(catalogue, query) if query.baseline or query.candidate else Comparison([], [])


def _page_of(comparison: Comparison, query: ComparePageQuery) -> "Page[Compared]":
    shown = [pair for pair in comparison.pairs if not query.pair or query.pair == pair_id(pair)]
    longest = max((int(pair.ranking.sizes.max(initial=1)) for pair in shown), default=1)
    return Paginator(shown, max(min(PAIRS_PER_PAGE, MAX_SWEEP_POINTS // longest), 1)).get_page(query.page)


def _results(pairs: list[Pair], charts: ComparisonCharts, query: ComparePageQuery) -> dict[str, Any]:
    """What all the pairs have in common is said once."""
    return {
        "same_change": all(pair.changed == pairs[0].changed for pair in pairs),
        "advice": list(dict.fromkeys(pair.next_run.sentence for pair in pairs if pair.next_run)),
        "sheet": charts.sheet(View(query.view), query.y == "log", query.chart),
        "charts": charts,
    }


def _effects(
    request: ProjectRequest, query: CompareQuery, metric: str | None, pairs: list[Pair]
) -> dict[str, Any]:
    asked = PooledQuery(
        workload=query.workload, metric=metric, tag=query.tag, last=query.last, study=query.study
    )
    changed = {(name, *values) for pair in pairs for name, values in pair.changed.items()}
    found, left_out = leading_effects(effects(request.project, asked).effects, changed)
    narrowing = family("tag", query.tag) | ({"study": query.study} if query.study else {})
    return {"forest": forest(found, narrowing), "effects_left_out": left_out}


def _swapped(request: ProjectRequest) -> str:
    other = {"baseline": "candidate", "candidate": "baseline"}
    parts = ((name.partition("."), value) for name, value in request.GET.dict().items() if name != "pair")
    return urlencode({other.get(side, side) + dot + rest: value for (side, dot, rest), value in parts})
