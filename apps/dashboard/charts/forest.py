"""Tags' effects as a forest plot: each estimate and its interval, on one axis around zero."""

import math
import sys
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from statistics import median_high, median_low
from typing import Self
from urllib.parse import urlencode

from apps.analysis.answers.effect import Effect, EffectSplit
from apps.analysis.answers.pair import Interval
from apps.analysis.compare.selection import selecting
from apps.analysis.text.wording import change_list, tag_list
from apps.dashboard.charts.picks import family
from apps.results.tags import fingerprint

# A tag, with its old value and its new.
Step = tuple[str, str | None, str | None]

# A tag that names each night's build has an effect for each night.
MAX_EFFECTS = 48
# The axis reaches at least this far each way, so that a small effect looks small.
LEAST_REACH_PCT = 10
# An interval or a pair may run off the axis beyond this multiple of the largest estimate.
SPREAD_REACH = 1.25
# In percent of the plot's width: the room for a marker or a label at each end, and between two labels.
MARGIN, TICK_GAP = 6, 13
# The roundest come first, and win where labels would touch.
TICKS_PCT = (0, 100, -50, 1000, -90, 10_000, -99, 50, -25, 25, 300, -75, 10, -10, 200, 5, -5)


@dataclass(frozen=True)
class Estimate:
    # Empty for the effect as a whole.
    among: str
    # The median leads, since one odd pair cannot move it.
    median_pct: float
    # The geometric mean, and its interval.
    change_pct: float
    interval_pct: Interval | None
    # In percent of the plot's width: the median, each pair, and the ends of the mean's interval.
    at: float
    pairs_at: list[float]
    ends: tuple[float, float] | None


@dataclass(frozen=True)
class Tree:
    effect: Effect
    title: str
    estimates: list[Estimate]
    # The query that compares its two values.
    comparison: str
    # The place and label of each tick of the axis that all the trees share.
    scale: list[tuple[float, str]]


@dataclass(frozen=True)
class _Axis:
    """Of ratios, on which a halving is as long as a doubling: a large gain leaves room for losses."""

    low: float
    high: float

    @classmethod
    def of(cls, estimates_pct: list[float], spread_pct: list[float]) -> Self:
        held = [_log_ratio(change) for change in (-LEAST_REACH_PCT, LEAST_REACH_PCT, *estimates_pct)]
        limit = SPREAD_REACH * max(map(abs, held))
        held += [max(-limit, min(limit, _log_ratio(change))) for change in spread_pct]
        return cls(min(held), max(held))

    def place(self, change_pct: float) -> float:
        share = (_log_ratio(change_pct) - self.low) / (self.high - self.low)
        return round(MARGIN + (100 - 2 * MARGIN) * max(0, min(1, share)), 1)

    def ticks(self) -> list[tuple[float, str]]:
        labels: dict[float, str] = {}
        for change in TICKS_PCT:
            at = self.place(change)
            if self.low <= _log_ratio(change) <= self.high and all(
                abs(at - one) >= TICK_GAP for one in labels
            ):
                labels[at] = f"{change:+,}%".replace("-", "−") if change else "0"
        return sorted(labels.items())


def leading_effects(effects: Sequence[Effect], changed: Collection[Step]) -> tuple[list[Effect], int]:
    """Those to draw, led by the ones of the `changed` tags, and how many smaller ones are left out."""

    def is_other(effect: Effect) -> bool:
        return (effect.tag, effect.old, effect.new) not in changed

    every = list(_once(sorted(effects, key=is_other)))
    largest = sorted(every, key=lambda effect: (is_other(effect), -abs(_log_ratio(effect.median_pct))))
    kept = set(map(id, largest[:MAX_EFFECTS]))
    return [effect for effect in every if id(effect) in kept], len(every) - len(kept)


def forest(effects: Sequence[Effect], narrowing: dict[str, str]) -> list[Tree]:
    parts: list[Effect | EffectSplit] = [*effects, *(split for effect in effects for split in effect.splits)]
    estimates = [part.change_pct for part in parts] + [effect.median_pct for effect in effects]
    spread = [end for part in parts for end in part.interval_pct or ()]
    spread += [pair.change_pct for effect in effects for pair in effect.pairs]
    axis = _Axis.of(estimates, spread)
    place, scale = axis.place, axis.ticks()

    def estimate(among: str, part: Effect | EffectSplit, middle: float, pairs: list[float]) -> Estimate:
        bounds = part.interval_pct
        ends = (place(bounds[0]), place(bounds[1])) if bounds else None
        return Estimate(among, middle, part.change_pct, bounds, place(middle), list(map(place, pairs)), ends)

    def split(effect: Effect, part: EffectSplit) -> Estimate:
        pairs = [pair.change_pct for pair in effect.pairs if pair.candidate.get(part.tag) == part.value]
        return estimate(tag_list({part.tag: part.value}), part, _median(pairs), pairs)

    def tree(effect: Effect) -> Tree:
        whole = estimate("", effect, effect.median_pct, [pair.change_pct for pair in effect.pairs])
        old, new = (selecting({effect.tag: value or ""}) for value in (effect.old, effect.new))
        sides = family("baseline", old) | family("candidate", new)
        return Tree(
            effect,
            change_list({effect.tag: (effect.old, effect.new)}),
            [whole, *(split(effect, part) for part in effect.splits)],
            urlencode(sides | narrowing),
            scale,
        )

    return [tree(effect) for effect in effects]


def _median(changes_pct: list[float]) -> float:
    """Between two middle ratios it takes their geometric mean, as an effect's own median does."""
    return 100 * (math.sqrt((1 + median_low(changes_pct) / 100) * (1 + median_high(changes_pct) / 100)) - 1)


def _log_ratio(change_pct: float) -> float:
    return math.log(max(1 + change_pct / 100, sys.float_info.min))


def _once(effects: Sequence[Effect]) -> Iterable[Effect]:
    """Tags that only change together have one effect between them, which names the others as confounders."""
    distinct: dict[str, Effect] = {}
    for effect in effects:
        distinct.setdefault(fingerprint([(pair.baseline, pair.candidate) for pair in effect.pairs]), effect)
    return distinct.values()
