"""Judges a candidate against a baseline, for all their series at once."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri, stdtr, stdtrit

from apps.stats.noise import HISTORY, MIN_HISTORY, Uncertainty, uncertainty
from apps.stats.samples import Flags, Floats, Ints, Rule, Sample, Scale, SeriesKey, within_step
from apps.stats.sides import SeriesTable, Sides, levels_of
from apps.stats.strays import beyond_strays, is_luck, may_be_spikes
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
# The same, for a change that is not called but deserves a second look.
SUSPICIOUS = 0.05
# An interval within this much of zero shows that nothing changed.
EQUIVALENT = 0.05
# Without a history of its own to show more noise, a change this large is called, whatever else changed.
OBVIOUS = 0.10
# Unless it is less than this many standard errors of its own repeats.
OBVIOUS_ERRORS = 3.0
MAX_RUNS_NEEDED = 99
# Keeps a change of exactly a threshold from falling short of it by rounding.
TOLERANCE = 1e-9

# What is known of a series. A margin is half a 95% interval, on the scale of relative changes, or NaN.
# Verdicts and noise are positions in their enums. A `watched` series is slower than usual, and only later
# runs can tell whether that lasts. The last five fields describe its sweep and its metric.
ROW = np.dtype(
    [
        ("baseline", "f8"),
        ("candidate", "f8"),
        ("margin", "f8"),
        ("verdict", "u1"),
        ("regressed", "?"),
        ("watched", "?"),
        ("sweep_margin", "f8"),
        ("sweep_verdict", "u1"),
        ("noise", "u1"),
        ("runs_needed", "u1"),
        ("metric_margin", "f8"),
    ]
)
Rows = NDArray[np.void]


@dataclass(frozen=True)
class Assessment:
    """A ROW for each key. A series that one side lacks has NaN there, and the rest of its row is void."""

    keys: Sequence[SeriesKey]
    rows: Rows

    @property
    def compared(self) -> Flags:
        return compared(self.rows)

    @property
    def regressed(self) -> Flags:
        """Whether each series lies in a window that regressed."""
        return self.rows["regressed"]

    @property
    def verdict(self) -> Verdict | None:
        """None where the sides have no series in common."""
        return verdict_of(self.rows)

    def only(self, keep: Flags) -> "Assessment":
        return Assessment([key for key, kept in zip(self.keys, keep, strict=True) if kept], self.rows[keep])


def compared(rows: Rows) -> Flags:
    return np.asarray(~np.isnan(rows["baseline"]) & ~np.isnan(rows["candidate"]))


def verdict_of(rows: Rows) -> Verdict | None:
    verdicts = rows["sweep_verdict"][compared(rows)]
    return list(Verdict)[int(verdicts.min())] if len(verdicts) else None


def assess(
    keys: Sequence[SeriesKey],
    rules: Mapping[str, Rule],
    baseline: Sample,
    candidate: Sample,
    *,
    past: Floats | None = None,
) -> Assessment:
    """Compare two sides that have a row for each key, in any order. Each side should be one stable stretch.

    `past` shows the baseline's noise, if other values than its own are to.
    """
    order = np.array(sorted(range(len(keys)), key=lambda row: keys[row].order), np.intp)
    series, rows = SeriesTable.of([keys[row] for row in order.tolist()], rules), np.zeros(len(keys), ROW)
    chances = series.rows(((baseline.counts > 0) & (candidate.counts > 0))[order]).chances
    for block in series.blocks():
        old, new = baseline.rows(order[block]), candidate.rows(order[block])
        earlier = old.value if past is None else past[order[block]]
        scale = Scale.of(old.value, new.value, earlier)
        tables = (scale.apply(earlier), scale.apply(new.value), np.zeros(len(earlier), bool))
        sides = Sides(series.rows(block), levels_of(old), levels_of(new), scale, *tables)
        rows[order[block]] = judge(sides, chances)
    return Assessment(keys, rows)


def judge(sides: Sides, chances: int) -> Rows:
    """A ROW for each series. `chances` is the number of windows, in all, that could show a false loss."""
    rows = np.zeros(len(sides.series), ROW)
    rows["baseline"], rows["candidate"] = sides.old["value"], sides.new["value"]
    both = compared(rows)
    if both.all() and len(rows):
        _fill(rows, sides, chances)
    elif both.any():
        rows[both] = judge(sides.rows(both), chances)
    return rows


def _fill(rows: Rows, sides: Sides, chances: int) -> None:
    series, size = sides.series, len(rows)
    sweeps = series.sweeps
    tested = Windows.joined(sweeps.points(), sweeps.tails())
    noise = uncertainty(sides, Windows.joined(tested, series.metrics))
    margin = np.asarray(np.sqrt(noise.variance) * stdtrit(noise.df, 0.975), float)
    part = slice(len(tested))
    of_tested = Uncertainty(noise.variance[part], noise.df[part], noise.source[part])
    test = _Test(sides, tested, of_tested, margin[: len(tested)], max(chances, 1))
    verdicts = test.verdicts()
    worst = np.full(len(sweeps), NO_CHANGE)
    np.minimum.at(worst, test.sweep, verdicts)
    whole = test.whole_sweep[:size]
    rows["margin"], rows["verdict"] = margin[:size], _point_verdicts(test, verdicts)
    rows["regressed"] = tested[verdicts == REGRESSION].covers(size)
    rows["watched"] = tested[test.watched & (verdicts == INCONCLUSIVE)].covers(size)
    rows["sweep_margin"], rows["noise"] = margin[whole], noise.source[whole]
    rows["sweep_verdict"] = worst[sweeps.of_row]
    rows["metric_margin"] = margin[len(tested) + series.metrics.of_row]
    unsettled = (rows["sweep_verdict"] == INCONCLUSIVE) & (series.worse != 0)
    if unsettled.any():
        rows["runs_needed"] = unsettled * _runs_needed(test, verdicts)[sweeps.of_row]


@dataclass(frozen=True)
class _Test:
    """An entry for each window. The windows begin with every single point."""

    sides: Sides
    windows: Windows
    noise: Uncertainty
    margin: Floats
    chances: int

    def verdicts(self) -> Ints:
        changed = self.stands_out.copy()
        if changed.any():
            changed &= ~self._spiky
            changed[changed] = beyond_strays(self.sides, self.windows[changed], self.difference[changed])
            # Once a part of a sweep has lost more than it ever strayed, the rest of that loss is no stray.
            loss = self.stands_out & (self.difference * self.worse > 0)
            changed |= loss & np.isin(self.sweep, self.sweep[changed & loss])
        verdicts = np.where(self.unchanged & ~self.stands_out, NO_CHANGE, INCONCLUSIVE)
        verdicts[changed] = np.where(self.difference * self.worse > 0, REGRESSION, IMPROVEMENT)[changed]
        lucky = (verdicts == INCONCLUSIVE) & (self.difference * self.worse < 0) & self._one_more_run
        if lucky.any():
            lucky[lucky] = is_luck(
                self.sides, self.windows[lucky], self.difference[lucky], self._spiky[lucky]
            )
            verdicts[lucky] = NO_CHANGE
        return np.where(self.worse == 0, INCONCLUSIVE, verdicts)

    @cached_property
    def stands_out(self) -> Flags:
        """Whether it is too large for the estimated noise."""
        significant = (self.size >= self.min_effect) & (self.chance < ALPHA / self.chances)
        obvious = ~self._own_history & (self.size >= np.maximum(OBVIOUS, self.min_effect))
        return np.asarray(significant | (obvious & ~self._within_repeats()) if obvious.any() else significant)

    @cached_property
    def suspicious(self) -> Flags:
        return np.asarray((self.size >= self.min_effect) & (self.chance < SUSPICIOUS / self.chances))

    @cached_property
    def unchanged(self) -> Flags:
        """Its interval is narrow; or it looks usual, and its sweep's is narrow or its history is known."""
        narrow = np.maximum(self._size(self.margin), self._size(-self.margin)) <= self.equivalent
        usual = ~self.suspicious & (self.size < np.maximum(OBVIOUS, self.min_effect))
        # Releases differ for a reason, so the noise that a few of them lend excuses only a small change.
        slight = (self.noise.source == HISTORY) & ~self._own_history & (self.size <= self.equivalent)
        known = narrow | (usual & (narrow[self.whole_sweep] | self._one_more_run | slight))
        small = (self.size < self.min_effect) | (self.difference == 0)
        return np.asarray(np.where(np.isnan(self.margin), small, known))

    @property
    def watched(self) -> Flags:
        doubtful = self.stands_out | self.suspicious
        return np.asarray(doubtful & (self.difference * self.worse > 0))

    @cached_property
    def difference(self) -> Floats:
        return self.windows.mean(np.where(self._moved, self.sides.difference, 0))

    @cached_property
    def chance(self) -> Floats:
        return np.asarray(stdtr(self.noise.df, -np.abs(self.difference) / np.sqrt(self.noise.variance)))

    @cached_property
    def size(self) -> Floats:
        """The change as a fraction of the baseline, without its sign."""
        return self._size(0)

    @cached_property
    def sweep(self) -> Ints:
        return self.sides.series.sweeps.of_row[self.windows.start]

    @cached_property
    def whole_sweep(self) -> Ints:
        """The index of the window that covers all of each window's sweep."""
        whole = np.flatnonzero(self.windows.sizes == self.sides.series.sweeps.sizes[self.sweep])
        return whole[np.argsort(self.sweep[whole])][self.sweep]

    @cached_property
    def worse(self) -> Floats:
        return self.sides.series.worse[self.windows.start]

    @cached_property
    def min_effect(self) -> Floats:
        return self.sides.series.min_effect[self.windows.start]

    @property
    def equivalent(self) -> Floats:
        return np.maximum(EQUIVALENT, self.min_effect)

    def _size(self, shift: Floats | float) -> Floats:
        shifted = self.difference + shift
        return np.abs(np.where(self._plain, shifted, np.expm1(np.minimum(shifted, 100)))) + TOLERANCE

    @cached_property
    def _own_history(self) -> Flags:
        return np.asarray((self.noise.source == HISTORY) & (self.windows.mean(self.sides.lent) == 0))

    @cached_property
    def _one_more_run(self) -> Flags:
        return np.asarray(self._own_history & (self.windows.mean(self.sides.new["runs"]) == 1))

    @cached_property
    def _spiky(self) -> Flags:
        """Whether all its points that moved may be wild values."""
        deviation = np.sqrt(self.noise.variance[: len(self.sides.series)])
        return np.asarray(self.windows.mean(may_be_spikes(self.sides, deviation) | ~self._moved) == 1)

    @cached_property
    def _plain(self) -> Flags:
        return self.windows.mean(self.sides.scale.plain) > 0

    @cached_property
    def _moved(self) -> Flags:
        """For each point: whether by more than one printed digit, which is never a change."""
        old, new = self.sides.old, self.sides.new
        return ~within_step(new["value"], old["value"], np.fmax(old["resolution"], new["resolution"]))

    def _within_repeats(self) -> Flags:
        """In the values' own unit, in which a deeper loss is always a clearer one."""
        old, new = self.sides.old, self.sides.new
        with np.errstate(all="ignore"):
            error = np.hypot(old["error"] / np.sqrt(old["runs"]), new["error"] / np.sqrt(new["runs"]))
            errors = np.clip((new["value"] - old["value"]) / error, -1e6, 1e6)
        return np.abs(self.windows.mean(errors)) * np.sqrt(self.windows.sizes) < OBVIOUS_ERRORS


