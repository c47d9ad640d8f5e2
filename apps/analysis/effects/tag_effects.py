"""Each tag's effect, from the configurations that differ in that tag alone."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from apps.analysis.answers.effect import Effect, EffectList, EffectPair, EffectSplit
from apps.analysis.answers.pair import Interval
from apps.analysis.compare.causes import COMMIT, NO_COMMITS, Commits, commit_change, next_run, real_changes
from apps.analysis.compare.pools import Pooler, RunsBehind
from apps.analysis.effects.contrasts import Contrast, contrasts
from apps.analysis.effects.shifts import Shifts, shifts_between
from apps.analysis.inventory import Inventory, unmatched
from apps.analysis.queries import PooledQuery
from apps.analysis.text.sentences import effect_sentence
from apps.analysis.text.wording import listed, short_commit
from apps.detection.order import Segment
from apps.inputs.notices import Notice
from apps.projects.models import Project
from apps.results.spans import Span
from apps.results.tags import in_order
from apps.stats.effects import Shift, effect_verdict, pool_effect

# These bound the work of one request; a project that has more gets a warning and its newest.
MAX_CONFIGURATIONS = 200
MAX_PAIRS = 600


@dataclass(frozen=True)
class _Measured:
    """One pair of configurations, in one metric."""

    old: dict[str, str]
    new: dict[str, str]
    commits: Commits
    shift: Shift


def effects(project: Project, query: PooledQuery) -> EffectList:
    """For each metric, from each tag's earlier value to its later. Those that are confounded come last."""
    inventory = Inventory.of(project, query.study)
    series = inventory.series(None, query.metrics)
    spans = inventory.holding(query.tag, {id_ for id_, key in series.items() if query.selects(key)})
    newest = spans[-MAX_CONFIGURATIONS:]
    if not newest:
        asked = query.tag | {"workload": query.workload, "metric": query.metric}
        return EffectList([], [unmatched("result", asked)])
    every = contrasts([span.tags for span in newest])
    kept = _affordable(every)
    found, without_ratio = _effects(Pooler(inventory, series, query.last), kept, newest, query.workload)
    capped = len(kept) < len(every) or len(newest) < len(spans)
    return EffectList(found, list(_warnings(found, without_ratio, capped)))


def _affordable(every: Sequence[Contrast]) -> list[Contrast]:
    """Those that reach the newest configurations, up to MAX_PAIRS pairs."""
    by_age = sorted(range(len(every)), key=lambda at: -max(map(max, every[at].pairs)))
    spent = np.cumsum([len(every[at].pairs) for at in by_age])
    return [every[at] for at in sorted(by_age[: np.searchsorted(spent, MAX_PAIRS, "right")])]


def _effects(
    pooler: Pooler, kept: Sequence[Contrast], spans: Sequence[Span], workload: str | None
) -> tuple[list[Effect], set[str]]:
    """Also the metrics of which some points have no ratio."""
    shifts: dict[tuple[int, int], Shifts] = {}
    commits: dict[int, list[str]] = {}
    for places in pooler.batches(sorted({pair for contrast in kept for pair in contrast.pairs})):
        used = sorted({place for pair in places for place in pair})
        pools = dict(zip(used, pooler.on_main([Segment(spans[place].id) for place in used]), strict=True))
        pairs = [(pools[old], pools[new]) for old, new in places]
        shifts.update(zip(places, shifts_between(pairs, pooler.inventory.rules, workload), strict=True))
        runs = RunsBehind(pools.values())
        commits |= {place: [run.commit for run in runs.of(pool)] for place, pool in pools.items()}
    found, without_ratio = [], set()
    for contrast in kept:
        of_metric = defaultdict(list)
        for old, new in contrast.pairs:
            for metric, (shift, whole) in shifts[old, new].items():
                if shift:
                    sides = spans[old].tags, spans[new].tags
                    of_metric[metric].append(_Measured(*sides, (commits[old], commits[new]), shift))
                if not whole:
                    without_ratio.add(metric)
        found += [_effect(pooler.inventory, contrast, name, of_metric[name]) for name in sorted(of_metric)]
    return found, without_ratio


def _effect(inventory: Inventory, contrast: Contrast, metric: str, pairs: Sequence[_Measured]) -> Effect:
    rule, latest = inventory.rules[metric], pairs[-1]
    changes = real_changes(latest.old, latest.new)
    names = in_order(name for pair in pairs for name in pair.new if name not in changes)
    others = {name: [pair.new.get(name) for pair in pairs] for name in names}
    pooled = pool_effect([pair.shift for pair in pairs], others, rule)
    change_pct, interval_pct = _in_percent(pooled.mean)
    # One pair that held the commit still is enough to show the tag's own effect.
    moves = [commit_change(pair.old, pair.new, pair.commits) for pair in pairs]
    moved = moves[-1] if all(moves) else None
    if moved:
        changes[COMMIT] = short_commit(moved[0]), short_commit(moved[1])
    commits = latest.commits if moved else NO_COMMITS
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
        confounders=[*contrast.confounders, *([COMMIT] if moved else [])],
        depends_on=[interaction.tag for interaction in pooled.interactions],
        splits=[
            EffectSplit(interaction.tag, value, *_in_percent(shift), count)
            for interaction in pooled.interactions
            for value, (shift, count) in interaction.parts.items()
        ],
        next_run=next_run(latest.old, latest.new, [contrast.tag], inventory.is_measured, commits),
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
