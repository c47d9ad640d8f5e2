"""How far a difference between two sides could be from the truth by chance."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from scipy.special import digamma, polygamma

from apps.stats.outliers import NOISE_FLOOR, tame
from apps.stats.samples import MAX_RELATIVE, Floats, Ints, Sample, Scale, count, mean
from apps.stats.windows import Windows


class Noise(StrEnum):
    """Where an estimate of the noise came from, best first."""

    HISTORY = "history"
    REPEATS = "repeats"
    SWEEP = "sweep"
    UNKNOWN = "unknown"


HISTORY, REPEATS, SWEEP, UNKNOWN = range(len(Noise))

MIN_HISTORY = 4
# What the other series of a metric are worth to a series' variance, in degrees of freedom.
PRIOR_DF = 8.0
# One run's repeats and points share its boot, memory layout and neighbours, so they hide this much.
RUN_ALLOWANCE = 0.01
ASSUMED_REPEATS = 3
MIN_SWEEP_STEPS = 3
MIN_WORKLOADS = 8
SWEEP_FLOOR = 0.005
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


@dataclass(frozen=True)
class Sides:
    """Two sides' series, sorted so that a sweep's rows, and a metric's, are neighbours."""

    baseline: Sample
    candidate: Sample
    # The values that show the baseline's noise.
    past: Floats
    scale: Scale
    difference: Floats
    sweeps: Windows
    metrics: Windows


def uncertainty(sides: Sides, windows: Windows) -> Uncertainty:
    """`windows` must begin with every single row."""
    rows = len(sides.difference)
    variance, df = _from_history(sides, windows)
    own, own_df, source = _within_runs(sides)
    shared = RUN_ALLOWANCE**2 * (_share(sides.baseline.counts) + _share(sides.candidate.counts))
    # Where only some points of a window have a history, assume the worst: that their noise is shared.
    known = ~np.isnan(variance[:rows])
    own, shared = np.where(known, 0, own), np.where(known, variance[:rows], shared)
    own_df, source = np.where(known, df[:rows], own_df), np.where(known, HISTORY, source)

    independent = windows.mean(own) / windows.sizes
    total = independent + windows.mean(shared)
    total_df = windows.mean(own_df) * (total / np.maximum(independent, total / MAX_DF)) ** 2
    weakest = np.max([kind * (windows.mean(1.0 * (source == kind)) > 0) for kind in range(len(Noise))], 0)
    total_df = np.where(weakest == HISTORY, windows.mean(own_df), np.minimum(total_df, MAX_DF))
    known = ~np.isnan(variance)
    return Uncertainty(
        np.where(known, variance, total), np.where(known, df, total_df), np.where(known, HISTORY, weakest)
    )


def _share(runs: Ints | Floats) -> Floats:
    return np.asarray(1 / np.maximum(runs, 1))


def _from_history(sides: Sides, windows: Windows) -> tuple[Floats, Floats]:
    """Welch's, from the spread of the same window in past runs. A side with too few borrows the other's."""
    peers = sides.metrics.of_row[windows.start] * (len(sides.difference) + 1) + windows.sizes
    (old, old_df), (new, new_df) = (
        _spread(sides.scale.apply(values), windows, peers) for values in (sides.past, sides.candidate.value)
    )
    old_part = np.where(np.isnan(old), new, old) * windows.mean(_share(sides.baseline.counts))
    new_part = np.where(np.isnan(new), old, new) * windows.mean(_share(sides.candidate.counts))
    df = _satterthwaite(old_part, old_df, new_part, new_df)
    return old_part + new_part, np.where(np.isnan(df), np.fmax(old_df, new_df), df)


def _spread(scaled: Floats, windows: Windows, peers: Ints) -> tuple[Floats, Floats]:
    """The variance from run to run of each window's mean, and its degrees of freedom."""
    variance, df = np.full((2, len(windows)), np.nan)
    means = windows.mean(scaled - mean(scaled)[:, None])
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
    excess = total((logs - centre) ** 2) / np.maximum(size - 1, 1) - total(polygamma(1, df / 2)) / size
    alike = 2 / np.maximum(excess, 2 / MAX_DF)
    prior = np.exp(centre + digamma(alike / 2) - np.log(alike / 2))
    weight = np.minimum(np.minimum(alike, PRIOR_DF), total(df) - df)
    return (df * variance + weight * prior) / (df + weight), df + weight


def _within_runs(sides: Sides) -> tuple[Floats, Floats, Ints]:
    """Each point's variance, degrees of freedom and source, for want of a history."""
    old, new = (_from_repeats(side, sides.scale) for side in (sides.baseline, sides.candidate))
    repeated = ~np.isnan(old[0] + new[0])
    rough, rough_df = np.array([_from_sweeps(sides, *rows) for rows in _ranges(sides.metrics)]).T[
        :, sides.metrics.of_row
    ]
    return (
        np.where(repeated, old[0] + new[0], rough),
        np.where(repeated, _satterthwaite(*old, *new), rough_df),
        np.where(repeated, REPEATS, np.where(np.isnan(rough), UNKNOWN, SWEEP)),
    )


def _ranges(windows: Windows) -> list[tuple[int, int]]:
    return list(zip(windows.start.tolist(), windows.end.tolist(), strict=True))


def _from_repeats(side: Sample, scale: Scale) -> tuple[Floats, Floats]:
    repeats = np.where(side.n > 1, side.n, ASSUMED_REPEATS)
    with np.errstate(over="ignore"):
        relative = side.stddev / np.where(scale.plain[:, None], scale.reference[:, None], side.value)
    variance = mean(np.clip(relative, NOISE_FLOOR, MAX_RELATIVE) ** 2 / repeats) * _share(side.counts)
    return variance, np.maximum(np.where(np.isnan(relative), 0, repeats - 1).sum(axis=1), 1)


def _from_sweeps(sides: Sides, start: int, end: int) -> tuple[float, float]:
    """A metric's noise: true change is smooth along a sweep, and noise is not."""
    difference = sides.difference[start:end]
    steps = np.abs(np.diff(difference))[~np.isin(np.arange(start + 1, end), sides.sweeps.start)]
    steps, difference = steps[~np.isnan(steps)], difference[~np.isnan(difference)]
    if len(steps) >= MIN_SWEEP_STEPS:
        spread, df = np.median(steps) / MEDIAN_STEP, len(steps) / 2
    elif len(difference) - len(steps) >= MIN_WORKLOADS:
        spread = np.median(np.abs(difference - np.median(difference))) / MEDIAN_DEVIATION
        df = len(difference) / 2
    else:
        return np.nan, np.nan
    return max(float(spread), SWEEP_FLOOR) ** 2, df


def _satterthwaite(first: Floats, first_df: Floats, second: Floats, second_df: Floats) -> Floats:
    return np.asarray((first + second) ** 2 / (first**2 / first_df + second**2 / second_df))
