"""Replays the next runs of a history, and saves what that gives."""

import logging
import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager

from django.db import InterfaceError, OperationalError
from django.db.models import Count, Min

from apps.analysis.inventory import Inventory
from apps.detection.line import DEPTH
from apps.detection.order import END, START, Position, time_of
from apps.detection.replay import Replay
from apps.judging import queue
from apps.judging.earlier import StoredLosses, StoredPast
from apps.judging.loading import Batch, decisions_from, next_batch, rules_for
from apps.judging.models import History
from apps.judging.reconciling import reconcile
from apps.judging.saving import Ruling, ruling_of, save_lineages, save_losses, save_rulings
from apps.results.models import Layout, history_runs, runs_before, runs_from

logger = logging.getLogger(__name__)

# A batch ends once the lines that it holds have this many cells, which take 12 bytes each.
MAX_CELLS = 3_000_000


def replay_next_runs(
    inventory: Inventory,
    history: History,
    deadline: float,
    saving: Callable[[], AbstractContextManager[object]],
) -> int:
    """Judge runs until the deadline, but at least one, and say how many. `saving` guards the writes."""
    start, stored = _start_of(history)
    batch = next_batch(history, start)
    in_force = stored.since(END)
    rules = rules_for(inventory, [*(run.series for run in batch.runs), *(loss.series for loss in in_force)])
    # Runs that only follow the stored ones meet no decision, and undo nothing.
    appends = not history.losses_changed and not any(row.judged_before for row in batch.rows)
    decisions = decisions_from(
        inventory, history, END if appends and history.last_loss < start.key else start
    )
    replay = Replay(rules, decisions, StoredPast(history, start, rules, stored), in_force)
    rulings = _judge(replay, batch, deadline)
    finished = batch.is_last and len(rulings) == len(batch.runs)
    end = END if finished else rulings[-1].run.position.after
    replay.apply_triage(end)
    with saving():
        save_rulings(history.track, rulings)
        if not appends:
            history.lineages.filter(first__gte=start.key, first__lt=end.key).delete()
        save_lineages(history, replay.family.added)
        save_losses(history, stored, end, replay.losses)
        if any(start <= pin.run.position < end for pin in decisions.pins):
            history.replay_until = END.key
        if history.is_target or history.edit or history.catching_up:
            _judge_branch_runs_again(history, start, rulings)
        history.replay_from = end.key
        if finished or (
            all(loss.ending for loss in replay.losses) and _has_met_the_stored_state(history, end)
        ):
            _finish(inventory, history)
        history.save()
    return len(rulings)


def _start_of(history: History) -> tuple[Position, StoredLosses]:
    """A stored loss says how it stood at its last change, and ever since. To know how it stood before that
    change, the replay must go back to its opening."""
    start = Position.from_key(history.replay_from)
    while history.last_loss >= start.key and (
        opened := history.losses.filter(opened__lt=start.key, changed__gte=start.key).aggregate(
            first=Min("opened")
        )["first"]
    ):
        start = Position.from_key(opened)
    return start, StoredLosses(history, start)


def _judge(replay: Replay, batch: Batch, deadline: float) -> list[Ruling]:
    rulings = []
    for row, run in zip(batch.rows, batch.runs, strict=True):
        try:
            judgement = replay.judge(run)
        except (OperationalError, InterfaceError):
            raise
        except Exception:
            logger.exception("The analysis of run %s failed", row.id)
            replay.pass_over(run)
            judgement = None
        rulings.append(ruling_of(row, run, judgement, replay.rules))
        if time.monotonic() >= deadline or sum(line.value.size for line in replay.lines.values()) > MAX_CELLS:
            break
    return rulings


def _judge_branch_runs_again(history: History, start: Position, rulings: Sequence[Ruling]) -> None:
    """Those whose baseline may hold one of the runs that were replayed."""
    since = min([time_of(start.place), *(ruling.row.started_at for ruling in rulings)])
    commits = {ruling.row.commit for ruling in rulings} - {""}
    runs = queue.branch_runs([history.track_id])
    queue.judge_again(runs.filter(started_at__gte=since))
    if commits:
        queue.judge_again(runs.filter(base_commit__in=commits))


def _has_met_the_stored_state(history: History, end: Position) -> bool:
    """Whether every later run is judged on values that all came after the last change."""
    until = Position.from_key(history.replay_until)
    if until >= end:
        return False
    runs = history_runs(history.track.project, history.branch, history.track_id)
    replayed = runs.filter(runs_from(until.after), runs_before(end), excluded=False).order_by()
    renewed = replayed.values("layout").annotate(runs=Count("id")).filter(runs__gte=DEPTH).values("layout")
    layouts = Layout.objects.filter(configuration__in=runs.filter(runs_from(end)).values("configuration"))
    return not layouts.exclude(id__in=renewed).exists()


def _finish(inventory: Inventory, history: History) -> None:
    if history.losses_changed:
        reconcile(inventory, history)
    history.replay_from, history.replay_until, history.edit = END.key, START.key, ""
    history.announce = history.catching_up = history.losses_changed = False
