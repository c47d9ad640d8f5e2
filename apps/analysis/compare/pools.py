"""What stands for a configuration today: each series' latest values since its last change."""

from collections.abc import Collection, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import TypeVar

import numpy as np

from apps.analysis.answers.sweep import SweepPoint
from apps.analysis.inventory import Inventory
from apps.detection.order import Position, Segment
from apps.results.models import Run
from apps.results.values import NO_RUN, Ids, Values, latest_values
from apps.stats.changes import MIN_STRETCH
from apps.stats.outliers import level
from apps.stats.pooling import current_level, fold
from apps.stats.samples import Floats, Rule, Sample, SeriesKey, rule_columns
from apps.stats.sides import BLOCK_SERIES
from apps.stats.verdicts import Assessment, assess

# Reading this many runs more than are pooled shows a change that lies just before the oldest of them.
LOOK_BACK = 2 * MIN_STRETCH + 2
# The pools of this many series take about 10 MB, and several times that while they are read.
BATCH_SERIES = 20_000
# Of a study in rounds, this many runs are read whatever `last` is: a verdict that dropped its early rounds
# would have ever new chances to be wrong.
MAX_ROUND_RUNS = 200

T = TypeVar("T")
Spread = tuple[float | None, int | None, int]


@dataclass(frozen=True)
class RoundValues:
    """All the values that were read, with a row for each key."""

    keys: list[SeriesKey]
    sample: Sample
    run_ids: Ids
    # The round of each cell, or NaN.
    rounds: Floats


@dataclass(frozen=True)
class Pool:
    """A row for each key."""

    keys: list[SeriesKey]
    sample: Sample
    # The run behind each cell of `sample`.
    run_ids: Ids
    # The values that show each series' noise from run to run; there may be more than are pooled.
    past: Floats
    # In a study that has rounds.
    by_round: RoundValues | None = None

    @property
    def runs(self) -> set[int]:
        return set(np.unique(self.run_ids).tolist()) - {NO_RUN}

    def points(self) -> dict[SeriesKey, SweepPoint]:
        columns = self.keys, level(self.sample.value).tolist(), Spreads(self).of(self.keys)
        return {
            key: SweepPoint(key.concurrency, value, *spread)
            for key, value, spread in zip(*columns, strict=True)
        }

    def only(self, wanted: Container[SeriesKey]) -> "Pool":
        rows = np.array([key in wanted for key in self.keys], bool)
        keys = list(compress(self.keys, rows))
        if rows.all():
            return self
        return Pool(keys, self.sample.rows(rows), self.run_ids[rows], self.past[rows], self.by_round)

    def with_past(self, other: "Pool") -> "Pool":
        """With the noise that another pool shows of the same series."""
        return replace(self, past=arranged(other.past, other.keys, self.keys))


class Spreads:
    """Each series' standard deviation, number of repeats and latest run. It is small enough to keep many."""

    def __init__(self, pool: Pool) -> None:
        self._rows: dict[tuple[str, str, int | None], int] = {key: row for row, key in enumerate(pool.keys)}
        self._table = np.column_stack([*fold(pool.sample), pool.run_ids[:, -1]])

    def of(self, keys: Iterable[tuple[str, str, int | None]]) -> list[Spread]:
        return [
            (stddev if stddev >= 0 else None, int(n) if n > 0 else None, int(run))
            for stddev, n, run in self._table[[self._rows[key] for key in keys]].tolist()
        ]


