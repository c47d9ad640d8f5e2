"""Reads what the runs since an alert's cause say of it."""

from dataclasses import dataclass

import numpy as np

from apps.alerts.episodes import HALFWAY, RECENT_RUNS, Episode
from apps.alerts.evidence import MIN_PATIENCE
from apps.analysis.baselines import judge
from apps.stats.samples import Flags, Floats, compact, count, latest_cells

# A loss that has grown to this many times its size, and by this much, is measured anew.
DEEPER, MIN_DEEPENING = 1.2, 0.01


@dataclass(frozen=True)
class Progress:
    confirms: bool = False
    deeper: bool = False
    # If the loss is gone, the id of the first run back at the old level.
    recovered_by: int | None = None


def progress_of(episode: Episode) -> Progress:
    losses, full = episode.losses
    seen = ~np.isnan(losses)
    repeated = seen[:, -1] & (seen.sum(axis=1) > 1)
    if not repeated.any():
        return Progress()
    current = episode.record.since(episode.record.position)[episode.rows] & repeated[:, None]
    if _share(losses[repeated, -1:], full[repeated]) >= HALFWAY or _regresses(episode, current):
        recent = compact(losses, latest_cells(seen, RECENT_RUNS))
        share = _share(recent, full)
        return Progress(confirms=True, deeper=share >= DEEPER and (share - 1) * full.mean() >= MIN_DEEPENING)
    return Progress(recovered_by=_recovery(episode, seen))


def _recovery(episode: Episode, seen: Flags) -> int | None:
    record, (losses, full) = episode.record, episode.losses
    patience = episode.hold.patience if episode.alert.confirmed else MIN_PATIENCE
    place = record.place[episode.rows]
    # A series that has missed this many of the others' runs is no longer measured, and is not waited for.
    horizon = compact(place, latest_cells(seen, patience + RECENT_RUNS))[seen[:, -1], 0]
    live = np.fmax.reduce(place, axis=1, initial=-1) >= np.fmin.reduce(horizon)
    if (count(losses)[live] <= patience).any():
        return None
    cells = latest_cells(seen, patience) & live[:, None]
    latest, full = compact(losses, cells)[live], full[live]
    if max(_share(part, full) for part in (latest, latest[:, -1:], latest[:, -2:-1])) >= HALFWAY:
        return None
    last = latest_cells(cells, 1)
    if _regresses(episode, last) or _regresses(episode, latest_cells(cells & ~last, 1)):
        return None
    return record.runs[int(place[cells].min())].position.run_id


def _regresses(episode: Episode, cells: Flags) -> bool:
    """A loss that is left in a few series, or is now smaller, is still a loss."""
    values = episode.record.sample.rows(episode.rows).only(cells)
    return bool(judge(episode.record, episode.frozen, values, episode.rows).regressed.any())


def _share(losses: Floats, full: Floats) -> float:
    """How much of the way from the old level to the new these cells have come."""
    whole = float(np.sum(full * count(losses)))
    return float(np.nansum(losses)) / whole if whole > 0 else 0.0
