"""What the losses on a line say of its values: where a level changed, and which values belong to none."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from apps.detection.badness import Badness
from apps.detection.inputs import Outcome
from apps.detection.losses import HALFWAY, RECENT_RUNS, Ending, Loss, Onset
from apps.stats.lasting import MODE_VISITS
from apps.stats.noise import NOISE_RUNS
from apps.stats.samples import Flags, Ints, count, first_cells, latest_cells, median

# So many runs just before a change show the level that it left. Of a drift that was accepted, only so many
# of the last runs are the new level.
LEVEL_RUNS = 8


@dataclass(frozen=True)
class KnownChanges:
    """Flags for each cell of a record."""

    # The first value of a new level.
    cuts: Flags
    # The values since the last loss that is still there.
    current: Flags
    # The slow runs of a loss that is over, and the quick ones of a loss that comes and goes.
    left_out: Flags


def known_changes(badness: Badness, losses: Sequence[Loss], earlier: Flags) -> KnownChanges:
    """Only the `earlier` cells count. A one-off is no change: it stays what it was, a stray."""
    record = badness.record
    known = KnownChanges(np.zeros(earlier.shape, bool), earlier.copy(), np.zeros(earlier.shape, bool))
    lasting = [(one, *record.find(one.series)) for one in losses if one.confirmed or not one.recovered]
    visits = np.zeros(len(earlier), np.intp)
    for loss, rows, _ in lasting:
        visits[rows] += loss.recovered
    for loss, rows, found in lasting:
        since = record.since(loss.cause.position, rows) & earlier[rows]
        if loss.ending:
            _mark_ended(known, badness, loss, loss.ending, rows, since, has_mode=visits[rows] >= MODE_VISITS)
        elif since.any():
            known.cuts[rows] |= first_cells(since, 1)
            known.current[rows] &= since | ~since.any(axis=1, keepdims=True)
            known.left_out[rows] |= since & plainly_back(badness, loss, rows, found)
    if lasting:
        known.cuts[:] &= ~first_cells(earlier, 1)
    return known


def plainly_back(badness: Badness, loss: Loss, rows: Ints, found: Ints) -> Flags:
    """The cells at the old level, where the loss is large enough for one value to tell.

    `rows` are the record's rows of the loss's series, and `found` the index of each in the loss.
    """
    old, slow = (badness.of(one[found], rows) for one in (loss.frozen["value"], loss.slow))
    table, halfway = badness.table[rows], old + HALFWAY * (slow - old)
    usual_jump = median(np.abs(np.diff(table[:, -NOISE_RUNS:], axis=1)))
    distinct = (halfway - old > 2 * usual_jump) | (count(table) < LEVEL_RUNS)
    return np.asarray((table < halfway[:, None]) & distinct[:, None])


def _mark_ended(
    known: KnownChanges,
    badness: Badness,
    loss: Loss,
    ending: Ending,
    rows: Ints,
    since: Flags,
    has_mode: Flags,
) -> None:
    later = badness.record.since(ending.recovered or ending.at.after, rows)
    slow, over = since & ~later, np.full(len(rows), loss.recovered)
    if ending.outcome == Outcome.DISMISSED:
        over = _went_back(badness, rows, badness.record.before(loss.cause.position, rows), slow, later)
    # The slow stretches of a series that keeps having them are its noise.
    marked, over = (slow.any(axis=1) & ~(over & has_mode))[:, None], over[:, None]
    known.cuts[rows] |= marked & (first_cells(slow, 1) | (over & first_cells(since & later, 1)))
    known.left_out[rows] |= marked & over & slow
    new_level = latest_cells(slow, LEVEL_RUNS) if loss.onset == Onset.DRIFT else slow
    known.current[rows] &= ~marked | over | later | new_level


def _went_back(badness: Badness, rows: Ints, before: Flags, slow: Flags, later: Flags) -> Flags:
    """A false alarm may have been a one-off, or the new normal. The next value says which."""
    parts = (latest_cells(before, LEVEL_RUNS), latest_cells(slow, RECENT_RUNS), first_cells(later, 1))
    old, new, following = (median(np.where(part, badness.table[rows], np.nan)) for part in parts)
    return np.asarray(np.abs(following - old) < np.abs(following - new))
