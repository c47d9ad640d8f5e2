"""Sweeps as lines or bars: absolute, relative to a baseline, or per client."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property

from apps.analysis.answers.sweep import Sweep, SweepPoint
from apps.analysis.text.wording import counted, number, percent
from apps.dashboard.charts.addresses import CHART
from apps.dashboard.charts.looks import Legend
from apps.dashboard.charts.model import (
    Axis,
    Derived,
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
class Viewed:
    """A point as a view draws it, and as the table writes it."""

    point: Point
    cell: str
    measured: SweepPoint
    # Beside the value, unless it is the value.
    change_pct: float | None
    derived: dict[str, object]

    def with_change(self, text: str) -> str:
        return text if self.change_pct is None else f"{text} ({percent(self.change_pct)})"


# The curves that have something to show.
_Shown = list[tuple[Curve, list[Viewed]]]


def sweep_figures(curves: Sequence[Curve], drawing: Drawing) -> list[Figure]:
    """Of one workload and metric: one figure of the points with a concurrency, and one of those without."""
    every = [
        (curve, [viewed(curve, point, drawing.view) for point in curve.sweep.points]) for curve in curves
    ]
    figures = []
    for swept in (True, False):
        shown = [
            (curve, kept)
            for curve, points in every
            if (kept := [one for one in points if one and (one.measured.concurrency is not None) == swept])
        ]
        if shown:
            levels = {each.measured.concurrency for _, points in shown for each in points}
            plot, table = (_lines if len(levels) > 1 else _bars)(shown, drawing)
            sweeps = [part_of(curve.sweep, swept) for curve in curves]
            name = name_of(sweeps[0]) | {f"{CHART}concurrency": "any" if swept else "none"}
            figures.append(Figure(plot, table, name, sweeps, _derived(shown)))
    return figures


def name_of(sweep: Sweep) -> dict[str, str | None]:
    return {f"{CHART}workload": sweep.workload, f"{CHART}metric": sweep.metric}


def part_of(sweep: Sweep, swept: bool) -> Sweep:
    """The points with a concurrency, or those without."""
    return replace(sweep, points=[one for one in sweep.points if (one.concurrency is not None) == swept])


def _derived(shown: _Shown) -> Derived:
    every = (each for _, points in shown for each in points)
    return {(each.measured.run, each.measured.concurrency): each.derived for each in every if each.derived}


def viewed(curve: Curve, point: SweepPoint, view: View) -> Viewed | None:
    whole, change = curve.measured(point), curve.change_pct(point)
    derived: dict[str, object]
    if view == View.RELATIVE:
        if change is None or not curve.baseline:
            return None
        reference = curve.reference(point) or 1
        y, error = change, point.stddev and 100 * point.stddev / abs(reference)
        cell = value = percent(y)
        derived = {"change_pct": y, "baseline": curve.baseline.look.label, "baseline_value": reference}
    elif view == View.PER_CLIENT:
        if not point.concurrency:
            return None
        y, error = point.value / point.concurrency, point.stddev and point.stddev / point.concurrency
        cell = spread(y, error)
        value, derived = f"{cell} per client", {"per_client": y}
    else:
        return Viewed(whole, spread(point.value, point.stddev), point, change, {})
    drawn = Point(whole.x, y, whole.place, value, f"{whole.value}\n{whole.detail}".strip(), point.run, error)
    return Viewed(drawn, cell, point, None if view == View.RELATIVE else change, derived)


def _lines(shown: _Shown, drawing: Drawing) -> tuple[Plot, Table]:
    lines = [Line(curve.look, [each.point for each in points]) for curve, points in shown]
    cells = [
        (curve.look, {each.point.x: each.with_change(each.cell) for each in points})
        for curve, points in shown
    ]
    table = _with_baselines(by_level(cells, drawing.legend), [curve for curve, _ in shown])
    return drawn_plot(shown[0][0].sweep, lines, drawing.level_axis(lines), drawing), table


def _bars(shown: _Shown, drawing: Drawing) -> tuple[Plot, Table]:
    """A single concurrency, or none, makes no curve."""
    of_look = {curve.look: (curve, points[0]) for curve, points in shown}
    bars = [of_look[look] for look in by_colour(of_look)]
    lines = [
        Line(curve.look, [replace(bar.point, value=bar.with_change(bar.point.value))]) for curve, bar in bars
    ]
    plot = drawn_plot(shown[0][0].sweep, lines, Axis("", Scale.BARS), drawing, lines[0].points[0].place)
    if any(bar.change_pct is not None for _, bar in bars):
        plot = replace(plot, key=joined(plot.key, f"percentages are against {drawing.baseline}"))
    rows = [[curve.look.label, bar.with_change(bar.cell)] for curve, bar in bars]
    table = Table([drawing.legend.heading, plot.y.title], rows)
    return plot, _with_baselines(table, [curve for curve, _ in bars])


def _with_baselines(table: Table, curves: list[Curve]) -> Table:
    """A last column says what each row's percentages are measured from."""
    baselines = (curve.baseline.look.label if curve.baseline else "" for curve in curves)
    rows = [[*row, baseline] for row, baseline in zip(table.rows, baselines, strict=True)]
    return Table([*table.header, "against"], rows).without_empty_columns()


def drawn_plot(sweep: Sweep, lines: list[Line], x: Axis, drawing: Drawing, place: str = "") -> Plot:
    if drawing.view == View.RELATIVE:
        title, y = f"{sweep.metric} against the baseline", Axis("change", Scale.PERCENT)
    else:
        each = " per client" if drawing.view == View.PER_CLIENT else ""
        title = with_unit(sweep.metric, sweep.unit) + each
        y = drawing.value_axis((sweep.unit or sweep.metric) + each, lines)
    subtitle = joined(title, place, which_way(sweep.better))
    return drawing.plot(sweep.workload, subtitle, x, y, lines)


def by_level(rows: list[tuple[Look, dict[float, str]]], legend: Legend) -> Table:
    """A row for each line, and a column for each concurrency."""
    levels = sorted({level for _, cells in rows for level in cells})
    return Table(
        [f"{legend.heading}, by {CONCURRENCY}", *(f"{level:,}" for level in levels)],
        [[look.label, *(cells.get(level, NO_VALUE) for level in levels)] for look, cells in rows],
    )
