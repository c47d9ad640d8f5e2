"""Charts for any page: `{% load charts %}`, with `{% chart_assets %}` in its head."""

from collections.abc import Iterable, Mapping
from dataclasses import fields
from operator import attrgetter
from typing import Any

from django.http import QueryDict
from django.template import Library, RequestContext
from django.urls import reverse
from django.utils.html import format_html, format_html_join
from django.utils.safestring import mark_safe
from pydantic_core import to_json

from apps.analysis.answers.pair import Pair
from apps.analysis.text.reports import summary_lines
from apps.analysis.text.sentences import extreme_point, worst_first
from apps.dashboard.access import origin
from apps.dashboard.charts.addresses import Address
from apps.dashboard.charts.catalogue import Catalogue
from apps.dashboard.charts.comparison import ComparisonCharts
from apps.dashboard.charts.heat_map import heat_map
from apps.dashboard.charts.model import Figure, Look, Plot, Point, Sheet
from apps.dashboard.charts.sections import Section
from apps.dashboard.charts.single_run import run_sheet
from apps.dashboard.charts.takeaways import figure_frame, figure_markdown
from apps.dashboard.charts.timelines import TimelineQuery, Timelines, timeline_runs
from apps.dashboard.charts.trend import Trend, TrendQuery, series_query
from apps.results.models import Configuration, Run
from apps.results.reads import get_run

register = Library()
register.filter(summary_lines)
register.filter("under", Address.under)

# Fewer runs show no more than the comparison beside them does.
_LEAST_HISTORY = 4
# On the page of a run or a comparison. The rest are a link away.
_MOST_TIMELINES = 4
_POINT_VALUES = attrgetter(*(field.name for field in fields(Point)))


@register.inclusion_tag("charts/parts/assets.html")
def chart_assets() -> dict[str, Any]:
    return {}


@register.inclusion_tag("charts/parts/figure.html", takes_context=True)
def chart(
    context: RequestContext,
    figure: Figure,
    own_legend: bool = True,
    away: bool = False,
    embedded: bool = False,
) -> dict[str, Any]:
    """One figure of `Sheet.at`. `away` from its page, it says what that page would: its tags and remarks."""
    request, project = context.request, context["project"]
    return {
        "project": project,
        "can_edit": context.get("can_edit"),
        "figure": figure,
        "plot": figure.plot,
        "own_legend": own_legend,
        "away": away or embedded,
        "embedded": embedded,
        # A zoom stays within the frame.
        "part": "embed/" if embedded else "",
        "enlarged": context.get("alone") and request.path == figure.address.path,
        "markdown": figure_markdown(figure, origin(request)),
        "frame": figure_frame(figure, origin(request)) if project.public else "",
    }


@register.inclusion_tag("charts/parts/sheet.html", takes_context=True)
def page_charts(context: RequestContext, sheet: Sheet) -> dict[str, Any]:
    """The charts that the page's own address stands for."""
    return _sheet(context, _warned(context, sheet), Address.of(context.request.path, context.request.GET))


@register.inclusion_tag("charts/parts/sheet.html", takes_context=True)
def pair_charts(context: RequestContext, pair: Pair) -> dict[str, Any]:
    """On the page of a run or an alert."""
    sheet = ComparisonCharts([pair], _catalogue(context)).sheet()
    return _sheet(context, _warned(context, sheet), Address(f"{context.request.path}charts/"))


@register.inclusion_tag("charts/parts/sheet.html", takes_context=True)
def run_charts(context: RequestContext, run: Run, names: Iterable[tuple[str, str]]) -> dict[str, Any]:
    sheet = _warned(context, run_sheet(_catalogue(context), run, names, {}))
    return _sheet(context, sheet, Address(f"{run.get_absolute_url()}charts/"))


@register.inclusion_tag("charts/parts/sheet.html", takes_context=True)
def history_chart(
    context: RequestContext, configuration: Configuration, workload: str, metric: str, concurrency: int | None
) -> dict[str, Any]:
    catalogue = _of_history(context)
    query = QueryDict(series_query(catalogue, configuration.tags, workload, metric, concurrency))
    trend = Trend(catalogue, TrendQuery.read(query))
    sheet = trend.sheet if len(trend.history.points) >= _LEAST_HISTORY else Sheet([])
    return _sheet(context, sheet, Address.of(reverse("pages:history", args=[catalogue.project.slug]), query))


@register.inclusion_tag("charts/parts/timelines.html", takes_context=True)
def run_timelines(context: RequestContext, run: Run, pair: Pair | None) -> dict[str, Any]:
    return _timelines(context, timeline_runs([pair]) if pair else [(run.id, None)], {})


