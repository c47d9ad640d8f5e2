"""What one run does to the losses on its line: opens, joins, confirms and ends them."""

from dataclasses import replace

import numpy as np

from apps.detection.baselines import Standing
from apps.detection.causes import share_its_cause
from apps.detection.evidence import measure
from apps.detection.findings import ONSETS, SUDDEN, Findings
from apps.detection.inputs import Outcome
from apps.detection.line import NO_RUN
from apps.detection.losses import BASELINE, Ending, Loss, Onset
from apps.detection.recovery import Progress
from apps.stats.samples import Flags, relative_change


def place_findings(standing: Standing, findings: Findings) -> Standing:
    """Give each slow series to the loss that has its cause, or to a new one."""
    for waiting in (findings["onset"] != SUDDEN, findings["onset"] == SUDDEN):
        waiting &= findings["began"] != NO_RUN
        for loss in reversed(standing.losses):
            standing = _join(standing, loss, findings, waiting)
        while waiting.any():
            places, sizes = np.unique(findings["began"][waiting], return_counts=True)
            first = waiting & (findings["began"] == places[sizes.argmax()])
            waiting &= ~first
            loss = _opened(standing, findings, first)
            if _is_borne_out(standing, loss):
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


def _is_borne_out(standing: Standing, loss: Loss) -> bool:
    """A step is sought in levelled values. The figures that the alert would give must show it too."""
    if not loss.evidence or loss.onset == Onset.SUDDEN:
        return loss.evidence is not None
    rows, found = standing.record.find(loss.series)
    series = standing.record.series.rows(rows)
    lost = relative_change(loss.frozen["value"][found], loss.slow[found]) * series.worse
    return bool(np.mean(lost) >= series.least_loss().mean())


def _join(standing: Standing, loss: Loss, findings: Findings, waiting: Flags) -> Standing:
    """Takes the rows that join the loss out of `waiting`."""
    if not waiting.any() or not loss.evidence or loss.recovered:
        return standing
    rows = np.flatnonzero(waiting & ~standing.record.rows_in([loss.series]))
    if len(rows):
        rows = rows[share_its_cause(standing, loss, rows, findings[rows])]
    if not len(rows):
        return standing
    grown = measure(standing, loss, standing.record.ids[rows])
    waiting[rows] &= ~np.isin(standing.record.ids[rows], grown.series)
    return with_loss(standing, loss, grown)


def _dropped_further(standing: Standing, loss: Loss) -> bool:
    later = [one for one in standing.losses if one.cause > loss.cause and not one.recovered]
    return any(np.isin(one.series, loss.series).any() for one in later)
