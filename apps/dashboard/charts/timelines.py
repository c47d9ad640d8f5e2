"""A tool's progress reports: how a run went from second to second, beside how its baseline did."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest
from operator import itemgetter
from typing import Annotated

from pydantic import Field

from apps.analysis.answers.pair import Pair
from apps.analysis.metric_order import by_interest
from apps.analysis.text.wording import at_level, number, tag_list
from apps.dashboard.charts.curves import CONCURRENCY
from apps.dashboard.charts.looks import Legend, legend_of
from apps.dashboard.charts.model import (
    MAX_CHARTS,
    MAX_REMARKS,
    Axis,
    Callout,
    Figure,
    Line,
    Look,
    Plot,
    Point,
    Scale,
    Sheet,
    Stroke,
    Table,
    joined,
    with_unit,
)
from apps.dashboard.charts.thinning import extremes
from apps.formats import model, steadiness
from apps.formats.metrics import MetricSpec, spec_of
from apps.inputs.validation import MAX_INT, Id, Text
from apps.results.models import Run, Timeline
from apps.results.queries import Query

REPEAT, RUN = "repeat", "run"
# A chart's lines share this many points: a few for each pixel of its width, enlarged and among others.
POINTS_ALONE, POINTS_AMONG_OTHERS = 4000, 600
# Fewer would not show a line's shape.
LEAST_POINTS = 24
_SECONDS = re.compile(r"[0-9]+(\.[0-9]+)?")


class TimelineQuery(Query):
    workload: Text | None = None
    metric: Text | None = None
    concurrency: Annotated[int, Field(ge=0, le=MAX_INT)] | None = None
    # A run whose timelines of the same points are drawn too.
    baseline: Id | None = None


@dataclass(frozen=True)
class _Repeat:
    timeline: Timeline
    # Its concurrency, its run if there are two, and its number.
    names: dict[str, str]
    run: Run

    @cached_property
    def stalls(self) -> list[steadiness.Interval]:
        stored, warmup = self.timeline, self.run.facts.get("warmup_s", "")
        reports = model.Timeline(stored.workload, stored.concurrency, stored.seconds, stored.metrics)
        # An upload may send a fact of this name too.
        return list(steadiness.stalls_of(reports, float(warmup) if _SECONDS.fullmatch(warmup) else 0))


@dataclass(frozen=True)
class Timelines:
    run: Run
    baseline: Run | None
    query: TimelineQuery

    @cached_property
    def every(self) -> list[Timeline]:
        """The run's own, whatever the query asks for."""
        return list(self.run.timelines.order_by("workload", "concurrency", "id"))

    @cached_property
    def places(self) -> list[tuple[str, str]]:
        """Each workload's main metric, and then the others that are not all zeros. Stalls come first."""
        ranked = [
            (rank, not any(_stalled(each.run.warnings) and each.stalls for each in repeats), workload, metric)
            for workload, repeats in self._repeats.items()
            for rank, metric in enumerate(reported_metrics([each.timeline for each in repeats]))
            if self.query.metric in (None, metric)
        ]
        return [(workload, metric) for *_, workload, metric in sorted(ranked)]

    def sheet(self, most: int = MAX_CHARTS) -> Sheet:
        points = POINTS_ALONE if len(self.places) == 1 else POINTS_AMONG_OTHERS
        return Sheet([self._figure(workload, metric, points) for workload, metric in self.places[:most]])

    def rows(self) -> Iterator[list[object]]:
        """A header, and a row for each report."""
        repeats = [each for of_workload in self._repeats.values() for each in of_workload]
        names = by_interest(name for each in repeats for name in each.timeline.metrics)
        metrics = [name for name in names if self.query.metric in (None, name)]
        yield ["workload", CONCURRENCY, REPEAT, "second", *metrics, *([RUN] if self.baseline else [])]
        for each in repeats:
            timeline = each.timeline
            run = [timeline.run_id] if self.baseline else []
            for report in zip_longest(
                timeline.seconds, *(timeline.metrics.get(name, ()) for name in metrics)
            ):
                yield [timeline.workload, timeline.concurrency, each.names[REPEAT], *report, *run]

    @cached_property
    def _repeats(self) -> dict[str, list[_Repeat]]:
        """By workload. The baseline's come first, so that the run's are drawn over them."""
        asked = self.query
        own = [
            each
            for each in self.every
            if asked.workload in (None, each.workload) and asked.concurrency in (None, each.concurrency)
        ]
        points = {(each.workload, each.concurrency) for each in own}
        older = self.baseline.timelines.order_by("concurrency", "id") if self.baseline else ()
        counts: Counter[tuple[int, str, int | None]] = Counter()
        found = defaultdict(list)
        for each in (*(one for one in older if (one.workload, one.concurrency) in points), *own):
            counts[each.run_id, each.workload, each.concurrency] += 1
            names = {} if each.concurrency is None else {CONCURRENCY: str(each.concurrency)}
            if self.baseline:
                names[RUN] = f"{'candidate' if each.run_id == self.run.id else 'baseline'}, run {each.run_id}"
            number_ = counts[each.run_id, each.workload, each.concurrency]
            run = self.baseline if self.baseline and each.run_id != self.run.id else self.run
            found[each.workload].append(_Repeat(each, names | {REPEAT: str(number_)}, run))
        return found

    @cached_property
    def _legend(self) -> tuple[Legend, dict[frozenset[tuple[str, str]], Look]]:
        """One for all the charts. The baseline is dashed, and has a colour of its own if one is to spare."""
        every = [each.names for repeats in self._repeats.values() for each in repeats]
        shown = {frozenset(names.items()): names for names in every}
        colour = CONCURRENCY if len({names.get(CONCURRENCY) for names in every}) > 1 else RUN
        legend = legend_of(list(shown.values()), colour=colour, dash=RUN)
        return legend, dict(zip(shown, legend.looks, strict=True))

    def _figure(self, workload: str, metric: str, points: int) -> Figure:
        (legend, looks), unit = self._legend, (spec_of(metric) or MetricSpec()).unit
        reported = [
            (looks[frozenset(each.names.items())], reports, each.timeline.variation_pct)
            for each in self._repeats[workload]
            if (reports := _reports(each.timeline, metric))
        ]
        most = max(LEAST_POINTS, points // len(reported))
        lines = [
            Line(look, [_point(*report, unit) for report in _thinned(reports, most)], Stroke.TRACE)
            for look, reports, _ in reported
        ]
        stalls = [(stall, each) for each in self._repeats[workload] for stall in each.stalls]
        longest = sorted(stalls, key=lambda found: -found[0].seconds)[:MAX_REMARKS]
        longest.sort(key=itemgetter(0))
        level = legend.shared.get(CONCURRENCY)
        plot = Plot(
            title=workload,
            subtitle=joined(with_unit(metric, unit), f"{CONCURRENCY} {level}" if level else ""),
            x=Axis("seconds", Scale.FROM_ZERO),
            y=Axis(unit or metric, Scale.FROM_ZERO),
            lines=lines,
            key=legend.roles,
            callouts=[self._callout(*found) for found in longest],
            remarks=[
                f"Run {each.run.id} stalled{at_level(each.timeline.concurrency)} for {stall.seconds:,.0f} s "
                f"from second {stall.start:,.0f}."
                for stall, each in longest
            ],
            about="; ".join(
                f"run {run.id}: {tag_list(run.configuration.tags)}"
                for run in (self.run, self.baseline)
                if run
            ),
        )
        header = [legend.heading, "reports", "first", "lowest", "highest", "last", "variation of the rate"]
        table = Table(
            header,
            [[look.label, *_summary(reports), _percent(variation)] for look, reports, variation in reported],
        )
        return Figure(plot, table, {"workload": workload, "metric": metric})

    def _callout(self, stall: steadiness.Interval, repeat: _Repeat) -> Callout:
        own = repeat.run == self.run
        # The space after the number does not break, so that a shortened label keeps its unit.
        label = f"{stall.seconds:,.0f}\N{NO-BREAK SPACE}s stall{'' if own else ' of the baseline'}"
        label += at_level(repeat.timeline.concurrency) if CONCURRENCY in self._legend[0].names else ""
        return Callout(stall.start, label, "bad" if own else "muted", until=stall.end)


def timeline_runs(pairs: Sequence[Pair]) -> list[tuple[int, int | None]]:
    """A run of each candidate that has timelines, with a run of its baseline that has the same points.

    Those that stalled come first, and then the newest.
    """
    ids = {run for pair in pairs for side in (pair.baseline, pair.candidate) for run in side.runs}
    points = defaultdict(set)
    for run, *point in Timeline.objects.filter(run__in=ids).values_list("run", "workload", "concurrency"):
        points[run].add(tuple(point))
    warned = Run.objects.filter(id__in=list(points)).values_list("id", "warnings")
    stalled = {run for run, warnings in warned if _stalled(warnings)}

    def first(runs: list[int]) -> int | None:
        return max(runs, key=stalled.__contains__, default=None)

    couples = [
        (new, first([old for old in pair.baseline.runs if old != new and points[old] & points[new]]))
        for pair in pairs
        if (new := first([run for run in pair.candidate.runs if points[run]]))
    ]
    return sorted(couples, key=stalled.isdisjoint)


def _stalled(warnings: list[dict[str, str]]) -> bool:
    return any(warning["code"] == steadiness.STALL for warning in warnings)


def reported_metrics(timelines: Sequence[Timeline]) -> list[str]:
    return by_interest(name for each in timelines for name, values in each.metrics.items() if any(values))


def _reports(timeline: Timeline, metric: str) -> list[tuple[float, float]]:
    reports = zip(timeline.seconds, timeline.metrics.get(metric, ()), strict=False)
    return [(second, value) for second, value in reports if value is not None]


def _thinned(reports: list[tuple[float, float]], most: int) -> list[tuple[float, float]]:
    return [reports[at] for at in extremes([value for _, value in reports], most)]


def _point(second: float, value: float, unit: str) -> Point:
    return Point(second, value, f"at {number(second)} s", f"{number(value)} {unit}")


def _percent(variation: float | None) -> str:
    return "" if variation is None else f"{variation:.1f}%"


def _summary(reports: list[tuple[float, float]]) -> list[str]:
    values = [value for _, value in reports]
    return [f"{len(values):,}", *map(number, (values[0], min(values), max(values), values[-1]))]
