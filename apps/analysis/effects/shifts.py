"""Each metric's shift between two pools, for hundreds of pairs at a time."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from apps.analysis.compare.pools import Pool, assess_pools
from apps.analysis.compare.rounds import side_by_side
from apps.stats.comparison import narrowed
from apps.stats.effects import Shift, shift_of
from apps.stats.samples import Floats, Rule, Sample, SeriesKey, widen
from apps.stats.verdicts import Assessment

# An assessment has a fixed cost of about as many series, so small pairs share one.
BATCH_SERIES = 2000

# For each metric that both sides have: its shift, and whether that covers all its points.
Shifts = dict[str, tuple[Shift | None, bool]]


def shifts_between(
    pairs: Sequence[tuple[Pool, Pool]], rules: Mapping[str, Rule], workload: str | None
) -> Iterator[Shifts]:
    """In the order of the pairs. One workload's shift has the interval that it has among all."""
    size = max(BATCH_SERIES // max((len(old.keys) for old, _ in pairs), default=1), 1)
    for start in range(0, len(pairs), size):
        batch = pairs[start : start + size]
        for (old, new), shifts in zip(batch, _together(batch, rules, workload), strict=True):
            paired = side_by_side(rules, old, new)
            yield _by_metric(narrowed(paired.assessment, workload, None)) if paired else shifts


def _together(
    pairs: Sequence[tuple[Pool, Pool]], rules: Mapping[str, Rule], workload: str | None
) -> list[Shifts]:
    """Metrics share no noise, so pairs stay apart as long as each has its own names for them."""
    named = {
        _alias(place, metric): (place, metric)
        for place, (old, new) in enumerate(pairs)
        for metric in {key.metric for key in (*old.keys, *new.keys)}
    }
    old, new = map(_stacked, zip(*pairs, strict=True))
    assessment = assess_pools({alias: rules[metric] for alias, (_, metric) in named.items()}, old, new)
    found: list[Shifts] = [{} for _ in pairs]
    for alias, shift in _by_metric(narrowed(assessment, workload, None)).items():
        place, metric = named[alias]
        found[place][metric] = shift
    return found


def _by_metric(assessment: Assessment) -> Shifts:
    rows = defaultdict(list)
    for row in np.flatnonzero(assessment.compared).tolist():
        rows[assessment.keys[row].metric].append(row)
    return {metric: shift_of(assessment.rows[of_metric]) for metric, of_metric in rows.items()}


def _alias(place: int, metric: str) -> str:
    return f"{place} {metric}"


def _stacked(pools: Sequence[Pool]) -> Pool:
    keys = [
        SeriesKey(key.workload, _alias(place, key.metric), key.concurrency)
        for place, pool in enumerate(pools)
        for key in pool.keys
    ]
    sample = Sample(*map(_table, zip(*(pool.sample for pool in pools), strict=True)))
    no_runs = np.empty((len(keys), 0), np.int32)
    return Pool(keys, sample, no_runs, _table([pool.past for pool in pools]))


def _table(tables: Sequence[Floats]) -> Floats:
    width = max(table.shape[1] for table in tables)
    return np.vstack([widen(table, width) for table in tables])
