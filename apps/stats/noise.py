"""How far a difference between two sides could be from the truth by chance."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from scipy.special import digamma, zeta

from apps.stats.outliers import NOISE_FLOOR, tame
from apps.stats.samples import MAX_RELATIVE, Floats, Ints, Scale, count, mean
from apps.stats.sides import Levels, Sides
from apps.stats.windows import Windows


class Noise(StrEnum):
    """Where an estimate of the noise came from, best first."""

    HISTORY = "history"
    REPEATS = "repeats"
    SWEEP = "sweep"
    UNKNOWN = "unknown"
    PAIRED = "paired"


HISTORY, REPEATS, SWEEP, UNKNOWN = range(4)

MIN_HISTORY = 4
# More runs would hardly sharpen a spread, and would be slow to follow a change in it.
NOISE_RUNS = 30
# What the other series of a metric are worth to a series' variance, in degrees of freedom.
PRIOR_DF = 8.0
# One run's repeats and points share its boot, memory layout and neighbours, so they hide this much.
RUN_ALLOWANCE = 0.01
MIN_SWEEP_STEPS = 3
MIN_WORKLOADS = 8
# Between two runs, the points of a sweep scatter by at least and at most this much on real machines. Points
# that differ by more have changed by different amounts, which is no evidence of noise.
SWEEP_FLOOR, SWEEP_CEILING = 0.005, 0.03
# The median of |x|, and of |x − y|, for standard normal x and y.
MEDIAN_DEVIATION, MEDIAN_STEP = 0.6745, 0.954
# Student's t is as good as normal from here on.
MAX_DF = 1000.0


@dataclass(frozen=True)
class Uncertainty:
    """Of each window's mean difference. `variance` and `df` are NaN where the noise is unknown."""

    variance: Floats
    df: Floats
    source: Ints


def uncertainty(sides: Sides, windows: Windows) -> Uncertainty:
    """`windows` must begin with every single row."""
    rows = len(sides.series)
    variance, df = _from_history(sides, windows)
    if not np.isnan(variance).any():
        return Uncertainty(variance, df, np.full(len(windows), HISTORY))
    own, own_df, source = _within_runs(sides)
    shared = RUN_ALLOWANCE**2 * (1 / sides.old["runs"] + 1 / sides.new["runs"])
    # Where only some points of a window have a history, assume the worst: that their noise is shared.
    known = ~np.isnan(variance[:rows])
    own, shared = np.where(known, 0, own), np.where(known, variance[:rows], shared)
    own_df, source = np.where(known, df[:rows], own_df), np.where(known, HISTORY, source)

    independent = windows.mean(own) / windows.sizes
    total = independent + windows.mean(shared)
    total_df = windows.mean(own_df) * (total / np.maximum(independent, total / MAX_DF)) ** 2
    weakest = np.max([kind * (windows.mean(source == kind) > 0) for kind in (REPEATS, SWEEP, UNKNOWN)], 0)
    total_df = np.where(weakest == HISTORY, windows.mean(own_df), np.minimum(total_df, MAX_DF))
    known = ~np.isnan(variance)
    return Uncertainty(
        np.where(known, variance, total), np.where(known, df, total_df), np.where(known, HISTORY, weakest)
    )


def _from_history(sides: Sides, windows: Windows) -> tuple[Floats, Floats]:
    """Welch's, from the spread of the same window in past runs. A side with too few borrows the other's."""
    peers = sides.series.metric[windows.start] * (len(sides.series) + 1) + windows.sizes
    (old, old_df), (new, new_df) = (
        _spread(values[:, -NOISE_RUNS:], windows, peers) for values in (sides.past, sides.repeats)
    )
    old_part = np.where(np.isnan(old), new, old) * windows.mean(1 / sides.old["runs"])
    new_part = np.where(np.isnan(new), old, new) * windows.mean(1 / sides.new["runs"])
    df = _satterthwaite(old_part, old_df, new_part, new_df)
    return old_part + new_part, np.where(np.isnan(df), np.fmax(old_df, new_df), df)


