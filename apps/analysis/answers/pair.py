"""A comparison of two sides."""

from dataclasses import dataclass

from apps.inputs.notices import Notice
from apps.results.tags import Changed
from apps.stats.noise import Noise
from apps.stats.verdicts import Verdict

# [low, high] in percent, at 95%.
Interval = tuple[float, float]


@dataclass(frozen=True)
class PairSide:
    tags: dict[str, str]
    # The runs behind its values, newest first.
    runs: list[int]
    # Of the newest of them.
    commit: str


# Not frozen: an answer has one for each series, and a frozen one takes five times as long to make.
@dataclass(slots=True)
class PairPoint:
    concurrency: int | None
    baseline: float
    candidate: float
    change_pct: float | None
    interval_pct: Interval | None
    verdict: Verdict
    baseline_stddev: float | None
    candidate_stddev: float | None
    baseline_n: int | None
    candidate_n: int | None
    # The latest run behind each value. Like the spreads, a stored judgement may lack it.
    baseline_run: int | None
    candidate_run: int | None


@dataclass(frozen=True)
class PairWorkload:
    workload: str
    metric: str
    unit: str
    better: str | None
    change_pct: float | None
    interval_pct: Interval | None
    verdict: Verdict
    noise: Noise
    points: list[PairPoint]
    # Where it is inconclusive: about how many separate runs of each side would settle it.
    runs_to_settle: int | None
    # What the two sweeps' shapes say of a change, such as "more contention".
    scalability: str | None


@dataclass(frozen=True)
class MetricSummary:
    """One metric over all workloads."""

    metric: str
    change_pct: float | None
    interval_pct: Interval | None
    points: int
    points_worse: int
    # Points that `change_pct` does not cover: only one side has them, or the baseline is zero.
    points_left_out: int


@dataclass(frozen=True)
class WorstPoint:
    workload: str
    metric: str
    concurrency: int | None
    change_pct: float | None


@dataclass(frozen=True)
class NextRun:
    """The run that tells apart tags that changed together, or a tag and the commit."""

    tags: dict[str, str]
    # The commit to measure, where the commit changed too.
    commit: str | None
    # Whether the project has runs of it already.
    measured: bool
    sentence: str


@dataclass(frozen=True)
class Pair:
    baseline: PairSide
    candidate: PairSide
    changed: Changed
    # Host facts that differ although no tag says so.
    facts_changed: Changed
    confounders: list[str]
    next_run: NextRun | None
    verdict: Verdict
    # The verdict in plain words.
    sentence: str
    # Of a regression: the worst point of the worst workload.
    worst: WorstPoint | None
    runs_to_settle: int | None
    summary: list[MetricSummary]
    # By workload, then metric.
    workloads: list[PairWorkload]
    warnings: list[Notice]

    @property
    def size(self) -> int:
        """How many workloads and metrics were compared."""
        return len(self.workloads)


@dataclass(frozen=True)
class BriefPair(Pair):
    """For a page or a report: `workloads` holds only some, but the other fields describe all."""

    compared: int

    @property
    def size(self) -> int:
        return self.compared


@dataclass(frozen=True)
class PairList:
    """Worst verdict first."""

    pairs: list[Pair]
    warnings: list[Notice]
