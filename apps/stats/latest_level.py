"""Where each series' level last changed, and its history with those changes taken out.

A row is a series on the scale of relative changes, in which higher is worse. It ends in the last column.
"""

from dataclasses import dataclass

import numpy as np

from apps.stats.changes import MIN_STRETCH, last_column, segment
from apps.stats.lasting import SOON
from apps.stats.outliers import furthest_stray, robust_scale
from apps.stats.samples import Flags, Floats, Ints, compact, count, median
from apps.stats.strays import BEYOND

# Changes are sought among this many of the latest values: those that a baseline or its noise may come from.
SEARCHED = 40
# A series whose plain means differ by fewer standard errors than this has not changed.
WORTH_SEARCHING = 3.5
# The latest few values stand apart from the rest if they lie this many deviations away.
APART = 5.0
# They are scattered if they span this many times that distance.
SCATTERED = 1.5
# So many runs in a row at a better level make it the baseline. Fewer may be luck.
GAIN_RUNS = 3


@dataclass(frozen=True)
class Changes:
    # The column at which each row's level starts, and the one before which it ends.
    start: Ints
    end: Ints
    # The column at which it last changed for the better, or 0.
    last_gain: Ints
    # The rows as if they had always been at that level; and as if they had not changed until their last gain.
    level_free: Floats
    gain_free: Floats


def find_changes(table: Floats, least: Floats, new_setup: Flags, *, follow_losses: bool) -> Changes:
    """`new_setup` flags the first value of a new configuration, at which even one run may start a level.

    A recent loss starts no level, since it is being watched; unless `follow_losses` is set.
    """
    width = table.shape[1]
    steps, end = _settled_steps(table, least, follow_losses), np.full(len(table), width)
    level_free = table + _later(steps)
    rows, length, size = _standing_apart(level_free, least)
    column = width - length
    starts = np.where(size > 0, follow_losses, (length >= GAIN_RUNS) | new_setup[rows, column])
    steps[rows[starts], column[starts]] += size[starts]
    end[rows[~starts]] = column[~starts]
    if not steps.any():
        return Changes(np.zeros_like(end), end, np.zeros_like(end), table, table)
    gain = last_column(steps < 0)
    up_to_last_gain = np.where(np.arange(width) <= gain[:, None], steps, 0)
    return Changes(last_column(steps != 0), end, gain, table + _later(steps), table + _later(up_to_last_gain))


def without_steps(table: Floats, cuts: Flags) -> Floats:
    """As if each row had not moved at its cuts, going by the few values on either side of each."""
    rows, columns = np.nonzero(cuts)
    stretch, reach = np.cumsum(cuts, axis=1), np.arange(MIN_STRETCH)

    def level_beside(nearest: Ints, way: int) -> Floats:
        cells = nearest[:, None] + way * reach
        inside = np.clip(cells, 0, table.shape[1] - 1)
        same = (cells == inside) & (stretch[rows[:, None], inside] == stretch[rows, nearest][:, None])
        return median(np.where(same, table[rows[:, None], inside], np.nan))

    steps = np.zeros(table.shape)
    steps[rows, columns] = level_beside(columns, 1) - level_beside(columns - 1, -1)
    return table + _later(steps)


def _later(steps: Floats) -> Floats:
    """For each cell, the sum of the steps that came after it."""
    return np.asarray(steps.sum(axis=1, keepdims=True) - np.cumsum(steps, axis=1))


def _settled_steps(table: Floats, least: Floats, follow_losses: bool) -> Floats:
    steps, recent = np.zeros(table.shape), table[:, -SEARCHED:]
    if table.shape[1] < 2 * MIN_STRETCH:
        return steps
    rows = np.flatnonzero(_means_differ(recent, least))
    if len(rows):
        found = segment(recent[rows], least[rows]).step
        young = np.arange(recent.shape[1], 0, -1) < SOON
        steps[rows, -SEARCHED:] = np.where(young & ((found < 0) | (not follow_losses)), 0, found)
    return steps


def _means_differ(table: Floats, least: Floats) -> Flags:
    present = ~np.isnan(table)
    sums, before = np.cumsum(np.where(present, table, 0), axis=1), np.cumsum(present, axis=1)
    after = before[:, -1:] - before
    split = np.minimum(before, after) >= MIN_STRETCH
    before, after = np.maximum(before, 1), np.maximum(after, 1)
    difference = np.abs((sums[:, -1:] - sums) / after - sums / before)
    error = robust_scale(table)[:, None] * np.sqrt(1 / before + 1 / after)
    return np.asarray(
        (split & (difference >= np.maximum(WORTH_SEARCHING * error, least[:, None] / 3))).any(1)
    )


def _standing_apart(table: Floats, least: Floats) -> tuple[Ints, Ints, Floats]:
    """The rows whose latest values lie further out than any before them; how many do, and how far."""
    recent, total = table[:, -2 * SOON :], count(table)
    age = np.arange(recent.shape[1], 0, -1)
    usual = median(np.where(age > np.minimum(total // 2, SOON - 1)[:, None], recent, np.nan))
    needed = np.maximum(least, APART * robust_scale(recent))
    rows = np.flatnonzero((np.abs(table[:, -1] - usual) >= needed) & (total >= MIN_STRETCH))
    if not len(rows):
        return rows, rows, np.zeros(0)
    offset = table[rows] - usual[rows, None]
    apart = np.logical_and.accumulate((offset / offset[:, -1:] > 0.5)[:, ::-1], axis=1)[:, ::-1]
    size = median(np.where(apart, offset, np.nan))
    strays = furthest_stray(compact(offset, ~apart & ~np.isnan(offset)))
    clear = (np.abs(size) >= BEYOND * strays) & (apart.sum(axis=1) < total[rows])
    # Values that are better but scattered are no level.
    scattered = np.where(apart, offset, np.nan)
    spread = np.fmax.reduce(scattered, axis=1) - np.fmin.reduce(scattered, axis=1)
    clear &= (size > 0) | (spread <= SCATTERED * needed[rows])
    return rows[clear], apart.sum(axis=1)[clear], size[clear]
