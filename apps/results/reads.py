"""Runs and their results, as the API and the pages show them."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Annotated

from django.db.models import Q, QuerySet
from django.http import Http404
from pydantic import Field

from apps.formats.folding import SeriesName, Value
from apps.inputs.notices import Notice
from apps.inputs.validation import StudyName, Text
from apps.projects.models import Project
from apps.results.models import Measurement, Run, RunVerdict
from apps.results.queries import Family, Query
from apps.results.tags import matches, ordered

_EPOCH = datetime(1, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
# The pattern of a run's place in a list: the microseconds of its start, and its id.
RUN_CURSOR = r"([0-9]{1,17}|[12][0-9]{17})-[0-9]{1,10}"


class RunQuery(Query):
    tag: Family
    commit: Annotated[Text | None, Field(description="The whole commit, as it was uploaded.")] = None
    branch: Text | None = None
    study: StudyName | None = None
    verdict: RunVerdict | None = None
    excluded: bool | None = None
    limit: Annotated[int, Field(ge=1, le=1000)] = 100
    cursor: Annotated[
        str | None, Field(pattern=f"^{RUN_CURSOR}$", description="From the previous page's `next`.")
    ] = None


@dataclass(frozen=True)
class RunSummary:
    id: int
    url: str
    tags: dict[str, str]
    facts: dict[str, str]
    started_at: datetime
    commit: str | None
    branch: str | None
    committed_at: datetime | None
    base_commit: str | None
    base_committed_at: datetime | None
    base_branch: str | None
    format: str
    excluded: bool
    verdict: RunVerdict
    study: str | None
    round: int | None
    bisection: int | None


@dataclass(frozen=True)
class Measured:
    value: float
    stddev: float | None
    n: int | None


@dataclass(frozen=True)
class Result:
    workload: str
    concurrency: int | None
    metrics: dict[str, Measured]


@dataclass(frozen=True)
class Progress:
    """A tool's reports during one repeat of one point."""

    workload: str
    concurrency: int | None
    seconds: list[float]
    metrics: dict[str, list[float | None]]
    # The standard deviation of the rate after the warm-up, as a percentage of its mean.
    variation_pct: float | None


def get_run(project: Project, run_id: int) -> Run:
    run = project.runs.select_related("configuration", "study").filter(id=run_id).first()
    if run is None:
        raise Http404(f"There is no run {run_id} in {project.slug}.")
    return run


def filter_runs(project: Project, query: RunQuery) -> QuerySet[Run]:
    runs = project.runs.prefetch_related("configuration", "study")
    if query.tag:
        configurations = project.configurations.values_list("id", "tags")
        runs = runs.filter(
            configuration_id__in=[pk for pk, tags in configurations if matches(tags, query.tag)]
        )
    if query.study:
        runs = runs.filter(study__in=project.studies.filter(name=query.study))
    exact = {
        "commit": query.commit,
        "branch": query.branch,
        "verdict": query.verdict,
        "excluded": query.excluded,
    }
    return runs.filter(**{name: value for name, value in exact.items() if value is not None})


def page_of_runs(runs: QuerySet[Run], query: RunQuery) -> tuple[list[Run], str | None]:
    """Newest first, and the cursor of the next page if there is one."""
    if query.cursor:
        runs = older_runs(runs, query.cursor)
    found = list(runs.order_by("-started_at", "-id")[: query.limit + 1])
    if len(found) <= query.limit:
        return found, None
    return found[:-1], run_cursor(found[query.limit - 1])


def run_cursor(run: Run) -> str:
    return f"{(run.started_at - _EPOCH) // _MICROSECOND}-{run.id}"


def older_runs(runs: QuerySet[Run], cursor: str, *, inclusive: bool = False) -> QuerySet[Run]:
    microseconds, run_id = map(int, cursor.split("-"))
    at = _EPOCH + microseconds * _MICROSECOND
    return runs.filter(Q(started_at__lt=at) | Q(id__lt=run_id + inclusive), started_at__lte=at)


def summarise(run: Run, origin: str) -> RunSummary:
    return RunSummary(
        id=run.id,
        url=origin + run.get_absolute_url(),
        tags=ordered(run.configuration.tags),
        facts=run.facts,
        started_at=run.started_at,
        commit=run.commit or None,
        branch=run.branch or None,
        committed_at=run.committed_at,
        base_commit=run.base_commit or None,
        base_committed_at=run.base_committed_at,
        base_branch=run.base_branch or None,
        format=run.format,
        excluded=run.excluded,
        verdict=RunVerdict(run.verdict),
        study=run.study.name if run.study else None,
        round=run.round,
        bisection=run.bisection_id,
    )


def warnings_of(run: Run) -> list[Notice]:
    """What reading its upload warned of."""
    return [Notice(**warning) for warning in run.warnings]


def timelines_of(run: Run) -> list[Progress]:
    return [
        Progress(t.workload, t.concurrency, t.seconds, t.metrics, t.variation_pct)
        for t in run.timelines.order_by("id")
    ]


def results_of(run: Run, series_ids: Collection[int] | None = None) -> list[Result]:
    rows = Measurement.objects.filter(run=run).order_by("series_id")
    if series_ids is not None:
        rows = rows.filter(series__in=series_ids)
    names = ("series__workload", "series__concurrency", "series__metric__name")
    found = rows.values_list(*names, "value", "stddev", "resolution", "n")
    return as_results((SeriesName(*row[:3]), Value(*row[3:])) for row in found)


def as_results(values: Iterable[tuple[SeriesName, Value]]) -> list[Result]:
    """Workloads in the order of their first appearance, each by rising concurrency."""
    workloads: dict[str, dict[int | None, dict[str, Measured]]] = {}
    for key, value in values:
        metrics = workloads.setdefault(key.workload, {}).setdefault(key.concurrency, {})
        metrics[key.metric] = Measured(value.value, value.stddev, value.n)
    return [
        Result(workload, level, levels[level])
        for workload, levels in workloads.items()
        for level in sorted(levels, key=lambda level: -1 if level is None else level)
    ]
