"""What the history measured of some series, before a loss and after it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, Self

import numpy as np

from apps.analysis.lines import line_of
from apps.detection.order import Position
from apps.results.models import IN_HISTORY, Measurement, Run, runs_from
from apps.results.values import latest_values
from apps.stats.samples import Floats

# Enough to know the noise to a sixth, and the new level to a third of the noise.
RUNS_BEFORE, RUNS_AFTER = 30, 10
# Those runs after are looked for among so many, since a sweep may come point by point.
MAX_RUNS_READ = 2000


@dataclass(frozen=True)
class History:
    """A row for each series, oldest first, with NaN for no value."""

    before: Floats
    after: Floats

    @classmethod
    def unpacked(cls, stored: Mapping[str, Any]) -> Self:
        return cls(np.array(stored["before"], float), np.array(stored["after"], float))

    def packed(self) -> dict[str, Any]:
        return {
            name: [[None if np.isnan(value) else value for value in row] for row in table.tolist()]
            for name, table in vars(self).items()
        }

    def rows(self, rows: Sequence[int]) -> "History":
        return History(self.before[list(rows)], self.after[list(rows)])


def history_around(series_ids: Sequence[int], good: Run | None, bad: Run | None) -> History:
    nothing = np.empty((len(series_ids), 0))
    return History(_up_to(good, series_ids) if good else nothing, _from(bad, series_ids) if bad else nothing)


def _branches(run: Run) -> Sequence[str]:
    main = run.project.main_branches
    return main if run.branch in main else [run.branch]


def _up_to(good: Run, series_ids: Sequence[int]) -> Floats:
    line = list(islice(line_of(good.configuration, Position.of(good).after, _branches(good)), RUNS_BEFORE))
    (found,) = latest_values([line], RUNS_BEFORE, branches=_branches(good), series_ids=series_ids)
    rows = dict(zip(found.series_ids.tolist(), found.value, strict=True))
    return np.array([rows.get(id_, np.full(found.value.shape[1], np.nan)) for id_ in series_ids])


def _from(bad: Run, series_ids: Sequence[int]) -> Floats:
    runs = Run.objects.filter(
        IN_HISTORY, configuration=bad.configuration_id, branch__in=_branches(bad), excluded=False
    )
    runs = runs.filter(runs_from(Position.of(bad))).order_by("place", "id")
    measured = Measurement.objects.filter(run__in=runs.values("id")[:MAX_RUNS_READ], series__in=series_ids)
    rows: dict[int, list[float]] = {id_: [] for id_ in series_ids}
    for id_, value in measured.order_by("run__place", "run").values_list("series", "value"):
        rows[id_].append(value)
    return np.array([(row + [np.nan] * RUNS_AFTER)[:RUNS_AFTER] for row in rows.values()])
