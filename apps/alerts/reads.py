"""Alerts as the API, the pages and the messages show them."""

from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import Annotated, Literal

from django.db.models import Q, QuerySet
from pydantic import Field

from apps.alerts.evidence import other_baselines, unpack_evidence
from apps.alerts.models import ACTIVE, Action, Alert, AlertKind, AlertState, Onset, Severity
from apps.analysis.answers.pair import NextRun, Pair, WorstPoint
from apps.analysis.compare import causes
from apps.analysis.compare.pairing import Compared
from apps.analysis.inventory import Inventory
from apps.analysis.judgements import compared_runs
from apps.analysis.text.basis import Basis
from apps.analysis.text.wording import short_commit
from apps.inputs.validation import Id
from apps.projects.models import Project
from apps.results.models import Configuration, Run
from apps.results.queries import Family, Query
from apps.results.tags import Changed, changed, matches, ordered


class AlertQuery(Query):
    state: Annotated[
        AlertState | Literal["active"] | None, Field(description="`active` is open or acknowledged.")
    ] = None
    kind: AlertKind | None = None
    severity: Severity | None = None
    confirmed: bool | None = None
    run: Annotated[
        Id | None, Field(description="Alerts that this run caused, opened, confirmed or ended.")
    ] = None
    tag: Family


@dataclass(frozen=True)
class CommitRange:
    """The loss came after `good`, and no later than `bad`."""

    good: str
    bad: str


@dataclass(frozen=True)
class AlertAnswer:
    id: int
    url: str
    kind: AlertKind
    state: AlertState
    confirmed: bool
    severity: Severity
    title: str
    # The first slow run, and the one before it. For a silence, `run` is the last one.
    run: int
    previous_run: int | None
    started_at: datetime
    created_at: datetime
    updated_at: datetime
    tags: dict[str, str]
    # The tracked branch that it is about; null for the main branch.
    branch: str | None
    onset: Onset | None
    changed: Changed
    # Host facts that changed although no tag says so.
    facts_changed: Changed
    commits: CommitRange | None
    # Tags that changed together, and the run that would tell them apart.
    confounders: list[str]
    next_run: NextRun | None
    # Of the worst workload.
    change_pct: float | None
    worst: WorstPoint | None


@dataclass(frozen=True)
class AlertEvent:
    action: Action
    # None where the system acted.
    actor: str | None
    note: str
    created_at: datetime


def alerts_of(project: Project, query: AlertQuery | None = None) -> QuerySet[Alert]:
    """Newest first, with all that `describe` reads."""
    alerts = Alert.objects.filter(project=project).defer("evidence").order_by("-id")
    alerts = alerts.select_related(
        "project",
        "configuration",
        "run__configuration",
        "previous_run__configuration",
        "last_suspect__configuration",
    )
    return _narrowed(alerts, project, query) if query else alerts


def describe(alert: Alert, origin: str, inventory: Inventory | None = None) -> AlertAnswer:
    """Alerts of one project may share an inventory, and so its queries."""
    after = latest_suspect(alert)
    before = alert.previous_run or after
    old, new = before.configuration.tags, after.configuration.tags
    differences, commits = changed(old, new), ([before.commit], [after.commit])
    return AlertAnswer(
        id=alert.id,
        url=origin + alert.get_absolute_url(),
        kind=AlertKind(alert.kind),
        state=AlertState(alert.state),
        confirmed=alert.confirmed,
        severity=Severity(alert.severity),
        title=alert.title,
        run=alert.run_id,
        previous_run=alert.previous_run_id,
        started_at=alert.run.started_at,
        created_at=alert.created_at,
        updated_at=alert.updated_at,
        tags=ordered(alert.configuration.tags),
        branch=alert.branch or None,
        onset=Onset(alert.onset) if alert.onset else None,
        changed=differences,
        facts_changed=causes.unexplained_facts(before.facts, after.facts, differences),
        commits=CommitRange(before.commit, after.commit)
        if "" != before.commit != after.commit != ""
        else None,
        confounders=causes.confounders(old, new, commits=commits),
        next_run=causes.next_run(old, new, (), (inventory or Inventory(alert.project)).is_measured, commits),
        change_pct=alert.change_pct,
        worst=WorstPoint(**alert.worst) if alert.worst else None,
    )


def pair_of(alert: Alert, inventory: Inventory | None = None) -> Pair | None:
    """The slow runs against the level before them. None for a silence."""
    compared = compared_of(alert, inventory or Inventory(alert.project))
    return compared.whole() if compared else None


def compared_of(alert: Alert, inventory: Inventory) -> Compared | None:
    """As `pair_of`, to be spelled out as far as needed."""
    if not alert.evidence:
        return None
    read = partial(unpack_evidence, alert.evidence)
    return compared_runs(inventory, read, alert.previous_run, latest_suspect(alert), basis_of(alert))


def basis_of(alert: Alert) -> Basis:
    others = other_baselines(alert.evidence)
    return Basis(alert.pooled_runs, alert.shared, others=others, drift=_drift_range(alert))


def _drift_range(alert: Alert) -> str:
    """By commits, dates or runs: the first that tells its two ends apart."""
    if alert.onset != Onset.DRIFT or not alert.previous_run:
        return ""
    old, new = alert.previous_run, latest_suspect(alert)
    if "" != old.commit != new.commit != "":
        return f"from commit {short_commit(old.commit)} to {short_commit(new.commit)}"
    if old.started_at.date() < new.started_at.date():
        return f"from {old.started_at:%Y-%m-%d} to {new.started_at:%Y-%m-%d}"
    return f"from run {old.id} to run {new.id}"


def events_of(alert: Alert) -> list[AlertEvent]:
    """Oldest first."""
    events = alert.events.order_by("id")
    return [AlertEvent(Action(one.action), one.actor or None, one.note, one.created_at) for one in events]


def latest_suspect(alert: Alert) -> Run:
    return alert.last_suspect or alert.run


def _narrowed(alerts: QuerySet[Alert], project: Project, query: AlertQuery) -> QuerySet[Alert]:
    alerts = alerts.filter(**query.model_dump(include={"kind", "severity", "confirmed"}, exclude_none=True))
    if query.state:
        alerts = alerts.filter(state__in=ACTIVE if query.state == "active" else [query.state])
    if run := query.run:
        alerts = alerts.filter(Q(run=run) | Q(opened_by=run) | Q(confirmed_by=run) | Q(closed_by=run))
    if query.tag:
        known = Configuration.objects.filter(project=project).values_list("id", "tags")
        alerts = alerts.filter(configuration__in=[id_ for id_, tags in known if matches(tags, query.tag)])
    return alerts
