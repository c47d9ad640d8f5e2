"""Finds the losses that no alert covers yet, and tells whether each shares the cause of one."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from apps.alerts.episodes import RECENT_RUNS, Episode, Standing
from apps.alerts.models import Onset
from apps.analysis.baselines import judge
from apps.analysis.records import Record
from apps.stats.gradual import gradual_losses
from apps.stats.samples import (
    Flags,
    Floats,
    Ints,
    Scale,
    compact,
    first_cells,
    latest_cells,
    median,
    relative_change,
)
from apps.stats.verdicts import Assessment
from apps.stats.windows import Windows

# What a further drop must add to the minimum effect, or a drift would raise one every few runs. Once a
# series is known to drift, it is twice this.
FURTHER_DROP = 0.02
# A sweep that had made this share of its loss right after an alert's cause has the same cause.
SHARED_CAUSE = 1 / 3
# A value with this share of the next one's loss is at the same level.
REPEATED = 0.7
# A small step is dated to within this many runs.
STEP_MARGIN = 5


@dataclass(frozen=True)
class Findings:
    """An entry for each row of a record."""

    found: Flags
    onset: Onset
    # The index of the run at which the loss began.
    began: Floats
    # For a sudden loss, the level that it fell from.
    old: Floats


def find(standing: Standing, verdicts: Assessment, alerting: Flags) -> Iterator[Findings]:
    """`verdicts` are the run's own. Only the `alerting` rows may raise an alert."""
    sudden = _sudden(standing, verdicts, alerting)
    yield sudden
    flagged = np.isin(standing.record.sweep, standing.record.sweep[sudden.found])
    yield from _gradual(standing, alerting & standing.record.measured & ~flagged & ~standing.drifting)


def sharing_its_cause(episode: Episode, findings: Findings, rows: Flags) -> Flags:
    """Those of the rows whose loss belongs to the episode's alert."""
    record, alert = episode.record, episode.alert
    rows = rows.copy()
    rows[episode.rows] = False
    if not rows.any() or not (episode.active or episode.adopted):
        return np.zeros_like(rows)
    since = record.since(episode.cause)
    began = record.place >= findings.began[:, None]
    if findings.onset != Onset.SUDDEN:
        near = (since ^ began).sum(axis=1) <= STEP_MARGIN
        spans_it = (findings.onset == Onset.DRIFT) & (began >= since).all(axis=1)
        return np.asarray(rows & (near | (episode.active & (spans_it | (alert.onset == Onset.DRIFT)))))
    # A series shares a gradual loss if it was already on its way down.
    gradual = episode.active and alert.onset != Onset.SUDDEN
    between = (latest_cells if gradual else first_cells)(since & ~began, RECENT_RUNS)
    unseen = ~between.any(axis=1)
    early, now = (
        _sweep_mean(record, record.worse * relative_change(findings.old, level), rows & ~unseen)
        for level in (median(compact(record.sample.value, between)), record.sample.value[:, -1])
    )
    # A series that has not been measured since the cause is the rest of a sweep sent point by point.
    same_sweep = episode.active and alert.configuration_id == record.runs[-1].configuration_id
    return np.asarray(rows & np.where(unseen, same_sweep, early >= SHARED_CAUSE * now))


def _sudden(standing: Standing, verdicts: Assessment, alerting: Flags) -> Findings:
    record = standing.record
    if verdicts.regressed.any() and (standing.held | standing.waived).any():
        news = judge(record, standing.known_level(record.position), record.sample.last(1))
    else:
        news = verdicts
    found = news.regressed & alerting
    loss = record.worse * relative_change(news.rows["baseline"], news.rows["candidate"])
    further = _sweep_mean(record, loss, found) >= _least_news(standing)
    found &= ~standing.held | (further & verdicts.regressed)
    old, began = news.rows["baseline"], record.place[:, -1]
    # A lone point that passed for a spike in the run before was the start of the loss.
    if found.sum() == 1 and not (found & (standing.held | standing.under_pin)).any():
        before = record.worse * relative_change(old, record.sample.value[:, -2])
        began = np.where(before >= REPEATED * loss, record.place[:, -2], began)
    return Findings(found, Onset.SUDDEN, began, old)


def _gradual(standing: Standing, eligible: Flags) -> Iterator[Findings]:
    """Looks at each series, and at the mean of each sweep, since its last alert or accepted level."""
    record = standing.record
    cells = standing.usable & standing.floor
    for episode in standing.active:
        cells[episode.rows] &= episode.slow
    rows = np.flatnonzero(eligible & cells[:, -1])
    if not len(rows):
        return
    values, place = (compact(table[rows], cells[rows]) for table in (record.sample.value, record.place))
    sweeps = Windows.of_groups(record.sweep[rows])
    windows = Windows.joined(sweeps.points(), sweeps[sweeps.sizes > 1])
    losses = windows.mean(Scale.of(values).apply(values) * record.worse[rows, None])
    gradual = gradual_losses(losses, windows.mean(_least_news(standing)[rows]))
    # An open alert already covers whatever its series go on losing, short of another clear step.
    news = gradual.found & (gradual.clear_step | (windows.mean(standing.held[rows].astype(float)) == 0))
    news &= ~(windows.mean(_above_pin(standing, values, rows)) > 0)
    taken = np.zeros(len(record.keys), bool)
    for onset, of_onset in ((Onset.STEP, ~gradual.drift), (Onset.DRIFT, gradual.drift)):
        began = np.full(len(record.keys), np.nan)
        # Whole sweeps come last, so their date, which is the surer, overwrites their points'.
        for window in np.flatnonzero(news & of_onset):
            part = slice(windows.start[window], windows.end[window])
            began[rows[part]] = place[part, -gradual.since[window]]
        found = ~np.isnan(began) & ~taken
        taken |= found
        yield Findings(found, onset, began, np.full(len(began), np.nan))


def _least_news(standing: Standing) -> Floats:
    """The least loss of each row that is worth a new alert."""
    return np.asarray(standing.record.min_effect + FURTHER_DROP * (1.0 * standing.held + standing.drifting))


def _above_pin(standing: Standing, values: Floats, rows: Ints) -> Floats:
    """By how much each row's latest level is short of a loss against its pin; NaN for a row with none."""
    record = standing.record
    if not standing.pinned:
        return np.full(len(rows), np.nan)
    pinned = np.where(standing.waived, np.nan, standing.pinned.sample.value[:, -1])[rows]
    loss = record.worse[rows] * relative_change(pinned, median(values[:, -RECENT_RUNS:]))
    return np.asarray(record.min_effect[rows] - loss)


def _sweep_mean(record: Record, values: Floats, rows: Flags) -> Floats:
    """For each row, the mean of its sweep's values among `rows`."""
    totals, sizes = (np.bincount(record.sweep, np.where(rows, part, 0)) for part in (values, 1))
    return np.asarray((totals / np.maximum(sizes, 1))[record.sweep])
