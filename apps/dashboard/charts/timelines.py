"""A tool's progress reports: how a run went from second to second."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import zip_longest

from apps.analysis.text.wording import number
from apps.dashboard.charts.addresses import CHART
from apps.dashboard.charts.curves import CONCURRENCY
from apps.dashboard.charts.looks import legend_of
from apps.dashboard.charts.metrics import by_interest
from apps.dashboard.charts.model import Axis, Figure, Line, Look, Plot, Point, Scale, Stroke, Table, with_unit
from apps.formats.metrics import MetricSpec, spec_of
from apps.results.models import Run, Timeline

REPEAT = "repeat"


def timeline_figures(run: Run) -> list[Figure]:
    """A chart for each workload and metric that is not all zeros; a line for each concurrency and repeat."""
    return [
        _figure(workload, metric, timelines)
        for workload, timelines in _by_workload(run).items()
        for metric in by_interest(
            {name for each in timelines for name, values in each.metrics.items() if any(values)}
        )
    ]


def timeline_rows(run: Run, workload: str | None) -> Iterator[list[object]]:
    """A header, and a row for each report of the workload, or of all."""
    chosen = [each for name, each in _by_workload(run).items() if workload in (None, name)]
    metrics = by_interest({name for timelines in chosen for each in timelines for name in each.metrics})
    yield ["workload", CONCURRENCY, REPEAT, "second", *metrics]
    for timelines in chosen:
        for timeline, names in zip(timelines, _names(timelines), strict=True):
            columns = (timeline.metrics.get(metric, ()) for metric in metrics)
            for report in zip_longest(timeline.seconds, *columns):
                yield [timeline.workload, timeline.concurrency, names[REPEAT], *report]


def _by_workload(run: Run) -> dict[str, list[Timeline]]:
    of_workload = defaultdict(list)
    for timeline in run.timelines.order_by("workload", "concurrency", "id"):
        of_workload[timeline.workload].append(timeline)
    return of_workload


def _figure(workload: str, metric: str, timelines: list[Timeline]) -> Figure:
    unit = (spec_of(metric) or MetricSpec()).unit
    legend = legend_of(_names(timelines), colour=CONCURRENCY)
    lines = [
        _line(look, timeline, metric, unit) for look, timeline in zip(legend.looks, timelines, strict=True)
    ]
    lines = [line for line in lines if line.points]
    x, y = Axis("seconds", Scale.FROM_ZERO), Axis(unit or metric, Scale.FROM_ZERO)
    table = Table(
        ["line", "reports", "first", "lowest", "highest", "last"], [_summary(line) for line in lines]
    )
    name = {"workload": workload, f"{CHART}metric": metric}
    return Figure(Plot(workload, with_unit(metric, unit), x, y, lines, legend.roles), table, name)


def _names(timelines: list[Timeline]) -> list[dict[str, str]]:
    repeats: defaultdict[int | None, int] = defaultdict(int)
    names = []
    for timeline in timelines:
        repeats[timeline.concurrency] += 1
        level = {} if timeline.concurrency is None else {CONCURRENCY: str(timeline.concurrency)}
        names.append(level | {REPEAT: str(repeats[timeline.concurrency])})
    return names


def _line(look: Look, timeline: Timeline, metric: str, unit: str) -> Line:
    points = [
        Point(second, value, f"at {number(second)} s", f"{number(value)} {unit}")
        for second, value in zip(timeline.seconds, timeline.metrics.get(metric, ()), strict=False)
        if value is not None
    ]
    return Line(look, points, Stroke.TRACE)


def _summary(line: Line) -> list[str]:
    values = [point.y for point in line.points]
    return [
        line.look.label,
        f"{len(values):,}",
        *map(number, (values[0], min(values), max(values), values[-1])),
    ]
