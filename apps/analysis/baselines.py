"""Chooses the values that each series of a run is judged against."""

from dataclasses import dataclass

import numpy as np

from apps.analysis.records import Record
from apps.results.models import RunVerdict
from apps.stats.changes import last_column, latest_stretch
from apps.stats.outliers import level
from apps.stats.samples import Flags, Ints, Sample, latest_cells, relative_change
from apps.stats.verdicts import Assessment, assess

# More runs would hardly sharpen a level, and would be slow to follow a change in the noise.
MAX_RUNS = 30
# A level with fewer runs takes its noise from the longer stretch before it.
OWN_NOISE_RUNS = 8


@dataclass(frozen=True)
class Baseline:
    sample: Sample
    # The values that show how much it varies from run to run.
    noise: Sample

    def rows(self, rows: Ints | Flags) -> "Baseline":
        return Baseline(self.sample.rows(rows), self.noise.rows(rows))

    def overlaid(self, rows: Ints | Flags, other: "Baseline") -> "Baseline":
        return Baseline(self.sample.overlaid(rows, other.sample), self.noise.overlaid(rows, other.noise))

    def stacked(self, other: "Baseline") -> "Baseline":
        return Baseline(self.sample.stacked(other.sample), self.noise.stacked(other.noise))

    def pinned(self, rows: Flags, pin: Sample) -> "Baseline":
        """With a pin's values as the level of those rows. The noise stays that of the line."""
        return Baseline(self.sample.overlaid(rows, pin.rows(rows)), self.noise)


def stable_baseline(record: Record, usable: Flags, floor: Flags) -> Baseline:
    """The latest stable stretch of the `usable` cells, none of it before the cells of `floor`."""
    floor = floor & _since_a_gain(record, usable & floor)
    own = latest_stretch(record.sample.only(usable & floor), record.min_effect).last(MAX_RUNS)
    short = np.flatnonzero((own.counts < OWN_NOISE_RUNS) & (usable & ~floor).any(axis=1))
    earlier = record.sample.rows(short).only((usable & ~floor)[short])
    earlier = latest_stretch(earlier, record.min_effect[short]).last(MAX_RUNS)
    longer = earlier.counts > own.counts[short]
    return Baseline(own, own.overlaid(short[longer], earlier.rows(longer)))


def judge(record: Record, baseline: Baseline, candidate: Sample, rows: Ints | None = None) -> Assessment:
    """Both sides have a row for each of the record's `rows`: by default, for all."""
    keys = record.keys if rows is None else record.keys_of(rows)
    return assess(
        keys, record.rules, baseline.sample, candidate, past=baseline.noise.value, chances=record.chances
    )


def _since_a_gain(record: Record, cells: Flags) -> Flags:
    """A configuration that began with an improvement is its own baseline from its first run on."""
    index = np.nan_to_num(record.place).astype(int)
    configuration = np.array([mark.configuration_id for mark in record.runs])[index]
    improved = np.array([mark.verdict == RunVerdict.IMPROVEMENT for mark in record.runs])[index]
    latest = np.take_along_axis(configuration, last_column(cells)[:, None], axis=1)
    own = cells & (configuration == latest)
    first = np.take_along_axis(improved, own.argmax(axis=1)[:, None], axis=1)[:, 0]
    rows = np.flatnonzero(first & (cells & ~own).any(axis=1))
    sample = record.sample.rows(rows)
    old, new = (sample.only(latest_cells(part[rows], OWN_NOISE_RUNS)).value for part in (cells & ~own, own))
    gained = rows[record.worse[rows] * relative_change(level(old), level(new)) <= -record.min_effect[rows]]
    floor = np.ones(cells.shape, bool)
    floor[gained] = (np.cumsum(own, axis=1) > 0)[gained]
    return floor
