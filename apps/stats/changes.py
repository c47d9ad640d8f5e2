"""Finds where histories change their level."""

from dataclasses import dataclass

import numpy as np

from apps.stats.outliers import NOISE_FLOOR, level, robust_scale, running_median, tame
from apps.stats.samples import Flags, Floats, Ints, Scale, count, median, widen

MIN_STRETCH = 4
# What a proposed cut costs, in units of the variance times ln(values).
PENALTY = 3.0
MIN_T = 4.5
# A measured step may fall this far short of the minimum effect, since it is only an estimate.
EFFECT_SLACK = 0.75
MAX_AUTOCORRELATION = 0.9


@dataclass(frozen=True)
class Stretches:
    """Histories cut at their changes. `t` and `step` are 0 but in the first column after a change."""

    # The histories on the scale of relative changes, with their outliers tamed.
    smooth: Floats
    t: Floats
    step: Floats

    @property
    def last_cut(self) -> Ints:
        """The column at which each row's latest stretch starts; 0 where it never changed."""
        return last_column(self.t > 0)

    @property
    def latest(self) -> Flags:
        return np.arange(self.t.shape[1]) >= self.last_cut[:, None]


@dataclass(frozen=True)
class ChangePoint:
    """`index` is that of the first value after it. The levels are those of the stretches on either side."""

    index: int
    before: float
    after: float
    t: float


def change_points(values: Floats, min_effect_pct: float = 2.0) -> list[ChangePoint]:
    """Of one history, oldest first."""
    row = np.asarray(values, float)[None, :]
    t = segment(Scale.of(row).apply(row), min_effect_pct / 100).t[0]
    cuts = np.flatnonzero(t).tolist()
    levels = [float(level(part)[0]) for part in np.split(row, cuts, axis=1)]
    return [ChangePoint(cut, levels[i], levels[i + 1], float(t[cut])) for i, cut in enumerate(cuts)]


def segment(scaled: Floats, min_effect: Floats | float) -> Stretches:
    """Cut every row, which must be on the scale of relative changes."""
    smooth, (t, step) = scaled.copy(), np.zeros((2, *scaled.shape))
    long = np.flatnonzero(count(scaled) >= 2 * MIN_STRETCH)
    if len(long):
        smooth[long] = _smooth(scaled[long])
        cuts = _propose(smooth[long])
        least = EFFECT_SLACK * np.broadcast_to(min_effect, len(scaled))[long]
        t[long], step[long] = _prune(smooth[long], cuts, least)
    return Stretches(smooth, t, step)


def last_column(flags: Flags) -> Ints:
    """Each row's last flagged column, or 0."""
    return np.asarray((flags * np.arange(flags.shape[1])).max(axis=1, initial=0))


def autocorrelation(residuals: Floats, fitted: Ints | int) -> Floats:
    """Each row's, at lag 1, after so many parameters were fitted."""
    squares = np.maximum(np.nansum(residuals**2, axis=1), np.finfo(float).tiny)
    measured = np.nansum(residuals[:, 1:] * residuals[:, :-1], axis=1) / squares
    # Fitting takes some of it out of the residuals.
    return np.asarray(measured + 2 * fitted / np.maximum(count(residuals), 1))


def long_run_sigma(residuals: Floats, fitted: Ints | int) -> Floats:
    """Each row's standard deviation, raised for its autocorrelation."""
    rho = np.clip(autocorrelation(residuals, fitted), 0, MAX_AUTOCORRELATION)
    variance = np.nansum(residuals**2, axis=1) / np.maximum(count(residuals) - fitted, 1)
    return np.asarray(np.maximum(np.sqrt(variance * (1 + rho) / (1 - rho)), NOISE_FLOOR))


def _smooth(table: Floats) -> Floats:
    """Tame the values that stray from their running median, which keeps steps."""
    centre = running_median(table)
    tamed = tame(table, centre)
    return np.where(np.isnan(tamed) & ~np.isnan(table), centre, tamed)


def _propose(table: Floats) -> Flags:
    """Least-squares optimal partitioning. Each step of its loop serves all rows."""
    size, width = table.shape
    counts, rows = count(table), np.arange(size)
    standard = (table - median(table)[:, None]) / robust_scale(table)[:, None]
    sums = _running_sums(standard).T.copy()
    first, penalty = width - counts, PENALTY * np.log(counts)
    best, previous = np.full((width + 1, size), np.inf), np.zeros((width + 1, size), np.intp)
    best[first, rows] = 0
    lengths = np.arange(width, MIN_STRETCH - 1, -1.0)[:, None]
    for end in range(MIN_STRETCH, width + 1):
        starts = end - MIN_STRETCH + 1
        # The sum of squares is the same for every partition, so only what the means explain counts.
        cost = best[:starts] - (sums[end] - sums[:starts]) ** 2 / lengths[-starts:]
        previous[end] = chosen = cost.argmin(axis=0)
        np.minimum(best[end], cost[chosen, rows] + penalty, out=best[end])
    cuts, at = np.zeros(table.shape, bool), previous[width]
    while (inside := at > first).any():
        cuts[rows[inside], at[inside]] = True
        at = np.where(inside, previous[at, rows], at)
    return cuts


def _prune(table: Floats, cuts: Flags, least: Floats) -> tuple[Floats, Floats]:
    """Drop each row's weakest cut until all that remain are clear and large enough."""
    t, step = np.zeros((2, *table.shape))
    rows = np.flatnonzero(cuts.any(axis=1))
    while len(rows):
        t[rows], step[rows] = _measure(table[rows], cuts[rows])
        strength = np.minimum(t[rows] / MIN_T, np.abs(step[rows]) / np.maximum(least[rows], 1e-9)[:, None])
        strength[~cuts[rows]] = np.inf
        weak = strength.min(axis=1) < 1
        rows = rows[weak]
        cuts[rows, strength[weak].argmin(axis=1)] = False
    return t, step


def _measure(table: Floats, cuts: Flags) -> tuple[Floats, Floats]:
    """Each cut's t and step."""
    stretch = np.cumsum(cuts, axis=1) + np.arange(len(table))[:, None] * table.shape[1]
    sizes = np.maximum(np.bincount(stretch.ravel(), ~np.isnan(table).ravel()), 1)[stretch]
    means = np.bincount(stretch.ravel(), np.nan_to_num(table).ravel())[stretch] / sizes
    sigma = long_run_sigma(table - means, cuts.sum(axis=1) + 1)[:, None]
    step = np.where(cuts, widen(np.diff(means, axis=1), table.shape[1]), 0)
    return np.abs(step) / sigma / np.sqrt(1 / sizes + 1 / np.roll(sizes, 1, axis=1)), step


def _running_sums(table: Floats) -> Floats:
    return np.hstack([np.zeros((len(table), 1)), np.nancumsum(table, axis=1)])
