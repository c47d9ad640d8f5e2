"""The explorer: any configurations, in any view, with a chart for each workload."""

from collections import defaultdict
from dataclasses import replace
from functools import cached_property
from typing import Annotated, Literal, Self

from django.core.paginator import Page, Paginator
from django.http import QueryDict
from pydantic import Field

from apps.analysis.answers.sweep import Sweep
from apps.analysis.compare.sweeps import sweeps_of
from apps.analysis.queries import DEFAULT_LAST, Last
from apps.dashboard.charts.addresses import CHART, ChartQuery
from apps.dashboard.charts.baselines import Baselines
from apps.dashboard.charts.catalogue import Catalogue
from apps.dashboard.charts.curves import Curve, Drawing, View, sweep_figures
from apps.dashboard.charts.facets import unmet
from apps.dashboard.charts.looks import legend_of
from apps.dashboard.charts.metrics import by_interest, latencies_among
from apps.dashboard.charts.model import MAX_CHARTS, Figure, Sheet
from apps.dashboard.charts.shapes import latency_figures, scalability_figures
from apps.formats.metrics import Better
from apps.inputs.validation import Id, StudyName, Text
from apps.projects.models import Project
from apps.stats.samples import SeriesKey

# A project that tags each night's build gains configurations without end: older ones wait to be asked for.
DEFAULT_CONFIGURATIONS = 100
# These views make sense of a throughput only.
_OF_THROUGHPUT = (View.PER_CLIENT, View.LATENCY, View.SCALABILITY)


class ExploreQuery(ChartQuery):
    tag: Annotated[dict[Text, list[Text]], Field(json_schema_extra={"x-family": True})]
    study: StudyName | None = None
    workload: Text | None = None
    # Without one, each workload shows its most interesting metric.
    metric: Text | None = None
    latency: Text | None = None
    view: View = View.ABSOLUTE
    # "NAME=value" for each line's nearest with that tag, or a configuration's id for all lines.
    baseline: Text | None = None
    colour: Text | None = None
    dash: Text | None = None
    y: Literal["linear", "log"] = "linear"
    x: Literal["linear", "log"] = "log"
    last: Last = DEFAULT_LAST
    limit: Id = DEFAULT_CONFIGURATIONS
    page: Id = 1

    @classmethod
    def read_repeated(cls, parameters: QueryDict) -> Self:
        """`tag.NAME` may repeat."""
        return cls.read(
            {name: values if name.startswith("tag.") else values[-1] for name, values in parameters.lists()}
        )


class Explorer:
    def __init__(self, project: Project, query: ExploreQuery) -> None:
        self.query = query
        self.catalogue = catalogue = Catalogue.of(project, query.study)
        self.matching = [each for each in catalogue.configurations({}) if not unmet(each.tags, query.tag)]
        self.shown = self.matching[-query.limit :]
        self.measured = catalogue.measured(self.shown)
        tags = [each.tags for each in self.shown]
        self.legend = legend_of(tags, catalogue.tags, catalogue.moving, colour=query.colour, dash=query.dash)
        self.looks = {each.id: look for each, look in zip(self.shown, self.legend.looks, strict=True)}
        self.baselines = Baselines(self.shown, self.legend, catalogue.moving, query.baseline)

    @cached_property
    def metrics(self) -> list[str]:
        of_workload = (series for series in self.measured if self.query.workload in (None, series.workload))
        return by_interest(series.metric for series in of_workload if self._suits(series))

    @cached_property
    def metric(self) -> str | None:
        """One that was chosen for another workload or view gives way to what this one has."""
        known = any(series.metric == self.query.metric for series in self.measured)
        return None if known and self.query.metric not in self.metrics else self.query.metric

    @cached_property
    def latencies(self) -> list[str]:
        return latencies_among(series.metric for series in self.measured)

    @cached_property
    def workloads(self) -> list[str]:
        return list(dict.fromkeys(series.workload for series in self.measured))

    @cached_property
    def page(self) -> "Page[tuple[str, str]]":
        """The workloads to draw, each with its metric."""
        of_workload = defaultdict(set)
        for series in filter(self._suits, self.measured):
            if self.query.workload in (None, series.workload) and self.metric in (None, series.metric):
                of_workload[series.workload].add(series.metric)
        places = [(workload, by_interest(metrics)[0]) for workload, metrics in of_workload.items()]
        return Paginator(places, MAX_CHARTS).get_page(self.query.page)

    @cached_property
    def sheet(self) -> Sheet:
        metrics = {metric for _, metric in self.page} | set(self._latencies_sought)
        fit = self.query.view == View.SCALABILITY
        found: defaultdict[tuple[str, str], dict[int, Sweep]] = defaultdict(dict)
        for sweep in sweeps_of(
            self.catalogue.project,
            self.shown,
            metrics,
            self.query.workload,
            self.query.last,
            fit,
            self.catalogue.study,
        ):
            found[sweep.workload, sweep.metric][sweep.configuration] = sweep
        figures = []
        for workload, metric in self.page:
            sweeps = found[workload, metric]
            delays = next(filter(None, (found[workload, name] for name in self._latencies_sought)), {})
            figures += map(_narrowing, self._figures(self._curves(sweeps), delays))
        return Sheet(figures)

    def _figures(self, curves: list[Curve], latencies: dict[int, Sweep]) -> list[Figure]:
        query = self.query
        drawing = Drawing(
            self.legend, query.view, query.y == "log", query.x == "log", self.baselines.chosen.label
        )
        if query.view == View.LATENCY:
            return latency_figures(curves, latencies, drawing)
        if query.view == View.SCALABILITY:
            return scalability_figures(curves, drawing)
        return sweep_figures(curves, drawing)

    def _curves(self, sweeps: dict[int, Sweep]) -> list[Curve]:
        plain = {id_: Curve(self.looks[id_], sweep) for id_, sweep in sweeps.items()}
        twins = self.baselines.twins
        return [replace(curve, baseline=plain.get(twins.get(id_, 0))) for id_, curve in plain.items()]

    @cached_property
    def _latencies_sought(self) -> list[str]:
        if self.query.view != View.LATENCY:
            return []
        return [self.query.latency] if self.query.latency else self.latencies

    def _suits(self, series: SeriesKey) -> bool:
        return (
            self.query.view not in _OF_THROUGHPUT
            or self.catalogue.metrics[series.metric].better != Better.LOWER
        )


def _narrowing(figure: Figure) -> Figure:
    """No verdict here depends on the other charts, so a figure's address can set the page's own lists."""
    name = dict(figure.name)
    own = {part: name.pop(f"{CHART}{part}") for part in ("workload", "metric")}
    return replace(figure, name=own | name | {"page": None})
