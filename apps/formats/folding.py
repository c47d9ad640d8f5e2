"""Folds the repeats of each point into a mean, a standard deviation and their number."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from apps.formats.model import ParsedRun, Reading
from apps.inputs.errors import InputError, quote
from apps.inputs.notices import Notice
from apps.inputs.validation import MAX_INT, MAX_MAGNITUDE

# Repeats further apart than this are more likely different set-ups than noise.
WIDE_SPREAD = 0.25
# Files are more often of different set-ups than the runs within one, so less is enough to ask.
WIDE_BETWEEN_FILES = 0.1
# Percentiles differ that much between any two repeats.
_PERCENTILE = re.compile(r"_p\d+_")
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


def files_apart(parts: Sequence[ParsedRun]) -> list[Notice]:
    """A warning if the files of one run hold the same point, further apart than their repeats are."""
    if len({part.file for part in parts}) < 2:
        return []
    points: defaultdict[SeriesName, defaultdict[str, list[Reading]]] = defaultdict(lambda: defaultdict(list))
    for part in parts:
        for one in part.readings:
            if math.isfinite(one.value) and not _PERCENTILE.search(one.metric):
                key = SeriesName(one.workload or "", one.concurrency, one.metric)
                points[key][part.file].append(_checked(key, one))
    apart = [(key, how) for key, files in points.items() if len(files) > 1 and (how := _how_far_apart(files))]
    if not apart:
        return []
    (key, how), others = apart[0], f" So they do in {len(apart) - 1:,} more." if apart[1:] else ""
    message = (
        f"Files differ in {key}: {how}.{others} They were averaged as repeats. To keep different set-ups "
        "apart, upload each file with a tag or a workload of its own, or an archive with a `pattern`."
    )
    return [Notice("files_differ", message)]


def _how_far_apart(files: Mapping[str, Sequence[Reading]]) -> str:
    pooled = sorted(((_pooled(group), name) for name, group in files.items()), key=lambda one: one[0].value)
    (low, low_file), (high, high_file) = pooled[0], pooled[-1]
    noise = max(low.resolution or 0, high.resolution or 0, (low.stddev or 0) + (high.stddev or 0))
    if high.value - low.value <= max(noise, WIDE_BETWEEN_FILES * min(abs(low.value), abs(high.value))):
        return ""
    return f"{low.value:,.6g} in {low_file}, and {high.value:,.6g} in {high_file}"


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
