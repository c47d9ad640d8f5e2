"""Finds the losses that no alert covers yet."""

import numpy as np
from numpy.typing import NDArray

from apps.detection.baselines import Standing
from apps.detection.levels import MAX_RUNS
from apps.detection.line import NO_RUN
from apps.detection.losses import HALFWAY, RECENT_RUNS, Onset
from apps.detection.order import START
from apps.detection.verdicts import Judgement, is_unsettled
from apps.stats.lasting import SOON, Histories, lasting_losses
from apps.stats.outliers import robust_scale
from apps.stats.samples import DIGIT_MARGIN, Flags, Floats, Ints, count, mean, median
from apps.stats.sides import SeriesTable
from apps.stats.windows import Windows

# What a further drop must add to the minimum effect, or a drift would raise one every few runs. Once a
# series is known to drift, it must add so many times as much again.
# The plain values of a loss that shared noise hides must add it too.
FURTHER_DROP, DRIFT_DROPS = 0.02, 2.5
# A further drop must mostly come between so many runs before it and as many after.
ABRUPT_RUNS = 3
# If the run before a sudden loss shows this share of it, a step at that run fits the two better.
BEGUN = 2**0.5 - 1
# The typical series of a metric is tested too, if it has this many sweeps.
MIN_SWEEPS = 4
# With this many series, it is safe from wild values.
POOLED_SERIES = 40

# A loss of a whole metric is one in which this share of its sweeps moved by this many standard errors.
LEAN_SHARE, LEAN_ERRORS = 0.7, 2.5

ONSETS = list(Onset)
SUDDEN, STEP, DRIFT = range(len(ONSETS))
# For each series: the index among the record's marks of its first slow run, or NO_RUN; a place in ONSETS;
# and whether only taking out the noise that a run's series share shows the loss.
FINDING = np.dtype([("began", "i4"), ("onset", "u1"), ("masked", "?")])
Findings = NDArray[np.void]


def find_losses(standing: Standing, judgement: Judgement) -> Findings:
    record = standing.record
    findings = np.zeros(len(record.ids), FINDING)
    drifting = record.rows_in(
        [one.series for one in standing.losses if not one.ending and one.onset == Onset.DRIFT]
    )
    least = record.series.least_loss(FURTHER_DROP * (standing.held + DRIFT_DROPS * drifting))
    sudden = _sudden(standing, judgement, least)
    findings["began"], findings["masked"] = np.where(sudden, record.run[:, -1], NO_RUN), judgement.masked
    _date_back(findings, standing, sudden & ~standing.held & ~standing.under_pin & ~judgement.masked)
    eligible = record.alerting & record.measured & (record.series.worse != 0) & ~drifting
    eligible &= ~record.series.in_same_sweep(sudden)
    _add_lasting(findings, standing, standing, eligible, least)
    if cleaned := standing.cleaned:
        rest = eligible & standing.shared.any(axis=1) & ~record.series.in_same_sweep(findings["began"] >= 0)
        _add_lasting(findings, standing, cleaned, rest, least)
    return findings


def _sudden(standing: Standing, judgement: Judgement, least: Floats) -> Flags:
    record, found = standing.record, judgement.rows["regressed"] & standing.record.alerting
    if not found.any():
        return np.asarray(found)
    known = standing.known_level(standing.past)
    reported = (known["value"] != judgement.baselines["value"]) | standing.held
    if not (found & reported).any():
        return np.asarray(found)
    further = (
        standing.judge(known, standing.past, record.now)["regressed"] & found & ~is_unsettled(standing, known)
    )
    loss = standing.badness.now - standing.badness.of(known["value"])
    # An open alert covers what its series go on losing bit by bit, though their level lags behind that.
    latest = standing.badness.table[:, -ABRUPT_RUNS - 1 : -1]
    drop = np.where(standing.held, standing.badness.now - np.fmin(median(latest), latest[:, -1]), loss)
    size = sweep_mean(record.series, np.fmin(loss, drop), further)
    return np.where(reported, further & (size >= least), found)


def _date_back(findings: Findings, standing: Standing, sudden: Flags) -> None:
    """The run that proves a loss need not be its first: those just before it may have been slow too."""
    setups = [mark.configuration for mark in standing.record.marks.all[-3:]]
    # A new configuration, where those are rare, is the likelier cause.
    if not sudden.any() or setups[-1] != setups[0] == setups[1]:
        return
    rows, past = np.flatnonzero(sudden), standing.past
    ended = max((loss.ending.at for loss in standing.losses if loss.ending), default=START)
    since_end = standing.record.since(ended.after, rows).sum(axis=1).min()
    most = min(SOON, since_end, past.since_loss[rows].min(), past.since_gain[rows].min())
    level = standing.badness.of(past.level["value"][rows], rows)
    lost = np.mean(standing.badness.table[rows, -max(most, 1) :] - level[:, None], axis=0)[::-1]
    least = max(BEGUN * lost[0], standing.record.series.least_loss()[rows].mean())
    if (slow := int(np.logical_and.accumulate((lost >= least) & (BEGUN * lost <= lost[0])).sum())) > 1:
        findings["began"][rows], findings["onset"][rows] = standing.record.run[rows, -slow], STEP


