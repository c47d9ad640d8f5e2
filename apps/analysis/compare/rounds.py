"""Two pools of a study, as far as they ran in the same rounds."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from apps.analysis.compare.pools import Pool, arranged, assess_pools
from apps.results.values import NO_RUN
from apps.stats.paired import assess_rounds
from apps.stats.samples import Flags, Floats, Ints, Rule, Sample, SeriesKey, compact, mean, widen
from apps.stats.verdicts import Assessment


@dataclass(frozen=True)
class SideBySide:
    """A sweep that both sides ran in the same rounds has the values of those rounds, and no others."""

    baseline: Pool
    candidate: Pool
    assessment: Assessment


def side_by_side(rules: Mapping[str, Rule], baseline: Pool, candidate: Pool) -> SideBySide | None:
    """None where the pools share no round. Sweeps that share none are judged in the ordinary way."""
    if not (baseline.by_round and candidate.by_round) or baseline.runs & candidate.runs:
        return None
    in_baseline = set(baseline.keys)
    keys = [key for key in candidate.keys if key in in_baseline]
    old, new = _Cells.of(baseline, keys), _Cells.of(candidate, keys)
    numbers = np.intersect1d(old.rounds, new.rounds)
    old_values, new_values = old.means(numbers), new.means(numbers)
    shared = ~np.isnan(old_values) & ~np.isnan(new_values)
    apart = {key[:2] for key in compress(keys, shared.sum(axis=1) == 0)}
    rows = np.array([key[:2] not in apart for key in keys], bool)
    if not rows.any():
        return None
    keys, shared = list(compress(keys, rows)), shared & rows[:, None]
    step = np.fmax(mean(old.sample.resolution), mean(new.sample.resolution))
    paired = assess_rounds(keys, rules, old_values[rows], new_values[rows], step[rows])
    return SideBySide(
        old.replacing(baseline, keys, rows, old.within(numbers, shared)),
        new.replacing(candidate, keys, rows, new.within(numbers, shared)),
        _overlaid(assess_pools(rules, baseline, candidate), paired),
    )


def judged(rules: Mapping[str, Rule], baseline: Pool, candidate: Pool) -> SideBySide:
    """By their rounds if they share any, and else as they are."""
    paired = side_by_side(rules, baseline, candidate)
    return paired or SideBySide(baseline, candidate, assess_pools(rules, baseline, candidate))


@dataclass(frozen=True)
class _Cells:
    """The values of some series, with each one's run and round. NaN stands for none."""

    sample: Sample
    run_ids: Floats
    rounds: Floats

    @classmethod
    def of(cls, pool: Pool, keys: list[SeriesKey]) -> "_Cells":
        assert pool.by_round
        found = pool.by_round
        tables = (*found.sample, found.run_ids.astype(float), found.rounds)
        *sample, run_ids, rounds = (arranged(table, found.keys, keys) for table in tables)
        return cls(Sample(*sample), run_ids, rounds)

    def means(self, numbers: Floats) -> Floats:
        """A column for each of these rounds. Several runs in one round count as one."""
        cells, places = self._places(numbers)
        totals, counts = np.zeros((2, len(self.rounds), len(numbers)))
        np.add.at(totals, places, self.sample.value[cells])
        np.add.at(counts, places, 1)
        return np.asarray(totals / np.where(counts, counts, np.nan))

    def within(self, numbers: Floats, wanted: Flags) -> Flags:
        """The cells behind some entries of `means`."""
        cells, places = self._places(numbers)
        kept = np.zeros_like(cells)
        kept[cells] = wanted[places]
        return kept

    def replacing(self, pool: Pool, keys: list[SeriesKey], rows: Flags, cells: Flags) -> Pool:
        """The pool, with these cells for the keys, which are those of `rows`."""
        at = _rows_of(keys, pool.keys)

        def merged(own: Floats, of_rounds: Floats) -> Floats:
            kept = compact(of_rounds[rows], cells[rows])
            table = widen(own, kept.shape[1])
            table[at] = widen(kept, table.shape[1])
            return table

        run_ids = np.nan_to_num(merged(pool.run_ids.astype(float), self.run_ids), nan=NO_RUN)
        sample = Sample(*map(merged, pool.sample, self.sample))
        return replace(pool, sample=sample, run_ids=run_ids.astype(np.int32))

    def _places(self, numbers: Floats) -> tuple[Flags, tuple[Ints, Ints]]:
        cells = np.isin(self.rounds, numbers)
        return cells, (np.nonzero(cells)[0], np.searchsorted(numbers, self.rounds[cells]))


def _overlaid(ordinary: Assessment, paired: Assessment) -> Assessment:
    rows, at = ordinary.rows.copy(), _rows_of(list(paired.keys), list(ordinary.keys))
    rows[at] = paired.rows
    # A metric that is partly paired has no one interval.
    others = ordinary.compared
    others[at] = False
    mixed = {key.metric for key in compress(ordinary.keys, others)} & {key.metric for key in paired.keys}
    rows["metric_margin"][[key.metric in mixed for key in ordinary.keys]] = np.nan
    return Assessment(ordinary.keys, rows)


def _rows_of(keys: list[SeriesKey], among: list[SeriesKey]) -> Ints:
    rows = {key: row for row, key in enumerate(among)}
    return np.array([rows[key] for key in keys], np.intp)
