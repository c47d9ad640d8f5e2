"""A tag's effect, from the pairs of configurations that differ in it, and the tags on which it depends."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri, stdtrit

from apps.stats.comparison import MAX_LOG_RATIO
from apps.stats.noise import RUN_ALLOWANCE
from apps.stats.samples import Floats, Ints, Rule
from apps.stats.verdicts import EQUIVALENT, OBVIOUS, Verdict

# The chance that a 95% interval misses, and that an interaction is reported where there is none.
MISS = 0.05
_Z = float(ndtri(1 - MISS / 2))


class Shift(NamedTuple):
    """A log ratio, and half its 95% interval: NaN where the noise is unknown."""

    size: float
    margin: float

    def fractions(self) -> tuple[float, float, float]:
        """The change, and the ends of its interval, as fractions of the baseline."""
        logs = self.size + np.array([0, -self.margin, self.margin])
        change, low, high = np.expm1(np.minimum(logs, MAX_LOG_RATIO)).tolist()
        return change, low, high


@dataclass(frozen=True)
class Interaction:
    """The effect at each value of another tag, with the number of pairs that have that value."""

    tag: str
    parts: dict[str | None, tuple[Shift, int]]


@dataclass(frozen=True)
class PooledEffect:
    mean: Shift
    median: float
    # Whether the pairs lie further apart than their noise and the minimum effect allow.
    scattered: bool
    # The one that explains most comes first.
    interactions: list[Interaction]


def shift_of(rows: NDArray[np.void]) -> tuple[Shift | None, bool]:
    """The mean log ratio of an assessment's rows of one metric, and whether all of them have a ratio."""
    usable = rows[(rows["baseline"] > 0) & (rows["candidate"] > 0)]
    if not len(usable):
        return None, False
    size = np.mean(np.log(usable["candidate"]) - np.log(usable["baseline"]))
    return Shift(float(size), float(usable["metric_margin"][0])), len(usable) == len(rows)


def pool_effect(
    pairs: Sequence[Shift], others: Mapping[str, Sequence[str | None]], rule: Rule
) -> PooledEffect:
    """`others` holds each pair's value of every other tag. The pairs must be independent."""
    sizes, margins = np.array(pairs, np.float64).T
    least = math.log1p(rule.min_effect_pct / 100)
    splits = {tag: _Split.of(sizes, margins, values) for tag, values in others.items()}
    found = sorted((tag for tag in splits if splits[tag].differs(least)), key=lambda tag: splits[tag].squares)
    whole = _Split.of(sizes, margins, [None] * len(pairs))
    # What an interaction explains is no uncertainty: the mean is that of the configurations measured.
    best = splits[found[0]] if found else whole
    median = float(np.median(sizes))
    return PooledEffect(
        mean=Shift(float(sizes.mean()), best.margin(np.nansum(margins**2), len(pairs))),
        median=median,
        scattered=bool(found) or bool(np.any(np.abs(sizes - median) > np.fmax(2 * margins, least))),
        interactions=[Interaction(tag, splits[tag].parts()) for tag in found],
    )


def effect_verdict(shift: Shift, rule: Rule) -> Verdict:
    """As for a workload, but a single test, so that the verdict agrees with the interval beside it."""
    if not rule.worse:
        return Verdict.INCONCLUSIVE
    least, unknown = rule.min_effect_pct / 100, math.isnan(shift.margin)
    size, *ends = map(abs, shift.fractions())
    if size >= least and (size >= OBVIOUS if unknown else abs(shift.size) > shift.margin):
        return Verdict.REGRESSION if shift.size * rule.worse > 0 else Verdict.IMPROVEMENT
    same = size < least if unknown else max(ends) <= max(EQUIVALENT, least)
    return Verdict.NO_CHANGE if same else Verdict.INCONCLUSIVE


@dataclass(frozen=True)
class _Split:
    """Pairs in groups, by their value of a tag."""

    values: list[str | None]
    counts: Ints
    means: Floats
    # Each group's sum of squared margins; NaN where the noise of one of its pairs is unknown.
    noise: Floats
    # What the groups' means leave unexplained, and its degrees of freedom.
    squares: float
    df: int

    @classmethod
    def of(cls, sizes: Floats, margins: Floats, values: Sequence[str | None]) -> "_Split":
        places = {value: place for place, value in enumerate(dict.fromkeys(values))}
        group = np.array([places[value] for value in values])
        counts = np.bincount(group)
        means, noise = np.bincount(group, sizes) / counts, np.bincount(group, margins**2)
        squares = float(np.sum((sizes - means[group]) ** 2))
        return cls(list(places), counts, means, noise.astype(np.float64), squares, len(sizes) - len(places))

    @property
    def variance(self) -> float:
        """Of one pair about its group's mean. Where the noise is unknown, a few pairs may agree by luck."""
        least = 0 if np.isfinite(self.noise).all() else 2 * RUN_ALLOWANCE**2
        return max(self.squares / self.df, least)

    def margin(self, noise: float, pairs: int) -> float:
        """Of a mean of pairs: from their noise or from their spread, whichever is larger."""
        known = math.sqrt(noise) / pairs if noise else math.nan
        if not self.df:
            return known if np.isfinite(self.noise).all() else math.nan
        # Alone, the spread of two pairs would be multiplied by 12.7; beside their noise it need not be.
        df = max(self.df, 2) if noise else self.df
        return float(np.fmax(known, math.sqrt(self.variance / pairs) * stdtrit(df, 1 - MISS / 2)))

    def parts(self) -> dict[str | None, tuple[Shift, int]]:
        groups = zip(self.values, self.means.tolist(), self.noise.tolist(), self.counts.tolist(), strict=True)
        return {value: (Shift(mean, self.margin(noise, n)), n) for value, mean, noise, n in groups}

    def differs(self, least: float) -> bool:
        """Whether some two groups differ by more than chance allows, given how many two there are to pick."""
        one, other = np.triu_indices(len(self.values), 1)
        if not len(one):
            return False
        confidence = 1 - MISS / 2 / len(one)
        noise = self.noise / self.counts**2
        limit = np.sqrt(noise[one] + noise[other]) * ndtri(confidence) / _Z
        if self.df:
            variance = self.variance * (1 / self.counts[one] + 1 / self.counts[other])
            limit = np.fmax(limit, np.sqrt(variance) * stdtrit(self.df, confidence))
        return bool(np.any(np.abs(self.means[one] - self.means[other]) > np.maximum(limit, least)))
