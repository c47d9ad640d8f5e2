"""The explorer: any configurations, in any view, with a chart for each workload."""

from collections import defaultdict
from dataclasses import replace
from functools import cached_property
from typing import Annotated, Literal, Self

from django.core.paginator import Page
from django.http import QueryDict
from pydantic import Field

from apps.analysis.answers.sweep import Sweep
from apps.analysis.compare.sweeps import sweeps_of
from apps.analysis.metric_order import by_interest
from apps.analysis.queries import DEFAULT_LAST, Last
from apps.analysis.text.wording import counted
from apps.dashboard.charts.addresses import CHART, ChartQuery
from apps.dashboard.charts.arrangement import PANEL, Arrangement, on_one_scale
from apps.dashboard.charts.baselines import Baselines
from apps.dashboard.charts.catalogue import Catalogue
from apps.dashboard.charts.curves import CONCURRENCY, Curve, Drawing, View, sweep_figures
from apps.dashboard.charts.facets import unmet
from apps.dashboard.charts.looks import legend_of
from apps.dashboard.charts.metrics import latencies_among
from apps.dashboard.charts.model import Figure, Sheet, joined
from apps.dashboard.charts.paging import PAGE_BYTES, ChartPages, Place, chart_bytes
from apps.dashboard.charts.shapes import latency_figures, scalability_figures
from apps.formats.metrics import Better
from apps.inputs.validation import Id, StudyName, Text
from apps.inputs.versions import version_key
from apps.projects.models import Project
from apps.stats.samples import SeriesKey

# A project that tags each night's build gains configurations without end: older ones wait to be asked for.
DEFAULT_CONFIGURATIONS = 100
# These views make sense of a throughput only.
_OF_THROUGHPUT = (View.PER_CLIENT, View.LATENCY, View.SCALABILITY)
# These have an x axis of their own.
_OF_SHAPE = (View.LATENCY, View.SCALABILITY)


class ExploreQuery(ChartQuery):
    tag: Annotated[dict[Text, list[Text]], Field(json_schema_extra={"x-family": True})]
    study: StudyName | None = None
    branch: Text | None = None
    workload: Text | None = None
    # Without one, each workload shows its most interesting metric.
    metric: Text | None = None
    latency: Text | None = None
    view: View = View.ABSOLUTE
    # "NAME=value" for each line's nearest with that tag, or a configuration's id for all lines.
    baseline: Text | None = None
    # A tag for the x axis, in place of concurrency, and one with a panel for each value.
    along: Text | None = None
    panel: Text | None = None
    colour: Text | None = None
    dash: Text | None = None
    y: Literal["linear", "log"] = "linear"
    x: Literal["linear", "log"] = "log"
    last: Last = DEFAULT_LAST
    # Without one, a page shows fewer than the default if one chart of them would not fit it.
    limit: Id | None = None
    # Without one, a download or a study takes as many charts as any page may have, however large they are.
    page: Id | None = None

    @classmethod
    def read_repeated(cls, parameters: QueryDict) -> Self:
        """`tag.NAME` may repeat."""
        return cls.read(
            {name: values if name.startswith("tag.") else values[-1] for name, values in parameters.lists()}
        )


