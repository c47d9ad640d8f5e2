"""Keeps a lone wild value from moving a level or widening its noise."""

import numpy as np
from scipy.special import ndtr, ndtri, stdtrit

from apps.stats.samples import Floats, Scale, count, mean, median, ranked

# No benchmark repeats better than this, however constant its printed values are.
NOISE_FLOOR = 0.002
# Unlike the median, this quantile of the successive differences sees noise that has two modes.
SCALE_QUANTILE = 0.8
CLIP_SCALES = 3.0
# A value this many times past the clipping limit is an accident, and says nothing of the noise.
ACCIDENT = 2.0
# With fewer values, nothing tells an outlier from the rest.
MIN_VALUES = 4


def robust_scale(table: Floats) -> Floats:
    """Each row's standard deviation, from successive differences, so that a step hardly affects it."""
    jumps = np.abs(np.diff(table, axis=1))
    total = count(jumps)
    # One outlier makes two large jumps, so a short row never uses its two largest.
    rank = np.maximum(np.minimum((SCALE_QUANTILE * total).astype(int), total - 3), 0)
    expected = np.sqrt(2) * ndtri(0.5 + (rank + 1) / (np.maximum(total, 1) + 1) / 2)
    return np.asarray(np.fmax(ranked(jumps, rank) / expected, NOISE_FLOOR))


def tame(table: Floats, centre: Floats | None = None) -> Floats:
    """Clip each value to near the centre (by default its row's median), and blank the accidents."""
    centre = median(table)[:, None] if centre is None else centre
    counts = count(table)
    # The scale of a short row is itself uncertain, which widens the limit.
    distinct, index = np.unique(np.maximum(counts, MIN_VALUES), return_inverse=True)
    scales = np.take(stdtrit((distinct - 1) / 2, ndtr(CLIP_SCALES)), index)
    limit = np.where(counts >= MIN_VALUES, scales * robust_scale(table), np.inf)[:, None]
    clipped = np.clip(table, centre - limit, centre + limit)
    return np.where(np.abs(table - centre) > ACCIDENT * limit, np.nan, clipped)


def level(values: Floats) -> Floats:
    """Each row's mean once its outliers are tamed, in the values' own unit."""
    scale = Scale.of(values)
    scaled = scale.apply(values)
    tamed = tame(scaled)
    return mean(np.where(tamed == scaled, values, scale.undo(tamed)))