def _spread(scaled: Floats, windows: Windows, peers: Ints) -> tuple[Floats, Floats]:
    """The variance from run to run of each window's mean, and its degrees of freedom."""
    variance, df = np.full((2, len(windows)), np.nan)
    if scaled.shape[1] < MIN_HISTORY:
        return variance, df
    means = windows.mean(scaled)
    enough = count(means) >= MIN_HISTORY
    if enough.any():
        tamed = tame(means[enough])
        own_df = np.maximum(count(tamed) - 1.0, 1)
        own = np.nansum((tamed - mean(tamed)[:, None]) ** 2, axis=1) / own_df
        variance[enough], df[enough] = _shrink(np.maximum(own, (NOISE_FLOOR / 2) ** 2), own_df, peers[enough])
    return np.maximum(variance, NOISE_FLOOR**2), df


def _shrink(variance: Floats, df: Floats, peers: Ints) -> tuple[Floats, Floats]:
    """Pull each variance toward its peers', the less the more they differ (after Smyth's moderated t)."""
    _, group, sizes = np.unique(peers, return_inverse=True, return_counts=True)

    def total(values: Floats) -> Floats:
        return np.asarray(np.bincount(group, values)[group])

    size = sizes[group]
    logs = np.log(variance) - digamma(df / 2) + np.log(df / 2)
    centre = total(logs) / size
    excess = total((logs - centre) ** 2) / np.maximum(size - 1, 1) - total(zeta(2, df / 2)) / size
    alike = 2 / np.maximum(excess, 2 / MAX_DF)
    prior = np.exp(centre + digamma(alike / 2) - np.log(alike / 2))
    weight = np.minimum(np.minimum(alike, PRIOR_DF), total(df) - df)
    return (df * variance + weight * prior) / (df + weight), df + weight


def _within_runs(sides: Sides) -> tuple[Floats, Floats, Ints]:
    """Each point's variance, degrees of freedom and source, for want of a history."""
    old, new = (_from_repeats(side, sides.scale) for side in (sides.old, sides.new))
    repeated, metrics = ~np.isnan(old[0] + new[0]), sides.series.metrics
    of_metric = [_from_sweeps(sides, slice(*ends)) for ends in zip(metrics.start, metrics.end, strict=True)]
    rough, rough_df = np.array(of_metric).T[:, metrics.of_row]
    return (
        np.where(repeated, old[0] + new[0], rough),
        np.where(repeated, _satterthwaite(*old, *new), rough_df),
        np.where(repeated, REPEATS, np.where(np.isnan(rough), UNKNOWN, SWEEP)),
    )


def _from_repeats(side: Levels, scale: Scale) -> tuple[Floats, Floats]:
    with np.errstate(over="ignore"):
        relative = side["error"] / np.where(scale.plain, scale.reference, side["value"])
    least = NOISE_FLOOR / np.sqrt(side["df"] + 1)
    return np.clip(relative, least, MAX_RELATIVE) ** 2 / side["runs"], side["df"] * side["runs"]


def _from_sweeps(sides: Sides, rows: slice) -> tuple[float, float]:
    """A metric's noise is at most what its differences scatter by, along a sweep or among its workloads."""
    difference = sides.difference[rows]
    steps = np.abs(np.diff(difference))[np.diff(sides.series.sweep[rows]) == 0]
    if len(steps) >= MIN_SWEEP_STEPS:
        spread, df = np.median(steps) / MEDIAN_STEP, len(steps) / 2
    elif len(difference) - len(steps) >= MIN_WORKLOADS:
        spread = np.median(np.abs(difference - np.median(difference))) / MEDIAN_DEVIATION
        df = len(difference) / 2
    else:
        return np.nan, np.nan
    # The two bounds say as much as a few more steps would.
    return float(np.clip(spread, SWEEP_FLOOR, SWEEP_CEILING)) ** 2, max(df, PRIOR_DF)


def _satterthwaite(first: Floats, first_df: Floats, second: Floats, second_df: Floats) -> Floats:
    return np.asarray((first + second) ** 2 / (first**2 / first_df + second**2 / second_df))
