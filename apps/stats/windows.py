"""The parts of a sweep that a loss may cover: one point, or all from some level to the highest."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from itertools import groupby
from typing import Self

import numpy as np

from apps.stats.samples import Flags, Floats, Ints


@dataclass(frozen=True)
class Windows:
    """Ranges of rows, each from `start` up to but not including `end`."""

    start: Ints
    end: Ints

    @classmethod
    def of_groups(cls, labels: Iterable[Hashable]) -> Self:
        """One for each run of equal labels."""
        sizes = np.array([len(list(group)) for _, group in groupby(labels)], np.intp)
        return cls(np.cumsum(sizes) - sizes, np.cumsum(sizes))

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
        """From each row to the end of its group."""
        return Windows(self.points().start, self.end[self.of_row])

    def mean(self, table: Floats) -> Floats:
        """Over each window's rows; NaN where one of them is."""
        missing = np.isnan(table)
        means = (self._sum(np.where(missing, 0, table)).T / self.sizes).T
        return np.where(self._sum(missing.astype(float)) > 0, np.nan, means)

    def covers(self, rows: int) -> Flags:
        """Whether each row lies in some window."""
        opened = np.bincount(self.start, minlength=rows + 1) - np.bincount(self.end, minlength=rows + 1)
        return np.cumsum(opened)[:rows] > 0

    def _sum(self, table: Floats) -> Floats:
        totals = np.concatenate([np.zeros((1, *table.shape[1:])), np.cumsum(table, axis=0)])
        return np.asarray(totals[self.end] - totals[self.start])
