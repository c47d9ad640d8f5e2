"""What one run does to the losses on its line: opens, joins, confirms and ends them."""

from dataclasses import replace

import numpy as np

from apps.detection.baselines import Standing
from apps.detection.evidence import measure
from apps.detection.findings import DRIFT, ONSETS, SUDDEN, Findings, sweep_mean
from apps.detection.inputs import Outcome
from apps.detection.known_changes import LEVEL_RUNS
from apps.detection.line import NO_RUN
from apps.detection.losses import BASELINE, RECENT_RUNS, Ending, Loss, Onset
from apps.detection.recovery import Progress
from apps.stats.samples import Flags, first_cells, latest_cells, median

# A sweep that had made this share of its loss right after another loss's cause has the same cause.
SHARED_CAUSE = 1 / 3
# A step that takes several runs to show is dated to within this many.
STEP_MARGIN = 3
# A loss in this many series is likely to have struck others too, so that margin holds for them.
BROAD = 3


def place_findings(standing: Standing, findings: Findings) -> Standing:
    """Give each slow series to the loss that has its cause, or to a new one."""
    for waiting in (findings["onset"] == SUDDEN, findings["onset"] != SUDDEN):
        waiting &= findings["began"] != NO_RUN
        for loss in reversed(standing.losses):
            standing = _join(standing, loss, findings, waiting)
        while waiting.any():
            places, sizes = np.unique(findings["began"][waiting], return_counts=True)
            first = waiting & (findings["began"] == places[sizes.argmax()])
            waiting &= ~first
            loss = _opened(standing, findings, first)
            if loss.evidence:
                losses = sorted([*standing.losses, loss], key=lambda one: one.order)
                standing = _join(replace(standing, losses=losses), loss, findings, waiting)
    return standing


def follow_up(standing: Standing, loss: Loss, progress: Progress) -> Loss:
    now = standing.record.mark.position
    if progress.recovered:
        return replace(loss, ending=Ending(Outcome.RECOVERED, now, progress.recovered))
    confirms = len(progress.still_slow) > 0 and not loss.confirmed
    # A loss that deepens with no further drop to account for it is a drift.
    drifts = progress.deeper and not confirms and not _dropped_further(standing, loss)
    if not (confirms or drifts):
        return loss
    changed = replace(loss, confirmed_by=now, changed=now) if confirms else replace(loss, onset=Onset.DRIFT)
    return measure(with_loss(standing, loss, changed), changed, loss.series[:0])


def with_loss(standing: Standing, old: Loss, new: Loss) -> Standing:
    if new is old:
        return standing
    return replace(standing, losses=[new if one is old else one for one in standing.losses])


def _opened(standing: Standing, findings: Findings, rows: Flags) -> Loss:
    record, found = standing.record, findings[rows]
    loss = Loss(
        cause=record.marks.all[int(found["began"][0])],
        opened=record.mark.position,
        changed=record.mark.position,
        onset=ONSETS[found["onset"].min()],
        series=record.ids[:0],
        frozen=np.empty(0, BASELINE),
        slow=np.empty(0),
        evidence=None,
        masked=bool(found["masked"].all()),
        pin=standing.pinned.pin if standing.pinned else None,
    )
    return measure(standing, loss, record.ids[rows])


def _join(standing: Standing, loss: Loss, findings: Findings, waiting: Flags) -> Standing:
    """Takes the rows that join the loss out of `waiting`."""
    if not waiting.any() or not loss.evidence or loss.recovered:
        return standing
    rows = np.flatnonzero(waiting & ~standing.record.rows_in([loss.series]))
    if len(rows):
        rows = rows[_shares_cause(standing.rows(rows), loss, findings[rows])]
    if not len(rows):
        return standing
    grown = measure(standing, loss, standing.record.ids[rows])
    waiting[rows] &= ~np.isin(standing.record.ids[rows], grown.series)
    return with_loss(standing, loss, grown)


def _shares_cause(standing: Standing, loss: Loss, findings: Findings) -> Flags:
    record, active = standing.record, not loss.ending
    since, began = record.since(loss.cause.position), record.run >= findings["began"][:, None]
    between, sudden = since & ~began, findings["onset"] == SUDDEN
    unseen = ~between.any(axis=1)
    same_setup = record.marks.configurations[findings["began"]] == loss.cause.configuration
    # A series shares a drift if it was already on its way down.
    drifting = active and loss.onset != Onset.SUDDEN
    before = latest_cells(record.before(loss.cause.position), LEVEL_RUNS)
    parts = (before, (latest_cells if drifting else first_cells)(between, RECENT_RUNS), began)
    old, early, late = (median(np.where(cells, standing.badness.table, np.nan)) for cells in parts)
    early, late = (
        sweep_mean(record.series, one - old, ~unseen & (before.sum(axis=1) > 0)) for one in (early, late)
    )
    on_its_way = ~unseen & (late > 0) & (early >= SHARED_CAUSE * late)
    # A series that has not been measured since the cause is the rest of a sweep sent point by point.
    with_sudden = same_setup & (on_its_way | (unseen & active))
    near = between.sum(axis=1) <= (STEP_MARGIN if len(loss.series) >= BROAD else 1)
    near &= (began & ~since).sum(axis=1) <= STEP_MARGIN
    part_of_drift = active & ((loss.onset == Onset.DRIFT) | (unseen & (findings["onset"] == DRIFT)))
    return np.asarray(np.where(sudden, with_sudden, near | part_of_drift | (on_its_way & active)))


def _dropped_further(standing: Standing, loss: Loss) -> bool:
    later = [one for one in standing.losses if one.cause > loss.cause and not one.recovered]
    return any(np.isin(one.series, loss.series).any() for one in later)
