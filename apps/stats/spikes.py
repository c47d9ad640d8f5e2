"""Some benchmarks throw a wild point now and then. Where the history shows that, one more is no news."""

import numpy as np

from apps.stats.noise import Sides
from apps.stats.samples import Flags, Floats, median

# In deviations: normal noise goes this far about once in 30,000 points, even with the deviation estimated.
SPIKE = 4.5
# Spikes are a habit once this many past runs had one.
HABIT_RUNS = 2
# A point this far out may be a spike, unless it is this many times larger than any before.
SUSPECT, UNHEARD_OF = 3.0, 3.0
# With more suspects than this many, and than this share of a metric's points, something has happened.
FEW, FEW_SHARE = 3, 0.1


def lone_spikes(sides: Sides, deviation: Floats) -> Flags:
    """The points of a single run that stand out alone, as other points of their metric have before."""
    past = sides.scale.apply(sides.past)
    past, now = (past - median(past)[:, None]) / deviation[:, None], sides.difference / deviation
    suspect = np.abs(now) > SUSPECT
    lone = suspect & (np.bincount(sides.sweeps.of_row, suspect)[sides.sweeps.of_row] == 1)
    lone &= (sides.candidate.counts == 1) & ~(past[:, -1] * np.sign(now) > SUSPECT)
    for start, end in zip(sides.metrics.start, sides.metrics.end, strict=True):
        rows = slice(start, end)
        few = suspect[rows].sum() <= _few(end - start)
        lone[rows] &= few and np.abs(now[rows]) <= UNHEARD_OF * _largest_habitual(past[rows])
    return np.asarray(lone)


def _few(points: int) -> float:
    return min(max(FEW, FEW_SHARE * points), points / 4)


def _largest_habitual(past: Floats) -> float:
    """0 without a habit. What the next run repeats, or many points share, is no spike."""
    size = np.abs(np.nan_to_num(past))
    wild = np.pad(size > SPIKE, ((0, 0), (1, 1)))
    spikes = wild[:, 1:-1] & ~wild[:, :-2] & ~wild[:, 2:] & (wild[:, 1:-1].sum(axis=0) <= _few(len(past)))
    return float(size[spikes].max()) if spikes.any(axis=0).sum() >= HABIT_RUNS else 0.0
