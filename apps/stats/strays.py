"""What a benchmark is known to do by itself. One run that does no more than that is no news yet."""

import numpy as np
from scipy.special import ndtri

from apps.stats.noise import MEDIAN_STEP, MIN_HISTORY
from apps.stats.outliers import furthest_stray, robust_scale, running_median
from apps.stats.samples import DIGIT_MARGIN, Flags, Floats, count, median
from apps.stats.sides import SeriesTable, Sides
from apps.stats.windows import Windows

# A value is news once it lies this many times as far out as any earlier one strayed.
BEYOND = 1.75
# Where any point may be wild, one is news only if it is this many times larger than any before.
UNHEARD_OF = 3.0
# But without a history, a loss of 45%, as a logarithm, need only lie BEYOND what has been seen.
COLLAPSE = 0.6
# A spike is a value so far out that normal noise gives one in all of a metric's past with this chance.
SPIKE_CHANCE = 0.05
# Spikes are a metric's habit once this many of its runs had one, and this many of its steady series.
HABIT = 2
# More points than this many, and than this share of a metric's, are not all wild by chance.
FEW, FEW_SHARE = 4, 0.1
# Nor are three neighbours in a sweep. Either is news if the points have typically moved by this much.
BROAD_CHANGE = 0.08


def beyond_strays(sides: Sides, windows: Windows, difference: Floats) -> Flags:
    """Whether each window's difference is larger than the noise of its own past can explain."""
    past, lent = windows.mean(sides.past), windows.mean(sides.lent) > 0
    gain = difference * sides.series.worse[windows.start] < 0
    stray = furthest_stray(np.where(_repeated(past, difference) & gain[:, None], median(past)[:, None], past))
    stray[lent] = _furthest_zigzag(past[lent])
    unproven = lent | (count(past) < MIN_HISTORY)
    if unproven.any():
        # Of a window's points, only one need be wild; and chance is the same for all the metric's points.
        seen = _wildest_point(sides, gain, windows)
        wild = np.maximum(seen, np.minimum(UNHEARD_OF * seen, COLLAPSE) / BEYOND) / windows.sizes
        stray = np.where(unproven, np.maximum(stray, wild), stray)
    runs = windows.mean(sides.new["runs"])
    return np.asarray((runs >= MIN_HISTORY) | (np.abs(difference) * np.sqrt(runs) >= BEYOND * stray))


def is_luck(sides: Sides, windows: Windows, difference: Floats, spiky: Flags) -> Flags:
    """Whether each window's gain is of one run, and is a spike or no larger than its strays have been."""
    past = windows.mean(sides.past)
    return np.asarray(
        (spiky | (np.abs(difference) <= furthest_stray(past))) & ~_repeated(past, difference).any(axis=1)
    )


def _repeated(past: Floats, difference: Floats) -> Flags:
    """The latest values, as far as they all show most of today's difference."""
    alike = (past - median(past)[:, None]) * np.sign(difference)[:, None] > np.abs(difference)[:, None] / 2
    return np.logical_and.accumulate(alike[:, ::-1], axis=1)[:, ::-1]


def _furthest_zigzag(past: Floats) -> Floats:
    """Releases differ for a reason, so only a value that the next one took back is evidence of noise."""
    inner = np.abs(past - running_median(past, 3))[:, 1:-1]
    return np.asarray(np.fmax.reduce(inner, axis=1, initial=0, where=~np.isnan(past[:, :-2])))


def _wildest_point(sides: Sides, gain: Flags, windows: Windows) -> Floats:
    """The furthest that a point of each window's metric has moved alone, in the middle of its sweep.

    True change is smooth along a sweep, so such a point is noise. But in the run being judged, a loss is
    never evidence against another loss.
    """
    series = sides.series
    earlier = np.diff(sides.past[:, -MIN_HISTORY:], axis=1) * ~sides.lent[:, None]
    now = (sides.difference * series.worse)[:, None]
    gained = _alone_by(np.hstack([earlier, -earlier, -now]), series)
    against_gain, against_loss = (
        np.maximum.reduceat(peaks, series.metrics.start)[series.metrics.of_row[windows.start]]
        for peaks in (np.maximum(gained, _alone_by(now, series)), gained)
    )
    return np.where(gain, against_gain, against_loss)


