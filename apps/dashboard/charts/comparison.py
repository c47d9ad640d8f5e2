"""The charts of a comparison, and its table of every configuration against the first baseline."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from apps.analysis.answers.pair import Pair, PairPoint, PairSide, PairWorkload
from apps.analysis.answers.sweep import Sweep, SweepPoint
from apps.analysis.metric_order import by_interest
from apps.analysis.text.sentences import overall_size
from apps.analysis.text.wording import interval, percent, short_commit, verdict_name
from apps.dashboard.charts.catalogue import Catalogue
from apps.dashboard.charts.curves import CONCURRENCY, NO_VALUE, Curve, Drawing, View, sweep_figures
from apps.dashboard.charts.looks import Legend, legend_of
from apps.dashboard.charts.model import (
    MAX_CHARTS,
    MAX_REMARKS,
    Callout,
    Figure,
    Look,
    Scale,
    Sheet,
    Table,
    verdict_colour,
)
from apps.results.values import NO_RUN
from apps.stats.verdicts import Verdict

# Stands among a line's tags, for the dash to follow. No real tag's name starts with a space.
SIDE = " side"
_URGENCY = {Verdict.REGRESSION: 0, Verdict.IMPROVEMENT: 1}
_CALM = len(_URGENCY)

_Side = frozenset[tuple[str, str]]
_Place = tuple[str, str]  # Workload and metric.
_Value = tuple[float, float | None, int | None, int | None]  # With its stddev, n and run.


@dataclass(frozen=True)
class _Plotted:
    """One pair's result in one workload and metric."""

    pair: Pair
    result: PairWorkload
    baseline: Curve
    candidate: Curve


class ComparisonCharts:
    """A chart for each workload, with a line for each side of any pair."""

    def __init__(self, pairs: Sequence[Pair], catalogue: Catalogue) -> None:
        sides = list(dict.fromkeys(side for pair in pairs for side in _side_tags(pair)))
        self._legend = _legend(pairs, sides, catalogue)
        looks = dict(zip(sides, self._legend.looks, strict=True))
        plotted: defaultdict[_Place, list[_Plotted]] = defaultdict(list)
        for pair in pairs:
            old, new = (looks[side] for side in _side_tags(pair))
            for result in pair.workloads:
                plotted[result.workload, result.metric].append(_plot(pair, result, old, new))
        self._plotted = dict(plotted)
        self._curves = {place: _curves(results) for place, results in plotted.items()}
        self.leading = self._leading()

    def sheet(
        self, view: View = View.ABSOLUTE, log_values: bool = False, chart: Mapping[str, str] | None = None
    ) -> Sheet:
        """`chart` may name a workload and a metric, which are then drawn even if they do not lead."""
        named = [
            place for place in self._curves if chart and place == (chart.get("workload"), chart.get("metric"))
        ]
        drawing = Drawing(self._legend, view, log_values)
        figures = [
            _with_worst(figure, self._plotted[place], view)
            for place in named or self.leading[:MAX_CHARTS]
            for figure in sweep_figures(self._curves[place], drawing)
        ]
        return Sheet(figures, [curve.sweep for curves in self._curves.values() for curve in curves])

    def ratios(self) -> Table:
        """Each line's values as multiples of the first baseline's."""
        labels = [look.label for look in self._legend.looks]
        rows = []
        for workload, metric in self.leading[:MAX_CHARTS]:
            values = {curve.look.label: curve.values for curve in self._curves[workload, metric]}
            for level, reference in values.get(labels[0], {}).items():
                cells = [_ratio(values.get(label, {}).get(level), reference) for label in labels]
                rows.append([f"{workload} {metric}", NO_VALUE if level is None else f"{level:,}", *cells])
        return Table(["workload", CONCURRENCY, *labels], rows)

    def _leading(self) -> list[_Place]:
        """For each workload, the most interesting of the metrics with its most urgent verdict.

        Workloads of equal urgency stay in the order of the pairs.
        """
        urgency = {
            place: min(_urgency(each.result) for each in results) for place, results in self._plotted.items()
        }
        interest = {metric: rank for rank, metric in enumerate(by_interest(metric for _, metric in urgency))}
        leading: dict[str, _Place] = {}
        for place in sorted(urgency, key=lambda place: (urgency[place], interest[place[1]], place)):
            leading.setdefault(place[0], place)
        in_order = dict.fromkeys(workload for workload, _ in self._plotted)
        return sorted((leading[workload] for workload in in_order), key=urgency.__getitem__)


def _side_tags(pair: Pair) -> tuple[_Side, _Side]:
    old, new = pair.baseline.tags | {SIDE: "baseline"}, pair.candidate.tags | {SIDE: "candidate"}
    return frozenset(old.items()), frozenset(new.items())


