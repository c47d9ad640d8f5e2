"""Judges a run of a side branch against the level that its target had where the branch left it."""

from dataclasses import replace

import numpy as np
from django.db.models import Count, Max, Q, QuerySet

from apps.analysis.inventory import Inventory
from apps.analysis.models import BaseMatch
from apps.detection import inputs
from apps.detection.inputs import Decisions
from apps.detection.order import Position, Segment, last_position_at
from apps.detection.replay import Replay
from apps.detection.step import judge_branch
from apps.judging.earlier import StoredPast
from apps.judging.loading import rules_for, run_alone
from apps.judging.models import History
from apps.judging.saving import Ruling, ruling_of
from apps.projects.models import Project
from apps.results.models import IN_HISTORY, Run, runs_before
from apps.results.values import latest_values
from apps.stats.samples import Sample
from apps.stats.sides import levels_of

# The most runs of one commit that count as its repeats.
MAX_REPEATS = 10
# A project with no run of `main`, `master` or no branch takes the first branch to have this many as its main.
RUNS_TO_ADOPT = 3
# Git never shortens a hash further.
SHORTEST_HASH = 7


def judge_branch_run(inventory: Inventory, run: Run, histories: dict[str, History]) -> Ruling:
    project, (row, alone) = inventory.project, run_alone(run.id)
    target = project.target_of(run.base_branch)
    base, match = _base_of(
        run,
        project.runs.filter(IN_HISTORY, branch__in=project.branches_of(target), excluded=False, placed=True),
    )
    judged = _with_repeats(run, replace(alone, position=base))
    rules = rules_for(inventory, [judged.series])
    past = StoredPast(histories[target], base, rules) if target in histories else None
    line = Replay(rules, Decisions(), past).line_for(judged)
    ruling = ruling_of(row, judged, judge_branch(line, judged, rules), rules)
    ruling.judgement.base_match = match
    return ruling


def _base_of(run: Run, target: QuerySet[Run]) -> tuple[Position, BaseMatch]:
    """The position before which the target's runs count."""
    of_track, date = target.filter(track=run.track_id), run.base_committed_at
    if run.base_commit:
        of_commit = target.filter(_is_commit(run.base_commit)).order_by("place", "id")
        if measured := of_commit.filter(track=run.track_id).only("place").last():
            return Position.of(measured).after, BaseMatch.COMMIT
        date = date or of_commit.aggregate(date=Max("committed_at"))["date"]
    if date and of_track.filter(runs_before(last_position_at(date))).exists():
        return last_position_at(date), BaseMatch.DATE
    return last_position_at(run.started_at), BaseMatch.NOW


def _is_commit(commit: str) -> Q:
    """One of the two may be a shortened hash. A range, unlike a pattern, is read from the index."""
    shorter = Q(commit__in=[commit, *(commit[:size] for size in range(SHORTEST_HASH, min(len(commit), 64)))])
    longer = Q(commit__gte=commit, commit__lt=f"{commit}g", commit__startswith=commit)
    return shorter | longer if len(commit) >= SHORTEST_HASH else shorter


def _with_repeats(run: Run, alone: inputs.Run) -> inputs.Run:
    """Earlier runs of the same commit count as repeats, so that a rerun can settle a noisy verdict."""
    if not run.commit or run.excluded:
        return alone
    line, series = [Segment(run.configuration_id, Position.of(run).after)], alone.series.tolist()
    (values,) = latest_values(
        [line], MAX_REPEATS, branches=[run.branch], series_ids=series, commit=run.commit
    )
    sample = Sample(values.value, values.stddev, values.resolution, values.n)
    return replace(alone, series=values.series_ids.astype(np.intp), values=levels_of(sample))


def run_that_makes_a_main_branch(project: Project) -> Run | None:
    """The run with which a branch became the first to have enough, in a project that has no main branch."""
    runs = project.runs.filter(IN_HISTORY)
    if project.main_branch or runs.filter(branch__in=project.main_branches).exists():
        return None
    unbased = runs.filter(base_commit="").order_by("id")
    counts = unbased.order_by().values("branch").annotate(runs=Count("id")).filter(runs__gte=RUNS_TO_ADOPT)
    branches = [one["branch"] for one in counts if not project.tracks_branch(one["branch"])]
    deciding = [unbased.filter(branch=branch)[RUNS_TO_ADOPT - 1] for branch in branches]
    return min(deciding, key=lambda run: run.id, default=None)
