"""An assessment in percentages: for points, workloads, metrics and the pair, and which of them are worst.

`Ranking` works on arrays, and makes objects only of the sweeps that are asked for. So the worst 50 of a
very wide run cost little more than those of a narrow one.
"""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np

from apps.stats.noise import Noise
from apps.stats.samples import Flags, Floats, Ints, Rule, SeriesKey
from apps.stats.sides import SeriesTable
from apps.stats.verdicts import IMPROVEMENT, INCONCLUSIVE, REGRESSION, Assessment, Rows, Verdict, compared
from apps.stats.windows import Windows

_VERDICTS, _NOISES = list(Verdict), list(Noise)
# Beyond this logarithm a ratio is no longer a number worth printing, and soon not a number at all.
MAX_LOG_RATIO = 600.0
# Two rates of one workload tell the same story if the one moved by this share of the other's move.
SAME_REACH = 0.95


class Estimate(NamedTuple):
    """`change_pct` is None on a zero baseline, and `interval_pct` also where the noise is unknown."""

    change_pct: float | None
    interval_pct: tuple[float, float] | None


class PointResult(NamedTuple):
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
    # Its place among all the sweeps of its assessment, from 0 for the one to lead with.
    rank: int


@dataclass(frozen=True)
class MetricResult:
    metric: str
    estimate: Estimate
    points: int
    points_worse: int
    # Points whose baseline is zero have no ratio, and are left out of `estimate`.
    points_without_ratio: int
    # Whether that is so of any of its sweeps.
    noise_unknown: bool


@dataclass(frozen=True)
class Counts:
    sweeps: int
    workloads: int
    # Those with a sweep that has the pair's verdict.
    workloads_alike: int


@dataclass(frozen=True)
class Outcome:
    """`sweeps` may hold only some of them; the other fields describe all."""

    # None where the sides have no series in common.
    verdict: Verdict | None
    sweeps: list[SweepResult]
    summary: list[MetricResult]
    counts: Counts
    only_baseline: list[SeriesKey]
    only_candidate: list[SeriesKey]
    # The series that moved away from a baseline of zero.
    from_zero: list[SeriesKey]