def _point_verdicts(test: _Test, verdicts: Ints) -> Ints:
    """Within a window that has changed, a point needs only its own 95% interval to show the same."""
    size = len(test.sides.series)
    clear = ((np.abs(test.difference) > test.margin) & (test.size >= test.min_effect))[:size]
    loss = (test.difference * test.worse)[:size]
    worse, better = (test.windows[verdicts == one].covers(size) & clear for one in (REGRESSION, IMPROVEMENT))
    of_point = np.where(better & (loss < 0), IMPROVEMENT, verdicts[:size])
    return np.where(worse & (loss > 0), REGRESSION, of_point)


def _runs_needed(test: _Test, verdicts: Ints) -> Floats:
    """For each sweep, the runs a side at which a difference like today's would be called or ruled out."""
    sides, sweeps = test.sides, test.sides.series.sweeps
    old, new = sides.old["runs"], sides.new["runs"]
    one_each = 2 * test.noise.variance / (1 / old + 1 / new)[test.windows.start]
    distance = np.abs(test.difference)
    to_call = one_each * (ndtri(ALPHA / test.chances) / np.maximum(distance, TOLERANCE)) ** 2
    to_clear = one_each * (ndtri(0.975) / np.maximum(test.equivalent - distance, TOLERANCE)) ** 2
    # One window called settles its sweep, but all must be cleared.
    any_called, all_clear = np.full(len(sweeps), np.inf), np.zeros(len(sweeps))
    np.fmin.at(any_called, test.sweep, np.where(test.size >= test.min_effect, to_call, np.inf))
    np.fmax.at(all_clear, test.sweep, np.where(verdicts == INCONCLUSIVE, to_clear, 0))
    least = np.maximum(np.minimum(old, new)[sweeps.start] + 1, MIN_HISTORY)
    return np.asarray(np.clip(np.ceil(np.minimum(any_called, all_clear)), least, MAX_RUNS_NEEDED))
