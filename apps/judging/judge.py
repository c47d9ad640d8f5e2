"""Brings one track's verdicts and alerts up to date, a slice of work at a time."""

import logging
import math
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress

from django.db import InterfaceError, OperationalError, connection, transaction
from django.db.models import F
from django.utils import timezone

from apps import sql
from apps.analysis.inventory import Inventory
from apps.analysis.models import BaseMatch, Judgement, SweepBaseline
from apps.detection.order import END, START
from apps.judging import edits
from apps.judging.batches import replay_next_runs
from apps.judging.branches import judge_branch_run, run_that_makes_a_main_branch
from apps.judging.loading import rules_for, run_alone
from apps.judging.models import History
from apps.judging.placing import place_runs, unplaced_runs
from apps.judging.saving import Ruling, ruling_of, save_rulings
from apps.projects.models import Project
from apps.results.models import IN_HISTORY, Run, RunVerdict, Track

logger = logging.getLogger(__name__)


class _OvertakenError(Exception):
    """Something that the work rests on changed meanwhile."""


def analyse(track_id: int, seconds: float = math.inf) -> int:
    """Work until nothing is left, or `seconds` have passed. The answer is 0 only if nothing was done.

    It returns at once if another process has the track. That one looks for more work after letting go.
    """
    deadline, done = time.monotonic() + seconds, 0
    while not done or time.monotonic() < deadline:
        adopting = None
        with suppress(_OvertakenError), _unless_sqlite():
            if (track := _take(track_id)) is None:
                break
            work = _Work(track, deadline)
            if not (adopting := work.run_that_makes_a_main_branch()):
                done += (amount := work.do())
                if not amount or (work.is_all and seconds < math.inf):
                    break
        if adopting:
            edits.adopt_main_branch(adopting)
    return done


def _take(track_id: int) -> Track | None:
    """Lock it, unless another process has."""
    lock = "FOR NO KEY UPDATE SKIP LOCKED" if connection.features.has_select_for_update else ""
    track = sql.load_one(Track, f"id = %(id)s {lock}", id=track_id)
    if track and (project := sql.load_one(Project, "id = %(id)s", id=track.project_id)):
        track.project = project
        return track
    return None


def _unless_sqlite() -> AbstractContextManager[object]:
    """A transaction, which holds the track's lock; but not on SQLite, where it would keep uploads waiting."""
    return transaction.atomic() if connection.features.has_select_for_update else nullcontext()


class _Work:
    def __init__(self, track: Track, deadline: float) -> None:
        self.track, self.deadline, self.inventory = track, deadline, Inventory(track.project)
        self.histories = {one.branch: one for one in sql.load(History, "track_id = %(id)s", id=track.id)}
        for history in self.histories.values():
            history.track = track
        self.unplaced = unplaced_runs(track)
        # Whether the track is known to have nothing more to do.
        self.is_all = False

    def run_that_makes_a_main_branch(self) -> Run | None:
        project = self.track.project
        unwatched = any(project.history_of(run.branch) is None for run in self.unplaced)
        return run_that_makes_a_main_branch(project) if unwatched else None

    def do(self) -> int:
        """The next slice. Returns how many runs it judged, or 1 for other work, or 0 if there was none."""
        try:
            return self._next_slice()
        except (OperationalError, InterfaceError, _OvertakenError):
            raise
        except Exception:
            # On SQLite an edit may have taken away rows that were about to be read.
            if not connection.in_atomic_block and not self._is_current():
                raise _OvertakenError from None
            raise

    def _next_slice(self) -> int:
        if self.track.needs_replay:
            return self._catch_up()
        if self.unplaced and not any(history.catching_up for history in self.histories.values()):
            with self._saving():
                place_runs(self.track, self.unplaced, self.histories)
        waiting = [history for history in self.histories.values() if history.replay_from < END.key]
        if waiting:
            history = max(waiting, key=lambda one: (one.catching_up, one.replay_from))
            judged = replay_next_runs(self.inventory, history, self.deadline, self._saving)
            self.is_all = history.replay_from == END.key and len(waiting) == 1
            return max(judged, 1)
        return self._judge_runs_outside() or len(self.unplaced)

    def _catch_up(self) -> int:
        """After an upgrade or an import, replay what had been judged, in silence and before any new run."""
        runs = Run.objects.filter(IN_HISTORY, track=self.track)
        asked = any(history.replay_from < END.key for history in self.histories.values())
        if not (asked or self.unplaced or runs.filter(analysed_at=None).exists()):
            return 0
        with self._saving():
            runs.update(placed=False)
            judged = set(runs.filter(judgement__isnull=False).values_list("id", flat=True))
            place_runs(
                self.track, [run for run in unplaced_runs(self.track) if run.id in judged], self.histories
            )
            self.track.histories.update(replay_from=START.key, replay_until=END.key)
            self.track.histories.update(catching_up=True, losses_changed=True)
            Track.objects.filter(id=self.track.id).update(needs_replay=False)
        return 1

    def _judge_runs_outside(self) -> int:
        """Those of side branches, studies and bisections."""
        pending = Run.objects.filter(track=self.track, analysed_at=None, placed=True)
        rulings: list[Ruling] = []
        targets = set()
        for run in pending.order_by("-id")[:100]:
            if run.study_id or run.bisection_id:
                return self._leave_unjudged(
                    list(pending.exclude(IN_HISTORY).values_list("id", flat=True)[:5000])
                )
            if self.track.project.history_of(run.branch) is not None:
                # The replay that was to reach it met the stored state first.
                with self._saving():
                    return pending.update(placed=False)
            targets.add(self.track.project.target_of(run.base_branch))
            rulings.append(self._judge_branch_run(run))
            if time.monotonic() >= self.deadline:
                break
        if rulings:
            with self._saving():
                save_rulings(self.track, rulings)
                self._note_targets(targets)
        return len(rulings)

    def _note_targets(self, targets: set[str]) -> None:
        for branch in targets:
            history = self.histories.get(branch) or History(track=self.track, branch=branch)
            if not history.is_target:
                history.is_target = True
                history.save()

    def _judge_branch_run(self, run: Run) -> Ruling:
        try:
            return judge_branch_run(self.inventory, run, self.histories)
        except (OperationalError, InterfaceError):
            raise
        except Exception:
            logger.exception("The analysis of run %s failed", run.id)
            failed = ruling_of(*run_alone(run.id), None, rules_for(self.inventory, []))
            failed.judgement.base_match = BaseMatch.NOW
            return failed

    def _leave_unjudged(self, run_ids: list[int]) -> int:
        with self._saving():
            Judgement.objects.filter(run__in=run_ids).delete()
            SweepBaseline.objects.filter(run__in=run_ids).delete()
            runs = Run.objects.filter(id__in=run_ids)
            return runs.update(verdict=RunVerdict.NO_BASELINE, analysed_at=timezone.now())

    @contextmanager
    def _saving(self) -> Iterator[None]:
        """Writes all or nothing, and nothing if the track was edited or judged by someone else meanwhile."""
        if connection.features.has_select_for_update:
            yield
            return
        with transaction.atomic():
            tracks = Track.objects.filter(id=self.track.id, revision=self.track.revision)
            if not tracks.update(revision=F("revision") + 1):
                raise _OvertakenError
            yield
        self.track.revision += 1

    def _is_current(self) -> bool:
        return Track.objects.filter(id=self.track.id, revision=self.track.revision).exists()
