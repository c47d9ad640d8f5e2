"""Sweeps as lines or bars: absolute, relative to a baseline, or per client."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property

from apps.analysis.answers.sweep import Sweep, SweepPoint
from apps.analysis.text.wording import counted, number, percent
from apps.dashboard.charts.looks import Legend
from apps.dashboard.charts.model import (
    Axis,
    Figure,
    Line,
    Look,
    Plot,
    Point,
    Scale,
    Table,
    by_colour,
    joined,
    which_way,
    with_unit,
)

CONCURRENCY = "concurrency"
NO_VALUE = "–"


class View(StrEnum):
    ABSOLUTE = "absolute"
    RELATIVE = "relative"
    PER_CLIENT = "per_client"
    LATENCY = "latency"
    SCALABILITY = "scalability"


@dataclass(frozen=True)
class Drawing:
    """What all the charts of a page have in common."""

    legend: Legend
    view: View = View.ABSOLUTE
    log_values: bool = False
    log_levels: bool = True
    # What the lines of the relative view are set against.
    baseline: str = "their baselines"

    def plot(self, workload: str, subtitle: str, x: Axis, y: Axis, lines: list[Line]) -> Plot:
        names = joined(*self.legend.names) if x.scale == Scale.BARS else self.legend.roles
        remark = "" if x.scale == Scale.BARS else self.legend.remark
        key = joined(names, f"against {self.baseline}" if self.view == View.RELATIVE else remark)
        return Plot(workload, subtitle, x, y, lines, key, self.legend.about)

    def value_axis(self, title: str, lines: list[Line], of: str = "y") -> Axis:
        values = (getattr(point, of) for line in lines for point in line.points)
        return Axis.of(title, Scale.LOG if self.log_values else Scale.FROM_ZERO, values)

    def level_axis(self, lines: list[Line]) -> Axis:
        levels = [point.x for line in lines for point in line.points]
        return Axis.of(CONCURRENCY, Scale.LOG2 if self.log_levels else Scale.FROM_ZERO, levels)


@dataclass(frozen=True)
class Curve:
    """A sweep with its look, and what its changes are measured from."""

    look: Look
    sweep: Sweep
    baseline: "Curve | None" = None

    @cached_property
    def values(self) -> dict[int | None, float]:
        return {point.concurrency: point.value for point in self.sweep.points}

    def reference(self, point: SweepPoint) -> float | None:
        """The baseline's value at a point, unless there is none to divide by."""
        return (self.baseline.values.get(point.concurrency) or None) if self.baseline else None

    def change_pct(self, point: SweepPoint) -> float | None:
        reference = self.reference(point)
        change = 100 * (point.value / reference - 1) if reference else math.nan
        return change if math.isfinite(change) else None

    def measured(self, point: SweepPoint) -> Point:
        change = self.change_pct(point)
        against = (
            f"{percent(change)} against {self.baseline.look.label}"
            if self.baseline and change is not None
            else ""
        )
        return Point(
            x=point.concurrency or 0,
            y=point.value,
            place="" if point.concurrency is None else f"{CONCURRENCY} {point.concurrency:,}",
            value=f"{spread(point.value, point.stddev)} {self.sweep.unit}".rstrip(),
            detail=f"{_repeats(point.n)}\n{against}".strip(),
            run=point.run,
            error=point.stddev,
        )


def _repeats(n: int | None) -> str:
    return "measured once" if n == 1 else counted(n, "repeat") if n else ""


def spread(value: float, stddev: float | None) -> str:
    return f"{number(value)} ± {number(stddev)}" if stddev else number(value)


@dataclass(frozen=True, slots=True)
class _Viewed:
    """A point as a view draws it, and as the table writes it."""

    point: Point
    cell: str
    concurrency: int | None
    change_pct: float | None


# The curves that have something to show.
_Shown = list[tuple[Curve, list[_Viewed]]]


def sweep_figures(curves: Sequence[Curve], drawing: Drawing) -> list[Figure]:
    """Of one workload and metric: one figure of the points with a concurrency, and one of those without."""
    viewed = [
        (curve, [_viewed(curve, point, drawing.view) for point in curve.sweep.points]) for curve in curves
    ]
    figures = []
    for swept in (True, False):
        shown = [
            (curve, kept)
            for curve, points in viewed
            if (kept := [each for each in points if each and (each.concurrency is not None) == swept])
        ]
        if shown:
            levels = {each.concurrency for _, points in shown for each in points}
            figures.append((_lines if len(levels) > 1 else _bars)(shown, drawing))
    return figures


def _viewed(curve: Curve, point: SweepPoint, view: View) -> _Viewed | None:
    whole, change = curve.measured(point), curve.change_pct(point)
    if view == View.RELATIVE:
        if change is None:
            return None
        y, error = change, point.stddev and 100 * point.stddev / abs(curve.reference(point) or 1)
        cell = value = percent(y)
    elif view == View.PER_CLIENT:
        if not point.concurrency:
            return None
        y, error = point.value / point.concurrency, point.stddev and point.stddev / point.concurrency
        cell = spread(y, error)
        value = f"{cell} per client"
    else:
        return _Viewed(whole, spread(point.value, point.stddev), point.concurrency, change)
    drawn = Point(whole.x, y, whole.place, value, f"{whole.value}\n{whole.detail}".strip(), point.run, error)
    return _Viewed(drawn, cell, point.concurrency, None if view == View.RELATIVE else change)


def _lines(shown: _Shown, drawing: Drawing) -> Figure:
    lines = [Line(curve.look, [each.point for each in points]) for curve, points in shown]
    table = by_level([(curve.look, {each.point.x: each.cell for each in points}) for curve, points in shown])
    sweep = shown[0][0].sweep
    return Figure(_plot(sweep, lines, drawing.level_axis(lines), drawing), table, sweep.workload)


def _bars(shown: _Shown, drawing: Drawing) -> Figure:
    """A single concurrency, or none, makes no curve."""
    of_look = {curve.look: points[0] for curve, points in shown}
    bars = {look: of_look[look] for look in by_colour(of_look)}
    lines = [Line(look, [replace(bar.point, value=_caption(bar))]) for look, bar in bars.items()]
    sweep = shown[0][0].sweep
    plot = _plot(sweep, lines, Axis("", Scale.BARS), drawing, lines[0].points[0].place)
    table = Table(["configuration", plot.subtitle], [[look.label, bar.cell] for look, bar in bars.items()])
    return Figure(plot, table, sweep.workload)


def _caption(bar: _Viewed) -> str:
    return bar.point.value if bar.change_pct is None else f"{bar.point.value} ({percent(bar.change_pct)})"


def _plot(sweep: Sweep, lines: list[Line], x: Axis, drawing: Drawing, place: str = "") -> Plot:
    if drawing.view == View.RELATIVE:
        title, y = f"{sweep.metric} against the baseline", Axis("change", Scale.PERCENT)
    else:
        each = " per client" if drawing.view == View.PER_CLIENT else ""
        title = with_unit(sweep.metric, sweep.unit) + each
        y = drawing.value_axis((sweep.unit or sweep.metric) + each, lines)
    subtitle = joined(title, place, which_way(sweep.better))
    return drawing.plot(sweep.workload, subtitle, x, y, lines)


def by_level(rows: list[tuple[Look, dict[float, str]]]) -> Table:
    """A row for each line, and a column for each concurrency."""
    levels = sorted({level for _, cells in rows for level in cells})
    return Table(
        [CONCURRENCY, *(f"{level:,}" for level in levels)],
        [[look.label, *(cells.get(level, NO_VALUE) for level in levels)] for look, cells in rows],
    )
