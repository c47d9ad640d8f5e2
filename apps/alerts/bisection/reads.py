"""Bisections as the API, the pages and the messages show them."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from apps.alerts.bisection.trials import Trials, trials_of
from apps.inputs.notices import Notice
from apps.results.models import Bisection
from apps.results.tags import ordered
from apps.stats.bisection.search import Ending


class BisectionState(StrEnum):
    RUNNING = "running"
    FOUND = "found"
    UNSURE = "unsure"


@dataclass(frozen=True)
class BisectionRun:
    id: int
    commit: str
    # 0 is the good commit.
    place: int
    # Of all the bisection's series together, against their old level. None where they hold a zero.
    change_pct: float | None


@dataclass(frozen=True)
class Suspect:
    commit: str
    probability: float


@dataclass(frozen=True)
class BisectionAnswer:
    id: int
    url: str
    state: BisectionState
    # Why it ended.
    ending: Ending | None
    # The commit to measure.
    next: str | None
    culprit: str | None
    # Of the culprit; until there is one, of the likeliest commit.
    probability: float
    summary: str
    likeliest: list[Suspect]
    # The runs that count, in the order of their arrival.
    runs: list[BisectionRun]
    skipped: list[str]
    alert: int | None
    good: str
    bad: str
    # Of its series, that which lost most.
    workload: str
    metric: str
    tags: dict[str, str]
    created_at: datetime
    warnings: list[Notice]


def describe(bisection: Bisection, origin: str, trials: Trials | None = None) -> BisectionAnswer:
    trials, commits = trials or trials_of(bisection), bisection.all_commits
    likeliest = [Suspect(commits[place], probability) for place, probability in bisection.likeliest]
    found = bisection.ending == Ending.FOUND
    ended = BisectionState.FOUND if found else BisectionState.UNSURE
    return BisectionAnswer(
        id=bisection.id,
        url=origin + bisection.get_absolute_url(),
        state=ended if bisection.ending else BisectionState.RUNNING,
        ending=Ending(bisection.ending) if bisection.ending else None,
        next=None if bisection.next_place is None else commits[bisection.next_place],
        culprit=likeliest[0].commit if found else None,
        probability=likeliest[0].probability,
        summary=bisection.summary,
        likeliest=likeliest,
        runs=[
            BisectionRun(run.id, commits[place], place, trials.change_pct(score))
            for run, place, score in zip(trials.runs, trials.places, trials.scores, strict=True)
        ],
        skipped=[commits[place] for place in sorted(bisection.skipped)],
        alert=bisection.alert_id,
        good=bisection.good,
        bad=commits[-1],
        workload=bisection.points[0][0],
        metric=bisection.metric,
        tags=ordered(bisection.tags),
        created_at=bisection.created_at,
        warnings=[*(Notice(**warning) for warning in bisection.warnings), *_unused(bisection, trials)],
    )


def _unused(bisection: Bisection, trials: Trials) -> list[Notice]:
    """Of uploads that went to another track than the one that counts, as from a second machine."""
    counting = {run.upload_id for run in trials.runs}
    if bisection.runs.filter(excluded=False).exclude(upload__in=counting).exists():
        return [
            Notice("other_tags", "Some runs do not count, since their tags differ from those of the rest.")
        ]
    return []
