"""Judges two sides that ran in the same rounds, by their difference within each round.

What the host did to both sides of a round cancels. The verdict may be read after every round, and the rounds
stopped when it suits: the intervals hold at all numbers of rounds at once. They invert the t-test's
likelihood ratio under a normal prior on the effect, which is a martingale while the sides are equal, and so
ever reaches 1/α with a chance of at most α.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from apps.stats.noise import Noise
from apps.stats.outliers import NOISE_FLOOR
from apps.stats.samples import Flags, Floats, Ints, Rule, Scale, SeriesKey, count, mean, within_step
from apps.stats.sides import SeriesTable
from apps.stats.verdicts import (
    EQUIVALENT,
    IMPROVEMENT,
    INCONCLUSIVE,
    MAX_RUNS_NEEDED,
    NO_CHANGE,
    OBVIOUS,
    REGRESSION,
    ROW,
    TOLERANCE,
    Assessment,
)
from apps.stats.windows import Windows

# The chance that equal sides are ever called different, either way, in any window and after any round.
PAIRED_ALPHA = 0.05
# With noise that has two modes, three differences agree by chance too often.
MIN_ROUNDS = 4
# The prior's width, in standard deviations of a round's difference. Any keeps the error rate; this one
# calls a clear difference in few rounds, and costs a faint one little.
PRIOR_EFFECT = 5.0
# The numbers of rounds that an inconclusive verdict may ask for.
_FORECASTS = (MIN_ROUNDS, 5, 6, 8, 10, 12, 15, 20, 25, 30, 40, 50, 70)


def assess_rounds(
    keys: Sequence[SeriesKey],
    rules: Mapping[str, Rule],
    baseline: Floats,
    candidate: Floats,
    resolution: Floats | None = None,
) -> Assessment:
    """The tables have a row for each key and a column for each round, with NaN where a side did not run.

    Every row needs a round that both sides have. `resolution` is the smallest step of each series' tool.
    """
    order = np.array(sorted(range(len(keys)), key=lambda row: keys[row].order), np.intp)
    series = SeriesTable.of([keys[row] for row in order.tolist()], rules)
    lacking = np.isnan(baseline) | np.isnan(candidate)
    old, new = (np.where(lacking, np.nan, table)[order] for table in (baseline, candidate))
    scale = Scale.of(old, new)
    differences = scale.apply(new) - scale.apply(old)

    rows, sweeps = np.zeros(len(keys), ROW), series.sweeps
    rows["baseline"], rows["candidate"] = _level(old, scale), _level(new, scale)
    step = np.nan if resolution is None else resolution[order]
    one_digit = within_step(rows["baseline"], rows["candidate"], np.broadcast_to(step, len(keys)))
    windows = Windows.joined(sweeps.points(), sweeps.tails())
    test = _Test(series, windows, _Mean.of(windows.mean(differences)), scale.plain, one_digit)

    rows["margin"], rows["verdict"] = test.margin[: len(rows)], test.point_verdicts()
    rows["regressed"] = windows[test.verdicts == REGRESSION].covers(len(rows))
    rows["sweep_margin"] = test.margin[test.whole_sweep[: len(rows)]]
    rows["sweep_verdict"] = test.sweep_verdicts()[sweeps.of_row]
    rows["runs_needed"] = _rounds_needed(test)[sweeps.of_row]
    rows["metric_margin"] = _Mean.of(series.metrics.mean(differences)).margin()[series.metrics.of_row]
    rows["noise"] = list(Noise).index(Noise.PAIRED)
    return Assessment(keys, rows[np.argsort(order)])


def critical_t(rounds: Ints, alpha: float) -> Floats:
    """The t at which the likelihood ratio reaches 1/alpha; NaN where the rounds are too few for any to."""
    n = np.where(rounds >= MIN_ROUNDS, rounds, np.nan)
    spread = 1 + n * PRIOR_EFFECT**2
    ratio = (spread / alpha**2) ** (1 / n)
    return np.asarray(np.sqrt((n - 1) * (ratio - 1) / np.where(ratio < spread, 1 - ratio / spread, np.nan)))


def _level(values: Floats, scale: Scale) -> Floats:
    """The geometric mean where there is one, so that two levels' ratio is the mean of the rounds' ratios."""
    geometric = scale.undo(mean(scale.apply(values))[:, None])[:, 0]
    constant = np.fmin.reduce(values, axis=1) == np.fmax.reduce(values, axis=1)
    return np.where(scale.plain | constant, mean(values), geometric)


@dataclass(frozen=True)
class _Mean:
    """Of each row's differences."""

    difference: Floats
    # Of one round.
    deviation: Floats
    rounds: Ints

    @classmethod
    def of(cls, differences: Floats) -> "_Mean":
        rounds, centre = count(differences), mean(differences)
        variance = np.nansum((differences - centre[:, None]) ** 2, axis=1) / np.maximum(rounds - 1, 1)
        return cls(centre, np.maximum(np.sqrt(variance), NOISE_FLOOR), rounds)

    def margin(self, alpha: float = PAIRED_ALPHA) -> Floats:
        return critical_t(self.rounds, alpha) * self.deviation / np.sqrt(np.maximum(self.rounds, 1))


