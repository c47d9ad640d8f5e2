"""Whether a series that has been found slow shares the cause of a loss that is known already."""

import numpy as np

from apps.detection.baselines import Standing
from apps.detection.findings import DRIFT, SUDDEN, Findings, sweep_mean
from apps.detection.known_changes import LEVEL_RUNS
from apps.detection.levels import MAX_RUNS
from apps.detection.losses import RECENT_RUNS, Loss, Onset
from apps.stats.outliers import robust_scale
from apps.stats.samples import Flags, Ints, latest_cells, mean, median
from apps.stats.sides import BLOCK_SERIES

# A sweep that had made this share of its loss right after another loss's cause has the same cause.
SHARED_CAUSE = 1 / 3
# A step that takes several runs to show is dated to within this many; but not past runs that lie this many
# standard errors from the slow level.
STEP_MARGIN, MISDATED_ERRORS = 3, 4.0
# A loss in this many series is likely to have struck others too.
BROAD = 3
# A metric whose typical series has got worse by this much, and by this many standard errors, is sliding as a
# whole. A series of it shares that cause, unless the slide is less than this share of its own loss.
MIN_SLIDE, SLIDE_ERRORS, SLIDE_SHARE = 0.01, 3.0, 0.25


def share_its_cause(whole: Standing, loss: Loss, rows: Ints, findings: Findings) -> Flags:
    """`findings` are those of some `rows` of the record."""
    standing, active, sudden = whole.rows(rows), not loss.ending, findings["onset"] == SUDDEN
    record, table = standing.record, standing.badness.table
    if findings["masked"].any():
        table = table - whole.shared_in(rows) * findings["masked"][:, None]
    since, began = record.since(loss.cause.position), record.run >= findings["began"][:, None]
    between, before = since & ~began, latest_cells(record.before(loss.cause.position), LEVEL_RUNS)
    runs_between = between.sum(axis=1)
    parts = (before, latest_cells(between, RECENT_RUNS), began)
    old, early, late = (median(np.where(cells, table, np.nan)) for cells in parts)
    known = (runs_between > 0) & (before.sum(axis=1) > 0)
    early, late = (sweep_mean(record.series, level - old, known) for level in (early, late))
    apart = (late - early) * np.sqrt(np.minimum(runs_between, RECENT_RUNS)) > MISDATED_ERRORS * robust_scale(
        table
    )
    on_its_way = known & (late > 0) & (early >= np.where(apart, 2, 1) * SHARED_CAUSE * late)

    same_setup = record.marks.configurations[findings["began"]] == loss.cause.configuration
    broad = len(loss.series) >= BROAD
    near = (
        (runs_between <= (STEP_MARGIN if broad else 1))
        & ~apart
        & ((began & ~since).sum(axis=1) <= STEP_MARGIN)
    )
    # A series that has not been measured since the cause is the rest of a sweep sent point by point.
    with_sudden = same_setup & (on_its_way | (active & ((runs_between == 0) | (near & broad))))
    # A sweep's points do not slide apart for two causes at once.
    its_sweep = whole.record.series.in_same_sweep(whole.record.rows_in([loss.series]))[rows]
    drifting = (loss.onset == Onset.DRIFT) | (
        (runs_between == 0) & ((findings["onset"] == DRIFT) | its_sweep)
    )
    shared = np.where(sudden, with_sudden, near | (active & (drifting | on_its_way)))
    if active and not shared.all():
        last = median(np.where(latest_cells(~began, RECENT_RUNS), table, np.nan))
        own = sweep_mean(record.series, np.nan_to_num(table[:, -1] - last), np.ones(len(rows), bool))
        for metric in np.unique(record.series.metric).tolist():
            sliding = _slide(whole, loss, metric) >= np.maximum(MIN_SLIDE, SLIDE_SHARE * own)
            shared |= (record.series.metric == metric) & sliding & (same_setup | ~sudden)
    return np.asarray(shared)


def _slide(standing: Standing, loss: Loss, metric: int) -> float:
    """How much worse a metric had been getting before this run, other than by a sudden loss."""
    series = standing.record.series
    rows = np.flatnonzero((series.metric == metric) & ~(standing.held & (loss.onset == Onset.SUDDEN)))
    if len(np.unique(series.sweep[rows])) < BROAD:
        return 0.0
    table = standing.rows(rows[:BLOCK_SERIES]).badness.table[:, :-1][:, -MAX_RUNS:]
    typical = median((table - mean(table[:, :-LEVEL_RUNS])[:, None]).T)[None, :]
    slide = float(np.nan_to_num(mean(typical[:, -RECENT_RUNS:])[0]))
    return slide if slide * np.sqrt(RECENT_RUNS) >= SLIDE_ERRORS * robust_scale(typical)[0] else 0.0
