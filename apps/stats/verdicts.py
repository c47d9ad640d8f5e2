"""Judges a candidate against a baseline, for all their series at once."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri, stdtr, stdtrit

from apps.stats.noise import HISTORY, MIN_HISTORY, Sides, Uncertainty, uncertainty
from apps.stats.outliers import level
from apps.stats.samples import (
    Flags,
    Floats,
    Ints,
    Rule,
    Sample,
    Scale,
    SeriesKey,
    mean,
    rule_columns,
    within_step,
)
from apps.stats.spikes import lone_spikes
from apps.stats.windows import Windows


class Verdict(StrEnum):
    """Worst first."""

    REGRESSION = "regression"
    IMPROVEMENT = "improvement"
    INCONCLUSIVE = "inconclusive"
    NO_CHANGE = "no_change"


REGRESSION, IMPROVEMENT, INCONCLUSIVE, NO_CHANGE = range(len(Verdict))

# The chance of a false regression in a whole comparison, shared out among its windows.
ALPHA = 0.005
# An interval within this much of zero shows that nothing changed.
EQUIVALENT = 0.05
# With no estimate of the noise, a change this large is called all the same.
OBVIOUS = 0.10
MAX_RUNS_NEEDED = 99
# Keeps a change of exactly a threshold from falling short of it by rounding.
TOLERANCE = 1e-9

# What is known of a series. A margin is half a 95% interval, on the scale of relative changes, or NaN.
# Verdicts and noise are positions in their enums. The last five fields describe its sweep and its metric.
ROW = np.dtype(
    [
        ("baseline", "f8"),
        ("candidate", "f8"),
        ("margin", "f8"),
        ("verdict", "u1"),
        ("regressed", "?"),
        ("sweep_margin", "f8"),
        ("sweep_verdict", "u1"),
        ("noise", "u1"),
        ("runs_needed", "u1"),
        ("metric_margin", "f8"),
    ]
)


@dataclass(frozen=True)
class Assessment:
    """A ROW for each key. A series that one side lacks has NaN there, and the rest of its row is void."""

    keys: Sequence[SeriesKey]
    rows: NDArray[np.void]

    @property
    def compared(self) -> Flags:
        return np.asarray(~np.isnan(self.rows["baseline"]) & ~np.isnan(self.rows["candidate"]))

    @property
    def regressed(self) -> Flags:
        """Whether each series lies in a window that regressed."""
        return self.rows["regressed"]

    @property
    def verdict(self) -> Verdict | None:
        """None where the sides have no series in common."""
        verdicts = self.rows["sweep_verdict"][self.compared]
        return list(Verdict)[int(verdicts.min())] if len(verdicts) else None

    def only(self, keep: Flags) -> "Assessment":
        return Assessment([key for key, kept in zip(self.keys, keep, strict=True) if kept], self.rows[keep])


def assess(
    keys: Sequence[SeriesKey],
    rules: Mapping[str, Rule],
    baseline: Sample,
    candidate: Sample,
    *,
    past: Floats | None = None,
    chances: int = 0,
) -> Assessment:
    """Compare two sides that have a row for each key, in any order. Each side should be one stable stretch.

    `past` shows the baseline's noise, if other values than its own are to. `chances` is the least number
    of windows to correct for. A series with no candidate value lends its noise to the others.
    """
    rows = np.zeros(len(keys), ROW)
    rows["baseline"], rows["candidate"] = level(baseline.value), level(candidate.value)
    whole = Assessment(keys, rows)
    compared = whole.compared.tolist()
    if not any(compared):
        return whole
    order = np.array(sorted(range(len(keys)), key=lambda i: (keys[i].metric, compared[i], keys[i].order)))
    labels = [(keys[i].metric, compared[i], keys[i].workload) for i in order]
    past = (baseline.value if past is None else past)[order]
    baseline, candidate, ordered = baseline.rows(order), candidate.rows(order), rows[order]
    scale = Scale.of(baseline.value, candidate.value, past)
    levels = scale.apply(np.column_stack([ordered["baseline"], ordered["candidate"]]))
    sweeps, metrics = Windows.of_groups(labels), Windows.of_groups(label[0] for label in labels)
    sides = Sides(baseline, candidate, past, scale, levels[:, 1] - levels[:, 0], sweeps, metrics)
    summaries = Windows.of_groups(label[:2] for label in labels)
    worse, min_effect = rule_columns(keys, rules)
    _fill(ordered, sides, summaries, worse[order], min_effect[order], chances)
    rows[order] = ordered
    return whole


def _fill(
    rows: NDArray[np.void], sides: Sides, summaries: Windows, worse: Floats, min_effect: Floats, chances: int
) -> None:
    sweeps, size = sides.sweeps, len(rows)
    # A sweep's last point is both a point and a tail: it is tested twice, but counted once.
    windows = Windows.joined(sweeps.points(), sweeps.tails(), summaries)
    tested = windows[: 2 * size]
    noise = uncertainty(sides, windows)
    margin = np.asarray(np.sqrt(noise.variance) * stdtrit(noise.df, 0.975), float)
    unseen = _within_resolution(rows, sides)
    spikes = lone_spikes(sides, np.sqrt(noise.variance[:size])) & (noise.source[:size] == HISTORY) & ~unseen
    difference = np.where(unseen | spikes, 0, sides.difference)
    counted = ~np.isnan(difference) & (worse != 0)
    test = _Test(
        difference=tested.mean(difference),
        plain=tested.mean(sides.scale.plain.astype(float)) > 0,
        noise=Uncertainty(noise.variance[: 2 * size], noise.df[: 2 * size], noise.source[: 2 * size]),
        margin=margin[: 2 * size],
        worse=worse[tested.start],
        min_effect=min_effect[tested.start],
        alpha=ALPHA / max(2 * counted.sum() - counted[sweeps.start].sum(), chances, 1),
    )
    verdicts = test.verdicts()
    unclear = spikes & (np.abs(sides.difference) + margin[:size] > test.equivalent[:size])
    verdicts[:size][unclear] = INCONCLUSIVE
    worst = np.minimum.reduceat(np.minimum(verdicts[:size], verdicts[size:]), sweeps.start)
    first = sweeps.start[sweeps.of_row]
    rows["margin"], rows["verdict"] = margin[:size], _point_verdicts(test, verdicts, tested)
    rows["regressed"] = tested[verdicts == REGRESSION].covers(size)
    rows["sweep_margin"], rows["noise"] = margin[size + first], noise.source[size + first]
    rows["sweep_verdict"] = worst[sweeps.of_row]
    rows["metric_margin"] = margin[2 * size + summaries.of_row]
    unsettled = (rows["sweep_verdict"] == INCONCLUSIVE) & counted
    rows["runs_needed"] = np.where(unsettled, _runs_needed(test, verdicts, sides)[sweeps.of_row], 0)


def _within_resolution(rows: NDArray[np.void], sides: Sides) -> Flags:
    step = np.fmax(mean(sides.baseline.resolution), mean(sides.candidate.resolution))
    return within_step(rows["candidate"], rows["baseline"], step)


@dataclass(frozen=True)
class _Test:
    """An entry for each window."""

    difference: Floats
    plain: Flags
    noise: Uncertainty
    margin: Floats
    worse: Floats
    min_effect: Floats
    alpha: float

    def size(self, shift: Floats | float = 0) -> Floats:
        """The change as a fraction of the baseline, without its sign."""
        shifted = self.difference + shift
        return np.abs(np.where(self.plain, shifted, np.expm1(np.minimum(shifted, 100)))) + TOLERANCE

    @property
    def equivalent(self) -> Floats:
        return np.maximum(EQUIVALENT, self.min_effect)

    def verdicts(self) -> Ints:
        unknown = np.isnan(self.margin)
        chance = stdtr(self.noise.df, -np.abs(self.difference) / np.sqrt(self.noise.variance))
        large = self.size() >= self.min_effect
        changed = large & np.where(unknown, self.size() >= OBVIOUS, chance < self.alpha)
        narrow = np.maximum(self.size(self.margin), self.size(-self.margin)) <= self.equivalent
        same = np.where(unknown, ~large | (self.difference == 0), narrow)
        return np.select(
            [self.worse == 0, changed & (self.difference * self.worse > 0), changed, same],
            [INCONCLUSIVE, REGRESSION, IMPROVEMENT, NO_CHANGE],
            INCONCLUSIVE,
        )


def _point_verdicts(test: _Test, verdicts: Ints, windows: Windows) -> Ints:
    """Within a window that has changed, a point needs only its own 95% interval to show the same."""
    size = len(verdicts) // 2
    clear = ((np.abs(test.difference) > test.margin) & (test.size() >= test.min_effect))[:size]
    loss = (test.difference * test.worse)[:size]
    worse, better = (windows[verdicts == kind].covers(size) & clear for kind in (REGRESSION, IMPROVEMENT))
    return np.select([worse & (loss > 0), better & (loss < 0)], [REGRESSION, IMPROVEMENT], verdicts[:size])


def _runs_needed(test: _Test, verdicts: Ints, sides: Sides) -> Floats:
    """For each sweep, the runs a side at which a difference like today's would be called or ruled out."""
    old, new = (np.tile(np.maximum(side.counts, 1), 2) for side in (sides.baseline, sides.candidate))
    one_each = 2 * test.noise.variance / (1 / old + 1 / new)
    distance = np.abs(test.difference)
    to_call = one_each * (ndtri(test.alpha) / np.maximum(distance, TOLERANCE)) ** 2
    to_call = np.where(test.size() >= test.min_effect, to_call, np.inf)
    to_clear = one_each * (ndtri(0.975) / np.maximum(test.equivalent - distance, TOLERANCE)) ** 2
    to_clear = np.where(verdicts == INCONCLUSIVE, to_clear, 0)
    # One window called settles its sweep, but all must be cleared.
    any_called = np.minimum.reduceat(to_call.reshape(2, -1).min(axis=0), sides.sweeps.start)
    all_clear = np.maximum.reduceat(to_clear.reshape(2, -1).max(axis=0), sides.sweeps.start)
    needed = np.nan_to_num(np.ceil(np.minimum(any_called, all_clear)), nan=MIN_HISTORY)
    least = np.maximum(np.minimum(old, new)[sides.sweeps.start] + 1, MIN_HISTORY)
    return np.asarray(np.minimum(np.maximum(needed, least), MAX_RUNS_NEEDED))