def _legend(pairs: Sequence[Pair], sides: list[_Side], catalogue: Catalogue) -> Legend:
    """Labels name the side only where tags alone would not tell."""
    baselines = {frozenset(pair.baseline.tags.items()) for pair in pairs}
    apart = baselines.isdisjoint(frozenset(pair.candidate.tags.items()) for pair in pairs)
    shown = [dict(side) for side in sides]
    legend = legend_of(shown, catalogue.tags, catalogue.moving, dash=SIDE, unlabelled=[SIDE] if apart else [])
    # Where only the side differs, the labels say it all.
    names = [] if legend.names == [SIDE] else legend.names
    return replace(legend, names=names, remark="baselines are dashed")


def _plot(pair: Pair, result: PairWorkload, old: Look, new: Look) -> _Plotted:
    before = [(p.baseline, p.baseline_stddev, p.baseline_n, p.baseline_run) for p in result.points]
    after = [(p.candidate, p.candidate_stddev, p.candidate_n, p.candidate_run) for p in result.points]
    baseline = Curve(old, _sweep(pair.baseline, result, before))
    return _Plotted(pair, result, baseline, Curve(new, _sweep(pair.candidate, result, after), baseline))


def _sweep(side: PairSide, result: PairWorkload, values: list[_Value]) -> Sweep:
    """A stored comparison does not say which run gave each point, so the side's newest stands in."""
    newest = next(iter(side.runs), NO_RUN)
    points = [
        SweepPoint(point.concurrency, value, stddev, n, run or newest)
        for point, (value, stddev, n, run) in zip(result.points, values, strict=True)
    ]
    return Sweep(0, side.tags, result.workload, result.metric, result.unit, result.better, points, None, None)


def _curves(results: list[_Plotted]) -> list[Curve]:
    """A baseline of several pairs is drawn once, with all the points that any of them uses."""
    curves: dict[Look, Curve] = {}
    for curve in (curve for each in results for curve in (each.baseline, each.candidate)):
        known = curves.setdefault(curve.look, curve)
        if missing := [point for point in curve.sweep.points if point.concurrency not in known.values]:
            points = sorted(known.sweep.points + missing, key=lambda point: point.concurrency or 0)
            curves[curve.look] = replace(known, sweep=replace(known.sweep, points=points))
    return list(curves.values())


def _with_worst(figure: Figure, results: list[_Plotted], view: View) -> Figure:
    """Adds the most urgent verdict, and an arrow across the widest gap that has it."""
    results = sorted(
        results, key=lambda each: (list(Verdict).index(each.result.verdict), -overall_size(each.result))
    )
    urgent = min((_verdict_in(figure, each.result) for each in results), key=list(Verdict).index)
    figure = replace(figure, plot=replace(figure.plot, verdict=urgent, remarks=_remarks(results)))
    if urgent not in _URGENCY:
        return figure
    moved = [
        point
        for each in results
        for point in each.result.points
        if point.verdict == urgent and point.concurrency is not None and point.change_pct is not None
    ]
    if not moved or figure.plot.x.scale == Scale.BARS:
        return figure

    def span(point: PairPoint) -> tuple[float, float]:
        return (0, point.change_pct or 0) if view == View.RELATIVE else (point.baseline, point.candidate)

    worst = max(moved, key=lambda point: abs(span(point)[1] - span(point)[0]))
    callout = Callout(worst.concurrency or 0, percent(worst.change_pct), verdict_colour(urgent), span(worst))
    return replace(figure, plot=replace(figure.plot, callouts=[callout]))


def _verdict_in(figure: Figure, result: PairWorkload) -> Verdict:
    """Bars beside a sweep have their own verdict, not the sweep's."""
    bars = [point for point in result.points if point.concurrency is None]
    only_bars = all(point.concurrency is None for sweep in figure.sweeps for point in sweep.points)
    return bars[0].verdict if bars and only_bars and len(result.points) > 1 else result.verdict


def _remarks(results: list[_Plotted]) -> list[str]:
    """Each pair's finding, and then what to know before believing it."""
    findings = [
        f"{each.candidate.look.label} against {each.baseline.look.label}: "
        f"{verdict_name(each.result.verdict)}, {percent(each.result.change_pct)} overall "
        f"({interval(each.result.interval_pct)})."
        for each in results[:MAX_REMARKS]
    ]
    if len(results) == 1:
        pair = results[0].pair
        findings.append(f"The candidate is {_runs(pair.candidate)}; the baseline, {_runs(pair.baseline)}.")
    if len(results) > MAX_REMARKS:
        findings.append(f"These are the worst {MAX_REMARKS} of {len(results)} pairs.")
    advice = (each.pair.next_run.sentence for each in results if each.pair.next_run)
    warnings = (warning.message for each in results for warning in each.pair.warnings)
    return findings + list(dict.fromkeys([*warnings, *advice]))[:MAX_REMARKS]


def _runs(side: PairSide) -> str:
    commit = f" at commit {short_commit(side.commit)}" if side.commit else ""
    earlier = f" and {len(side.runs) - 1} before it" if side.runs[1:] else ""
    return f"run {side.runs[0]}{commit}{earlier}" if side.runs else "a run that was deleted"


def _urgency(result: PairWorkload) -> int:
    return _URGENCY.get(result.verdict, _CALM)


def _ratio(value: float | None, reference: float) -> str:
    return f"{value / reference:.2f}" if value is not None and reference else NO_VALUE
