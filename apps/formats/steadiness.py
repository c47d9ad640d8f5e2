"""What a run's progress reports show of its rate: how steady it was, and where it stalled."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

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
    """The time that one report covers, and its value."""

    start: float
    end: float
    value: float

    @property
    def seconds(self) -> float:
        return self.end - self.start


def intervals(seconds: Sequence[float], values: Iterable[float | None], warmup_s: float) -> list[Interval]:
    """Those that lie after the warm-up. A report covers the time since the one before it."""
    return [
        Interval(start, end, value)
        for start, end, value in zip([0, *seconds], seconds, values, strict=False)
        if value is not None and math.isfinite(value) and end > start >= warmup_s - _JITTER * (end - start)
    ]


def mean_over(reports: Sequence[Interval]) -> float:
    return math.fsum(one.value * one.seconds for one in reports) / math.fsum(one.seconds for one in reports)


def is_rate(metric: str) -> bool:
    spec = spec_of(metric)
    return bool(spec and spec.better == Better.HIGHER)


def variation_pct(timeline: Timeline, warmup_s: float) -> float | None:
    """The standard deviation of the rate from report to report, as a percentage of its mean."""
    _, reports = _main_rate(timeline, warmup_s)
    if len(reports) < MIN_REPORTS or not (mean := mean_over(reports)) > 0:
        return None
    squares = [one._replace(value=(one.value / mean - 1) ** 2) for one in reports]
    return round(100 * math.sqrt(mean_over(squares)), 2)


def stall_warnings(timelines: Iterable[Timeline], warmup_s: float) -> list[Notice]:
    """One for each timeline that stalled, the longest first."""
    stalled = [(one, found) for one in timelines if (found := list(stalls_of(one, warmup_s)))]
    stalled.sort(key=lambda pair: -sum(stall.seconds for stall in pair[1]))
    messages = [_message(timeline, stalls) for timeline, stalls in stalled[:_MOST_SHOWN]]
    if more := len(stalled[_MOST_SHOWN:]):
        messages.append(f"{more:,} more timelines show a stall.")
    return [Notice(STALL, message) for message in messages]


def _main_rate(timeline: Timeline, warmup_s: float) -> tuple[str, list[Interval]]:
    """The first rate that the tool reports. Reading and writing count together."""
    rates: Mapping[str, Sequence[float | None]] = {n: v for n, v in timeline.metrics.items() if is_rate(n)}
    if not rates:
        return "", []
    first = next(iter(rates))
    unit = first.removeprefix("read_").removeprefix("write_")
    columns = [rates[name] for name in (unit, f"read_{unit}", f"write_{unit}") if name in rates]
    known = ([value for value in row if value is not None] for row in zip(*columns, strict=True))
    return unit, intervals(timeline.seconds, (sum(row) if row else None for row in known), warmup_s)


def stalls_of(timeline: Timeline, warmup_s: float) -> Iterator[Interval]:
    """Each with its share of the usual rate as its value."""
    metric, reports = _main_rate(timeline, warmup_s)
    if len(reports) < MIN_REPORTS:
        return
    # The upper quartile holds through a stall of most of the run, and a short burst does not move it.
    usual = sorted(one.value for one in reports)[3 * (len(reports) - 1) // 4]
    if usual < STALL_SHARE * (mean := mean_over(reports)):
        usual = mean
    per_s = usual / 60 if metric == "tpm" else usual
    for is_low, group in groupby(reports, lambda one: one.value < STALL_SHARE * usual):
        if not is_low:
            continue
        low = list(group)
        stall = Interval(low[0].start, low[-1].end, mean_over(low) / usual)
        at_an_end = low[0] is reports[0] or low[-1] is reports[-1]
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
