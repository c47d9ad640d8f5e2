"""What the statistics are given: series, their values, and the rules of their metrics."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Flags = NDArray[np.bool_]

# A plain difference counts as at most this many times its reference, so that its square stays finite.
MAX_RELATIVE = 1e4
# On the scale of relative changes, one printed digit is at most this many times the tool's resolution.
DIGIT_MARGIN = 1.5


class SeriesKey(NamedTuple):
    workload: str
    metric: str
    concurrency: int | None

    @property
    def order(self) -> tuple[str, str, int]:
        """Sorts a metric's sweeps together, each by rising concurrency."""
        return self.metric, self.workload, -1 if self.concurrency is None else self.concurrency


@dataclass(frozen=True)
class Rule:
    """How a metric is judged. `better` is "higher", "lower", or empty where that is unknown."""

    better: str
    min_effect_pct: float = 2.0

    @property
    def worse(self) -> int:
        """The sign of a change for the worse, or 0."""
        return {"higher": -1, "lower": 1}.get(self.better, 0)


def rule_columns(keys: Sequence[SeriesKey], rules: Mapping[str, Rule]) -> tuple[Floats, Floats]:
    """For each series, the sign of a change for the worse, and the minimum effect as a fraction."""
    of_metric = {name: (rule.worse, rule.min_effect_pct / 100) for name, rule in rules.items()}
    worse, min_effect = np.array([of_metric[key.metric] for key in keys], float).reshape(-1, 2).T
    return worse, min_effect


@dataclass(frozen=True)
class Sample:
    """A row for each series. A row's values are oldest first and end in the last column, after any NaN.

    `stddev` and `n` describe the repeats behind a value, and `resolution` is the smallest step that its
    tool can show. They are NaN where unknown.
    """

    value: Floats
    stddev: Floats
    resolution: Floats
    n: Floats

    @classmethod
    def of(cls, value: Floats) -> Self:
        unknown = np.full(value.shape, np.nan)
        return cls(value, unknown, unknown, unknown)

    def __iter__(self) -> Iterator[Floats]:
        return iter((self.value, self.stddev, self.resolution, self.n))

    @property
    def counts(self) -> Ints:
        return count(self.value)

    def rows(self, rows: Ints | Flags) -> "Sample":
        return self._each(lambda table: table[rows])

    def only(self, keep: Flags) -> "Sample":
        """Without the other cells."""
        keep = keep & ~np.isnan(self.value)
        return self._each(lambda table: compact(table, keep))

    def last(self, runs: int) -> "Sample":
        return self._each(lambda table: table[:, -runs:])

    def _each(self, change: Callable[[Floats], Floats]) -> "Sample":
        return Sample(*map(change, self))


def count(table: Floats) -> Ints:
    return np.asarray(table.shape[1] - np.isnan(table).sum(axis=1))


def mean(table: Floats) -> Floats:
    """Of each row's values; NaN for a row with none."""
    present = ~np.isnan(table)
    # Taken from one of its values, the mean of a constant row is exactly that constant.
    origin = np.fmax.reduce(table, axis=1, initial=np.nan)
    shares = (table - origin[:, None]) / np.maximum(present.sum(axis=1), 1)[:, None]
    return np.asarray(origin + shares.sum(axis=1, where=present))


def ranked(table: Floats, rank: Ints) -> Floats:
    """Each row's value of that rank, from 0 for its smallest."""
    return np.asarray(_sorted(table)[np.arange(len(table)), np.maximum(rank, 0)])


def median(table: Floats) -> Floats:
    ordered, counts, rows = _sorted(table), count(table), np.arange(len(table))
    return np.asarray(ordered[rows, np.maximum(counts - 1, 0) // 2] / 2 + ordered[rows, counts // 2] / 2)


def _sorted(table: Floats) -> Floats:
    return np.sort(table, axis=1) if table.shape[1] else widen(table, 1)


def widen(table: Floats, width: int) -> Floats:
    """A copy with at least that many columns."""
    return np.hstack([np.full((len(table), max(width - table.shape[1], 0)), np.nan), table])


def latest_cells(cells: Flags, most: int | Ints) -> Flags:
    """Each row's last so many flagged cells. `most` is one number, or a column of them."""
    return np.asarray(cells & (np.cumsum(cells[:, ::-1], axis=1)[:, ::-1] <= most))


def first_cells(cells: Flags, most: int) -> Flags:
    return np.asarray(cells & (np.cumsum(cells, axis=1) <= most))


def compact(table: Floats, keep: Flags) -> Floats:
    """The cells to keep, moved to the end of their rows."""
    counts = keep.sum(axis=1)
    width = max(counts.max(initial=0), 1)
    kept = np.full((len(table), width), np.nan)
    kept[np.arange(width) >= width - counts[:, None]] = table[keep]
    return kept


@dataclass(frozen=True)
class Scale:
    """Puts each row where a difference is a relative change.

    That is the logarithm; but a row that holds a zero or a negative value is divided by a reference.
    """

    plain: Flags
    reference: Floats

    @classmethod
    def of(cls, baseline: Floats, *others: Floats) -> Self:
        values = np.hstack([baseline, *others])
        typical, largest = np.abs(median(baseline)), np.fmax.reduce(np.abs(values), axis=1, initial=0)
        reference = np.where(typical > 0, typical, np.where(largest > 0, largest, 1))
        return cls(np.asarray((values <= 0).any(axis=1)), reference)

    def apply(self, table: Floats) -> Floats:
        with np.errstate(all="ignore"):
            scaled = np.log(table) - np.log(self.reference)[:, None]
            relative = table[self.plain] / self.reference[self.plain, None]
        scaled[self.plain] = np.clip(relative, -MAX_RELATIVE, MAX_RELATIVE)
        return np.asarray(scaled)

    def rows(self, rows: Ints | Flags | slice) -> "Scale":
        return Scale(self.plain[rows], self.reference[rows])

    def undo(self, table: Floats) -> Floats:
        plain, reference = self.plain[:, None], self.reference[:, None]
        with np.errstate(over="ignore"):
            return np.where(plain, table * reference, np.exp(table + np.log(reference)))


def relative_change(old: Floats, new: Floats) -> Floats:
    levels = np.column_stack([old, new])
    return np.asarray(np.diff(Scale.of(levels[:, :1], levels).apply(levels), axis=1)[:, 0])


def within_step(first: Floats, second: Floats, step: Floats) -> Flags:
    """Whether values differ by at most a tool's resolution. Halving keeps the largest from overflowing."""
    return np.asarray(np.abs(first / 2 - second / 2) <= step / 2 * (1 + 1e-6))