class Ranking:
    """An assessment's sweeps, numbered by metric and then by workload. Each array has an entry for each."""

    def __init__(self, assessment: Assessment, rules: Mapping[str, Rule]) -> None:
        self._assessment = assessment
        order, self._sweeps = in_sweeps(assessment.keys, np.flatnonzero(assessment.compared))
        self._keys, self._rows = [assessment.keys[row] for row in order.tolist()], assessment.rows[order]
        first, of_row = self._sweeps.start, self._sweeps.of_row
        # The workload and the metric.
        self.names = [self._keys[row][:2] for row in first.tolist()]
        self.sizes = self._sweeps.sizes
        self.verdicts = self._rows["sweep_verdict"][first].astype(np.intp)
        self._worse = np.array([rules[metric].worse for _, metric in self.names], np.intp)
        old, new = self._rows["baseline"], self._rows["candidate"]
        self._of_points = _percentages(old, new, self._rows["margin"], self._sweeps.points())
        self._of_sweeps = _percentages(old, new, self._rows["sweep_margin"][first], self._sweeps)
        self._loss = np.sign(new / 2 - old / 2) * self._worse[of_row]
        # How far its furthest point moved in the direction of its verdict, in percent.
        self.reach = _reach(self._rows, self._of_points[:, 0], self._loss, self._sweeps)
        by_name = np.array(sorted(range(len(first)), key=self.names.__getitem__), np.intp)
        workloads = _alphabetical([workload for workload, _ in self.names])
        self.worst_first = by_name[
            worst_order(self.verdicts[by_name], self.reach[by_name], self._worse[by_name], workloads[by_name])
        ]
        self.ranks = np.argsort(self.worst_first)

    def notable(self, worst: int, rates: int) -> list[int]:
        """What a report may speak of: so many of the worst sweeps, and of the worst throughputs that changed.

        Also the throughput and the cost that changed most over their whole sweeps.
        """
        order = self.worst_first
        is_rate, called = self._worse[order] < 0, self.verdicts[order] < INCONCLUSIVE
        alike = self.verdicts[order] == self.verdicts.min(initial=len(Verdict))
        overall = np.nan_to_num(np.abs(self._of_sweeps[:, 0]))
        kinds = (order[alike & is_rate], order[alike & ~is_rate])
        widest = [int(kind[overall[kind].argmax()]) for kind in kinds if len(kind)]
        return sorted({*order[:worst].tolist(), *order[is_rate & called][:rates].tolist(), *widest})

    def outcome(self, numbers: Sequence[int]) -> Outcome:
        """With these sweeps."""
        keys, rows = self._assessment.keys, self._assessment.rows
        has_old, has_new = ~np.isnan(rows["baseline"]), ~np.isnan(rows["candidate"])
        from_zero = (rows["baseline"] == 0) & has_new & (rows["candidate"] != 0)

        def flagged(flags: Flags) -> list[SeriesKey]:
            return sorted((keys[row] for row in np.flatnonzero(flags).tolist()), key=lambda key: key.order)

        return Outcome(
            self._assessment.verdict,
            self.sweeps(numbers),
            self._summary(),
            self._counts(),
            only_baseline=flagged(has_old & ~has_new),
            only_candidate=flagged(has_new & ~has_old),
            from_zero=flagged(from_zero),
        )

    def sweeps(self, numbers: Sequence[int]) -> list[SweepResult]:
        """Their points are sorted by concurrency."""
        chosen = np.array(numbers, np.intp)
        starts, ends = self._sweeps.start[chosen].tolist(), self._sweeps.end[chosen].tolist()
        rows = [row for start, end in zip(starts, ends, strict=True) for row in range(start, end)]
        levels = self._rows[["baseline", "candidate", "verdict"]][rows].tolist()
        points = (
            PointResult(self._keys[row].concurrency, old, new, change, _VERDICTS[verdict])
            for row, (old, new, verdict), change in zip(
                rows, levels, _estimates(self._of_points[rows]), strict=True
            )
        )
        codes = self._rows[["sweep_verdict", "noise", "runs_needed"]][starts].tolist()
        return [
            SweepResult(
                self.names[number][0],
                self.names[number][1],
                change,
                _VERDICTS[verdict],
                _NOISES[noise],
                runs or None,
                list(islice(points, self.sizes[number])),
                int(self.ranks[number]),
            )
            for number, (verdict, noise, runs), change in zip(
                numbers, codes, _estimates(self._of_sweeps[chosen]), strict=True
            )
        ]

    def _summary(self) -> list[MetricResult]:
        groups, rows = Windows.of_groups(_alphabetical([metric for _, metric in self.names])), self._rows
        metrics = Windows(self._sweeps.start[groups.start], self._sweeps.end[groups.end - 1])
        old, first = rows["baseline"], metrics.start
        changes = _estimates(_percentages(old, rows["candidate"], rows["metric_margin"][first], metrics))
        unknown = rows["noise"] == _NOISES.index(Noise.UNKNOWN)
        worse, zero, unsure = (
            _count(flags, metrics).tolist() for flags in (self._loss > 0, old == 0, unknown)
        )
        return [
            MetricResult(self._keys[row].metric, changes[at], size, worse[at], zero[at], unsure[at] > 0)
            for at, (row, size) in enumerate(zip(first.tolist(), metrics.sizes.tolist(), strict=True))
        ]

    def _counts(self) -> Counts:
        alike = np.flatnonzero(self.verdicts == self.verdicts.min(initial=len(Verdict))).tolist()
        workloads = [workload for workload, _ in self.names]
        return Counts(len(workloads), len(set(workloads)), len({workloads[number] for number in alike}))


def outcome_of(assessment: Assessment, rules: Mapping[str, Rule]) -> Outcome:
    """With all its sweeps, sorted by metric and workload."""
    ranking = Ranking(assessment, rules)
    return ranking.outcome(range(len(ranking.names)))


def leading_rows(rows: Rows, series: SeriesTable) -> Ints:
    """Of rows in the order of their names, those of the sweep that a `Ranking` would lead with."""
    kept = np.flatnonzero(compared(rows))
    rows, sweeps, worse = rows[kept], series.rows(kept).sweeps, series.worse[kept].astype(np.intp)
    old, new, first = rows["baseline"], rows["candidate"], sweeps.start
    changes = _percentages(old, new, rows["margin"], sweeps.points())[:, 0]
    reach = _reach(rows, changes, np.sign(new / 2 - old / 2) * worse, sweeps)
    verdicts, workloads = rows["sweep_verdict"][first].astype(np.intp), series.workload[kept[first]]
    leader = worst_order(verdicts, reach, worse[first], workloads)[0]
    return kept[first[leader] : sweeps.end[leader]]


def change_pct(rows: Rows) -> float | None:
    """Of the rows together."""
    return estimate(rows[["baseline", "candidate"]].tolist()).change_pct


