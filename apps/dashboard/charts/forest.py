"""Tags' effects as a forest plot: each estimate and its interval, on one axis around zero."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from urllib.parse import urlencode

from apps.analysis.answers.effect import Effect, EffectSplit
from apps.analysis.answers.pair import Interval
from apps.analysis.compare.selection import selecting
from apps.analysis.text.wording import change_list, tag_list
from apps.dashboard.charts.picks import family
from apps.results.tags import fingerprint

# The axis reaches at least this far, so that a small effect looks small.
LEAST_REACH_PCT = 10
# An interval may run off the axis beyond this multiple of the largest estimate.
INTERVAL_REACH = 2
# In percent of the plot's width: zero is in the middle, and the ends leave room for a marker.
MIDDLE, HALF_WIDTH = 50, 47


@dataclass(frozen=True)
class Estimate:
    # Empty for the effect as a whole.
    among: str
    change_pct: float
    interval_pct: Interval | None
    pairs: int
    # The estimate and its interval's ends, in percent of the plot's width.
    at: float
    ends: tuple[float, float] | None


@dataclass(frozen=True)
class Tree:
    effect: Effect
    title: str
    estimates: list[Estimate]
    # Each pair's change, in percent of the plot's width.
    pairs_at: list[float]
    # The query that compares its two values.
    comparison: str


def forest(effects: Sequence[Effect], narrowing: dict[str, str]) -> list[Tree]:
    parts: list[Effect | EffectSplit] = [*effects, *(split for effect in effects for split in effect.splits)]
    largest = max([LEAST_REACH_PCT, *(abs(part.change_pct) for part in parts)])
    widest = max((abs(end) for part in parts for end in part.interval_pct or ()), default=0)
    reach = min(max(largest, widest), largest * INTERVAL_REACH)

    def place(change_pct: float) -> float:
        return round(MIDDLE + HALF_WIDTH * max(-1, min(1, change_pct / reach)), 1)

    def estimate(among: str, change_pct: float, bounds: Interval | None, pairs: int) -> Estimate:
        ends = (place(bounds[0]), place(bounds[1])) if bounds else None
        return Estimate(among, change_pct, bounds, pairs, place(change_pct), ends)

    def tree(effect: Effect) -> Tree:
        whole = estimate("", effect.change_pct, effect.interval_pct, len(effect.pairs))
        splits = [
            estimate(tag_list({s.tag: s.value}), s.change_pct, s.interval_pct, s.pairs) for s in effect.splits
        ]
        old, new = (selecting({effect.tag: value or ""}) for value in (effect.old, effect.new))
        sides = family("baseline", old) | family("candidate", new)
        return Tree(
            effect,
            change_list({effect.tag: (effect.old, effect.new)}),
            [whole, *splits],
            [place(pair.change_pct) for pair in effect.pairs],
            urlencode(sides | narrowing),
        )

    return [tree(effect) for effect in _once(effects)]


def _once(effects: Sequence[Effect]) -> Iterable[Effect]:
    """Tags that only change together have one effect between them, whose sentence names them all."""
    distinct: dict[str, Effect] = {}
    for effect in effects:
        distinct.setdefault(fingerprint([(pair.baseline, pair.candidate) for pair in effect.pairs]), effect)
    return distinct.values()
