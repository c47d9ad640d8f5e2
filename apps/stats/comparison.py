"""An assessment in percentages: for points, workloads, metrics and the pair."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

from apps.stats.noise import Noise
from apps.stats.samples import Rule, SeriesKey
from apps.stats.verdicts import Assessment, Verdict

_VERDICTS, _NOISES = list(Verdict), list(Noise)
# Beyond this logarithm a ratio is no longer a number worth printing, and soon not a number at all.
MAX_LOG_RATIO = 600.0


@dataclass(frozen=True)
class Estimate:
    """`change_pct` is None on a zero baseline, and `interval_pct` also where the noise is unknown."""

    change_pct: float | None
    interval_pct: tuple[float, float] | None


@dataclass(frozen=True)
class PointResult:
    concurrency: int | None
    baseline: float
    candidate: float
    estimate: Estimate
    verdict: Verdict


@dataclass(frozen=True)
class SweepResult:
    workload: str
    metric: str
    estimate: Estimate
    verdict: Verdict
    noise: Noise
    # About how many separate runs on each side would settle an inconclusive verdict.
    runs_needed: int | None
    points: list[PointResult]


@dataclass(frozen=True)
class MetricResult:
    metric: str
    estimate: Estimate
    points: int
    points_worse: int
    # Points whose baseline is zero have no ratio, and are left out of `estimate`.
    points_without_ratio: int


@dataclass(frozen=True)
class Outcome:
    """`verdict` is None where the sides have no series in common."""

    verdict: Verdict | None
    sweeps: list[SweepResult]
    summary: list[MetricResult]
    only_baseline: list[SeriesKey]
    only_candidate: list[SeriesKey]


def outcome_of(assessment: Assessment, rules: Mapping[str, Rule]) -> Outcome:
    """Sweeps are sorted by metric and workload, and their points by concurrency."""
    names = assessment.rows.dtype.names or ()
    rows = (dict(zip(names, row, strict=True)) for row in assessment.rows.tolist())
    series = sorted(zip(assessment.keys, rows, strict=True), key=lambda one: one[0].order)
    has = {key: (not math.isnan(row["baseline"]), not math.isnan(row["candidate"])) for key, row in series}
    sweeps, summary = [], []
    for metric, group in groupby((one for one in series if all(has[one[0]])), lambda one: one[0].metric):
        of_metric = list(group)
        found = [_sweep(list(sweep)) for _, sweep in groupby(of_metric, lambda one: one[0].workload)]
        points = [point for sweep in found for point in sweep.points]
        summary.append(_summary(metric, rules[metric], points, of_metric[0][1]["metric_margin"]))
        sweeps += found
    return Outcome(
        assessment.verdict,
        sweeps,
        summary,
        only_baseline=[key for key, sides in has.items() if sides == (True, False)],
        only_candidate=[key for key, sides in has.items() if sides == (False, True)],
    )


def leading_sweep(outcome: Outcome, rules: Mapping[str, Rule]) -> SweepResult:
    """Of the sweeps with the pair's verdict, the one with the point that moved furthest in its direction."""

    def reach(sweep: SweepResult, point: PointResult) -> float:
        rise, change_pct = point.candidate - point.baseline, point.estimate.change_pct
        size = (math.inf if rise else 0) if change_pct is None else abs(change_pct)
        toward = {Verdict.REGRESSION: 1, Verdict.IMPROVEMENT: -1}.get(sweep.verdict, 0)
        return -size if toward * rules[sweep.metric].worse * rise < 0 else size

    alike = sorted(
        (one for one in outcome.sweeps if one.verdict == outcome.verdict), key=lambda s: s.workload
    )
    return max(alike, key=lambda sweep: max(reach(sweep, point) for point in sweep.points))


def estimate(levels: Sequence[tuple[float, float]], margin: float = math.nan) -> Estimate:
    """The change of the geometric mean of some (baseline, candidate) ratios, give or take a margin."""
    ratios = [candidate / baseline for baseline, candidate in levels if baseline]
    if not ratios or not all(abs(ratio) < math.exp(MAX_LOG_RATIO) for ratio in ratios):
        return Estimate(None, None)
    if len(ratios) == 1 or min(ratios) < 0:
        ratio = sum(ratios) / len(ratios)
    else:
        ratio = math.exp(sum(map(math.log, ratios)) / len(ratios)) if min(ratios) else 0.0
    if math.isnan(margin):
        return Estimate(_percent(ratio), None)
    if min(map(min, levels)) <= 0:
        return Estimate(_percent(ratio), (_percent(ratio - margin), _percent(ratio + margin)))
    factor = math.exp(min(margin, 100))
    return Estimate(_percent(ratio), (_percent(ratio / factor), _percent(ratio * factor)))


def _percent(ratio: float) -> float:
    return 100 * (ratio - 1)


def _sweep(series: list[tuple[SeriesKey, dict[str, float]]]) -> SweepResult:
    key, first = series[0]
    points = [
        PointResult(
            key.concurrency,
            row["baseline"],
            row["candidate"],
            estimate([(row["baseline"], row["candidate"])], row["margin"]),
            _VERDICTS[int(row["verdict"])],
        )
        for key, row in series
    ]
    return SweepResult(
        key.workload,
        key.metric,
        estimate([(point.baseline, point.candidate) for point in points], first["sweep_margin"]),
        _VERDICTS[int(first["sweep_verdict"])],
        _NOISES[int(first["noise"])],
        int(first["runs_needed"]) or None,
        points,
    )


def _summary(metric: str, rule: Rule, points: list[PointResult], margin: float) -> MetricResult:
    return MetricResult(
        metric,
        estimate([(point.baseline, point.candidate) for point in points], margin),
        points=len(points),
        points_worse=sum(rule.worse * (point.candidate - point.baseline) > 0 for point in points),
        points_without_ratio=sum(point.baseline == 0 for point in points),
    )