def _add_lasting(
    findings: Findings, raw: Standing, standing: Standing, eligible: Flags, least: Floats
) -> None:
    """Looks at each series, at the mean of each sweep, and at the typical series of each metric."""
    rows, record, past = np.flatnonzero(eligible), standing.record, standing.past
    if not len(rows):
        return
    series = record.series.rows(rows)
    sweeps, metrics = series.sweeps, series.metrics
    wide = sweeps.of_row[metrics.end - 1] - sweeps.of_row[metrics.start] + 1 >= MIN_SWEEPS
    metrics = metrics[wide & (standing is raw)]
    parts = Windows.joined(sweeps.points(), sweeps[sweeps.sizes > 1])
    windows = Windows.joined(metrics, parts)

    def of_windows(table: Floats) -> Floats:
        centred = (table - table[:, -1:])[rows]
        typical = [
            _middle_mean(centred[start:end]) for start, end in zip(metrics.start, metrics.end, strict=True)
        ]
        return np.vstack([*typical, parts.mean(centred)])

    # One last printed digit is never a change.
    digit = np.nan_to_num(DIGIT_MARGIN * record.now["resolution"] / standing.badness.scale.reference)
    histories = Histories(
        measured=of_windows(standing.badness.table),
        levelled=of_windows(standing.badness.followed_by_now(past.gain_free)),
        usable=_lowest(windows, past.since_loss[rows] + 1),
        since_gain=_lowest(windows, past.since_gain[rows] + 1),
        least=windows.mean(np.maximum(least, digit)[rows]),
        chances=np.where(np.arange(len(windows)) < len(metrics), len(metrics), record.chances),
        pooled=(np.arange(len(windows)) < len(metrics)) & (windows.sizes >= POOLED_SERIES),
    )
    # Taking out shared noise is no surer over many runs, in which the peers' own levels move.
    slow, drifts = lasting_losses(histories) if standing is raw else lasting_losses(histories, SOON)
    # A later window overwrites an earlier one: a sweep's date is surer than its points'.
    for window in np.flatnonzero(slow):
        part, since = rows[windows.start[window] : windows.end[window]], int(slow[window])
        if window < len(metrics):
            leaning = _lean(standing, part, since)
            part = part[leaning & (leaning.mean() >= LEAN_SHARE)]
        if len(part) and _is_news(raw, part, since, bool(drifts[window]), masked=standing is not raw):
            onset = DRIFT if drifts[window] else STEP
            began = record.run[part, -since]
            part, began = part[began != NO_RUN], began[began != NO_RUN]
            findings["began"][part], findings["onset"][part] = began, onset
            findings["masked"][part] = standing is not raw


def _lean(standing: Standing, rows: Ints, since: int) -> Flags:
    """Whether each row's sweep shows its share of a loss that was found in the metric as a whole."""
    sweeps = standing.record.series.rows(rows).sweeps
    table = sweeps.mean(standing.badness.followed_by_now(standing.past.gain_free)[rows])
    step = median(table[:, -since:]) - median(table[:, :-since][:, -MAX_RUNS:])
    return np.asarray(step * np.sqrt(since) >= LEAN_ERRORS * robust_scale(table))[sweeps.of_row]


def _middle_mean(table: Floats) -> Floats:
    """Of each column, without the quarter of the rows that lie furthest up, and down, from their level."""
    ordered, present = np.sort(table - mean(table)[:, None], axis=0), count(table.T)
    rank = np.arange(len(table))[:, None]
    return mean(
        np.where((rank >= (present + 2) // 4) & (rank < present - (present + 2) // 4), ordered, np.nan).T
    )


def _lowest(windows: Windows, values: Ints) -> Ints:
    ends = np.column_stack([windows.start, windows.end]).ravel()
    return np.minimum.reduceat(np.append(values, 0), ends)[::2]


def _is_news(standing: Standing, rows: Ints, since: int, drift: bool, *, masked: bool) -> bool:
    """The values as measured must show the loss too, and one that stays above the pin is none."""
    if drift and standing.held[rows].any():
        return False
    record = standing.record
    for loss in standing.losses:
        over = loss.ending and loss.ending.recovered
        if over and (record.before(over, rows)[:, -since] & np.isin(record.ids[rows], loss.series)).any():
            return False
    slow = median(standing.badness.table[rows, -min(since, RECENT_RUNS) if drift else -since :])
    before = median(standing.past.gain_free[rows, : 1 - since][:, -20:])
    pinned = standing.badness.of(standing.known_level(standing.past)["value"][rows], rows)
    lost = slow - np.where(standing.under_pin[rows], pinned, before)
    if standing.held[rows].any():
        # An open alert covers what its series go on losing bit by bit.
        around = standing.badness.table[rows, -since - ABRUPT_RUNS :][:, : 2 * ABRUPT_RUNS]
        if np.nanmean(median(around[:, ABRUPT_RUNS:]) - median(around[:, :ABRUPT_RUNS])) < HALFWAY * np.mean(
            lost
        ):
            return False
    return bool(np.mean(lost) >= record.series.least_loss(FURTHER_DROP * masked)[rows[0]])


def sweep_mean(series: SeriesTable, values: Floats, rows: Flags) -> Floats:
    """For each row, the mean of its sweep's values among `rows`."""
    sweep = series.sweeps.of_row
    totals, sizes = (np.bincount(sweep, np.where(rows, part, 0)) for part in (values, 1))
    return np.asarray((totals / np.maximum(sizes, 1))[sweep])
