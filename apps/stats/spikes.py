"""Some benchmarks throw a wild point now and then. Where the history shows that, one more is no news."""

import numpy as np

from apps.stats.noise import Sides
from apps.stats.outliers import robust_scale
from apps.stats.samples import Flags, Floats, mean, median, within_step
from apps.stats.windows import Windows

# In deviations: normal noise goes this far about once in 30,000 points, even with the deviation estimated.
SPIKE = 4.5
# Spikes are a habit once this many past runs had one.
HABIT_RUNS = 2
# A point this far out may be a spike, unless it is this many times larger than any before.
SUSPECT, UNHEARD_OF = 3.0, 3.0
# With more suspects than this many, and than this share of a metric's points, something has happened.
FEW, FEW_SHARE = 3, 0.1
# A robust scale from a few runs can be too small by about this factor.
CALM_MARGIN = 1.5


def lone_spikes(sides: Sides, deviation: Floats) -> Flags:
    """The points of a single run that stand out alone, as other points of their metric have before."""
    past = sides.scale.apply(sides.past)
    # One last printed digit is no spike, however steady its series is otherwise.
    unseen = within_step(sides.past, median(sides.past)[:, None], mean(sides.baseline.resolution)[:, None])
    past, now = np.where(unseen, 0, past - median(past)[:, None]), sides.difference / deviation
    suspect = np.abs(now) > SUSPECT
    lone = suspect & _alone(now, sides.sweeps) & (sides.candidate.counts == 1)
    lone &= ~(past[:, -1] / deviation * np.sign(now) > SUSPECT)
    for start, end in zip(sides.metrics.start, sides.metrics.end, strict=True):
        rows = slice(start, end)
        if lone[rows].any():
            few = suspect[rows].sum() <= _few(end - start)
            largest = _largest_habitual(past[rows] / _calm(past[rows], deviation[rows])[:, None])
            lone[rows] &= few and np.abs(now[rows]) <= UNHEARD_OF * largest
    return np.asarray(lone)


def _alone(now: Floats, sweeps: Windows) -> Flags:
    """A real loss is smooth along a sweep: a neighbouring level shares it, or the sweep as a whole leans."""
    sweep, way = sweeps.of_row, np.sign(now) * (np.abs(now) > SUSPECT)
    paired = np.pad((way[1:] == way[:-1]) & (sweep[1:] == sweep[:-1]), 1)
    calm = np.where(way == 0, np.nan_to_num(now), 0)
    lean = np.bincount(sweep, calm) / np.sqrt(np.maximum(np.bincount(sweep, way == 0), 1))
    return np.asarray(~paired[:-1] & ~paired[1:] & (lean[sweep] * way < SUSPECT))


def _calm(past: Floats, deviation: Floats) -> Floats:
    """In a short history a spike widens its own series' deviation, and would hide behind it."""
    usual = median(deviation[None, :])
    return np.asarray(np.fmin(deviation, np.fmax(usual, CALM_MARGIN * robust_scale(past))))


def _few(points: int) -> float:
    return min(max(FEW, FEW_SHARE * points), points / 4)


def _largest_habitual(past: Floats) -> float:
    """0 without a habit. What the next run repeats, or many points share, is no spike."""
    size = np.abs(np.nan_to_num(past))
    wild = np.pad(size > SPIKE, ((0, 0), (1, 1)))
    spikes = wild[:, 1:-1] & ~wild[:, :-2] & ~wild[:, 2:] & (wild[:, 1:-1].sum(axis=0) <= _few(len(past)))
    return float(size[spikes].max()) if spikes.any(axis=0).sum() >= HABIT_RUNS else 0.0
