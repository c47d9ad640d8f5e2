"""Folds the repeats of each point into a mean, a standard deviation and their number."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from apps.formats.model import Reading
from apps.inputs.errors import InputError, quote
from apps.inputs.notices import Notice
from apps.inputs.validation import MAX_INT, MAX_MAGNITUDE

# Repeats further apart than this are more likely different set-ups than noise.
WIDE_SPREAD = 0.25
# A spread that came without its number of repeats counts as this many.
ASSUMED_REPEATS = 3


class SeriesName(NamedTuple):
    """The order of its fields is part of a stored hash."""

    workload: str
    concurrency: int | None
    metric: str

    def __str__(self) -> str:
        level = "" if self.concurrency is None else f" at concurrency {self.concurrency}"
        return f"{self.metric} of {self.workload}{level}"


class Value(NamedTuple):
    value: float
    stddev: float | None
    resolution: float | None
    n: int | None


Folded = tuple[dict[SeriesName, Value], list[Notice]]
Cleaner = Callable[[Any], str]


def fold(readings: Sequence[Reading], clean_workload: Cleaner, clean_metric: Cleaner) -> Folded:
    """Each series' value, in the order of first appearance. NaN and infinity are left out."""
    repeats: dict[SeriesName, list[Reading]] = {}
    works: dict[str, str] = {}
    unusable = []
    for reading in readings:
        key = SeriesName(clean_workload(reading.workload), reading.concurrency, clean_metric(reading.metric))
        if not math.isfinite(reading.value):
            unusable.append(key)
            continue
        if reading.work and works.setdefault(key.workload, reading.work) != reading.work:
            raise InputError(
                f"the upload holds {works[key.workload]} and {reading.work} results, which are different "
                f"work, under one workload, {quote(key.workload)}; upload each with a `workload` of its own"
            )
        repeats.setdefault(key, []).append(_checked(key, reading))
    wide = [key for key, group in repeats.items() if len(group) > 1 and _far_apart(group)]
    warnings = [
        *_notice("not_a_number", "Left out, for being null, NaN or infinite: {}.", unusable),
        *_notice(
            "repeats_differ",
            f"Repeats lie over {WIDE_SPREAD:.0%} apart for {{}}. They were averaged; if they are different "
            "set-ups, tell them apart with a tag or a workload.",
            wide,
        ),
    ]
    return {key: _pooled(group) for key, group in repeats.items()}, warnings


def _checked(key: SeriesName, reading: Reading) -> Reading:
    if reading.value and not 1 / MAX_MAGNITUDE <= abs(reading.value) <= MAX_MAGNITUDE:
        raise InputError(f"{key}: {reading.value:g} is out of range; the limit is 1e±100")
    if key.concurrency is not None and not 0 <= key.concurrency <= MAX_INT:
        raise InputError(f"{key.workload}: concurrency {quote(key.concurrency)} is not from 0 to {MAX_INT:,}")
    if reading.stddev is None or 0 <= reading.stddev <= MAX_MAGNITUDE:
        return reading
    if not math.isfinite(reading.stddev):
        return reading._replace(stddev=None)
    raise InputError(f"{key}: the spread {reading.stddev:g} is not from 0 to {MAX_MAGNITUDE:g}")


def _pooled(group: Sequence[Reading]) -> Value:
    if len(group) == 1:
        only = group[0]
        return Value(only.value, only.stddev, only.resolution, only.n and min(only.n, MAX_INT))
    weighted = [(reading.n or ASSUMED_REPEATS, reading) for reading in group]
    total = sum(n for n, _ in weighted)
    mean = math.fsum(n * reading.value for n, reading in weighted) / total
    squares = math.fsum((n - 1) * (r.stddev or 0) ** 2 + n * (r.value - mean) ** 2 for n, r in weighted)
    resolution = max(reading.resolution or 0 for reading in group) or None
    return Value(mean, math.sqrt(squares / (total - 1)), resolution, min(total, MAX_INT))


def _far_apart(group: Sequence[Reading]) -> bool:
    low, high = min(reading.value for reading in group), max(reading.value for reading in group)
    step = max(reading.resolution or 0 for reading in group)
    return high - low - step > WIDE_SPREAD * min(abs(low), abs(high))


def _notice(code: str, message: str, keys: Sequence[SeriesName]) -> list[Notice]:
    if not keys:
        return []
    others = f" and {len(keys) - 1:,} more" if len(keys) > 1 else ""
    return [Notice(code, message.format(f"{keys[0]}{others}"))]
