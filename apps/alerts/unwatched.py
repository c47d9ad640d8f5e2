"""Which of a project's runs could raise an alert, and which branches keep reporting with nobody watching."""

from collections import defaultdict
from datetime import datetime, timedelta

from apps.alerts.silence import cadence
from apps.projects.models import Project
from apps.results.models import IN_HISTORY

# A branch keeps reporting once it has runs on so many days, the last this close to the project's newest run.
MIN_DAYS = 5
STILL_GOING = timedelta(days=8)
MAX_RUNS_READ = 2000


def anything_watched(project: Project) -> bool:
    """Whether there is a run of the main branch or a tracked one, and a metric that raises alerts."""
    if not project.metrics.filter(alerts=True).exclude(better="").exists():
        return False
    runs = project.runs.filter(IN_HISTORY, excluded=False)
    if runs.filter(branch__in=project.main_branches).exists():
        return True
    return any(map(project.tracks_branch, runs.values_list("branch", flat=True).distinct()))


def unwatched_branches(project: Project) -> list[str]:
    """The latest first. A branch that has a merge base may be a pull request, so it must keep a schedule."""
    runs = project.runs.filter(IN_HISTORY).order_by("-started_at")
    newest = runs.values_list("started_at", flat=True).first()
    if newest is None:
        return []
    recent = runs.filter(started_at__gte=newest - cadence.RECENT).exclude(branch__in=project.main_branches)
    starts: dict[str, list[datetime]] = defaultdict(list)
    based = set()
    for branch, started_at, base in recent.values_list("branch", "started_at", "base_commit")[:MAX_RUNS_READ]:
        starts[branch].append(started_at)
        if base:
            based.add(branch)
    return [
        branch
        for branch, times in starts.items()
        if not project.tracks_branch(branch)
        and newest - times[0] <= STILL_GOING
        and len({at.date() for at in times}) >= MIN_DAYS
        and (branch not in based or cadence.period_of(times))
    ]
