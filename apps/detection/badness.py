"""A record's values on the scale of relative changes, turned so that higher is worse."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from apps.detection.line import Record
from apps.stats.samples import Floats, Ints, Scale
from apps.stats.shared_noise import shared_noise


@dataclass(frozen=True)
class Badness:
    record: Record
    scale: Scale

    @cached_property
    def sign(self) -> Floats:
        """A row whose direction is unknown stays as it is."""
        return np.where(self.record.series.worse < 0, -1.0, 1.0)

    @cached_property
    def table(self) -> Floats:
        return np.asarray(self.scale.apply(self.record.value) * self.sign[:, None])

    @property
    def now(self) -> Floats:
        """Of the run being judged."""
        return self.table[:, -1]

    def of(self, values: Floats, rows: Ints | slice = slice(None)) -> Floats:
        """Of other values of these rows, such as their baselines."""
        return np.asarray(self.scale.rows(rows).apply(values[:, None])[:, 0] * self.sign[rows])

    def followed_by_now(self, past: Floats) -> Floats:
        """A table of earlier values, with the run's own as its last column."""
        return np.column_stack([past, self.now])[:, -self.table.shape[1] :]

    def shared(self, level_free: Floats) -> Floats:
        """The part of each cell that it shares with other series of its run."""
        record, marks = self.record, len(self.record.marks.all)
        rows, shared = np.flatnonzero(record.measured & ~self.scale.plain), np.zeros(record.value.shape)
        runs = np.flatnonzero(np.bincount(record.run[rows].ravel() + 1)[1:])[-record.run.shape[1] :]
        # A series that some runs lack is out of step with the others, so the cells are laid out by run. One
        # more column takes those that are empty, or older.
        column = np.full(marks + 1, len(runs))
        column[runs] = np.arange(len(runs))
        cells = np.arange(len(rows))[:, None], column[record.run[rows]]
        by_run = np.full((len(rows), len(runs) + 1), np.nan)
        by_run[cells] = self.followed_by_now(level_free)[rows]
        found = shared_noise(by_run[:, :-1], record.series.workload[rows])
        if found.any():
            shared[rows] = np.pad(found, ((0, 0), (0, 1)))[cells]
        return shared
