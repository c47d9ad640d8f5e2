"""What the runs since a loss's cause say of it: that it is still there, or deeper, or over."""

import math
from dataclasses import dataclass

import numpy as np

from apps.detection.baselines import Standing
from apps.detection.known_changes import LEVEL_RUNS
from apps.detection.levels import MAX_RUNS, POOLED_RUNS
from apps.detection.line import Record, RunIndexes
from apps.detection.losses import HALFWAY, RECENT_RUNS, Loss, Onset
from apps.detection.order import Position
from apps.detection.verdicts import Judgement
from apps.stats.changes import EFFECT_SLACK
from apps.stats.noise import MEDIAN_STEP, MIN_HISTORY
from apps.stats.samples import Floats, Ints, compact, count, first_cells, latest_cells, mean, median
from apps.stats.verdicts import OBVIOUS

# Two runs back at the old level end a loss, unless it is small beside the noise. Then it takes enough runs
# to put the halfway mark this many standard errors from the slow level.
MIN_PATIENCE, SURE_ERRORS = 2, 3.0
# A loss that has grown to this many times its size, and by this much, is measured anew.
DEEPER, MIN_DEEPENING = 1.2, 0.01
# A series that lies this many times its 95% margin from the old level is still slow, whatever it regained.
STILL_SLOW_MARGINS = 1.5


@dataclass(frozen=True)
class Progress:
    # The ids of its series that this run measured again, and found slow.
    still_slow: Ints
    # Whether that is beyond doubt: the last few runs are slow too, and this one is outside the noise.
    clearly: bool = False
    deeper: bool = False
    # If the loss is over, the first run back at the old level.
    recovered: Position | None = None


def progress_of(whole: Standing, loss: Loss, judgement: Judgement) -> Progress:
    rows, found = whole.record.find(loss.series)
    standing, judged = whole.rows(rows), judgement.rows[rows]
    record, since = standing.record, standing.record.since(loss.cause.position)
    again = since[:, -1] & (since.sum(axis=1) > 1)
    if not again.any():
        return Progress(record.ids[:0])
    old, slow = (standing.badness.of(one[found]) for one in (loss.frozen["value"], loss.slow))
    table = standing.badness.table - old[:, None]
    if loss.masked:
        table -= whole.shared_in(rows)
    losses, full = np.where(since, table, np.nan), slow - old
    # Of the mean of its series.
    noise = float(np.nan_to_num(_noise(mean(table.T)[None, :])[0]))
    # The run may have been judged against the baseline of an earlier loss, or a pin.
    regressed = again & judged["regressed"] & (judged["baseline"] == loss.frozen["value"][found])
    if _share(losses[again, -1:], full[again]) >= HALFWAY or regressed.any():
        share = _share(compact(losses, latest_cells(since, RECENT_RUNS)), full)
        # Measured from its first runs too, since the series that joined it may have been dated late.
        first = (
            _share(compact(losses, first_cells(since, RECENT_RUNS)), full) if loss.onset != Onset.DRIFT else 1
        )
        growth = (share - max(first, 1)) * full.mean()
        grown = not loss.masked and growth >= max(
            MIN_DEEPENING, SURE_ERRORS * noise / math.sqrt(MIN_PATIENCE)
        )
        clear = SURE_ERRORS * noise if _shows_noise(record) else min(SURE_ERRORS * noise, OBVIOUS)
        return Progress(
            still_slow=record.ids[regressed | (again & (losses[:, -1] >= HALFWAY * full))],
            clearly=bool(share >= HALFWAY and np.mean(losses[again, -1]) >= clear),
            deeper=bool(share >= DEEPER and grown and since.sum(axis=1).max() >= LEVEL_RUNS),
        )
    guess = np.where(count(table) > MIN_HISTORY, SURE_ERRORS * _noise(table), OBVIOUS / 2)
    limit = STILL_SLOW_MARGINS * np.where(judged["margin"] > 0, judged["margin"], guess)
    # A level that is better than the old is sure.
    regained = full.mean() - min(np.nanmean(compact(losses, latest_cells(since, MIN_PATIENCE))), 0)
    noisy = loss.confirmed and _shows_noise(record)
    patience = _patience(float(regained), noise) if noisy else MIN_PATIENCE
    back = _first_run_back(losses, full, record.run, np.maximum(limit, record.series.least_loss()), patience)
    # The run that showed a loss is likely to have overstated it, so half of that may still be a loss.
    left = np.nanmean(compact(losses, latest_cells(since, patience))[again])
    if left >= max(EFFECT_SLACK * record.series.min_effect.mean(), 2 * noise / math.sqrt(patience)):
        back = None
    return Progress(record.ids[:0], recovered=None if back is None else record.marks.all[back].position)


def _shows_noise(record: Record) -> bool:
    """A few runs of different configurations do not."""
    runs, setups = count(record.value[:1])[0], len(np.unique(record.marks.configurations[record.run[0]]))
    return bool(setups + MIN_HISTORY <= runs + 1 or runs >= POOLED_RUNS)


def _noise(table: Floats) -> Floats:
    """From the median jump, which a few steps leave alone."""
    return median(np.abs(np.diff(table, axis=1))) / MEDIAN_STEP


def _patience(regained: float, noise: float) -> int:
    if regained <= 0:
        return MIN_PATIENCE
    runs = min(SURE_ERRORS * noise / (HALFWAY * regained), MAX_RUNS) ** 2
    return min(max(math.ceil(runs), MIN_PATIENCE), MAX_RUNS)


def _first_run_back(
    losses: Floats, full: Floats, run: RunIndexes, limit: Floats, patience: int
) -> int | None:
    """Its index among the marks, if enough runs since are all back at the old level."""
    seen = ~np.isnan(losses)
    # A series that has missed this many of the others' runs is no longer measured, and is not waited for.
    live = run.max(axis=1) >= run[latest_cells(seen, patience + RECENT_RUNS) & seen[:, -1:]].min()
    if (count(losses)[live] <= patience).any():
        return None
    cells = latest_cells(seen, patience) & live[:, None]
    latest, full = compact(losses, cells)[live], full[live]
    if max(_share(part, full) for part in (latest, latest[:, -1:], latest[:, -2:-1])) >= HALFWAY:
        return None
    return None if (mean(latest) >= limit[live]).any() else int(run[cells].min())


def _share(losses: Floats, full: Floats) -> float:
    """How much of the way from the old level to the slow one these cells have come."""
    whole = float(np.sum(full * count(losses)))
    return float(np.nansum(losses)) / whole if whole > 0 else 0.0
