"""What a benchmark is known to do by itself. One run that does no more than that is no news yet."""

import numpy as np

from apps.stats.noise import MIN_HISTORY
from apps.stats.outliers import furthest_stray, robust_scale, running_median
from apps.stats.samples import Flags, Floats, count, median
from apps.stats.sides import SeriesTable, Sides
from apps.stats.windows import Windows

# A value is news once it lies this many times as far out as any earlier one strayed.
BEYOND = 1.75
# In deviations: normal noise goes this far about once in 30,000 points, even with the deviation estimated.
SPIKE = 4.5
# Spikes are a metric's habit once this many of its runs, and of its series, had one.
HABIT = 2
# A point this many deviations out may be a spike, unless it is this many times larger than any before.
SUSPECT, UNHEARD_OF = 3.0, 3.0
# With more suspects than this many, and than this share of a metric's points, something has happened.
FEW, FEW_SHARE = 3, 0.1
# A robust scale from a few runs can be too small by about this factor.
CALM_MARGIN = 1.5
# Neighbouring points share a loss if neither moved this many times as far as the other.
ALIKE = 2.0


def beyond_strays(sides: Sides, windows: Windows, difference: Floats) -> Flags:
    """Whether each window's difference is larger than the noise of its own past can explain."""
    past, lent = windows.mean(sides.past), windows.mean(sides.lent) > 0
    stray = furthest_stray(past)
    stray[lent] = _furthest_zigzag(past[lent])
    unproven = lent | (count(past) < MIN_HISTORY)
    if unproven.any():
        # Of a window's points, only one need be wild; and chance is the same for all the metric's points.
        wild = _wildest_point(sides, -np.sign(difference), windows) / np.sqrt(windows.sizes)
        stray = np.where(unproven, np.maximum(stray, wild), stray)
    runs = windows.mean(sides.new["runs"])
    return np.asarray((runs >= MIN_HISTORY) | (np.abs(difference) * np.sqrt(runs) >= BEYOND * stray))


def _furthest_zigzag(past: Floats) -> Floats:
    """Releases differ for a reason, so only a value that the next one took back is evidence of noise."""
    inner = np.abs(past - running_median(past, 3))[:, 1:-1]
    return np.asarray(np.fmax.reduce(inner, axis=1, initial=0, where=~np.isnan(past[:, :-2])))


def _wildest_point(sides: Sides, direction: Floats, windows: Windows) -> Floats:
    """The furthest that a point of each window's metric has moved alone, in the middle of its sweep.

    True change is smooth along a sweep, so such a point is noise. In the run being judged only points that
    moved in `direction` count: a loss is never evidence against another loss.
    """
    series = sides.series
    earlier = np.diff(sides.past[:, -MIN_HISTORY:], axis=1) * ~sides.lent[:, None]
    before = np.maximum(_alone_by(earlier, series), _alone_by(-earlier, series))
    now = sides.difference[:, None]
    up, down = (
        np.maximum.reduceat(np.maximum(before, _alone_by(moves, series)), series.metrics.start)
        for moves in (now, -now)
    )
    metric = series.metrics.of_row[windows.start]
    return np.where(direction > 0, up[metric], down[metric])


def _alone_by(moves: Floats, series: SeriesTable) -> Floats:
    """The most by which each point has risen, and risen further than both its neighbours."""
    peaks = np.zeros(len(moves))
    inner = moves[1:-1] - np.maximum(np.maximum(moves[:-2], moves[2:]), 0)
    peaks[1:-1] = np.fmax.reduce(inner, axis=1, initial=0) * (series.sweep[:-2] == series.sweep[2:])
    return peaks


def lone_spikes(sides: Sides, deviation: Floats) -> Flags:
    """The points of a single run that stand out alone, as other points of their metric have before."""
    now = sides.difference / deviation
    suspect = np.abs(now) > SUSPECT
    lone = suspect & (sides.new["runs"] == 1)
    if not lone.any() or sides.past.shape[1] < MIN_HISTORY:
        return np.zeros(len(now), bool)
    lone &= _unsupported(now, sides.series.sweeps)
    for start, end in zip(sides.series.metrics.start, sides.series.metrics.end, strict=True):
        rows = slice(start, end)
        if lone[rows].any():
            size = np.abs(now[rows])
            alike = len(size) - np.searchsorted(np.sort(size), np.maximum(size / ALIKE, SUSPECT))
            largest = _largest_habitual(sides.rows(rows), deviation[rows])
            lone[rows] &= (alike <= _few(len(size))) & (
                np.abs(sides.difference[rows]) <= UNHEARD_OF * largest
            )
    return np.asarray(lone)


def _unsupported(now: Floats, sweeps: Windows) -> Flags:
    """A real loss is smooth along a sweep: a neighbouring level shares it, or the sweep as a whole leans."""
    sweep, size, way = sweeps.of_row, np.abs(now), np.sign(now) * (np.abs(now) > SUSPECT)
    together = (way[1:] == way[:-1]) & (way[1:] != 0) & (sweep[1:] == sweep[:-1])
    paired = together & (size[1:] < ALIKE * size[:-1]) & (size[:-1] < ALIKE * size[1:])
    three = together[1:] & together[:-1]
    paired = np.pad(paired | np.pad(three, (1, 0))[: len(paired)] | np.pad(three, (0, 1))[: len(paired)], 1)
    calm = np.where(way == 0, np.nan_to_num(now), 0)
    lean = np.bincount(sweep, calm) / np.sqrt(np.maximum(np.bincount(sweep, way == 0), 1))
    return np.asarray(~paired[:-1] & ~paired[1:] & (lean[sweep] * way < SUSPECT))


def _few(points: int) -> float:
    return min(max(FEW + 1, FEW_SHARE * points), points / 4)


def _largest_habitual(sides: Sides, deviation: Floats) -> float:
    """0 without a habit. What the next run repeats, or many points share, is no spike."""
    size = np.abs(np.nan_to_num(sides.past - median(sides.past)[:, None]))
    # One last printed digit is no spike, however steady its series is otherwise.
    size[size <= (sides.old["resolution"] / sides.scale.reference * CALM_MARGIN)[:, None]] = 0
    # In a short history a spike widens its own series' deviation, and would hide behind it.
    calm = np.fmin(deviation, np.fmax(median(deviation[None, :]), CALM_MARGIN * robust_scale(sides.past)))
    wild = np.pad(size > SPIKE * calm[:, None], ((0, 0), (1, 1)))
    spikes = wild[:, 1:-1] & ~wild[:, :-2] & ~wild[:, 2:] & (wild[:, 1:-1].sum(axis=0) <= _few(len(size)))
    habit = min(spikes.any(axis=0).sum(), spikes.any(axis=1).sum()) >= HABIT
    return float(size[spikes].max()) if habit else 0.0
