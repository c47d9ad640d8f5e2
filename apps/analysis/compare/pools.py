"""What stands for a configuration today: each series' latest values since its last change."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from apps.analysis.answers.sweep import SweepPoint
from apps.analysis.inventory import Inventory
from apps.results.values import NO_RUN, Ids, Segment, Values, latest_values
from apps.stats.changes import MIN_STRETCH
from apps.stats.outliers import level
from apps.stats.pooling import current_level, fold
from apps.stats.samples import Floats, Rule, Sample, SeriesKey, rule_columns
from apps.stats.verdicts import Assessment, assess

# Reading this many runs more than are pooled shows a change that lies just before the oldest of them.
LOOK_BACK = 2 * MIN_STRETCH + 2


@dataclass(frozen=True)
class Pool:
    """A row for each key."""

    keys: list[SeriesKey]
    sample: Sample
    # The run behind each cell of `sample`.
    run_ids: Ids
    # The values that show each series' noise from run to run; there may be more than are pooled.
    past: Floats

    @property
    def runs(self) -> set[int]:
        return set(np.unique(self.run_ids).tolist()) - {NO_RUN}

    def points(self) -> dict[SeriesKey, SweepPoint]:
        columns = (level(self.sample.value), *fold(self.sample), self.run_ids[:, -1])
        return {
            key: SweepPoint(
                key.concurrency, value, stddev if stddev >= 0 else None, int(n) if n > 0 else None, run
            )
            for key, value, stddev, n, run in zip(self.keys, *(c.tolist() for c in columns), strict=True)
        }

    def with_past(self, other: "Pool") -> "Pool":
        """With the noise that another pool shows of the same series."""
        return replace(self, past=_arranged(other.past, other.keys, self.keys))


@dataclass(frozen=True)
class Pooler:
    """Pools the latest `last` values of some of a project's series."""

    inventory: Inventory
    series: Mapping[int, SeriesKey]
    last: int

    def on_main(self, segments: Sequence[Segment]) -> list[Pool]:
        """From the main branch; for a configuration that never ran there, from any."""
        pools = self.read(segments, self.inventory.project.main_branches)
        bare = [segment for segment, pool in zip(segments, pools, strict=True) if not pool.keys]
        elsewhere = iter(self.read(bare, None))
        return [pool if pool.keys else next(elsewhere) for pool in pools]

    def read(
        self, segments: Sequence[Segment], branches: Collection[str] | None, commit: str | None = None
    ) -> list[Pool]:
        lines, depth = [[segment] for segment in segments], self.last + LOOK_BACK
        found = latest_values(
            lines,
            depth,
            branches=branches,
            series_ids=self.series,
            commit=commit,
            study_id=self.inventory.study_id,
        )
        return [self.pool(values) for values in found]

    def pool(self, values: Values) -> Pool:
        rows = np.array([series_id in self.series for series_id in values.series_ids.tolist()], bool)
        if not rows.any():
            return Pool([], Sample.of(np.empty((0, 1))), np.empty((0, 1), np.int32), np.empty((0, 1)))
        keys = [self.series[series_id] for series_id in values.series_ids[rows].tolist()]
        sample = Sample(values.value, values.stddev, values.resolution, values.n).rows(rows)
        current = current_level(sample.value, rule_columns(keys, self.inventory.rules)[1])
        past = np.where(current, sample.value, np.nan)
        pooled = current[:, -self.last :]
        recent = Sample(*(np.where(pooled, table, np.nan) for table in sample.last(self.last)))
        return Pool(keys, recent, np.where(pooled, values.run_ids[rows, -self.last :], NO_RUN), past)


def assess_pools(rules: Mapping[str, Rule], baseline: Pool, candidate: Pool) -> Assessment:
    keys = list(dict.fromkeys([*baseline.keys, *candidate.keys]))
    old, new = (
        Sample(*_arranged(np.stack(list(pool.sample), axis=1), pool.keys, keys).swapaxes(0, 1))
        for pool in (baseline, candidate)
    )
    return assess(keys, rules, old, new, past=_arranged(baseline.past, baseline.keys, keys))


def _arranged(table: Floats, keys: Sequence[SeriesKey], wanted: Sequence[SeriesKey]) -> Floats:
    """A table's rows in the order of other keys, with NaN for those that it lacks."""
    rows = {key: row for row, key in enumerate(keys)}
    padded = np.concatenate([table, np.full((1, *table.shape[1:]), np.nan)])
    return padded[[rows.get(key, -1) for key in wanted]]