@dataclass(frozen=True)
class _Test:
    """An entry for each window. The windows begin with every single point."""

    series: SeriesTable
    windows: Windows
    found: _Mean
    # For each series: whether its scale is not logarithmic, and whether its levels are a printed digit apart.
    plain: Flags
    one_digit: Flags

    @cached_property
    def verdicts(self) -> Ints:
        strict = self.found.margin(PAIRED_ALPHA / max(self.series.chances, 1))
        called = self._matters & (np.abs(self.found.difference) > strict)
        unchanged = np.where(self._unchanged, NO_CHANGE, INCONCLUSIVE)
        return np.where(self._worse == 0, INCONCLUSIVE, np.where(called, self._direction, unchanged))

    def sweep_verdicts(self) -> Ints:
        worst = np.full(len(self.series.sweeps), NO_CHANGE)
        np.minimum.at(worst, self._sweep, self.verdicts)
        return worst

    def point_verdicts(self) -> Ints:
        """Within a window that has changed, a point needs only its own interval to show the same."""
        size = len(self.series)
        verdicts = self.verdicts[:size].copy()
        for verdict in (IMPROVEMENT, REGRESSION):
            within = self.windows[self.verdicts == verdict].covers(size)
            verdicts[within & (self._clear & (self._direction == verdict))[:size]] = verdict
        return verdicts

    @cached_property
    def margin(self) -> Floats:
        return self.found.margin()

    @cached_property
    def whole_sweep(self) -> Ints:
        """The index of the window that covers all of each window's sweep."""
        whole = np.flatnonzero(self.windows.sizes == self.series.sweeps.sizes[self._sweep])
        return whole[np.argsort(self._sweep[whole])][self._sweep]

    @property
    def _unchanged(self) -> Flags:
        """It is small and its interval narrow; or its sweep is so, and it does not stand out."""
        furthest = np.maximum(self._size(self.margin), self._size(-self.margin))
        narrow = ~self._matters & (furthest <= np.maximum(EQUIVALENT, self._min_effect))
        usual = ~self._clear & (self._size(0) < np.maximum(OBVIOUS, self._min_effect))
        return np.asarray(narrow | (usual & narrow[self.whole_sweep]))

    @cached_property
    def _matters(self) -> Flags:
        return np.asarray((self._size(0) >= self._min_effect) & (self.windows.mean(self.one_digit) < 1))

    @cached_property
    def _clear(self) -> Flags:
        return np.asarray(self._matters & (np.abs(self.found.difference) > self.margin))

    def _size(self, shift: Floats | float) -> Floats:
        """The change as a fraction of the baseline, without its sign."""
        shifted, is_plain = self.found.difference + shift, self.windows.mean(self.plain) > 0
        return np.abs(np.where(is_plain, shifted, np.expm1(np.minimum(shifted, 100)))) + TOLERANCE

    @property
    def _direction(self) -> Ints:
        return np.where(self.found.difference * self._worse > 0, REGRESSION, IMPROVEMENT)

    @property
    def _sweep(self) -> Ints:
        return self.series.sweeps.of_row[self.windows.start]

    @property
    def _worse(self) -> Floats:
        return self.series.worse[self.windows.start]

    @property
    def _min_effect(self) -> Floats:
        return self.series.min_effect[self.windows.start]


def _rounds_needed(test: _Test) -> Ints:
    """For each inconclusive sweep, the rounds in all at which differences like today's would settle it."""
    first = test.series.sweeps.start
    unsettled = (test.sweep_verdicts() == INCONCLUSIVE) & (test.series.worse[first] != 0)
    needed = unsettled * MAX_RUNS_NEEDED
    for rounds in _FORECASTS:
        if not unsettled.any():
            break
        if rounds <= test.found.rounds.min():
            continue
        later = replace(test, found=replace(test.found, rounds=np.maximum(test.found.rounds, rounds)))
        settled = unsettled & (later.sweep_verdicts() != INCONCLUSIVE)
        needed[settled], unsettled = rounds, unsettled & ~settled
    return np.asarray(needed)