def _reach(rows: Rows, changes: Floats, loss: Floats | Ints, sweeps: Windows) -> Floats:
    size = np.where(rows["baseline"] == rows["candidate"], 0, np.nan_to_num(np.abs(changes), nan=np.inf))
    toward = (rows["sweep_verdict"] == REGRESSION) * 1 - (rows["sweep_verdict"] == IMPROVEMENT)
    return np.maximum.reduceat(np.where(loss * toward < 0, -size, size), sweeps.start)


def worst_order(verdicts: Ints, reach: Floats, worse: Ints, workloads: Ints) -> Ints:
    """Sweeps by verdict, then by the point that moved furthest, since a loss may lie at one end of a sweep.

    But the worst throughput leads, unless the verdict is open: a latency mostly mirrors it, and a third
    less throughput reads as half more latency. Metrics with no known direction come last in their verdict.

    The sweeps are given in the order of their names. Of a workload's rates that moved alike, as qps and tps
    do, the first leads, so that rounding does not choose.
    """
    order = np.lexsort((-reach, worse == 0, verdicts))
    leading = verdicts.min(initial=len(Verdict))
    rates = order[(verdicts[order] == leading) & (worse[order] < 0)]
    if leading == INCONCLUSIVE or not len(rates):
        return order
    worst = rates[0]
    alike = rates[(workloads[rates] == workloads[worst]) & (reach[rates] >= SAME_REACH * reach[worst])]
    leader = alike.min(initial=worst)
    return np.concatenate([[leader], order[order != leader]])


def narrowed(assessment: Assessment, workload: str | None, metrics: Collection[str] | None) -> Assessment:
    """Some of its series, with the verdicts and margins that they have among all. None takes every one."""
    if workload is None and metrics is None:
        return assessment
    keys = assessment.keys
    wanted = (workload in (None, key.workload) and (metrics is None or key.metric in metrics) for key in keys)
    kept = assessment.only(np.fromiter(wanted, bool, len(keys)))
    if workload is not None:
        kept.rows["metric_margin"] = kept.rows["sweep_margin"]
    return kept


def estimate(levels: Sequence[tuple[float, float]], margin: float = math.nan) -> Estimate:
    """The change of the geometric mean of some (baseline, candidate) ratios, give or take a margin."""
    old, new = np.array(levels, float).T
    return _estimates(
        _percentages(old, new, np.array([margin]), Windows.of_groups(np.zeros(len(old), np.intp)))
    )[0]


def in_sweeps(keys: Sequence[SeriesKey], rows: Ints) -> tuple[Ints, Windows]:
    """The rows sorted as `SeriesKey.order` says, and the sweeps that they then form."""
    chosen = [keys[row] for row in rows.tolist()]
    workloads, metrics = _alphabetical([key[0] for key in chosen]), _alphabetical([key[1] for key in chosen])
    levels = np.array([-1 if key[2] is None else key[2] for key in chosen], np.intp)
    sweeps = metrics * len(rows) + workloads
    sizes = np.unique(sweeps, return_counts=True)[1]
    return rows[np.lexsort((levels, sweeps))], Windows(np.cumsum(sizes) - sizes, np.cumsum(sizes))


def _alphabetical(names: Sequence[str]) -> Ints:
    places = {name: place for place, name in enumerate(sorted(set(names)))}
    return np.array([places[name] for name in names], np.intp)


def _count(flags: Flags, groups: Windows) -> Ints:
    return np.add.reduceat(flags.astype(np.intp), groups.start)


def _percentages(old: Floats, new: Floats, margin: Floats, groups: Windows) -> Floats:
    """For each group of rows, the change and the two ends of its interval, or NaN.

    Ratios that are negative have no geometric mean, and get their plain one.
    """
    has_ratio = old != 0
    number = _count(has_ratio, groups)
    with np.errstate(all="ignore"):
        ratios = np.where(has_ratio, new / old, 0)
        plain = np.add.reduceat(ratios, groups.start) / number
        geometric = np.exp(np.add.reduceat(np.where(has_ratio, np.log(ratios), 0), groups.start) / number)
        ratio = np.where((number == 1) | (_count(ratios < 0, groups) > 0), plain, geometric)
        ratio[_count(~(np.abs(ratios) < math.exp(MAX_LOG_RATIO)), groups) > 0] = np.nan
        additive, factor = _count(np.minimum(old, new) <= 0, groups) > 0, np.exp(np.minimum(margin, 100))
        low = np.where(additive, ratio - margin, ratio / factor)
        high = np.where(additive, ratio + margin, ratio * factor)
        return 100 * (np.column_stack([ratio, low, high]) - 1)


def _estimates(percentages: Floats) -> list[Estimate]:
    return [
        Estimate(None if math.isnan(change) else change, None if math.isnan(low) else (low, high))
        for change, low, high in percentages.tolist()
    ]
