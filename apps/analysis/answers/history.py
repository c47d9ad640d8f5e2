"""One series over time."""

from dataclasses import dataclass
from datetime import datetime

from apps.inputs.notices import Notice
from apps.results.tags import Changed
from apps.stats.verdicts import Verdict


@dataclass(frozen=True)
class HistorySeries:
    # Of the newest configuration of the line.
    tags: dict[str, str]
    workload: str
    metric: str
    concurrency: int | None
    unit: str
    better: str | None


@dataclass(frozen=True)
class HistoryPoint:
    run: int
    started_at: datetime
    value: float
    commit: str


@dataclass(frozen=True)
class HistoryStretch:
    """The points between two changes, and the band in which about 95% of them lie."""

    first_run: int
    last_run: int
    level: float
    # Null where there are too few runs to tell.
    low: float | None
    high: float | None


@dataclass(frozen=True)
class HistoryChange:
    # The first run after the change.
    run: int
    change_pct: float | None
    verdict: Verdict
    changed: Changed
    facts_changed: Changed
    # The last commit before the change and the first after it, where they are known and differ.
    commits: tuple[str, str] | None
    sentence: str


@dataclass(frozen=True)
class HistoryNote:
    run: int
    author: str
    text: str


@dataclass(frozen=True)
class History:
    # Null where nothing matches.
    series: HistorySeries | None
    # Oldest first.
    points: list[HistoryPoint]
    stretches: list[HistoryStretch]
    changes: list[HistoryChange]
    notes: list[HistoryNote]
    # The `cursor` that gives the points before these.
    older: int | None
    warnings: list[Notice]
    # The API's address for `older`.
    next: str | None = None
