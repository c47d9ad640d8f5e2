"""The two sides of a comparison, as the tests take them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from apps.stats.outliers import level
from apps.stats.samples import Flags, Floats, Ints, Rule, Sample, Scale, SeriesKey, mean, rule_columns
from apps.stats.windows import Windows

# A spread that came without its number of repeats counts as this many.
ASSUMED_REPEATS = 3
# Series that are judged together. More would sharpen no estimate, and their tables would fill the memory.
BLOCK_SERIES = 1000

# One side's level of one series. `error` is the standard error of one run, from its repeats, with `df`
# degrees of freedom; `resolution` is the smallest step that the tool can show. Each is NaN where unknown.
LEVEL = np.dtype([(name, "<f8") for name in ("value", "runs", "error", "df", "resolution")])
Levels = NDArray[np.void]


def no_levels(size: int) -> Levels:
    return np.full(size, np.array((np.nan, 0, np.nan, np.nan, np.nan), LEVEL))


def levels_of(sample: Sample) -> Levels:
    levels, repeats = no_levels(len(sample.value)), np.where(sample.n > 1, sample.n, ASSUMED_REPEATS)
    levels["value"] = level(sample.value) if sample.value.shape[1] > 1 else sample.value[:, 0]
    levels["runs"], levels["resolution"] = sample.counts, mean(sample.resolution)
    levels["error"] = mean(sample.stddev / np.sqrt(repeats))
    levels["df"] = mean(np.where(np.isnan(sample.stddev), np.nan, repeats - 1))
    return levels


@dataclass(frozen=True)
class SeriesTable:
    """An entry for each series, in the order of `SeriesKey.order`: a sweep's series are neighbours."""

    # Equal numbers stand for the same sweep, metric or workload.
    sweep: Ints
    metric: Ints
    workload: Ints
    # The sign of a change for the worse, or 0, and the minimum effect as a fraction.
    worse: Floats
    min_effect: Floats

    @classmethod
    def of(cls, keys: Sequence[SeriesKey], rules: Mapping[str, Rule]) -> Self:
        sweep, metric = _numbered([key[:2] for key in keys]), _numbered([key.metric for key in keys])
        workload = _numbered([key.workload for key in keys])
        return cls(sweep, metric, workload, *rule_columns(keys, rules))

    def __len__(self) -> int:
        return len(self.sweep)

    def rows(self, rows: Ints | Flags | slice) -> "SeriesTable":
        return SeriesTable(*(getattr(self, field.name)[rows] for field in fields(self)))

    @cached_property
    def sweeps(self) -> Windows:
        return Windows.of_groups(self.sweep)

    @cached_property
    def metrics(self) -> Windows:
        return Windows.of_groups(self.metric)

    @property
    def chances(self) -> int:
        """How many windows could show a loss: every point, and every tail of a sweep."""
        directed = self.worse != 0
        return int(2 * directed.sum() - directed[self.sweeps.start].sum())

    def least_loss(self, extra: Floats | float = 0) -> Floats:
        """The minimum effect, with something added, on the scale of relative changes."""
        effect = self.min_effect + extra
        return np.where(self.worse < 0, -np.log1p(-np.minimum(effect, 1 - 1e-6)), np.log1p(effect))

    def blocks(self) -> Iterator[slice]:
        """Parts of about equal size, each of whole sweeps."""
        parts = -(-len(self) // BLOCK_SERIES)
        blocks = Windows.of_groups((self.sweeps.start * parts // max(len(self), 1))[self.sweeps.of_row])
        return map(slice, blocks.start.tolist(), blocks.end.tolist())

    def in_same_sweep(self, flagged: Flags) -> Flags:
        return np.asarray((self.sweeps.mean(flagged) > 0)[self.sweeps.of_row])


@dataclass(frozen=True)
class Sides:
    """An entry, or a row, for each series."""

    series: SeriesTable
    old: Levels
    new: Levels
    scale: Scale
    # Earlier values on that scale, with the changes of level taken out: they show the noise.
    past: Floats
    # The values behind `new`, on that scale.
    repeats: Floats
    # Whether `past` is only a few runs of other configurations, which may have differed for a reason.
    lent: Flags

    @cached_property
    def difference(self) -> Floats:
        scaled = self.scale.apply(np.column_stack([self.old["value"], self.new["value"]]))
        return np.asarray(scaled[:, 1] - scaled[:, 0])

    def rows(self, rows: Ints | Flags | slice) -> "Sides":
        tables = (self.past[rows], self.repeats[rows], self.lent[rows])
        return Sides(self.series.rows(rows), self.old[rows], self.new[rows], self.scale.rows(rows), *tables)


def _numbered(names: Sequence[object]) -> Ints:
    numbers: dict[object, int] = {}
    return np.array([numbers.setdefault(name, len(numbers)) for name in names], np.intp)
