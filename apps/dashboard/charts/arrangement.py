"""Which tag runs along the explorer's x axis, which has a panel for each value, and which name the lines."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from apps.analysis.text.wording import listed, tag_list, tag_value
from apps.dashboard.charts.addresses import CHART
from apps.dashboard.charts.catalogue import Catalogue
from apps.dashboard.charts.curves import CONCURRENCY, Curve, Drawing, drawn_plot, name_of, viewed
from apps.dashboard.charts.facets import shared_tags
from apps.dashboard.charts.looks import Legend, legend_of
from apps.dashboard.charts.model import Axis, Figure, Line, Look, Point, Scale, Table, by_colour, joined
from apps.inputs.versions import version_key
from apps.results.spans import Span
from apps.results.tags import Tags, in_order

PANEL = f"{CHART}panel"
# Stands among a line's tags once concurrency has left the x axis. No real tag's name starts with a space.
_LEVEL = f" {CONCURRENCY}"


@dataclass(frozen=True)
class Arrangement:
    catalogue: Catalogue
    shown: Sequence[Span]
    # Without one, concurrency runs along the axis.
    along: str | None
    # A tag, or concurrency if a tag is along the axis.
    panel: str | None
    # The concurrencies that need telling apart: none unless a tag is along the axis.
    levels: Sequence[int | None]
    colour: str | None
    dash: str | None

    @cached_property
    def steps(self) -> list[str]:
        """The values along the axis. An empty one stands for an absent tag."""
        return self._values(self.along) if self.along else []

    @cached_property
    def panels(self) -> list[str]:
        if self._panel_tag == _LEVEL:
            return [_level_tags(level).get(_LEVEL, "") for level in self.levels]
        return self._values(self.panel) if self.panel else [""]

    @cached_property
    def riders(self) -> list[str]:
        """Moving tags that only change along the axis. A line for each value would fall to pieces."""
        if not self.along:
            return []
        return [name for name in self._following(self.along) if name in self.catalogue.moving]

    @property
    def legend(self) -> Legend:
        return self._lines[0]

    def look(self, tags: Tags, level: int | None = None) -> Look:
        return self._lines[1][frozenset(self._line_tags(tags, level).items())]

    def in_panel(self, curves: Sequence[Curve], panel: str) -> list[Curve]:
        if self._panel_tag != _LEVEL:
            return [
                curve for curve in curves if not self.panel or curve.sweep.tags.get(self.panel, "") == panel
            ]
        parts = (
            (
                curve,
                [one for one in curve.sweep.points if _level_tags(one.concurrency).get(_LEVEL, "") == panel],
            )
            for curve in curves
        )
        return [replace(curve, sweep=replace(curve.sweep, points=kept)) for curve, kept in parts if kept]

    def as_panel(self, figure: Figure, panel: str) -> Figure:
        if not self.panel:
            return figure
        shared = shared_tags([sweep.tags for sweep in figure.sweeps])
        title = joined(figure.plot.title, tag_list({self.panel: panel or None}))
        plot = replace(figure.plot, title=title, about=tag_list(shared) if shared else "")
        return replace(figure, plot=plot, name={**figure.name, PANEL: panel})

    def along_figures(self, curves: Sequence[Curve], drawing: Drawing) -> list[Figure]:
        """Of one workload and metric. The table has a row for each step, since releases outnumber lines."""
        along, place = self.along or "", {step: at for at, step in enumerate(self.steps)}
        points: defaultdict[Look, list[Point]] = defaultdict(list)
        cells: defaultdict[int, dict[Look, str]] = defaultdict(dict)
        derived, levels = {}, set()
        for curve in sorted(curves, key=lambda curve: place[curve.sweep.tags.get(along, "")]):
            tags, at = curve.sweep.tags, place[curve.sweep.tags.get(along, "")]
            step = tag_list({name: tags.get(name) for name in (along, *self.riders)})
            for each in filter(None, (viewed(curve, point, drawing.view) for point in curve.sweep.points)):
                look = self.look(tags, each.measured.concurrency)
                points[look].append(replace(each.point, x=at, place=joined(step, each.point.place)))
                cells[at][look] = each.with_change(each.cell)
                derived[each.measured.run, each.measured.concurrency] = each.derived
                levels.add(each.measured.concurrency)
        if not points:
            return []
        looks = by_colour(points)
        names = [tag_value(step or None) for step in self.steps]
        level = f"{CONCURRENCY} {only:,}" if len(levels) == 1 and (only := levels.pop()) is not None else ""
        x, lines = (
            self._axis(names),
            [Line(look, points[look]) for look in looks],
        )
        plot = drawn_plot(curves[0].sweep, lines, x, drawing, level)
        header = [along, *(look.label if self.legend.names else plot.y.title for look in looks)]
        rows = [[names[at], *(row.get(look, "") for look in looks)] for at, row in cells.items()]
        columns = f"Columns are by {self.legend.heading}. " if self.legend.names else ""
        against = f"Percentages are against {drawing.baseline}." if any(c.baseline for c in curves) else ""
        table = Table(header, rows, (columns + against).strip())
        sweeps = [curve.sweep for curve in curves]
        return [
            Figure(plot, table, name_of(sweeps[0]), sweeps, {key: one for key, one in derived.items() if one})
        ]

    def _axis(self, names: list[str]) -> Axis:
        """A first word that all the names have, as in "MySQL 8.0.36", goes into the title."""
        title, (product, space, _) = self.along or "", names[0].partition(" ")
        if space and all(name.startswith(product + space) for name in names):
            title, names = f"{title} ({product})", [name.removeprefix(product + space) for name in names]
        riders = f", and with it {listed(self.riders)}" if self.riders else ""
        return Axis(title + riders, Scale.NAMES, list(enumerate(names)))

    @cached_property
    def _panel_tag(self) -> str | None:
        return _LEVEL if self.panel == CONCURRENCY and self.levels else self.panel

    def _values(self, name: str) -> list[str]:
        return sorted({span.tags.get(name, "") for span in self.shown}, key=version_key)

    def _following(self, leader: str) -> list[str]:
        """The other tags that differ, but never between two configurations with one value of the leader."""

        def kinds(*names: str) -> int:
            return len({tuple(map(span.tags.get, names)) for span in self.shown})

        names = in_order(name for span in self.shown for name in span.tags)
        others = (name for name in names if name not in (self.along, self.panel))
        return [name for name in others if kinds(name) > 1 and kinds(leader, name) == kinds(leader)]

    @cached_property
    def _placed(self) -> Collection[str | None]:
        """The tags that a line's place tells, so that its look need not."""
        return {
            self.along,
            *self.riders,
            self._panel_tag,
            *(self._following(self.panel) if self.panel else ()),
        }

    def _line_tags(self, tags: Tags, level: int | None) -> dict[str, str]:
        whole = {**tags, **(_level_tags(level) if self.levels else {})}
        return {name: value for name, value in whole.items() if name not in self._placed}

    @cached_property
    def _lines(self) -> tuple[Legend, dict[frozenset[tuple[str, str]], Look]]:
        every = (self._line_tags(span.tags, level) for span in self.shown for level in self.levels or [None])
        lines = {frozenset(tags.items()): tags for tags in every}
        catalogue = self.catalogue
        legend = legend_of(
            list(lines.values()), catalogue.tags, catalogue.moving, colour=self.colour, dash=self.dash
        )
        if (self.along or self.panel) and not legend.names:
            legend = replace(legend, looks=[replace(look, label="measured") for look in legend.looks])
        return legend, dict(zip(lines, legend.looks, strict=True))


def on_one_scale(panels: list[Figure]) -> list[Figure]:
    """Panels are there to be compared by eye."""
    points = [point for figure in panels for line in figure.plot.lines for point in line.points]
    if len(panels) < 2 or not points:
        return panels
    reach = (min(point.y for point in points), max(point.y + (point.error or 0) for point in points))
    return [replace(each, plot=replace(each.plot, y=replace(each.plot.y, reach=reach))) for each in panels]


def _level_tags(level: int | None) -> dict[str, str]:
    return {} if level is None else {_LEVEL: str(level)}
