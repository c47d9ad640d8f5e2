"""What a history's chart shows besides its change points: where exactly they lie, and the noise between."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from apps.stats.changes import MIN_STRETCH, ChangePoint
from apps.stats.outliers import MIN_VALUES, NOISE_FLOOR, level_and_tamed, robust_scale
from apps.stats.samples import Floats, Scale

# About 95% of normal noise lies within this many standard deviations.
BAND_SIGMAS = 2.0
# Any further, and the changes on either side of a stretch could swap places.
MAX_SNAP = (MIN_STRETCH - 1) // 2
# The squared error, in variances, that a place may add and still be as likely as the best (χ² at 95%).
SNAP_COST = 3.84


def noise_band(values: Floats) -> tuple[float, float | None, float | None]:
    """One stretch's level, and the lower and upper edge of its noise where it has enough values."""
    row = values[None, :]
    scale = Scale.of(row)
    centre, tamed = level_and_tamed(row, scale)
    if len(values) < MIN_VALUES:
        return float(centre[0]), None, None
    sigma = max(float(np.nanstd(tamed, ddof=1)), NOISE_FLOOR)
    low, high = scale.undo(scale.apply(centre[:, None]) + BAND_SIGMAS * sigma * np.array([-1, 1]))[0]
    return float(centre[0]), float(low), float(high)


def snapped(values: Floats, changes: list[ChangePoint], events: Collection[int]) -> list[ChangePoint]:
    """Move each change to a neighbouring place where something is known to have changed, if noise allows."""
    scale = Scale.of(values[None, :])
    scaled = scale.apply(values[None, :])
    allowed = SNAP_COST * float(robust_scale(scaled)[0]) ** 2

    def snap(change: ChangePoint) -> ChangePoint:
        before, after = scale.apply(np.array([[change.before, change.after]]))[0]
        for step in sorted(range(-MAX_SNAP, MAX_SNAP + 1), key=abs):
            moved = scaled[0, change.index + min(step, 0) : change.index + max(step, 0)]
            cost = np.sign(step) * np.sum((moved - before) ** 2 - (moved - after) ** 2)
            if change.index + step in events and cost <= allowed:
                return replace(change, index=change.index + step)
        return change

    return list(map(snap, changes))
