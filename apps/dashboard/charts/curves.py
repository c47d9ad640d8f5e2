"""Sweeps as lines or bars: absolute, relative to a baseline, or per client."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from apps.analysis.answers.sweep import Sweep, SweepPoint
from apps.analysis.wording import counted, number, percent
from apps.dashboard.charts.model import (
    Axis,
    Figure,
    Line,
    Look,
    Plot,
    Point,
    Scale,
    Table,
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

    key: str
    view: View = View.ABSOLUTE
    log_values: bool = False
    log_levels: bool = True

    def value_axis(self, title: str, values: list[float]) -> Axis:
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
        return None if reference is None else 100 * (point.value / reference - 1)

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
            detail=f"{counted(point.n, 'repeat') if point.n else ''}\n{against}".strip(),
            run=point.run,
            error=point.stddev,
        )


def spread(value: float, stddev: float | None) -> str:
    return f"{number(value)} ± {number(stddev)}" if stddev else number(value)


def sweep_figures(curves: Sequence[Curve], drawing: Drawing) -> list[Figure]:
    """Of one workload and metric: a chart of the points with a concurrency, and bars for those without."""
    figures = []
    for bars in (False, True):
        shown = [(curve, points) for curve in curves if (points := _shown(curve, drawing.view, bars))]
        if shown:
            figures.append(_figure(shown, drawing, bars))
    return figures


# A point as it is drawn, and as its table writes it.
_Shown = list[tuple[Point, str]]


def _shown(curve: Curve, view: View, bars: bool) -> _Shown:
    points = (
        _viewed(curve, point, view) for point in curve.sweep.points if (point.concurrency is None) == bars
    )
    return [point for point in points if point]


def _viewed(curve: Curve, point: SweepPoint, view: View) -> tuple[Point, str] | None:
    whole = curve.measured(point)
    if view == View.RELATIVE:
        divisor, y = curve.reference(point), curve.change_pct(point)
        if divisor is None or y is None:
            return None
        error = point.stddev and 100 * point.stddev / abs(divisor)
        cell = value = percent(y)
    elif view == View.PER_CLIENT:
        if not point.concurrency:
            return None
        y, error = point.value / point.concurrency, point.stddev and point.stddev / point.concurrency
        cell = spread(y, error)
        value = f"{cell} per client"
    else:
        return whole, spread(point.value, point.stddev)
    return Point(
        whole.x, y, whole.place, value, f"{whole.value}\n{whole.detail}".strip(), point.run, error
    ), cell


def _figure(shown: list[tuple[Curve, _Shown]], drawing: Drawing, bars: bool) -> Figure:
    sweep = shown[0][0].sweep
    lines = [Line(curve.look, [point for point, _ in points]) for curve, points in shown]
    values = [point.y for line in lines for point in line.points]
    title = with_unit(sweep.metric, sweep.unit)
    if drawing.view == View.RELATIVE:
        title = f"{sweep.metric} against the baseline"
        y = Axis("change", Scale.PERCENT)
    else:
        per_client = " per client" if drawing.view == View.PER_CLIENT else ""
        title += per_client
        y = drawing.value_axis((sweep.unit or sweep.metric) + per_client, values)
    x = Axis("", Scale.BARS) if bars else drawing.level_axis(lines)
    plot = Plot(sweep.workload, joined(title, which_way(sweep.better)), x, y, lines, drawing.key)
    cells = [(curve.look, {point.x: cell for point, cell in points}) for curve, points in shown]
    table = (
        Table(["configuration", title], [[look.label, row[0]] for look, row in cells])
        if bars
        else by_level(cells)
    )
    return Figure(plot, table, sweep.workload)


def by_level(rows: list[tuple[Look, dict[float, str]]]) -> Table:
    """A row for each line, and a column for each concurrency."""
    levels = sorted({level for _, cells in rows for level in cells})
    return Table(
        [CONCURRENCY, *(f"{level:,}" for level in levels)],
        [[look.label, *(cells.get(level, NO_VALUE) for level in levels)] for look, cells in rows],
    )
