"""Thins timelines to what a chart can show."""

import math
from collections.abc import Sequence
from dataclasses import replace

from apps.formats.metrics import Better, spec_of
from apps.formats.model import Timeline

# An hour of reports a second.
MAX_REPORTS = 3600


def thinned(timeline: Timeline) -> Timeline:
    """Keeps the worst report of each group, since a timeline is there to show stalls."""
    step = math.ceil(len(timeline.seconds) / MAX_REPORTS) or 1
    metrics = {name: _worst(name, values, step) for name, values in timeline.metrics.items()}
    return replace(timeline, seconds=list(timeline.seconds[::step]), metrics=metrics)


def _worst(metric: str, values: Sequence[float | None], step: int) -> list[float | None]:
    if step == 1:
        return [value if value is not None and math.isfinite(value) else None for value in values]
    spec = spec_of(metric)
    worst = max if spec and spec.better == Better.LOWER else min
    groups = (values[start : start + step] for start in range(0, len(values), step))
    return [worst((v for v in group if v is not None and math.isfinite(v)), default=None) for group in groups]
