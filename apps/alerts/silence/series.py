"""Alerts for series that stopped while the rest of their track went on."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import QuerySet

from apps.alerts.models import ACTIVE, Action, Alert, AlertKind
from apps.alerts.silence import cadence
from apps.alerts.silence.tracks import IMPORTED, announce, end, watched_runs
from apps.analysis.gate.missing import name_absent, series_names
from apps.analysis.text.wording import tag_list
from apps.projects.models import MAIN, Project
from apps.results.models import Run
from apps.results.passes import Pass, RunSeries, passes_of, series_of_layouts, series_of_runs
from apps.stats.samples import SeriesKey

# If the newest run has every series of so many before it, nothing has stopped. That is the usual case.
RUNS_GLANCED_AT = 200
# Enough for ten nights of 200 points, each uploaded alone.
MAX_RUNS_READ = 2000
# Series that were overdue by this much when the newest run started were retired within an imported history.
RETIRED = timedelta(days=30)
MAX_TITLE_CHARS = 200


@dataclass(frozen=True)
class _Stop:
    series: set[int]
    last: RunSeries
    # The number of the last pass that had them.
    last_pass: int
    overdue_at: datetime


def review(track_id: int) -> None:
    project, histories = Project.objects.get(tracks=track_id), {MAIN}
    if project.tracked_branches:
        newest = Run.objects.filter(track=track_id).order_by("-started_at", "-id")[:RUNS_GLANCED_AT]
        histories |= set(map(project.target_of, newest.values_list("branch", flat=True)))
    for history in sorted(histories):
        _review_history(project, history, track_id)


def _review_history(project: Project, history: str, track_id: int) -> None:
    runs = watched_runs(project, history, track_id)
    silences = Alert.objects.filter(track=track_id, branch=history, kind=AlertKind.SILENCE)
    alerts = list(silences.filter(stopped__isnull=False).select_related("run").order_by("id"))
    for alert in alerts:
        if alert.state in ACTIVE:
            _end_if_back(alert, runs)
    layouts = list(runs.values_list("layout", flat=True)[:RUNS_GLANCED_AT])
    if len(set(layouts)) < 2:
        return
    series = series_of_layouts(layouts)
    if all(one <= series[layouts[0]] for one in set(series.values())):
        return
    # Of an import, only the end is looked at.
    if Run.objects.filter(track=track_id, analysed_at=None).exists():
        return
    latest = series_of_runs(runs[:MAX_RUNS_READ])
    passes = list(passes_of(reversed(latest)))
    if stops := list(_stops(passes)):
        _open(stops, passes, history, runs.get(id=latest[0].id), alerts)


def _end_if_back(alert: Alert, runs: QuerySet[Run]) -> None:
    later = list(
        runs.filter(started_at__gt=alert.run.started_at).values_list("layout", "notify")[:MAX_RUNS_READ]
    )
    names = series_names(alert.project_id)
    back = {names[id_] for ids in set(series_of_layouts(row[0] for row in later).values()) for id_ in ids}
    if back.issuperset(stopped_series(alert)):
        end(alert, Action.FIXED, tell=later[0][1])


def stopped_series(alert: Alert) -> list[SeriesKey]:
    return [SeriesKey(*row) for row in alert.stopped or ()]


def _stops(passes: Sequence[Pass]) -> Iterator[_Stop]:
    """`passes` are oldest first. Series that always came in the same runs are looked at once."""
    holders: dict[int, list[frozenset[int]]] = defaultdict(list)
    for listed in {run.series for one in passes for run in one.runs}:
        for series in listed - passes[-1].series:
            holders[series].append(listed)
    groups = defaultdict(set)
    for series, lists in holders.items():
        groups[tuple(lists)].add(series)
    for group in groups.values():
        one_of_them = min(group)
        seen = {
            number: run for number, one in enumerate(passes) for run in one.runs if one_of_them in run.series
        }
        last_pass = max(seen)
        # Where a pass comes in several uploads, the newest may yet bring them.
        last_whole = len(passes) - (2 if len(passes[last_pass].runs) > 1 else 1)
        missed, now = last_whole - last_pass, passes[last_whole].runs[-1].started_at
        overdue_at = cadence.series_deadline(list(seen), [run.started_at for run in seen.values()], missed)
        if overdue_at and overdue_at < now < overdue_at + RETIRED:
            yield _Stop(group, seen[last_pass], last_pass, overdue_at)


@transaction.atomic
def _open(
    stops: Sequence[_Stop], passes: Sequence[Pass], history: str, newest: Run, earlier: Sequence[Alert]
) -> None:
    """One alert for the series that stopped in one pass. None for those that an alert names already."""
    names = series_names(newest.project_id)
    reported = {key: alert.run.started_at for alert in earlier for key in stopped_series(alert)}
    by_pass = defaultdict(list)
    for stop in stops:
        since = reported.get(names[min(stop.series)])
        if since is None or since < stop.last.started_at:
            by_pass[stop.last_pass].append(stop)
    for number, together in by_pass.items():
        stopped = {names[id_] for stop in together for id_ in stop.series}
        last = Run.objects.get(id=max((stop.last for stop in together), key=lambda run: run.started_at).id)
        going_on = set[int]().union(*(one.series for one in passes[number + 1 :]))
        what = name_absent(stopped, [names[id_] for id_ in going_on])
        title = f"No result of {what[:MAX_TITLE_CHARS]} since {last.started_at:%Y-%m-%d}, while others go on"
        alert = Alert.objects.create(
            kind=AlertKind.SILENCE,
            project_id=last.project_id,
            track_id=last.track_id,
            configuration_id=last.configuration_id,
            branch=history,
            run=last,
            title=f"{title} ({tag_list(last.track.tags)})" if last.track.tags else title,
            stopped=[list(key) for key in sorted(stopped, key=lambda key: key.order)],
        )
        announce(alert, tell=newest.notify and newest.started_at < together[0].overdue_at + IMPORTED)
