"""A run's series as one score, and what the history says of that score.

A score is 0 at the old level, and rises as things get worse: 0.05 is a loss of about 5%.
Tables have a row for each series and a column for each run, oldest first, with NaN for no value.
"""

from dataclasses import dataclass

import numpy as np

from apps.stats.samples import Floats

# The old level is that of so many runs; the noise comes from all that are given.
LEVEL_RUNS = 20
# Stands in for the noise where the history has too few runs, and is the least that weighs a series.
ASSUMED_NOISE, LEAST_NOISE = 0.02, 0.002
MIN_DIFFERENCES = 3
# A stray run counts as if it were this many standard deviations off.
CLIP = 3.5
# The median of |x − y|, for standard normal x and y.
MEDIAN_DIFFERENCE = 0.954
# Neighbouring differences share a run, so each is worth this many degrees of freedom.
DF_A_DIFFERENCE = 2 / 3
# A value of zero, on a logarithmic scale, counts as this share of the old level.
LEAST_SHARE = 1e-3


@dataclass(frozen=True)
class Gauge:
    """Turns values into scores. With `linear`, as for a count that was zero, a score is a share of `unit`."""

    level: Floats
    weights: Floats
    worse: int
    linear: bool
    unit: float

    def changes(self, values: Floats) -> Floats:
        level = self.level[:, None]
        if self.linear:
            return self.worse * (values - level) / self.unit
        return np.asarray(self.worse * np.log(np.maximum(values / level, LEAST_SHARE)))

    def scores(self, values: Floats) -> Floats:
        """Of each run that has any of the series."""
        changes = self.changes(values[:, ~np.isnan(values).all(axis=0)])
        weights = self.weights[:, None] * ~np.isnan(changes)
        return np.asarray(np.nansum(changes * weights, axis=0) / weights.sum(axis=0))

    def value(self, score: float) -> float:
        """What the first series measures at that score."""
        change = self.worse * score
        return float(self.level[0] + change * self.unit if self.linear else self.level[0] * np.exp(change))


@dataclass(frozen=True)
class Expectation:
    """In scores. An error is infinite where the history does not tell."""

    noise: float
    noise_df: float
    level: float
    level_error: float
    loss: float
    loss_error: float


def gauge_of(before: Floats, after: Floats, tried: Floats, worse: int) -> Gauge:
    """A series weighs by its loss over its variance. With no history, its first value is its level."""
    known = np.hstack([before, after, tried])
    level = np.array([_level(old, every) for old, every in zip(before, known, strict=True)])
    history = np.hstack([before, after, level[:, None]])
    linear = bool((history <= 0).any())
    even = Gauge(level, np.ones(len(level)), worse, linear, float(np.nanmax(np.abs(known), initial=0)) or 1.0)
    old, new = even.changes(before), even.changes(after)
    noise = np.array([max(_noise(*sides)[0], LEAST_NOISE) for sides in zip(old, new, strict=True)])
    # A series whose loss drowns in its noise still counts a little, in case the history misleads.
    loss = np.maximum([_lasting_loss(_present(row))[0] for row in new], noise / 2)
    return Gauge(level, loss / noise**2, worse, linear, even.unit)


def expectation(before: Floats, after: Floats, least_loss: float) -> Expectation:
    """From the scores of the runs up to the good commit, and of those from the bad one on."""
    noise, df = _noise(before, after)
    recent, level, level_error = before[-LEVEL_RUNS:], 0.0, np.inf
    if len(recent):
        middle = np.median(recent)
        level = float(np.clip(recent, middle - CLIP * noise, middle + CLIP * noise).mean())
        level_error = noise / np.sqrt(len(recent))
    loss, runs = _lasting_loss(after - level)
    if not len(recent) or loss <= 0:
        return Expectation(noise, df, level, level_error, max(least_loss, 2 * noise), np.inf)
    return Expectation(
        noise, df, level, level_error, loss, float(np.hypot(level_error, noise / np.sqrt(runs)))
    )


def _present(row: Floats) -> Floats:
    return np.asarray(row[~np.isnan(row)])


def _level(before: Floats, known: Floats) -> float:
    old = _present(before)[-LEVEL_RUNS:]
    return float(np.median(old) if len(old) else np.append(_present(known), 1.0)[0])


def _noise(*stretches: Floats) -> tuple[float, float]:
    """With its degrees of freedom. Differences of neighbours are blind to a change of level."""
    differences = np.abs(np.concatenate([np.diff(_present(stretch)) for stretch in stretches]))
    if len(differences) < MIN_DIFFERENCES:
        return ASSUMED_NOISE, 1.0
    most = CLIP * np.sqrt(2) * np.median(differences) / MEDIAN_DIFFERENCE or np.inf
    return float(np.sqrt(np.mean(np.minimum(differences, most) ** 2) / 2)), DF_A_DIFFERENCE * len(differences)


def _lasting_loss(changes: Floats) -> tuple[float, int]:
    """The level of the first runs that show the loss best, and their number: later ones may be fixed."""
    if not len(changes):
        return 0.0, 0
    counts = np.arange(1, len(changes) + 1)
    runs = int(np.argmax(np.cumsum(changes) / np.sqrt(counts))) + 1
    return float(np.median(changes[:runs])), runs
