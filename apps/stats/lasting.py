"""Losses that no single run shows: a step that several runs agree on, or a drift."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from apps.stats.changes import MIN_STRETCH, long_run_sigma
from apps.stats.noise import MEDIAN_DEVIATION, NOISE_RUNS
from apps.stats.outliers import robust_scale, running_median
from apps.stats.samples import Flags, Floats, Ints, count, mean, median

# How many of the latest values may be the slow ones. A loss is told within ten runs if it can be.
SOON = 10
SPANS = (*range(2, SOON + 1), 13, 16, 20, 25, 32, 40)
MIN_BEFORE = 6
# The standard errors that a step of SOON runs needs, in a run of up to so many windows. On real histories
# that finds 85% of the losses of 10%, for one false step in 250 runs.
STEP_ERRORS, FEW_CHANCES = 3.2, 30
# What the square of that limit grows by, for each factor of e in the number of windows.
PER_CHANCE = 5.5
# A step of k runs needs 1 + HASTE / k times the errors, since waiting a little costs little.
HASTE, POOLED_HASTE = 7, 1
# A step that took longer than SOON to show needs this many times as much.
LATE = 1.6
# The level of a real machine moves by about this much on its own, however many runs measure it.
WANDER = 0.005
WANDER_RUNS = 5
# Whether runs follow each other is told from so many histories, by values so many runs apart. Jumps count up
# to so many deviations, and may grow by this factor with no such cause.
MIN_PEERS, MAX_PEERS, MEMORY_RUNS, USUAL_JUMP, NO_MEMORY = 20, 200, 3, 4.0, 1.1
# The values that show the level, and its spread, just before a step.
JUST_BEFORE = 12
# A level is known no better than from this many values.
USEFUL_VALUES = 16
# A step must have lasted this many runs longer than any earlier visit to its level.
OUTLAST = 2
# A series that has been slow and come back this often has a slow mode of its own. It must then stay slow
# for so long that chance would do it this rarely.
MODE_VISITS, RARE = 2, 0.001
# And if it is slow this share of the time, it must stay so without a break.
OFTEN = 0.25
# A drift is measured between the means of this many values at either end. It must be this many standard
# errors steep, and this many times the least loss that matters, since real levels creep up and down.
DRIFT_END, DRIFT_ERRORS, DRIFT_SIZE = 8, 7, 2.5
# A drift is dated from the last value that had not yet covered this share of it.
DRIFT_START = 0.25


@dataclass(frozen=True)
class Histories:
    """A row for each history, on the scale of relative changes, in which higher is worse."""

    # As measured, and with the changes that are known taken out.
    measured: Floats
    levelled: Floats
    # How many of the latest values may show the old level, and how many may be slow ones.
    usable: Ints
    since_gain: Ints
    # The least loss that matters.
    least: Floats
    # Among how many windows each could show a false loss.
    chances: Ints
    # Whether it is of so many series that no wild value of one can sway it.
    pooled: Flags

    def rows(self, rows: Ints) -> "Histories":
        return Histories(*(part[rows] for part in vars(self).values()))

    def latest(self, values: Ints) -> Floats:
        return np.where(np.arange(self.levelled.shape[1], 0, -1) <= values[:, None], self.levelled, np.nan)


def lasting_losses(histories: Histories, longest: int = SPANS[-1]) -> tuple[Ints, Flags]:
    """For each history, how many of its latest values are slow, or 0; and whether they are a drift."""
    size, width = histories.levelled.shape
    since, drift = np.zeros(size, np.intp), np.zeros(size, bool)
    spans = np.array([span for span in SPANS if span <= min(width - MIN_BEFORE, longest)])
    if not len(spans):
        return since, drift
    limit = np.sqrt(STEP_ERRORS**2 + PER_CHANCE * np.log(np.maximum(histories.chances / FEW_CHANCES, 1)))
    haste = np.where(histories.pooled, POOLED_HASTE, HASTE)[:, None]
    needed = limit[:, None] * np.where(spans > SOON, LATE, (1 + haste / spans) / (1 + haste / SOON))
    sigma = robust_scale(histories.levelled[:, -2 * NOISE_RUNS :])
    needed *= _typical_memory(histories.levelled, sigma)
    promising = _worth_a_look(histories, sigma, spans, needed)
    rows, tried = np.flatnonzero(promising.any(axis=1)), promising.any(axis=0)
    if len(rows):
        some = histories.rows(rows)
        step = _step(
            some, sigma[rows], dict(zip(spans[tried].tolist(), needed[rows][:, tried].T, strict=True))
        )
        slope = _drift(some.latest(np.minimum(some.usable, some.since_gain)), DRIFT_SIZE * some.least)
        slope *= longest > SOON
        since[rows], drift[rows] = np.where(step > 0, step, slope), (step == 0) & (slope > 0)
    return since, drift


def _typical_memory(table: Floats, sigma: Floats) -> float:
    """Among many histories whose runs each follow the one before, one will look like a step. The others give
    that away: in them, values a few runs apart differ by more than neighbours do."""
    if len(table) < MIN_PEERS or table.shape[1] <= MEMORY_RUNS + MIN_BEFORE:
        return 1
    standard = table[:MAX_PEERS, -2 * NOISE_RUNS :] / sigma[:MAX_PEERS, None]
    jumps = (np.abs(standard[:, lag:] - standard[:, :-lag]).reshape(1, -1) for lag in (1, MEMORY_RUNS))
    near, far = (float(mean(np.minimum(one, USUAL_JUMP))[0]) for one in jumps)
    return max(far / near / NO_MEMORY, 1) ** 2 if near > 0 else 1


def _worth_a_look(histories: Histories, sigma: Floats, spans: Ints, needed: Floats) -> Flags:
    """Plain means pick out the few rows and spans in which the slower, robust test could find anything."""
    recent = histories.latest(histories.usable)
    present = ~np.isnan(recent[:, ::-1])
    sums, total = np.cumsum(np.where(present, recent[:, ::-1], 0), axis=1), present.sum(axis=1, keepdims=True)
    reach = np.minimum(spans + NOISE_RUNS, recent.shape[1])
    before = (sums[:, reach - 1] - sums[:, spans - 1]) / np.maximum(np.minimum(reach, total) - spans, 1)
    step = sums[:, spans - 1] / spans - np.minimum(before, median(recent[:, -NOISE_RUNS - SOON :])[:, None])
    error = sigma[:, None] * np.sqrt(1 / np.minimum(spans, USEFUL_VALUES) + 1 / USEFUL_VALUES)
    large = step >= 0.85 * np.maximum(histories.least[:, None], needed * np.hypot(error, WANDER))
    return np.asarray(large & (spans + MIN_BEFORE <= total) & (spans <= histories.since_gain[:, None]))


def _step(histories: Histories, sigma: Floats, needed: dict[int, Floats]) -> Ints:
    """For each row, the span that shows a step most clearly."""
    recent = histories.latest(histories.usable)
    best, since = np.zeros(len(recent)), np.zeros(len(recent), np.intp)
    # The noise of a short history is itself uncertain.
    doubt = 1 + (MIN_BEFORE / np.maximum(count(histories.levelled), 1)) ** 2
    for span, errors in needed.items():
        old, new = recent[:, -span - NOISE_RUNS : -span], np.sort(recent[:, -span:], axis=1)
        near, before = old[:, -JUST_BEFORE:], count(old)
        nearby = median(near)
        level = np.maximum(median(old), nearby)
        # The step must hold for most of its values, and for its first and its last.
        middle = np.minimum((new[:, (span - 1) // 2] + new[:, span // 2]) / 2, new.mean(axis=1))
        ends = np.minimum(recent[:, -span], recent[:, -1])
        step = (np.minimum(middle, ends) + new[:, (span - 1) // 3]) / 2 - level
        spread = np.maximum(sigma, (sigma + median(np.abs(near - nearby[:, None])) / MEDIAN_DEVIATION) / 2)
        error = spread * np.sqrt(1 / min(span, USEFUL_VALUES) + 1 / np.clip(before, 1, USEFUL_VALUES))
        t = step / np.hypot(error, WANDER)
        found = (t >= errors * doubt) & (t > best) & (middle - level >= histories.least)
        found &= (before >= MIN_BEFORE) & (span <= histories.since_gain)
        if not found.any():
            continue
        halfway = (median(histories.measured[:, -span:]) - step / 2)[:, None]
        found &= _outlasts_its_modes(
            histories.measured[:, :-span] > halfway, histories.measured[:, -span:] > halfway
        )
        if span > SOON:
            levels = np.where(np.arange(recent.shape[1], 0, -1) <= span, middle[:, None], level[:, None])
            found &= t >= errors * _wander((recent - levels)[:, -span - 2 * NOISE_RUNS :], sigma)
        elif span == SPANS[0]:
            # Two wild values in a row are seldom alike.
            found &= new[:, -1] - new[:, 0] < step / 2
        best[found], since[found] = t[found], span
    return since


def _wander(residuals: Floats, sigma: Floats) -> Floats:
    """How many times further the means of a few runs scatter than those of independent runs would."""
    limit = 3 * sigma[:, None]
    clipped = np.clip(residuals - median(residuals)[:, None], -limit, limit)
    sums = sliding_window_view(clipped, min(WANDER_RUNS, clipped.shape[1]), axis=1).sum(axis=2)
    return np.asarray(np.fmax(np.sqrt(mean((sums - mean(sums)[:, None]) ** 2) / WANDER_RUNS) / sigma, 1))


def _outlasts_its_modes(before: Flags, since: Flags) -> Flags:
    """Whether a series has stayed slow for longer than it has been known to by itself. The flags mark the
    slow values before a step, and since."""
    columns, span = np.arange(before.shape[1]), since.shape[1]
    lengths = columns - np.maximum.accumulate(np.where(before, -1, columns), axis=1)
    visits = np.where(np.pad(before[:, 1:], ((0, 0), (0, 1))), 0, lengths)
    # A stay of more than SOON runs was a level.
    longest = visits.max(axis=1, initial=0, where=visits <= SOON)
    has_mode = (visits > 0).sum(axis=1) >= MODE_VISITS
    share = before[:, -NOISE_RUNS:].mean(axis=1)
    unbroken = since.all(axis=1) | (share < OFTEN)
    by_chance = (span < np.minimum(longest + OUTLAST, SOON)) | (share**span > RARE) | ~unbroken
    return np.asarray(np.where(has_mode, ~by_chance, span >= np.minimum(longest + 1, SOON)))


def _drift(recent: Floats, least: Floats) -> Ints:
    """For each row that climbs beyond doubt and by enough, how many values ago that began."""
    total, width = count(recent), recent.shape[1]
    if width < 2 * DRIFT_END:
        return np.zeros(len(recent), np.intp)
    slope, residuals = _fit_line(recent)
    t = slope * np.sqrt(total * (total**2 - 1) / 12) / long_run_sigma(residuals, 2)
    age, smooth = np.cumsum(~np.isnan(recent), axis=1), running_median(recent)
    old, new = mean(np.where((age > 0) & (age <= DRIFT_END), smooth, np.nan)), mean(smooth[:, -DRIFT_END:])
    found = (total >= 2 * DRIFT_END) & (t >= DRIFT_ERRORS) & (new - old >= least)
    excess = np.nancumsum(recent - (old + DRIFT_START * (new - old))[:, None], axis=1)
    began = np.where(age >= MIN_STRETCH, excess, np.inf).argmin(axis=1) + 1
    return np.asarray(found * np.maximum(width - began, MIN_STRETCH))


def _fit_line(table: Floats) -> tuple[Floats, Floats]:
    """Each row's slope by least squares, and its residuals."""
    x = np.where(np.isnan(table), np.nan, np.arange(table.shape[1]))
    x, y = x - mean(x)[:, None], table - mean(table)[:, None]
    slope = np.nansum(x * y, axis=1) / np.maximum(np.nansum(x**2, axis=1), 1)
    return slope, y - slope[:, None] * x
