"""The parts of a sweep that a loss may cover: one point, or all from some level to the highest."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from apps.stats.samples import Flags, Floats, Ints


@dataclass(frozen=True)
class Windows:
    """Ranges of rows, each from `start` up to but not including `end`."""

    start: Ints
    end: Ints

    @classmethod
    def of_groups(cls, labels: Ints) -> Self:
        """One for each run of equal labels."""
        edges = np.ones(len(labels) + 1, bool)
        edges[1:-1] = labels[1:] != labels[:-1]
        at = np.flatnonzero(edges)
        return cls(at[:-1], at[1:])

    @classmethod
    def joined(cls, *parts: "Windows") -> Self:
        return cls(np.concatenate([p.start for p in parts]), np.concatenate([p.end for p in parts]))

    def __len__(self) -> int:
        return len(self.start)

    def __getitem__(self, which: Flags | Ints | slice) -> "Windows":
        return Windows(self.start[which], self.end[which])

    @property
    def sizes(self) -> Ints:
        return self.end - self.start

    @property
    def of_row(self) -> Ints:
        """Each row's window, where the windows are groups."""
        return np.repeat(np.arange(len(self)), self.sizes)

    def points(self) -> "Windows":
        rows = np.arange(self.sizes.sum())
        return Windows(rows, rows + 1)

    def tails(self) -> "Windows":
        """From each row but a group's last, to the end of its group."""
        every = Windows(self.points().start, self.end[self.of_row])
        return every[every.sizes > 1]

    def mean(self, table: Floats | Flags | Ints) -> Floats:
        """Over each window's rows; NaN where one of them is."""
        means, longer = table[self.start].astype(float), self.sizes > 1
        if longer.any():
            missing, some = np.isnan(table), self[longer]
            sums = (some._sum(np.where(missing, 0, table)).T / some.sizes).T
            means[longer] = np.where(some._sum(missing) > 0, np.nan, sums) if missing.any() else sums
        return means

    def covers(self, rows: int) -> Flags:
        """Whether each row lies in some window."""
        opened = np.bincount(self.start, minlength=rows + 1) - np.bincount(self.end, minlength=rows + 1)
        return np.cumsum(opened)[:rows] > 0

    def _sum(self, table: Floats | Flags) -> Floats:
        totals = np.concatenate([np.zeros((1, *table.shape[1:])), np.cumsum(table, axis=0)])
        return np.asarray(totals[self.end] - totals[self.start])