@dataclass(frozen=True)
class Pooler:
    """Pools the latest `last` values of some of a project's series."""

    inventory: Inventory
    series: Mapping[int, SeriesKey]
    last: int

    def batches(self, items: Sequence[T]) -> Iterator[Sequence[T]]:
        """Configurations, or pairs of them, in groups whose pools may be in memory together."""
        size = max(BATCH_SERIES // max(len(self.series), 1), 1)
        return (items[start : start + size] for start in range(0, len(items), size))

    def on_main(self, segments: Sequence[Segment]) -> list[Pool]:
        """From the main branch; for a configuration that never ran there, from any."""
        pools = self.read(segments, self.inventory.project.main_branches)
        bare = [segment for segment, pool in zip(segments, pools, strict=True) if not pool.keys]
        elsewhere = iter(self.read(bare, None) if bare else ())
        return [pool if pool.keys else next(elsewhere) for pool in pools]

    def read(
        self, segments: Sequence[Segment], branches: Collection[str] | None, commit: str | None = None
    ) -> list[Pool]:
        return [pool for batch in self.batches(segments) for pool in self._read(batch, branches, commit)]

    def _read(
        self, segments: Sequence[Segment], branches: Collection[str] | None, commit: str | None
    ) -> list[Pool]:
        lines = [[segment] for segment in segments]
        depth = MAX_ROUND_RUNS if self.inventory.rounds else self.last + LOOK_BACK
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
        sample = Sample(values.value, values.stddev, values.resolution, values.n)
        sample = sample if rows.all() else sample.rows(rows)
        by_round = self._by_round(keys, sample, values.run_ids[rows])
        sample = sample.last(self.last + LOOK_BACK)
        min_effect = rule_columns(keys, self.inventory.rules)[1]
        # The search for changes holds a dozen copies of the values that it is given.
        blocks = (slice(start, start + BLOCK_SERIES) for start in range(0, len(keys), BLOCK_SERIES))
        current = np.vstack([current_level(sample.value[block], min_effect[block]) for block in blocks])
        past = np.where(current, sample.value, np.nan)
        pooled = current[:, -self.last :]
        recent = Sample(*(np.where(pooled, table, np.nan) for table in sample.last(self.last)))
        return Pool(
            keys, recent, np.where(pooled, values.run_ids[rows, -self.last :], NO_RUN), past, by_round
        )

    def _by_round(self, keys: list[SeriesKey], sample: Sample, run_ids: Ids) -> RoundValues | None:
        if not (rounds := self.inventory.rounds):
            return None
        runs, places = np.unique(run_ids, return_inverse=True)
        of_runs = np.array([rounds.get(run, np.nan) for run in runs.tolist()], float)
        return RoundValues(keys, sample, run_ids, of_runs[places].reshape(run_ids.shape))


class RunsBehind:
    """The runs of some pools, read in one query."""

    def __init__(self, pools: Iterable[Pool]) -> None:
        runs = Run.objects.filter(id__in={run_id for pool in pools for run_id in pool.runs})
        self._by_id = {run.id: run for run in runs.only("place", "started_at", "commit", "facts", "warnings")}

    def of(self, pool: Pool) -> list[Run]:
        """Newest first."""
        runs = (self._by_id[run_id] for run_id in pool.runs & self._by_id.keys())
        return sorted(runs, key=Position.of, reverse=True)


def assess_pools(rules: Mapping[str, Rule], baseline: Pool, candidate: Pool) -> Assessment:
    keys = list(dict.fromkeys([*baseline.keys, *candidate.keys]))
    old, new = (
        pool.sample
        if pool.keys == keys
        else Sample(*arranged(np.stack(list(pool.sample), axis=1), pool.keys, keys).swapaxes(0, 1))
        for pool in (baseline, candidate)
    )
    return assess(keys, rules, old, new, past=arranged(baseline.past, baseline.keys, keys))


def arranged(table: Floats, keys: Sequence[SeriesKey], wanted: Sequence[SeriesKey]) -> Floats:
    """A table's rows in the order of other keys, with NaN for those that it lacks."""
    if keys == wanted:
        return table
    rows = {key: row for row, key in enumerate(keys)}
    padded = np.concatenate([table, np.full((1, *table.shape[1:]), np.nan)])
    return padded[[rows.get(key, -1) for key in wanted]]
