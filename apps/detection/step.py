"""Judges one run."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from apps.detection.baselines import Pinned, Standing
from apps.detection.findings import find_losses
from apps.detection.inputs import Rules, Run
from apps.detection.lifecycle import follow_up, place_findings, with_loss
from apps.detection.line import Line
from apps.detection.losses import Loss
from apps.detection.order import Position
from apps.detection.recovery import progress_of
from apps.detection.verdicts import Judgement, judge_run, mark_still_slow


@dataclass(frozen=True)
class State:
    """All that earlier runs leave behind for a configuration's next one."""

    line: Line
    # Of the whole history, on this line or not.
    losses: Sequence[Loss] = ()


def step(state: State, run: Run, rules: Rules, pinned: Pinned | None = None) -> tuple[Judgement, State]:
    on_line = [loss for loss in state.losses if state.line.holds(loss.cause)]
    record = state.line.record(run, rules, [loss.series for loss in on_line if not loss.ending])
    bearing = [loss for loss in on_line if _still_bears(loss, record.oldest, pinned)]
    standing = Standing(record, sorted(bearing, key=lambda loss: loss.order), pinned)
    if not run.counted:
        return _judge(standing).only(record.measured), state

    judged, found = [], []
    for block in standing.blocks():
        judged.append(judge_run(block))
        found.append(find_losses(block, judged[-1]))
    standing, judgement = place_findings(standing, np.concatenate(found)), Judgement.joined(judged)
    begun = [loss for loss in standing.losses if loss.cause.position < run.position]
    if any(loss.changed == run.position for loss in begun):
        # The series whose loss began earlier, and has only now shown, have a frozen baseline for this run.
        judgement = _judge(replace(standing, losses=begun))
    for loss in (loss for loss in begun if not loss.ending):
        progress = progress_of(standing, loss, judgement)
        slow = np.isin(record.ids, progress.still_slow)
        mark_still_slow(
            judgement,
            record,
            slow,
            clearly=progress.clearly or loss.opened == run.position,
            masked=loss.masked,
        )
        if loss.opened < run.position:
            standing = with_loss(standing, loss, follow_up(standing, loss, progress))
    losses = [*(loss for loss in state.losses if loss not in bearing), *standing.losses]
    return judgement.only(record.measured), State(state.line.extended(run, rules), losses)


def judge_branch(line: Line, run: Run, rules: Rules) -> Judgement:
    """A run of a side branch, against the level that its target's line really had: never a frozen one."""
    return _judge(Standing(line.record(run, rules), follow_losses=True))


def _judge(standing: Standing) -> Judgement:
    return Judgement.joined([judge_run(block) for block in standing.blocks()])


def _still_bears(loss: Loss, oldest: Position, pinned: Pinned | None) -> bool:
    if not loss.ending or loss.ending.at >= oldest:
        return True
    return pinned is not None and loss.pin == pinned.pin and not loss.recovered
