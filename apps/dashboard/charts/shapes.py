"""Two views of how a system scales: throughput against latency, and the scalability fit."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from apps.analysis.answers.sweep import Sweep
from apps.analysis.text.wording import number, size_of
from apps.dashboard.charts.curves import NO_VALUE, Curve, Drawing, by_level, name_of, part_of, spread
from apps.dashboard.charts.model import Derived, Figure, Line, Point, Stroke, Table, joined, with_unit
from apps.stats.scalability import MIN_LEVELS

# Enough for a curve to look smooth at full width.
FIT_POINTS = 60
FIT_COLUMNS = ["λ: one client", "σ: contention", "κ: coherency", "fit's error"]


def latency_figures(
    curves: Sequence[Curve], latencies: Mapping[int, Sweep], drawing: Drawing
) -> list[Figure]:
    """`latencies` holds each configuration's latency in the curves' workload."""
    lines, cells = [], []
    for curve in curves:
        latency = latencies.get(curve.sweep.configuration)
        if latency and (points := _against(curve, latency)):
            lines.append(Line(curve.look, list(points.values())))
            cells.append((curve.look, {level: point.value for level, point in points.items()}))
    if not lines:
        return []
    sweep, latency = curves[0].sweep, next(iter(latencies.values()))
    x = drawing.value_axis(with_unit(sweep.metric, sweep.unit), lines, "x")
    y = drawing.value_axis(with_unit(latency.metric, latency.unit), lines)
    subtitle = joined(f"{latency.metric} against {sweep.metric}", "lower right is better")
    plot = drawing.plot(sweep.workload, subtitle, x, y, lines)
    sweeps = [curve.sweep for curve in curves]
    sweeps += [latencies[each.configuration] for each in sweeps if each.configuration in latencies]
    return [Figure(plot, by_level(cells, drawing.legend), name_of(sweep), sweeps)]


def _against(curve: Curve, latency: Sweep) -> dict[float, Point]:
    delays = {point.concurrency: point for point in latency.points}
    points = {}
    for point in curve.sweep.points:
        if delay := delays.get(point.concurrency):
            whole = curve.measured(point)
            value = f"{spread(delay.value, delay.stddev)} {latency.unit} at {whole.value}"
            points[whole.x] = replace(whole, x=point.value, y=delay.value, value=value, error=delay.stddev)
    return points


def scalability_figures(curves: Sequence[Curve], drawing: Drawing) -> list[Figure]:
    """The measured points, and the Universal Scalability Law's curve through those that it fits."""
    swept = [curve for curve in curves if curve.sweep.peak and curve.sweep.peak.concurrency]
    if not swept:
        return []
    dots = [
        Line(
            curve.look,
            [curve.measured(point) for point in curve.sweep.points if point.concurrency],
            Stroke.DOTS,
        )
        for curve in swept
    ]
    fits = [
        line for curve, measured in zip(swept, dots, strict=True) if (line := _fitted(curve.sweep, measured))
    ]
    sweep = swept[0].sweep
    y = drawing.value_axis(sweep.unit or sweep.metric, dots)
    subtitle = joined(
        with_unit(sweep.metric, sweep.unit), f"the Universal Scalability Law fits {len(fits)} of {len(dots)}"
    )
    table = Table(
        [drawing.legend.heading, "peak", "at concurrency", *FIT_COLUMNS],
        [[curve.look.label, *_parameters(curve.sweep)] for curve in swept],
        ""
        if len(fits) == len(dots)
        else f"A sweep has no fit if it has under {MIN_LEVELS} levels, or the law describes it poorly.",
    )
    plot = drawing.plot(sweep.workload, subtitle, drawing.level_axis(dots), y, dots + fits)
    fitted: Derived = {
        (point.run, point.concurrency): {"fitted": fit.throughput(point.concurrency)}
        for curve in swept
        for point in curve.sweep.points
        if (fit := curve.sweep.fit) and point.concurrency
    }
    return [Figure(plot, table, name_of(sweep), [part_of(curve.sweep, True) for curve in swept], fitted)]


def _fitted(sweep: Sweep, measured: Line) -> Line | None:
    if not sweep.fit:
        return None
    levels = np.geomspace(measured.points[0].x, measured.points[-1].x, FIT_POINTS).tolist()
    return Line(measured.look, [Point(level, sweep.fit.throughput(level)) for level in levels], Stroke.CURVE)


def _parameters(sweep: Sweep) -> list[str]:
    peak = [number(sweep.peak.value), str(sweep.peak.concurrency)] if sweep.peak else [NO_VALUE] * 2
    if not (fit := sweep.fit):
        return peak + [NO_VALUE] * len(FIT_COLUMNS)
    return [*peak, *map(number, (fit.per_client, fit.contention, fit.coherency)), size_of(fit.error_pct)]
