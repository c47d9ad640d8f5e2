"""What a run's progress reports show of its rate: how steady it was, and where it stalled."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from apps.formats.metrics import Better, spec_of
from apps.formats.model import Timeline
from apps.inputs.notices import Notice

STALL = "stall"
# Below this share of its usual rate, a run does next to no work.
STALL_SHARE = 0.1
# A shorter pause is within the jitter of the reports themselves.
MIN_STALL_S = 0.9
# Clients connect in the first reports, and the last ones hold the stragglers.
MIN_STALL_AT_AN_END_S = 3
# A slow run has reports with nothing in them by chance, unless this many operations were due.
MIN_MISSED_OPERATIONS = 20
# Fewer reports show no spread.
MIN_REPORTS = 3
# A report may be this share of its interval early or late.
_JITTER = 0.1
# Further warnings would only bury the result.
_MOST_SHOWN = 5


class Interval(NamedTuple):
    """A stretch of a run, and its value."""

    start: float
    end: float
    value: float

    @property
    def seconds(self) -> float:
        return self.end - self.start


@dataclass(frozen=True)
class Reports:
    """Progress reports: the time that each covers, and its value."""

    starts: NDArray[np.float64]
    ends: NDArray[np.float64]
    values: NDArray[np.float64]

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, which: slice | NDArray[np.bool]) -> "Reports":
        return Reports(self.starts[which], self.ends[which], self.values[which])

    @property
    def seconds(self) -> NDArray[np.float64]:
        return self.ends - self.starts

    @property
    def mean(self) -> float:
        return float(np.average(self.values, weights=self.seconds))


def reports_after(
    warmup_s: float, seconds: Sequence[float], values: Sequence[float | None] | NDArray[np.float64]
) -> Reports:
    """Those that have a value. A report covers the time since the one before it."""
    times = np.array([0, *seconds], float)
    every = Reports(times[:-1], times[1:], np.array(values, float))
    is_late = every.starts >= warmup_s - _JITTER * every.seconds
    return every[np.isfinite(every.values) & (every.seconds > 0) & is_late]


def is_rate(metric: str) -> bool:
    spec = spec_of(metric)
    return bool(spec and spec.better == Better.HIGHER)


def variation_pct(timeline: Timeline, warmup_s: float) -> float | None:
    """The standard deviation of the rate from report to report, as a percentage of its mean."""
    _, reports = _main_rate(timeline, warmup_s)
    if len(reports) < MIN_REPORTS or not reports.mean > 0:
        return None
    variance = np.average((reports.values / reports.mean - 1) ** 2, weights=reports.seconds)
    return round(100 * math.sqrt(variance), 2)


def stall_warnings(timelines: Iterable[Timeline], warmup_s: float) -> list[Notice]:
    """One for each timeline that stalled, the longest first."""
    stalled = [(one, found) for one in timelines if (found := list(stalls_of(one, warmup_s)))]
    stalled.sort(key=lambda pair: -sum(stall.seconds for stall in pair[1]))
    messages = [_message(timeline, stalls) for timeline, stalls in stalled[:_MOST_SHOWN]]
    if more := len(stalled[_MOST_SHOWN:]):
        messages.append(f"{more:,} more timelines show a stall.")
    return [Notice(STALL, message) for message in messages]


def _main_rate(timeline: Timeline, warmup_s: float) -> tuple[str, Reports]:
    """The first rate that the tool reports. Reading and writing count together."""
    rates = {name: values for name, values in timeline.metrics.items() if is_rate(name)}
    if not rates:
        return "", reports_after(warmup_s, [], [])
    unit = next(iter(rates)).removeprefix("read_").removeprefix("write_")
    columns = np.array(
        [rates[name] for name in (unit, f"read_{unit}", f"write_{unit}") if name in rates], float
    )
    total = np.where(np.isnan(columns).all(axis=0), np.nan, np.nansum(columns, axis=0))
    return unit, reports_after(warmup_s, timeline.seconds, total)


def stalls_of(timeline: Timeline, warmup_s: float) -> Iterator[Interval]:
    """Each with its share of the usual rate as its value."""
    metric, reports = _main_rate(timeline, warmup_s)
    if len(reports) < MIN_REPORTS:
        return
    # The upper quartile holds through a stall of most of the run, and a short burst does not move it.
    usual = float(np.sort(reports.values)[3 * (len(reports) - 1) // 4])
    if usual < STALL_SHARE * reports.mean:
        usual = reports.mean
    per_s = usual / 60 if metric == "tpm" else usual
    edges = np.flatnonzero(np.diff(reports.values < STALL_SHARE * usual, prepend=False, append=False))
    for first, after in zip(edges[::2], edges[1::2], strict=True):
        low = reports[first:after]
        stall = Interval(float(low.starts[0]), float(low.ends[-1]), low.mean / usual)
        at_an_end = first == 0 or after == len(reports)
        lasts = len(low) > 1 and stall.seconds >= MIN_STALL_AT_AN_END_S if at_an_end else True
        due = metric.endswith("mib_s") or per_s * stall.seconds >= MIN_MISSED_OPERATIONS
        if lasts and due and stall.seconds >= MIN_STALL_S:
            yield stall


def _message(timeline: Timeline, stalls: Sequence[Interval]) -> str:
    level = "" if timeline.concurrency is None else f" at concurrency {timeline.concurrency}"
    longest, total = max(stalls, key=lambda one: one.seconds), sum(one.seconds for one in stalls)
    often = f" {len(stalls):,} times, for {total:,.0f} s in all; the longest was" if stalls[1:] else ""
    return (
        f"{timeline.workload}{level} stalled{often} for {longest.seconds:,.0f} s from second "
        f"{longest.start:,.0f}, at {longest.value:.0%} of its usual rate."
    )
