"""Judges a track's pending runs, oldest first, and saves each verdict with what it does to alerts."""

import logging
import time
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass

import numpy as np
from django.db import InterfaceError, OperationalError, connection, transaction
from django.utils import timezone

from apps.alerts import silence
from apps.alerts.delivery import outbox
from apps.alerts.episodes import ADOPTED
from apps.alerts.lifecycle import Change, advance
from apps.alerts.models import Action, Alert, AlertKind, AlertState
from apps.alerts.situation import Situation, counts, read_situation
from apps.analysis import figures, queue
from apps.analysis.baselines import Baseline, judge
from apps.analysis.inventory import Inventory
from apps.analysis.lines import save_parents
from apps.analysis.models import BaselineKind, Judgement
from apps.projects.models import Project
from apps.results.models import Run, RunVerdict, Track
from apps.results.values import Position
from apps.stats.comparison import leading_sweep, outcome_of
from apps.stats.verdicts import Assessment

logger = logging.getLogger(__name__)

# What channels are told of each action.
_ANNOUNCED = {action: action for action in (Action.OPENED, Action.CONFIRMED, Action.WORSENED)} | {
    Action.REOPENED: Action.OPENED,
    Action.FIXED: Action.FIXED,
    Action.WITHDRAWN: Action.WITHDRAWN,
}


@dataclass(frozen=True)
class _Ruling:
    verdict: RunVerdict
    judgement: Judgement
    changes: Sequence[Change] = ()
    parents: Sequence[tuple[int, int | None]] = ()


class _OvertakenError(Exception):
    """Something that the ruling rests on changed while it was computed."""


def analyse(track_id: int, seconds: float | None = None) -> int:
    """Judge pending runs until none is left, or `seconds` have passed, and say how many.

    It returns at once if another process has the track. That one looks for more runs after letting go.
    """
    started, judged = time.monotonic(), 0
    while queue.pending(track_id).exists():
        with suppress(_OvertakenError), _unless_sqlite():
            if not _lock(track_id):
                break
            judged += _judge_next(track_id)
        if judged and seconds is not None and time.monotonic() - started >= seconds:
            break
    return judged


def _unless_sqlite() -> AbstractContextManager[object]:
    """A transaction; but not on SQLite, where it would keep every upload waiting."""
    return transaction.atomic() if connection.features.has_select_for_update else nullcontext()


def _lock(track_id: int) -> bool:
    return bool(
        Track.objects.select_for_update(no_key=True, skip_locked=True).filter(id=track_id).values("id")
    )


def _judge_next(track_id: int) -> int:
    revision = queue.revision_of(track_id)
    waiting = queue.pending(track_id).select_related("project", "configuration", "upload")
    run = waiting.defer("upload__content").first()
    if run is None:
        return 0
    inventory = Inventory(run.project)
    try:
        with _unless_sqlite():
            _save(run, _rule(read_situation(run, inventory)), revision, inventory)
    except (OperationalError, InterfaceError, _OvertakenError):
        raise
    except Exception:
        _save(run, _Ruling(RunVerdict.FAILED, Judgement(run=run, counted=counts(run))), revision, inventory)
        logger.exception("The analysis of run %s failed", run.id)
    return 1


def _rule(situation: Situation) -> _Ruling:
    record = situation.standing.record
    baseline = situation.standing.baseline()
    verdicts = judge(record, baseline, record.sample.last(1))
    return _Ruling(
        RunVerdict(verdicts.verdict or RunVerdict.NO_BASELINE),
        _judgement(situation, baseline, verdicts),
        advance(situation, verdicts),
        situation.family.stale_parents(record.position),
    )


def _judgement(situation: Situation, baseline: Baseline, verdicts: Assessment) -> Judgement:
    run, standing = situation.run, situation.standing
    judgement = Judgement(run=run, counted=counts(run))
    if verdicts.verdict is None:
        return judgement
    leader = leading_sweep(outcome_of(verdicts, standing.record.rules), standing.record.rules)
    judgement.workload, judgement.metric = leader.workload, leader.metric
    judgement.change_pct = leader.estimate.change_pct
    # The series of a run may have different baselines: name that of the ones that decided its verdict.
    rows = verdicts.regressed if verdicts.regressed.any() else verdicts.compared
    frozen = next((episode for episode in standing.active if rows[episode.rows].any()), None)
    if standing.pinned and (standing.under_pin & rows).any():
        judgement.baseline_kind, judgement.baseline_run = BaselineKind.PINNED, standing.pinned.pin.run
    elif frozen:
        judgement.baseline_kind, judgement.baseline_run_id = BaselineKind.FROZEN, frozen.alert.previous_run_id
    else:
        judgement.baseline_kind = BaselineKind.LINE
        judgement.baseline_run_id = standing.last_run_before(standing.record.position, rows)
    judgement.baseline_runs = int(np.max(baseline.sample.counts[rows]))
    judgement.figures = figures.pack(verdicts.rows[standing.record.measured])
    return judgement


@transaction.atomic
def _save(run: Run, ruling: _Ruling, revision: int, inventory: Inventory) -> None:
    _claim(run, ruling.verdict, revision, inventory)
    counted = Judgement.objects.filter(run=run).values_list("counted", flat=True).first()
    ruling.judgement.save(force_insert=counted is None)
    if ruling.judgement.counted != bool(counted):
        queue.requeue(queue.runs_from(run.track_id, Position.of(run).after))
    save_parents(ruling.parents)
    for change in ruling.changes:
        _apply(change, run)
    if not queue.pending(run.track_id).exists():
        _reopen_unended(run)
    if counted is None:
        outbox.enqueue_run(run)
        silence.end_silence(run.track_id)


def _claim(run: Run, verdict: RunVerdict, revision: int, inventory: Inventory) -> None:
    """Store the verdict, unless the run, its track or the project's settings have changed meanwhile."""
    current = queue.revise(run.track_id) == revision
    project = Project.objects.filter(id=run.project_id, main_branch=run.project.main_branch)
    unchanged = Run.objects.filter(
        id=run.id, excluded=run.excluded, configuration=run.configuration_id, project__in=project
    )
    run.verdict, run.analysed_at = verdict, timezone.now()
    if not (current and unchanged.update(verdict=run.verdict, analysed_at=run.analysed_at)):
        raise _OvertakenError
    if not _settings(inventory).issubset(_settings(Inventory(run.project))):
        raise _OvertakenError


def _settings(inventory: Inventory) -> set[tuple[object, ...]]:
    return {(one.id, one.better, one.min_effect_pct, one.alerts) for one in inventory.metrics.values()}


def _apply(change: Change, run: Run) -> None:
    change.alert.save()
    for action, note in change.events:
        repeated = action == Action.CONFIRMED and change.alert.events.filter(action=action).exists()
        change.alert.events.create(action=action, note=note)
        muted = repeated or change.alert.state in ADOPTED
        if run.notify and action in _ANNOUNCED and not muted:
            outbox.enqueue(change.alert, _ANNOUNCED[action])


def _reopen_unended(run: Run) -> None:
    """The alerts whose last runs at the old level were excluded or deleted."""
    alerts = Alert.objects.filter(track=run.track_id, kind=AlertKind.REGRESSION, closed_by=None)
    for alert in alerts.filter(state__in=(AlertState.FIXED, AlertState.WITHDRAWN)):
        alert.state = AlertState.OPEN
        _apply(Change(alert, [(Action.REOPENED, "The runs that ended it no longer do.")]), run)
