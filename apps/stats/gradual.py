"""Losses that no single run shows: a small step, or a drift."""

from dataclasses import dataclass

import numpy as np

from apps.stats.changes import MIN_STRETCH, Stretches, autocorrelation, last_column, long_run_sigma, segment
from apps.stats.samples import Flags, Floats, Ints, compact, count, mean

# Higher than for a change point, since every series gets another chance at every upload.
ALERT_T = 6.0
# Fewer histories say too little of what is typical.
MIN_PEERS = 5
# A drift is measured between the means of this many values at either end.
DRIFT_END = 8
# A drift is dated from the last value that had not yet covered this share of it.
DRIFT_START = 0.25
# By how many variances a step must fit better than a slope to be beyond doubt a step.
CLEAR_STEP = 15.0


@dataclass(frozen=True)
class Gradual:
    """An entry for each history."""

    found: Flags
    # How many of the latest values lie after the loss began.
    since: Ints
    drift: Flags
    clear_step: Flags


def gradual_losses(losses: Floats, min_effect: Floats) -> Gradual:
    """Each row is a history on the scale of relative changes, in which higher is worse.

    A loss counts only if it also showed without the latest value.
    """
    now = _look(losses, min_effect)
    if now.found.any():
        now.found[now.found] = _look(losses[now.found, :-1], min_effect[now.found]).found
    return now


def _look(losses: Floats, min_effect: Floats) -> Gradual:
    stretches = segment(losses, min_effect)
    rows, width, cut = np.arange(len(losses)), losses.shape[1], stretches.last_cut
    least_t = ALERT_T * (1 + _typical_autocorrelation(stretches))
    step = (stretches.t[rows, cut] >= least_t) & (stretches.step[rows, cut] >= _least(min_effect))
    advantage = _step_advantage(stretches)
    # What was gained and then lost again is a loss, so a drift is measured from the last gain.
    since_gain = np.arange(width) >= last_column(stretches.step < 0)[:, None]
    drifted, began = _drift(np.where(since_gain, stretches.smooth, np.nan), min_effect, least_t)
    drift = np.where(step, drifted & (advantage < 0), drifted)
    return Gradual(
        step | drift, width - np.where(drift, began, cut), drift, ~drift & (advantage > CLEAR_STEP)
    )


def _least(min_effect: Floats) -> Floats:
    return np.log1p(min_effect)


def _typical_autocorrelation(stretches: Stretches) -> float:
    """Among many wandering histories, one will look like a clean step. The others give it away."""
    if len(stretches.t) < MIN_PEERS:
        return 0
    residuals = _fit_line(np.where(stretches.latest, stretches.smooth, np.nan))[1]
    return max(float(np.median(autocorrelation(residuals, 1))), 0)


def _step_advantage(stretches: Stretches) -> Floats:
    """How much better the last two stretches are fitted by their means than by a line, in variances."""
    latest = stretches.latest
    both = np.arange(latest.shape[1]) >= last_column((stretches.t > 0) & ~latest)[:, None]
    table = np.where(both, stretches.smooth, np.nan)
    old, new = mean(compact(table, ~latest & ~np.isnan(table))), mean(np.where(latest, table, np.nan))
    of_step = np.nansum((table - np.where(latest, new[:, None], old[:, None])) ** 2, axis=1)
    of_line = np.nansum(_fit_line(table)[1] ** 2, axis=1)
    return np.asarray((of_line - of_step) * count(table) / np.maximum(of_step, 1e-12))


def _drift(table: Floats, min_effect: Floats, least_t: float) -> tuple[Flags, Ints]:
    """Whether each row climbs beyond doubt and by enough, and the column at which that began."""
    total, width = count(table), table.shape[1]
    slope, residuals = _fit_line(table)
    t = slope * np.sqrt(total * (total**2 - 1) / 12) / long_run_sigma(residuals, 2)
    age = np.cumsum(~np.isnan(table), axis=1)
    old, new = mean(np.where(age <= DRIFT_END, table, np.nan)), mean(table[:, -DRIFT_END:])
    found = (total >= 2 * DRIFT_END) & (t >= least_t) & (new - old >= _least(min_effect))
    excess = np.nancumsum(table - (old + DRIFT_START * (new - old))[:, None], axis=1)
    began = np.where(age >= MIN_STRETCH, excess, np.inf).argmin(axis=1) + 1
    return found, np.minimum(began, width - MIN_STRETCH)


def _fit_line(table: Floats) -> tuple[Floats, Floats]:
    """Each row's slope by least squares, and its residuals."""
    x = np.where(np.isnan(table), np.nan, np.arange(table.shape[1]))
    x, y = x - mean(x)[:, None], table - mean(table)[:, None]
    slope = np.nansum(x * y, axis=1) / np.maximum(np.nansum(x**2, axis=1), 1)
    return slope, y - slope[:, None] * x
