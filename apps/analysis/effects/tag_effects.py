"""Each tag's effect, from the configurations that differ in that tag alone."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from apps.analysis.answers.effect import Effect, EffectList, EffectPair, EffectSplit
from apps.analysis.answers.pair import Interval
from apps.analysis.compare.causes import next_run, real_changes
from apps.analysis.compare.pools import Pool, Pooler
from apps.analysis.effects.contrasts import Contrast, contrasts
from apps.analysis.effects.shifts import shifts_between
from apps.analysis.inventory import Inventory, unmatched
from apps.analysis.queries import PooledQuery
from apps.analysis.text.sentences import effect_sentence
from apps.analysis.text.wording import listed
from apps.inputs.notices import Notice
from apps.projects.models import Project
from apps.results.tags import in_order
from apps.results.values import Segment
from apps.stats.effects import Shift, effect_verdict, pool_effect

# These bound the work of one request; a project that has more gets a warning and its newest.
MAX_CONFIGURATIONS = 200
MAX_PAIRS = 600


@dataclass(frozen=True)
class _Measured:
    """One pair of configurations, in one metric."""

    old: dict[str, str]
    new: dict[str, str]
    shift: Shift


def effects(project: Project, query: PooledQuery) -> EffectList:
    """For each metric, from each tag's earlier value to its later. Those that are confounded come last."""
    inventory = Inventory.of(project, query.study)
    series = inventory.series(query.workload, query.metrics)
    spans = inventory.holding(query.tag, series)
    newest = spans[-MAX_CONFIGURATIONS:]
    pools = Pooler(inventory, series, query.last).on_main([Segment(span.id) for span in newest])
    held = [(span.tags, pool) for span, pool in zip(newest, pools, strict=True) if pool.keys]
    if not held:
        asked = query.tag | {"workload": query.workload, "metric": query.metric}
        return EffectList([], [unmatched("result", asked)])
    every = contrasts([tags for tags, _ in held])
    kept = _affordable(every)
    found, without_ratio = _effects(inventory, kept, held)
    capped = len(kept) < len(every) or len(newest) < len(spans)
    return EffectList(found, list(_warnings(found, without_ratio, capped)))


def _affordable(every: Sequence[Contrast]) -> list[Contrast]:
    """Those that reach the newest configurations, up to MAX_PAIRS pairs."""
    by_age = sorted(range(len(every)), key=lambda at: -max(map(max, every[at].pairs)))
    spent = np.cumsum([len(every[at].pairs) for at in by_age])
    return [every[at] for at in sorted(by_age[: np.searchsorted(spent, MAX_PAIRS, "right")])]


def _effects(
    inventory: Inventory, kept: Sequence[Contrast], held: Sequence[tuple[dict[str, str], Pool]]
) -> tuple[list[Effect], set[str]]:
    """Also the metrics of which some points have no ratio."""
    places = sorted({pair for contrast in kept for pair in contrast.pairs})
    pools = [(held[old][1], held[new][1]) for old, new in places]
    shifts = dict(zip(places, shifts_between(pools, inventory.rules), strict=True))
    found, without_ratio = [], set()
    for contrast in kept:
        of_metric = defaultdict(list)
        for old, new in contrast.pairs:
            for metric, (shift, whole) in shifts[old, new].items():
                if shift:
                    of_metric[metric].append(_Measured(held[old][0], held[new][0], shift))
                if not whole:
                    without_ratio.add(metric)
        found += [_effect(inventory, contrast, metric, of_metric[metric]) for metric in sorted(of_metric)]
    return found, without_ratio


def _effect(inventory: Inventory, contrast: Contrast, metric: str, pairs: Sequence[_Measured]) -> Effect:
    rule, latest = inventory.rules[metric], pairs[-1]
    changes = real_changes(latest.old, latest.new)
    names = in_order(name for pair in pairs for name in pair.new if name not in changes)
    others = {name: [pair.new.get(name) for pair in pairs] for name in names}
    pooled = pool_effect([pair.shift for pair in pairs], others, rule)
    change_pct, interval_pct = _in_percent(pooled.mean)
    effect = Effect(
        tag=contrast.tag,
        old=changes[contrast.tag][0],
        new=changes[contrast.tag][1],
        metric=metric,
        change_pct=change_pct,
        interval_pct=interval_pct,
        verdict=effect_verdict(pooled.mean, rule),
        median_pct=_in_percent(Shift(pooled.median, math.nan))[0],
        pairs=[EffectPair(pair.old, pair.new, *_in_percent(pair.shift)) for pair in pairs],
        confounders=contrast.confounders,
        depends_on=[interaction.tag for interaction in pooled.interactions],
        splits=[
            EffectSplit(interaction.tag, value, *_in_percent(shift), count)
            for interaction in pooled.interactions
            for value, (shift, count) in interaction.parts.items()
        ],
        next_run=next_run(latest.old, latest.new, [contrast.tag], inventory.is_measured),
        sentence="",
    )
    return replace(effect, sentence=effect_sentence(effect, changes, pooled.scattered))


def _in_percent(shift: Shift) -> tuple[float, Interval | None]:
    change, low, high = shift.fractions()
    return 100 * change, None if math.isnan(shift.margin) else (100 * low, 100 * high)


def _warnings(found: Sequence[Effect], without_ratio: set[str], capped: bool) -> Iterator[Notice]:
    if not (found or without_ratio):
        yield Notice("no_effects", "An effect needs two configurations that measured the same workload.")
    if capped:
        yield Notice(
            "too_many_configurations",
            f"Only the newest {MAX_CONFIGURATIONS} configurations and {MAX_PAIRS} pairs are used. "
            "Narrow them by a tag.",
        )
    if without_ratio:
        names = listed(sorted(without_ratio))
        yield Notice("no_ratio", f"Points of {names} that are zero or less have no ratio, and are left out.")
