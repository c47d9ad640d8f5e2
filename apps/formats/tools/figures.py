"""Numbers as tools print them, each with the precision it was printed to."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

# Groups for use in patterns. Both are bounded and never backtrack, so no run of digits is slow.
# A comma is a locale's decimal mark. The few tools that group thousands take theirs out first.
NUMBER = r"([0-9]{1,30}+(?:[.,][0-9]{1,30}+)?+(?:[eE][-+]?[0-9]{1,2}+)?+)"
COUNT = r"([0-9]{1,20}+)"
is_number = re.compile(NUMBER).fullmatch
is_count = re.compile(COUNT).fullmatch
# As a spreadsheet may save a count.
is_whole = re.compile(rf"{COUNT}(?:[.,]00?)?").fullmatch

NANOSECONDS = {"ns": 1.0, "us": 1e3, "µs": 1e3, "ms": 1e6, "s": 1e9, "m": 60e9, "h": 3600e9}
MILLISECONDS = {unit: size / 1e6 for unit, size in NANOSECONDS.items()}
MIB_PER_KIB = 1 / 1024
# Other percentiles are either too noisy to judge or say nothing that these do not.
PERCENTILES = (50, 95, 99)
_PERCENTILE_METRICS: dict[float, str] = {rank: f"latency_p{rank}_ms" for rank in PERCENTILES}
# By the number of decimals, of which a NUMBER has at most 30.
_STEPS = [10.0**-decimals for decimals in range(31)]


@dataclass(frozen=True, slots=True)
class Figure:
    """A value, the smallest step that the tool can show, and the repeats behind it."""

    value: float
    step: float | None = None
    stddev: float | None = None
    n: int | None = 1

    def times(self, factor: float) -> "Figure":
        """Rounded to the 15 digits that a double holds faithfully, so that 990 µs are 0.99 ms."""
        value, step, stddev = float(f"{self.value * factor:.15g}"), self.step, self.stddev
        return Figure(value, step and step * factor, stddev and stddev * factor, self.n)

    def repeated(self, stddev: float | None, n: int | None) -> "Figure":
        """This figure as the mean of `n` repeats."""
        return Figure(self.value, self.step, stddev, n)

    def bucketed(self, width: float) -> "Figure":
        """This figure as read off a histogram whose buckets are that share of their value wide."""
        return Figure(self.value, max(self.step or 0, self.value * width), self.stddev, self.n)


# By metric; None where the tool did not print it.
Figures = dict[str, Figure | None]


def number(text: str) -> float:
    return float(text.replace(",", "."))


def figure(text: str, factor: float = 1) -> Figure:
    """A printed NUMBER, converted by `factor`."""
    if "e" in text or "E" in text:
        digits, _, exponent = text.lower().partition("e")
        printed = Figure(number(text), (figure(digits).step or 1) * 10.0 ** int(exponent))
    else:
        text = text.replace(",", ".")
        printed = Figure(float(text), _STEPS[len(text.partition(".")[2])])
    return printed if factor == 1 else printed.times(factor)


def percentile_metric(rank: str) -> str | None:
    """The metric's name for a rank such as `99.00`, if it is among PERCENTILES."""
    return _PERCENTILE_METRICS.get(number(rank)) if is_number(rank) else None


@lru_cache
def metric_name(label: str) -> str:
    """A tool's own label, such as `READ-MODIFY-WRITE` or `hits/op`, in the style of a metric's name."""
    return "_".join(re.findall(r"[a-z0-9]+", re.sub("[µμ]", "u", label.lower()).replace("/", " per ")))


def without_zeros(latencies: Figures) -> Figures:
    """A latency of zero was too short to print, or was not measured."""
    return {metric: found for metric, found in latencies.items() if found and found.value}


def mean_of(repeats: Sequence[float]) -> Figure:
    """Unlike `statistics`, this lets NaN and infinity through, to be reported with other such values."""
    n = len(repeats)
    mean = sum(repeats) / n
    spread = math.dist(repeats, [mean] * n) / math.sqrt(n - 1) if n > 1 else None
    return Figure(mean, stddev=spread, n=n)
