"""Keeps a lone wild value from moving a level or widening its noise."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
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
# The clipping limit in scales, by a row's length: the scale of a short row is itself uncertain.
_CLIP_BY_LENGTH = np.append(np.full(MIN_VALUES, np.inf), stdtrit(np.arange(3, 1000) / 2, ndtr(CLIP_SCALES)))
# A running median this wide passes over three odd values in a row, and follows four.
MEDIAN_WIDTH = 7


def robust_scale(table: Floats, steps: int = 2) -> Floats:
    """Each row's standard deviation, from successive differences, so that a step hardly affects it."""
    jumps = np.abs(np.diff(table, axis=1))
    total = count(jumps)
    # One outlier makes two large jumps, so a short row never uses its two largest; nor, once it can spare
    # them, the next ones, which may be steps.
    spared = 2 + np.minimum(np.maximum(total - 6, 0) // 3, steps)
    rank = np.maximum(np.minimum((SCALE_QUANTILE * total).astype(int), total - 1 - spared), 0)
    expected = np.sqrt(2) * ndtri(0.5 + (rank + 1) / (np.maximum(total, 1) + 1) / 2)
    return np.asarray(np.fmax(ranked(jumps, rank) / expected, NOISE_FLOOR))


def tame(table: Floats, centre: Floats | None = None) -> Floats:
    """Clip each value to near the centre (by default its row's median), and blank the accidents."""
    scale = robust_scale(table, steps=0) if centre is None else robust_scale(table)
    centre = median(table)[:, None] if centre is None else centre
    limit = (_CLIP_BY_LENGTH.take(count(table), mode="clip") * scale)[:, None]
    clipped = np.clip(table, centre - limit, centre + limit)
    accidents = np.abs(table - centre) > ACCIDENT * limit
    # Where most values would be accidents, the row has two levels, and neither is the odd one.
    divided = 2 * accidents.sum(axis=1) > count(table)
    return np.where(divided[:, None], table, np.where(accidents, np.nan, clipped))


def running_median(table: Floats, width: int = MEDIAN_WIDTH) -> Floats:
    """The level at the time of each value. Near either end of a row, the nearest full window stands in."""
    counts, columns = count(table)[:, None], table.shape[1]
    whole = np.broadcast_to(median(table)[:, None], table.shape) if (counts < width).any() else table
    if columns < width:
        return whole
    medians = np.sort(sliding_window_view(table, width, axis=1), axis=2)[:, :, width // 2]
    nearest = np.minimum(np.maximum(np.arange(columns) - width // 2, columns - counts), columns - width)
    return np.where(counts < width, whole, medians[np.arange(len(table))[:, None], nearest])


def furthest_stray(table: Floats) -> Floats:
    """How far each row ever lay from its level at the time. A step that lasted is no stray."""
    return np.asarray(np.fmax.reduce(np.abs(table - running_median(table)), axis=1, initial=0))


def level(values: Floats) -> Floats:
    """Each row's mean once its outliers are tamed, in the values' own unit."""
    return level_and_tamed(values, Scale.of(values))[0]


def level_and_tamed(values: Floats, scale: Scale) -> tuple[Floats, Floats]:
    """The tamed values are on the scale."""
    scaled = scale.apply(values)
    tamed = tame(scaled)
    return mean(np.where(tamed == scaled, values, scale.undo(tamed))), tamed
