"""The active alerts that a change of settings may withdraw, so that people can be asked first.

Only the replay that follows the change knows which do go. These are the ones whose loss it will judge by a
laxer rule or against other runs. Nothing here writes.
"""

from collections import defaultdict
from copy import copy

from django.db.models import QuerySet

from apps.alerts.evidence import regressed_series
from apps.alerts.models import ACTIVE, Alert, AlertKind
from apps.projects.models import Project
from apps.results.catalogue import fixed_tags
from apps.results.models import IN_HISTORY, Metric
from apps.results.settings import MetricChange, ProjectChange
from apps.results.tags import fingerprint


def at_risk_from_metric(metric: Metric, change: MetricChange) -> list[Alert]:
    given = change.model_dump(exclude_unset=True)
    silenced = not given.get("alerts", True)
    turned = (given.get("better", metric.better) or "") != metric.better
    laxer = given.get("min_effect_pct", 0) > metric.min_effect_pct
    if not (silenced or turned or laxer):
        return []
    return [
        alert
        for alert in _active(metric.project).exclude(evidence=b"")
        if any(series.metric == metric.name for series in regressed_series(alert.evidence))
    ]


def at_risk_from_project(project: Project, change: ProjectChange) -> list[Alert]:
    given, after = change.model_fields_set, copy(project)
    if "moving_tags" in given:
        after.moving_tags = change.moving_tags
    if "tracked_branches" in given:
        after.tracked_branches = change.tracked_branches
    if "main_branch" in given:
        after.main_branch = (change.main_branch or "").strip().removeprefix("refs/heads/")
    tracks, histories = _regrouped_tracks(project, after), _changed_histories(project, after)
    return [
        alert
        for alert in _active(project).defer("evidence")
        if alert.track_id in tracks or (alert.track_id, alert.branch) in histories
    ]


def _active(project: Project) -> QuerySet[Alert]:
    return project.alerts.filter(kind=AlertKind.REGRESSION, state__in=ACTIVE).order_by("id")


def _regrouped_tracks(before: Project, after: Project) -> set[int]:
    """The tracks that would gain or lose a configuration."""
    if set(before.moving_tags) == set(after.moving_tags):
        return set()
    now, then = defaultdict(set), defaultdict(set)
    for id_, track_id, tags in before.configurations.values_list("id", "track", "tags"):
        now[track_id].add(id_)
        then[fingerprint(fixed_tags(after, tags))].add(id_)
    groups = set(map(frozenset, then.values()))
    return {track_id for track_id, members in now.items() if members not in groups}


def _changed_histories(before: Project, after: Project) -> set[tuple[int, str | None]]:
    """The histories, each as a track and a branch, that would gain or lose runs."""
    if (before.main_branches, before.tracked_branches) == (after.main_branches, after.tracked_branches):
        return set()
    runs = before.runs.filter(IN_HISTORY, track__in=_active(before).values("track"))
    return {
        (track_id, project.history_of(branch))
        for track_id, branch in runs.values_list("track", "branch").distinct()
        if before.history_of(branch) != after.history_of(branch)
        for project in (before, after)
    }