class Explorer:
    @classmethod
    def of(cls, project: Project, query: ExploreQuery) -> Self:
        explorer = cls(Catalogue.of(project, query.study).on(query.branch), query)
        if query.limit or not query.page:
            return explorer
        largest = max(explorer._sizes.values(), default=0) / max(len(explorer.arrangement.panels), 1)
        if largest <= PAGE_BYTES:
            return explorer
        fitting = max(int(len(explorer.shown) * PAGE_BYTES / largest), 1)
        return cls(explorer.catalogue, query.model_copy(update={"limit": fitting}))

    def __init__(self, catalogue: Catalogue, query: ExploreQuery) -> None:
        self.query, self.catalogue = query, catalogue
        self.matching = [each for each in catalogue.configurations({}) if not unmet(each.tags, query.tag)]
        self.shown = self.matching[-(query.limit or DEFAULT_CONFIGURATIONS) :]
        if along := query.along:
            self.shown.sort(key=lambda span: version_key(span.tags.get(along, "")))
        self.measured = catalogue.holders(self.shown)
        tags = [each.tags for each in self.shown]
        self.legend = legend_of(tags, catalogue.tags, catalogue.moving, colour=query.colour, dash=query.dash)
        self.looks = {each.id: look for each, look in zip(self.shown, self.legend.looks, strict=True)}
        # A tag that the ticks have left with one value gives way to the default.
        self.along = query.along if query.along in self.axes else None
        self.panel = query.panel if query.panel in self.panel_tags else None

    @cached_property
    def axes(self) -> list[str]:
        """The tags that could run along the x axis."""
        return [] if self.query.view in _OF_SHAPE else self.legend.names

    @cached_property
    def panel_tags(self) -> list[str]:
        levels = [CONCURRENCY] if self._levels else []
        return list(dict.fromkeys(name for name in (*self.legend.names, *levels) if name != self.along))

    @cached_property
    def arrangement(self) -> Arrangement:
        colour, dash = self.query.colour, self.query.dash
        return Arrangement(self.catalogue, self.shown, self.along, self.panel, self._levels, colour, dash)

    @cached_property
    def baselines(self) -> Baselines:
        asked, along = self.query.baseline, self.along
        if not along:
            return Baselines(self.shown, self.legend, self.catalogue.moving, asked)
        return Baselines(
            self.shown, self.legend, [along, *self.arrangement.riders], asked, f"each line's first {along}"
        )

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
    def page(self) -> "Page[Place]":
        """The workloads and panels to draw."""
        asked = self.query.chart.get(PANEL.removeprefix(CHART))
        panels = [panel for panel in self.arrangement.panels if asked in (None, panel)]
        sizes = self._sizes if self.query.page else dict.fromkeys(self._metric_of, 0)
        return ChartPages(sizes, panels).get_page(self.query.page)

    @cached_property
    def sheet(self) -> Sheet:
        drawn = {workload: self._metric_of[workload] for workload, _ in self.page}
        metrics = {*drawn.values(), *self._latencies_sought}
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
            self.catalogue.branches,
        ):
            found[sweep.workload, sweep.metric][sweep.configuration] = sweep
        figures, on_page = [], set(self.page)
        for workload, metric in drawn.items():
            delays = next(filter(None, (found[workload, name] for name in self._latencies_sought)), {})
            panels = self._panels(self._curves(found[workload, metric]), delays)
            panels = on_one_scale(panels) if self.panel else panels
            figures += [each for each in panels if (workload, each.name.get(PANEL, "")) in on_page]
        return Sheet(
            [_narrowing(self._placed(figure), self.query.limit) for figure in figures],
            columns=len(self.arrangement.panels) if self.panel else None,
        )

    def _placed(self, figure: Figure) -> Figure:
        """Outside its page, a chart says whose runs it shows."""
        study, branch = self.catalogue.study, self.catalogue.branch
        about = joined(
            figure.plot.about, f"study {study.name}" if study else "", branch and f"branch {branch}"
        )
        left_out = len(self.matching) - len(self.shown)
        remarks = [f"{counted(left_out, 'older configuration')} left out."] if left_out else []
        return replace(figure, plot=replace(figure.plot, about=about, remarks=remarks))

    def _panels(self, curves: list[Curve], latencies: dict[int, Sweep]) -> list[Figure]:
        arrangement = self.arrangement
        return [
            arrangement.as_panel(figure, panel)
            for panel in arrangement.panels
            for figure in self._figures(arrangement.in_panel(curves, panel), latencies)
        ]

    def _figures(self, curves: list[Curve], latencies: dict[int, Sweep]) -> list[Figure]:
        query, arrangement = self.query, self.arrangement
        drawing = Drawing(
            arrangement.legend, query.view, query.y == "log", query.x == "log", self.baselines.chosen.label
        )
        if self.along:
            return arrangement.along_figures(curves, drawing)
        # A baseline keeps its whole name, as it may stand in another panel.
        curves = [replace(curve, look=arrangement.look(curve.sweep.tags)) for curve in curves]
        if query.view == View.LATENCY:
            return latency_figures(curves, latencies, drawing)
        if query.view == View.SCALABILITY:
            return scalability_figures(curves, drawing)
        return sweep_figures(curves, drawing)

    def _curves(self, sweeps: dict[int, Sweep]) -> list[Curve]:
        plain = {id_: Curve(self.looks[id_], sweep) for id_, sweep in sweeps.items()}
        twins = self.baselines.twins
        if self.along and self.query.view == View.RELATIVE:
            # A line passes through its baseline, at zero.
            twins = {id_: id_ for id_ in twins.values()} | twins
        return [replace(curve, baseline=plain.get(twins.get(id_, 0))) for id_, curve in plain.items()]

    @cached_property
    def _metric_of(self) -> dict[str, str]:
        """The workloads of all the pages, each with its metric."""
        of_workload = defaultdict(set)
        for series in filter(self._suits, self.measured):
            if self.query.workload in (None, series.workload) and self.metric in (None, series.metric):
                of_workload[series.workload].add(series.metric)
        return {workload: by_interest(metrics)[0] for workload, metrics in of_workload.items()}

    @cached_property
    def _sizes(self) -> dict[str, int]:
        """About how many bytes each workload's lines take."""
        holders = defaultdict(list)
        for series, count in self.measured.items():
            if self._metric_of.get(series.workload) == series.metric:
                holders[series.workload].append(count)
        label = max((len(look.label.encode()) for look in self.legend.looks), default=0)
        return {
            workload: chart_bytes(max(holders[workload]), sum(holders[workload]), label, self.query.view)
            for workload in self._metric_of
        }

    @cached_property
    def _levels(self) -> list[int | None]:
        """Of all workloads, so that a level keeps its colour when one is enlarged."""
        places = {(series.workload, series.concurrency) for series in self.measured}
        if not self.along or len(places) == len(self.workloads):
            return []
        return sorted({level for _, level in places}, key=lambda level: -1 if level is None else level)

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


def _narrowing(figure: Figure, limit: int | None) -> Figure:
    """No verdict here depends on the other charts, so a figure's address can set the page's own lists."""
    name = dict(figure.name)
    own = {part: name.pop(f"{CHART}{part}") for part in ("workload", "metric")}
    return replace(figure, name=own | name | {"page": None, "limit": str(limit) if limit else None})
