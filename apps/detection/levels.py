"""Each series' level before some run, and the past that shows its noise."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from apps.detection.badness import Badness
from apps.detection.known_changes import LEVEL_RUNS, known_changes
from apps.detection.line import NO_RUN, Record
from apps.detection.losses import RECENT_RUNS, Baselines, Loss, as_baselines
from apps.detection.order import Position
from apps.stats.changes import last_column
from apps.stats.latest_level import find_changes, without_steps
from apps.stats.noise import MIN_HISTORY
from apps.stats.outliers import level
from apps.stats.samples import Flags, Floats, Ints, compact, latest_cells, median

# More runs would hardly sharpen a level.
MAX_RUNS = 30
# Earlier configurations join a baseline only where so many runs show one level, and the latest
# configuration has fewer than LEVEL_RUNS of its own.
POOLED_RUNS = 20


@dataclass(frozen=True)
class Past:
    """An entry, or a row of badness that ends in the last column, for each series of a record."""

    level: Baselines
    # With every change of level taken out; and with those up to the last gain, and the known losses.
    level_free: Floats
    gain_free: Floats
    # How many of the latest values came since a known loss, and since a gain.
    since_loss: Ints
    since_gain: Ints
    # As in `stats.sides.Sides`.
    lent: Flags


def past_before(badness: Badness, losses: Sequence[Loss], position: Position, *, follow_losses: bool) -> Past:
    """A recent loss that has no alert is being watched, and is not yet the level; unless `follow_losses`."""
    record, earlier = badness.record, badness.record.before(position)
    known = known_changes(badness, losses, earlier)
    tables = (badness.table, record.value, record.run, known.cuts, known.current, known.left_out)
    table, value, run, cuts, current, left_out = _ending_before(record, position, earlier, tables)
    present, configuration = run != NO_RUN, record.marks.configurations[run]
    moves = np.zeros(run.shape, bool)
    moves[:, 1:] = present[:, :-1] & (configuration[:, 1:] != configuration[:, :-1])
    runs, setups = present.sum(axis=1), moves.sum(axis=1)
    # Where every run has a configuration of its own, a new one is no event.
    new_setup = moves & ((runs > 2 * setups)[:, None] | (configuration == record.mark.configuration))
    table, least = without_steps(table, cuts) if cuts.any() else table, record.series.least_loss()
    changes = find_changes(table, least, new_setup, follow_losses=follow_losses)

    columns = np.arange(run.shape[1])
    cells = _narrowed(_narrowed(current, ~left_out), columns >= changes.start[:, None])
    # A configuration whose few runs stand apart is its own baseline all the same, since it will be named.
    few = (cells & (configuration == configuration[:, -1:])).sum(axis=1) < MIN_HISTORY
    cells = _narrowed(cells, (columns < changes.end[:, None]) | few[:, None])
    if (held := record.rows_in([loss.series for loss in losses if not loss.ending])).any():
        cells[held] = latest_cells(cells[held], RECENT_RUNS)
    return Past(
        level=_level(record, value, run, configuration, cells),
        level_free=changes.level_free,
        gain_free=changes.gain_free,
        since_loss=current.sum(axis=1),
        since_gain=len(columns) - changes.last_gain,
        lent=(runs - setups < MIN_HISTORY) & (runs < POOLED_RUNS) & (setups > 0),
    )


def _level(record: Record, value: Floats, run: Ints, configuration: Ints, cells: Flags) -> Baselines:
    latest = np.where(cells.any(axis=1), run[np.arange(len(run)), last_column(cells)], NO_RUN)
    own = cells & (configuration == record.marks.configurations[latest][:, None])
    pooled = (cells.sum(axis=1) >= POOLED_RUNS) & (own.sum(axis=1) < LEVEL_RUNS)
    if pooled.any():
        pooled &= _shows_one_level(value, cells & ~own, own, record.series.min_effect)
    cells = latest_cells(np.where(pooled[:, None], cells, own), MAX_RUNS)
    baselines = as_baselines(
        record.earlier, record.marks.run_ids[latest], record.marks.configurations[latest]
    )
    baselines["value"], baselines["runs"] = level(compact(value, cells)), cells.sum(axis=1)
    baselines["pooled"] = pooled
    return baselines


def _shows_one_level(value: Floats, others: Flags, own: Flags, min_effect: Floats) -> Flags:
    """Whether the latest configuration's values lie among those of the earlier ones."""
    earlier, latest = np.where(others, value, np.nan), median(np.where(own, value, np.nan))
    low, high = np.fmin.reduce(earlier, axis=1), np.fmax.reduce(earlier, axis=1)
    slack = np.maximum(high / 2 - low / 2, np.abs(latest) * min_effect)
    return np.asarray((latest >= low - slack) & (latest <= high + slack))


def _narrowed(cells: Flags, wanted: Flags) -> Flags:
    """The wanted cells; but all of a row's, where it would have none left."""
    return np.asarray(cells & (wanted | ~(cells & wanted).any(axis=1, keepdims=True)))


def _ending_before(
    record: Record, position: Position, earlier: Flags, tables: Sequence[NDArray[Any]]
) -> list[NDArray[Any]]:
    """Each table with only the `earlier` cells, moved to the end of their rows."""
    width = earlier.shape[1]
    if position == record.mark.position and width > 1:
        return [table[:, :-1] for table in tables]
    source = np.arange(width) - (width - 1 - last_column(earlier))[:, None]
    at = np.arange(len(earlier))[:, None], np.maximum(source, 0)
    kept, blanks = earlier[at] & (source >= 0), {"f": np.nan, "i": NO_RUN, "b": False}
    return [np.where(kept, table[at], blanks[table.dtype.kind]) for table in tables]
