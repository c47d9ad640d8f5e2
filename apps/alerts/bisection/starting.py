"""Starts a bisection, from an alert or from a series that the caller names."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from itertools import pairwise
from typing import Annotated, Self

import numpy as np
from django.db import transaction
from pydantic import AfterValidator, Field, model_validator

from apps.alerts import reads
from apps.alerts.bisection.history import History, history_around
from apps.alerts.bisection.progress import advance
from apps.alerts.models import Alert
from apps.analysis.inventory import Inventory
from apps.analysis.text.wording import short_commit, tag_list
from apps.formats.metrics import stored_name
from apps.inputs.errors import InputError, quote
from apps.inputs.notices import Notice
from apps.inputs.validation import MAX_INT, Id, Input, Text, clean_name
from apps.projects.models import Project
from apps.results.bisections import place_among, same_commit
from apps.results.models import IN_HISTORY, Bisection, Measurement, Metric, Run
from apps.results.tags import Tags, matches
from apps.stats.samples import SeriesKey
from apps.stats.verdicts import Verdict

# Years of a busy project's main branch.
MAX_COMMITS = 10_000
# More series than this, the worst first, add next to nothing.
MAX_SERIES = 50
MAX_RUNS = 200

Commit = Annotated[str, Field(pattern=r"\S"), AfterValidator(lambda text: clean_name(text, "commit", 200))]


class NewBisection(Input):
    commits: list[Commit] = Field(
        min_length=1,
        max_length=MAX_COMMITS,
        description="Oldest first. They follow `good`, and the last is slow.",
    )
    alert: Id | None = Field(None, description="It gives `good`, the series and the tags.")
    good: Commit | None = None
    workload: Text | None = None
    metric: Annotated[Text, AfterValidator(stored_name)] | None = None
    concurrency: Annotated[int, Field(ge=0, le=MAX_INT)] | None = Field(None, description="By default all.")
    tags: dict[Text, Text] = Field({}, description="Needed where several tracks measured `good`.")
    check_good: bool = Field(False, description="Whether `next` may be `good`, to see that it is still fast.")
    max_runs: Annotated[int, Field(ge=1, le=MAX_RUNS)] | None = Field(
        None, description="By default 10 for each halving of the range."
    )

    @model_validator(mode="after")
    def _names_one_loss(self) -> Self:
        if self.alert and (self.workload or self.metric or self.tags or self.concurrency is not None):
            raise InputError("an `alert` gives the series and the tags; leave them out, or the alert")
        if not self.alert and not (self.good and self.workload and self.metric):
            raise InputError("give `alert`, or else all of `good`, `workload` and `metric`")
        return self


@dataclass(frozen=True)
class _Loss:
    """What is sought, and the runs on either side of it, if the history has them."""

    good: str
    # Of one metric, the worst first.
    series: dict[int, SeriesKey]
    tags: Tags
    before: Run | None
    after: Run | None
    alert: Alert | None = None


def start(project: Project, asked: NewBisection) -> Bisection:
    inventory = Inventory(project)
    loss = _of_alert(inventory, asked) if asked.alert else _of_series(inventory, asked)
    _check_commits(asked.commits, loss)
    keys = list(loss.series.values())
    metric = _directed(inventory.metrics[keys[0].metric])
    history = history_around(list(loss.series), loss.before, loss.after)
    rows = _on_one_scale(history)
    with transaction.atomic():
        bisection = project.bisections.create(
            alert=loss.alert,
            good=loss.good,
            commits=asked.commits,
            tags=dict(loss.tags),
            metric=metric.name,
            better=metric.better,
            min_effect_pct=metric.min_effect_pct,
            points=[[keys[row].workload, keys[row].concurrency] for row in rows],
            history=history.rows(rows).packed(),
            check_good=asked.check_good or not _vouches_for_good(loss),
            max_runs=asked.max_runs,
            warnings=[asdict(warning) for warning in _doubts(project, asked.commits, loss)],
        )
        return advance(bisection.id)


def _of_alert(inventory: Inventory, asked: NewBisection) -> _Loss:
    alert = reads.alerts_of(inventory.project).filter(id=asked.alert or 0).first()
    if alert is None:
        raise InputError(f"alert: {inventory.project.slug} has no alert {asked.alert}")
    pair = reads.pair_of(alert, inventory)
    if not pair or not alert.worst:
        raise InputError(f"alert: alert {alert.id} is about no loss, so there is nothing to bisect")
    before, after = alert.previous_run, reads.latest_suspect(alert)
    good = asked.good or (before.commit if before else "")
    if not good:
        raise InputError(f"good: the run before alert {alert.id} has no commit. Name the last fast one")
    worst, sizes = SeriesKey(*(alert.worst[name] for name in SeriesKey._fields)), {}
    for sweep in pair.workloads:
        if sweep.metric == worst.metric and (
            sweep.verdict == Verdict.REGRESSION or sweep.workload == worst.workload
        ):
            for point in [one for one in sweep.points if one.verdict == Verdict.REGRESSION] or sweep.points:
                sizes[SeriesKey(sweep.workload, sweep.metric, point.concurrency)] = abs(point.change_pct or 0)
    ids = {key: id_ for id_, key in inventory.series(None, [worst.metric]).items()}
    keys = sorted(sizes.keys() & ids.keys(), key=lambda key: (key != worst, -sizes[key], key.order))
    series = {ids[key]: key for key in keys[:MAX_SERIES]}
    return _Loss(good, series, after.configuration.tags, before, after, alert)


def _of_series(inventory: Inventory, asked: NewBisection) -> _Loss:
    found = inventory.series(asked.workload, [asked.metric or ""])
    wanted = [(id_, key) for id_, key in found.items() if asked.concurrency in (None, key.concurrency)]
    if not wanted:
        level = "" if asked.concurrency is None else f" at concurrency {asked.concurrency}"
        raise InputError(f"no run has {quote(asked.metric)} of the workload {quote(asked.workload)}{level}")
    series, good = (
        dict(sorted(wanted, key=lambda item: item[1].order, reverse=True)[:MAX_SERIES]),
        asked.good or "",
    )
    before, after = (
        _runs_of(inventory.project, commit, list(series), asked.tags) for commit in (good, asked.commits[-1])
    )
    tracks = {run.track_id: run for run in before or after}
    if len(tracks) > 1:
        some = " or ".join(f"({tag_list(run.track.tags)})" for run in list(tracks.values())[:2])
        raise InputError(f"tags: several tracks measured these commits. Choose one, such as {some}")
    last_good, first_bad = (
        next(reversed(before), None),
        next((run for run in after if run.track_id in tracks), None),
    )
    known = first_bad or last_good
    return _Loss(good, series, known.configuration.tags if known else asked.tags, last_good, first_bad)


def _runs_of(project: Project, commit: str, series_ids: Sequence[int], tags: Tags) -> list[Run]:
    """Oldest first."""
    runs = project.runs.filter(IN_HISTORY, commit__istartswith=commit[:7], excluded=False)
    holding = Measurement.objects.filter(run__in=runs, series__in=series_ids).values("run")
    found = runs.filter(id__in=holding).select_related("configuration").order_by("started_at", "id")
    return [run for run in found if same_commit(run.commit, commit) and matches(run.configuration.tags, tags)]


def _directed(metric: Metric) -> Metric:
    if not metric.better:
        raise InputError(
            f"metric: it is not known whether {quote(metric.name)} should be high or low; set that first"
        )
    return metric


def _on_one_scale(history: History) -> list[int]:
    """The rows to keep. A series that holds a zero has no percentages, so it counts only alone."""
    positive = [not (row <= 0).any() for row in np.hstack([history.before, history.after])]
    return [int(row) for row in np.flatnonzero(positive)] if positive[0] else [0]


def _vouches_for_good(loss: _Loss) -> bool:
    """Whether the history found the good commit fast with the very tags and host on which the loss showed."""
    if not loss.before or not same_commit(loss.before.commit, loss.good):
        return False
    return loss.before.configuration.tags == loss.tags and not (
        loss.alert and reads.describe(loss.alert, "").facts_changed
    )


def _check_commits(commits: Sequence[str], loss: _Loss) -> None:
    commit, times = Counter(commits).most_common(1)[0]
    if times > 1:
        raise InputError(f"commits: {quote(commit)} is listed {times} times")
    if place_among(commits, loss.good) is not None:
        raise InputError(f"commits: {quote(loss.good)} is the good commit. List only those that follow it")
    if loss.alert and loss.after and len(commits) > 1 and same_commit(commits[0], loss.after.commit):
        raise InputError("commits: the alert's slow commit comes first. List them oldest first")


def _doubts(project: Project, commits: Sequence[str], loss: _Loss) -> Iterator[Notice]:
    if not loss.before:
        yield Notice(
            "no_history", "No run of the good commit has these series, so their noise is not known yet."
        )
    elif loss.alert and loss.after and loss.after.commit and not same_commit(commits[-1], loss.after.commit):
        slow = short_commit(loss.after.commit)
        yield Notice("other_range", f"The commits do not end with {slow}, at which the alert's loss showed.")
    if swapped := _out_of_order(project, [loss.good, *commits]):
        earlier, later = map(short_commit, swapped)
        message = f"{later} is listed after {earlier}, but came before it. List them oldest first."
        yield Notice("commits_out_of_order", message)


def _out_of_order(project: Project, commits: Sequence[str]) -> tuple[str, str] | None:
    """By the commits' dates where runs state them, else by when each was first measured."""
    runs = project.runs.filter(IN_HISTORY, commit__in=commits).order_by("-started_at")
    known = {commit: times for commit, *times in runs.values_list("commit", "committed_at", "started_at")}
    for one, other in pairwise(commit for commit in commits if commit in known):
        dated = 0 if known[one][0] and known[other][0] else 1
        if known[other][dated] < known[one][dated]:  # type: ignore[operator]
            return one, other
    return None
