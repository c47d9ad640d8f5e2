"""One run against its baselines."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace

import numpy as np

from apps.detection.baselines import Standing
from apps.detection.levels import MAX_RUNS
from apps.detection.line import Record
from apps.detection.losses import HALFWAY, Baselines, Source
from apps.stats.lasting import MODE_VISITS, SOON
from apps.stats.samples import Flags, Floats, Ints, count, relative_change
from apps.stats.sides import SeriesTable
from apps.stats.verdicts import INCONCLUSIVE, NO_CHANGE, REGRESSION, Rows, Verdict, compared, verdict_of

# What is left once shared noise is taken out rests on a fit to the same past, which flatters that past.
CLEANED_MARGIN = 2.0


@dataclass(frozen=True)
class Judgement:
    """An entry for each series, in the order of their names."""

    series: Ints
    rows: Rows
    baselines: Baselines
    # Whether only taking out the noise that the run's series share shows the series to be slow, and how
    # much that noise made it worse, on the scale of relative changes.
    masked: Flags
    shared: Floats

    @property
    def verdict(self) -> Verdict | None:
        """None where no series has a baseline."""
        return verdict_of(self.rows)

    def only(self, kept: Flags) -> "Judgement":
        return Judgement(*(getattr(self, field.name)[kept] for field in fields(self)))

    @classmethod
    def joined(cls, parts: Sequence["Judgement"]) -> "Judgement":
        return cls(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(cls)))


def judge_run(standing: Standing) -> Judgement:
    record, baseline = standing.record, standing.baseline
    rows, own = standing.judge(baseline, standing.past, record.now), baseline["source"] == Source.LINE
    if rows["regressed"].any():
        _doubt(rows, record.series, is_unsettled(standing, baseline) & own)
    masked = np.zeros(len(rows), bool)
    if standing.cleaned:
        masked = _beside_peers(rows, standing.cleaned, standing.shared.any(axis=1) & own & compared(rows))
    return Judgement(record.ids, rows, baseline, masked, standing.shared[:, -1])


def mark_still_slow(
    judgement: Judgement, record: Record, slow: Flags, *, clearly: bool, masked: bool
) -> None:
    """A slow run of an open alert need not prove the loss again by itself."""
    slow = slow & _reaches_min_effect(judgement.rows, record.series)
    if clearly:
        judgement.masked[slow & ~judgement.rows["regressed"]] = masked
        call(judgement.rows, record.series, slow)
    _watch(judgement.rows, record.series, slow)


def _beside_peers(rows: Rows, cleaned: Standing, sharing: Flags) -> Flags:
    """Mend the verdicts of the series that share noise. Returns those that only this shows to be slow."""
    record, past, series = cleaned.record, cleaned.past, cleaned.record.series
    apart = cleaned.judge(past.level, replace(past, level_free=past.level_free * CLEANED_MARGIN), record.now)
    # What a series' peers explain is only watched; unless most are slow, as in a loss that struck them all.
    if np.count_nonzero(rows["regressed"] & sharing) < np.count_nonzero(sharing) / 2:
        _doubt(rows, series, sharing & ~series.in_same_sweep(apart["regressed"]))
    _calm(rows, series, sharing & (apart["sweep_verdict"] == NO_CHANGE))
    _watch(rows, series, sharing & (apart["regressed"] | apart["watched"]))
    masked = sharing & apart["regressed"] & ~rows["regressed"] & (count(record.value) > MAX_RUNS)
    masked &= _reaches_min_effect(rows, series)
    call(rows, series, masked)
    return np.asarray(masked)


def _reaches_min_effect(rows: Rows, series: SeriesTable) -> Flags:
    loss = relative_change(rows["baseline"], rows["candidate"]) * series.worse
    return np.asarray(loss >= series.least_loss())


def call(rows: Rows, series: SeriesTable, slow: Flags) -> None:
    """Mark series as regressed, where something else than this comparison has shown that."""
    if slow.any():
        sweeps = series.in_same_sweep(slow)
        rows["regressed"] |= slow
        rows["verdict"][slow & ~series.in_same_sweep(rows["verdict"] == REGRESSION)] = REGRESSION
        rows["sweep_verdict"][sweeps], rows["runs_needed"][sweeps] = REGRESSION, 0
        rows["watched"] &= ~sweeps


def _watch(rows: Rows, series: SeriesTable, doubtful: Flags) -> None:
    """Mark series as slower than usual, unless their sweep has changed for certain."""
    doubtful = doubtful & (rows["sweep_verdict"] >= INCONCLUSIVE)
    if doubtful.any():
        rows["watched"] |= doubtful
        rows["verdict"][doubtful] = INCONCLUSIVE
        rows["sweep_verdict"][series.in_same_sweep(doubtful)] = INCONCLUSIVE


def _doubt(rows: Rows, series: SeriesTable, doubtful: Flags) -> None:
    """Watch the sweeps whose regressed series are all doubtful."""
    sweeps = (rows["sweep_verdict"] == REGRESSION) & ~series.in_same_sweep(rows["regressed"] & ~doubtful)
    rows["watched"] |= sweeps & rows["regressed"]
    rows["verdict"][sweeps & rows["regressed"]], rows["sweep_verdict"][sweeps] = INCONCLUSIVE, INCONCLUSIVE
    rows["regressed"] &= ~sweeps


def is_unsettled(standing: Standing, baseline: Baselines) -> Flags:
    """Whether each series is known to be this slow at times: it has been, and has come back by itself, more
    than once; or it has just gained, and has kept most of that."""
    past, now = standing.badness.table[:, :-1], standing.badness.now
    loss = now - standing.badness.of(baseline["value"])
    slow = past > (now - HALFWAY * loss)[:, None]
    returns = (slow[:, :-1] & ~slow[:, 1:]).sum(axis=1)
    as_slow = np.fmax.reduce(past, axis=1, initial=-np.inf) > now - HALFWAY * loss / 2
    gain = np.fmax.reduce(
        (past - standing.past.level_free[:, -past.shape[1] :])[:, -SOON:], axis=1, initial=0
    )
    settling = (standing.past.since_gain < SOON) & (loss < HALFWAY * gain)
    return np.asarray((((returns >= MODE_VISITS) & as_slow) | settling) & ~standing.past.lent)


def _calm(rows: Rows, series: SeriesTable, explained: Flags) -> None:
    """A sweep that only moved with the whole run, and no further than usual, has not changed."""
    calm = ~series.in_same_sweep(~explained | rows["watched"]) & (rows["sweep_verdict"] == INCONCLUSIVE)
    rows["verdict"][calm], rows["sweep_verdict"][calm], rows["runs_needed"][calm] = NO_CHANGE, NO_CHANGE, 0
