"""Which of a series' latest runs belong together, and their spread taken as one."""

import numpy as np

from apps.stats.changes import MIN_STRETCH, segment
from apps.stats.outliers import tame
from apps.stats.samples import Flags, Floats, Sample, Scale, count, mean, median

# One stray run is an outlier; this many in a row, as confirm an alert, are a new level.
MIN_STRAYS = 2


def current_level(values: Floats, min_effect: Floats) -> Flags:
    """The cells since each row's last change, even one too recent to have made a stretch."""
    if values.shape[1] < MIN_STRETCH:
        return ~np.isnan(values)
    scaled = Scale.of(values).apply(values)
    stretch = segment(scaled, min_effect).latest & ~np.isnan(values)
    scaled = np.where(stretch, scaled, np.nan)
    offset = scaled - median(scaled)[:, None]
    strays = stretch & (tame(scaled) != scaled) & (np.abs(offset) >= min_effect[:, None])
    alike = strays & (np.sign(offset) == np.sign(offset[:, -1:]))
    latest = np.logical_and.accumulate(alike[:, ::-1], axis=1)[:, ::-1]
    return np.where(latest.sum(axis=1, keepdims=True) >= MIN_STRAYS, latest, stretch)


def fold(sample: Sample) -> tuple[Floats, Floats]:
    """The standard deviation and the number of all the repeats in each row. One run keeps its own."""
    repeats = np.where(np.isnan(sample.value), 0, np.fmax(sample.n, 1))
    total = repeats.sum(axis=1)
    with np.errstate(over="ignore", invalid="ignore"):
        squares = (repeats - 1) * np.nan_to_num(sample.stddev) ** 2
        squares += repeats * (sample.value - mean(sample.value)[:, None]) ** 2
        stddev = np.sqrt(np.nansum(squares, axis=1) / np.maximum(total - 1, 1))
    alone = count(sample.value) == 1
    stddev = np.where(np.isfinite(stddev), stddev, np.nan)
    return np.where(alone, sample.stddev[:, -1], stddev), np.where(alone, sample.n[:, -1], total)
