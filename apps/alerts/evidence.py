"""Measures an alert's loss: the runs since its cause, against the level known before it."""

import math

import numpy as np

from apps.alerts.episodes import HALFWAY, RECENT_RUNS, Episode, Standing
from apps.alerts.holds import Hold, unpack_evidence
from apps.alerts.models import Alert, Onset
from apps.analysis.baselines import MAX_RUNS, Baseline, judge
from apps.analysis.records import Record
from apps.results.values import Position
from apps.stats.noise import MIN_HISTORY
from apps.stats.outliers import robust_scale
from apps.stats.samples import Flags, Floats, Scale, latest_cells, relative_change
from apps.stats.verdicts import REGRESSION, Assessment

# Two runs back at the old level end an alert, unless its loss is small beside the noise.
MIN_PATIENCE = 2
# Then it takes enough runs to put the halfway mark this many standard errors from the new level.
RECOVERY_ERRORS = 3.0


def measure(
    standing: Standing, alert: Alert, earlier: Episode | None, joining: Flags, shown: Flags
) -> tuple[Hold, Assessment]:
    """The alert's hold and evidence, with the `joining` rows added to those that it held `earlier`.

    Of the other rows, the evidence has only those to be `shown`.
    """
    record, cause = standing.record, Position.of(alert.run)
    others = standing.without(alert)
    baseline, cells, held = others.known_level(cause), record.since(cause) & shown[:, None], joining.copy()
    if earlier:
        baseline = baseline.overlaid(earlier.rows, earlier.frozen)
        cells[earlier.rows], held[earlier.rows] = earlier.slow, True
    # What happened to a series after a later cause is another alert's matter.
    for later in others.episodes:
        if later.cause > cause and (later.active or later.adopted):
            cells[later.rows] &= record.before(later.cause)[later.rows]
    runs = MAX_RUNS if alert.onset == Onset.STEP else RECENT_RUNS
    fresh = judge(record, baseline, record.sample.only(latest_cells(cells, runs)))
    _insist(record, fresh, held)
    evidence = _merged(unpack_evidence(alert.evidence) if earlier else None, fresh)
    return _hold(record, baseline, evidence, held, earlier), evidence


def _insist(record: Record, evidence: Assessment, held: Flags) -> None:
    """A held sweep has regressed, even where that was shown by other means than this comparison."""
    evidence.rows["regressed"] = held
    sweeps = np.isin(record.sweep, record.sweep[held])
    evidence.rows["sweep_verdict"][sweeps], evidence.rows["runs_needed"][sweeps] = REGRESSION, 0


def _merged(old: Assessment | None, fresh: Assessment) -> Assessment:
    """The fresh figures, and the old ones of the series that have none."""
    fresh = fresh.only(fresh.compared)
    if old is None:
        return fresh
    renewed = set(fresh.keys)
    old = old.only(np.array([key not in renewed for key in old.keys], bool))
    return Assessment([*old.keys, *fresh.keys], np.concatenate([old.rows, fresh.rows]))


def _hold(
    record: Record, baseline: Baseline, evidence: Assessment, held: Flags, earlier: Episode | None
) -> Hold:
    index = {key: row for row, key in enumerate(evidence.keys)}
    rows = held & np.array([key in index for key in record.keys], bool)
    keys, frozen = record.keys_of(rows), baseline.rows(rows)
    if earlier and not earlier.present.all():
        absent = np.flatnonzero(~earlier.present)
        keys += [earlier.hold.keys[row] for row in absent.tolist()]
        frozen = frozen.stacked(earlier.hold.baseline.rows(absent))
    figures = evidence.rows[[index[key] for key in keys]]
    old, new = figures["baseline"], figures["candidate"]
    worse = np.array([record.rules[key.metric].worse for key in keys])
    loss = worse * relative_change(old, new)
    noise = Scale.of(frozen.noise.value).apply(frozen.noise.value) * worse[:, None]
    return Hold(keys, frozen, old, new, ~(HALFWAY * loss <= figures["margin"]), _patience(loss, noise))


def _patience(loss: Floats, noise: Floats) -> int:
    together = noise.sum(axis=0, keepdims=True) / max(len(noise), 1)
    if np.count_nonzero(~np.isnan(together)) < MIN_HISTORY or loss.sum() <= 0:
        return MIN_PATIENCE
    runs = float(RECOVERY_ERRORS * robust_scale(together)[0] / (HALFWAY * loss.mean())) ** 2
    return max(math.ceil(min(runs, MAX_RUNS)), MIN_PATIENCE)