@register.inclusion_tag("charts/parts/timelines.html", takes_context=True)
def pair_timelines(
    context: RequestContext, sections: Iterable[Section], workload: str | None
) -> dict[str, Any]:
    couples = timeline_runs([section.pair for section in sections])
    return _timelines(context, couples, {"workload": workload} if workload else {})


@register.inclusion_tag("charts/parts/heat_map.html", takes_context=True)
def pair_heat_map(context: RequestContext, pair: Pair) -> dict[str, Any]:
    catalogue = _of_history(context)
    page = "pages:explore" if catalogue.study else "pages:history"
    return {"map": heat_map(pair, catalogue), "history": reverse(page, args=[catalogue.project.slug])}


@register.inclusion_tag("charts/parts/changes.html")
def pair_table(pair: Pair) -> dict[str, Any]:
    return {"rows": [(result, extreme_point(result)) for result in worst_first(pair.workloads)]}


@register.inclusion_tag("charts/parts/switch.html")
def switch(name: str, label: str, chosen: str, **options: str) -> dict[str, Any]:
    """Radio buttons. The first option is the default, which stays out of the address."""
    default = next(iter(options))
    rows = [("" if value == default else value, text, value == chosen) for value, text in options.items()]
    return {"name": name, "label": label, "options": rows}


@register.simple_tag(takes_context=True)
def keep(context: RequestContext, *names: str) -> str:
    """Carries parameters that have no control over to the form's next address."""
    given = ((name, context.request.GET[name]) for name in names if name in context.request.GET)
    return format_html_join("", '<input type="hidden" name="{}" value="{}">', given)


@register.simple_tag(takes_context=True)
def keep_all_but(context: RequestContext, *names: str) -> str:
    return keep(context, *(name for name in context.request.GET if name not in names))


@register.simple_block_tag
def folded(content: str, wanted: bool) -> str:
    """For the content of a closed <details>: frontend/src/site/folded.ts makes its elements when it opens."""
    return format_html("<noscript data-folded>{}</noscript>", content) if wanted else content


@register.filter
def plot_script(plot: Plot) -> str:
    """Each point as a list of its fields' values, so that a large page does not repeat their names."""
    lines = [vars(line) | {"points": list(map(_POINT_VALUES, line.points))} for line in plot.lines]
    text = to_json(vars(plot) | {"lines": lines}, inf_nan_mode="null").decode()
    # Nothing within a script element is markup unless it starts with "<".
    return format_html('<script type="application/json">{}</script>', mark_safe(text.replace("<", r"\u003c")))


@register.filter
def changed(address: Address, changes: Mapping[str, str | None]) -> Address:
    return address.changed(changes)


@register.filter
def look_json(look: Look) -> str:
    return to_json(look).decode()


def _catalogue(context: RequestContext) -> Catalogue:
    """The page's own, if it has one: a tag in a loop must not read it each time."""
    return context.get("catalogue") or Catalogue(context["project"])


def _of_history(context: RequestContext) -> Catalogue:
    """Of the tracked branch that the page is about. Any other branch has the main one's history behind it."""
    catalogue, run = _catalogue(context), context.get("run")
    branch = run.branch if run else context.request.GET.get("candidate.branch", "")
    return catalogue.on(branch) if catalogue.project.tracks_branch(branch) else catalogue


def _timelines(
    context: RequestContext, couples: list[tuple[int, int | None]], narrowing: dict[str, str]
) -> dict[str, Any]:
    """The charts of the first run with its baseline, and links to those of the others."""
    if not couples:
        return {}
    project = context["project"]

    def address(run: int, baseline: int | None) -> Address:
        path = reverse("pages:timelines", args=[project.slug, run])
        return Address(path).changed({"baseline": str(baseline) if baseline else None, **narrowing})

    run, baseline = couples[0]
    timelines = Timelines(
        get_run(project, run), get_run(project, baseline) if baseline else None, TimelineQuery.read(narrowing)
    )
    return _sheet(context, timelines.sheet(_MOST_TIMELINES), address(run, baseline)) | {
        "timelines": timelines,
        "address": address(run, baseline),
        "others": [(couple[0], address(*couple)) for couple in couples[1:]],
    }


def _warned(context: RequestContext, sheet: Sheet) -> Sheet:
    return sheet.warned(context.get("warnings") or ())


def _sheet(context: RequestContext, sheet: Sheet, address: Address) -> dict[str, Any]:
    sheet = sheet.at(address)
    return {
        "project": context["project"],
        "can_edit": context.get("can_edit"),
        "sheet": sheet,
        "alone": len(sheet.figures) == 1,
        "away": context.get("away", False),
        "unpicked": address.unpicked if address.picked else None,
    }