def _alone_by(moves: Floats, series: SeriesTable) -> Floats:
    """The most by which each point has risen, and risen further than both its neighbours."""
    peaks = np.zeros(len(moves))
    inner = moves[1:-1] - np.maximum(np.maximum(moves[:-2], moves[2:]), 0)
    peaks[1:-1] = np.fmax.reduce(inner, axis=1, initial=0) * (series.sweep[:-2] == series.sweep[2:])
    return peaks


def may_be_spikes(sides: Sides, deviation: Floats) -> Flags:
    """The points of a single run whose change could be their metric's habit of throwing wild values."""
    series, doubtful = sides.series, np.zeros(len(deviation), bool)
    for start, end in zip(series.metrics.start, series.metrics.end, strict=True):
        if end - start >= HABIT and sides.past.shape[1] >= MIN_HISTORY:
            part = sides.rows(slice(start, end))
            if largest := _largest_habitual(part, deviation[start:end]):
                doubtful[start:end] = (np.abs(part.difference) <= UNHEARD_OF * largest) & ~_broad(part)
    return np.asarray(doubtful & (sides.new["runs"] == 1) & ~sides.lent)


def _broad(sides: Sides) -> Flags:
    difference, sweep = sides.difference, sides.series.sweep
    way = np.sign(difference) * (np.abs(difference) >= BROAD_CHANGE)
    many = np.where(way > 0, np.count_nonzero(way > 0), np.count_nonzero(way < 0)) > _few(len(way))
    least, middle, most = np.sort([difference[:-2], difference[1:-1], difference[2:]], axis=0)
    alike = (least * most > 0) & (np.minimum(np.abs(least), np.abs(most)) >= BROAD_CHANGE / 2)
    three = np.zeros(len(way), bool)
    three[1:-1] = alike & (np.abs(middle) >= BROAD_CHANGE) & (sweep[:-2] == sweep[2:])
    return np.asarray((many & (way != 0)) | three)


def _few(points: int) -> float:
    return min(max(FEW, FEW_SHARE * points), max(points / 4, 1))


def _largest_habitual(sides: Sides, deviation: Floats) -> float:
    """0 without a habit. What the next run repeats, or many points share, is no spike."""
    size = np.abs(np.nan_to_num(sides.past - median(sides.past)[:, None]))
    # One last printed digit is no spike, however steady its series is otherwise.
    size[size <= (sides.old["resolution"] / sides.scale.reference * DIGIT_MARGIN)[:, None]] = 0
    # In a short history a spike widens its own series' deviation, and would hide behind it.
    usual = median(np.abs(np.diff(sides.past, axis=1)).reshape(1, -1)) / MEDIAN_STEP
    calm = np.fmin(deviation, np.fmax(usual, robust_scale(sides.past)))
    least = np.maximum(-ndtri(SPIKE_CHANCE / 2 / size.size) * calm, sides.series.min_effect)
    wild = np.pad(size > least[:, None], ((0, 0), (1, 1)))
    spikes = wild[:, 1:-1] & ~wild[:, :-2] & ~wild[:, 2:] & (wild[:, 1:-1].sum(axis=0) <= _few(len(size)))
    # A few series that keep spiking say nothing of the others.
    each = spikes.sum(axis=1)
    widespread = np.count_nonzero((each > 0) & (each <= HABIT)) >= HABIT or 2 * np.count_nonzero(each) >= len(
        size
    )
    return float(size[spikes].max()) if widespread and spikes.any(axis=0).sum() >= HABIT else 0.0
