"""One workload's metric over concurrency, for one configuration."""

from dataclasses import dataclass

from apps.stats.scalability import ScalabilityFit


@dataclass(frozen=True)
class SweepPoint:
    concurrency: int | None
    value: float
    stddev: float | None
    # The measurements behind the value: all the repeats of all its runs.
    n: int | None
    # The latest run behind the value.
    run: int


@dataclass(frozen=True)
class Sweep:
    configuration: int
    tags: dict[str, str]
    workload: str
    metric: str
    unit: str
    better: str | None
    points: list[SweepPoint]
    # The highest measured point, for a metric that is better high.
    peak: SweepPoint | None
    # Null where there are too few levels or the fit is poor.
    fit: ScalabilityFit | None
