"""Folds `step` over a history's runs, from its beginning or from any run on."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Protocol

import numpy as np

from apps.detection.baselines import Pinned
from apps.detection.family import Family, Member, StoredMembers
from apps.detection.inputs import Decisions, Pin, Rules, Run
from apps.detection.line import DEPTH, NO_RUN, Line, Marks
from apps.detection.losses import Loss, Source, as_baselines, decide
from apps.detection.order import END, Position, Segment
from apps.detection.step import State, step
from apps.detection.verdicts import Judgement


class Earlier(StoredMembers, Protocol):
    """What the runs before a replay's first have left behind."""

    def line(self, member: Member, segments: Sequence[Segment]) -> Line: ...

    def losses(self, since: Position) -> Sequence[Loss]:
        """Those that were in force at or after a position, but for those that it has given already."""


def replay(
    runs: Iterable[Run], rules: Rules, decisions: Decisions | None = None
) -> tuple[list[Judgement], Sequence[Loss]]:
    """A whole history's verdicts and losses. The runs must be in their order."""
    history = Replay(rules, decisions or Decisions())
    judgements = [history.judge(run) for run in runs]
    history.apply_triage(END)
    return judgements, sorted(history.losses, key=lambda loss: (loss.opened, loss.cause))


class Replay:
    """Keeps a line for each configuration, and the losses that they share."""

    def __init__(
        self,
        rules: Rules,
        decisions: Decisions,
        earlier: Earlier | None = None,
        in_force: Sequence[Loss] = (),
    ) -> None:
        self.rules, self.decisions, self.earlier, self.losses = rules, decisions, earlier, in_force
        self.family = Family(earlier)
        self.lines: dict[int, Line] = {}
        self._triage = sorted(decisions.triage, key=lambda one: (one.after, one.alert))
        self._pinned: dict[int, Pinned] = {}

    def judge(self, run: Run) -> Judgement:
        self.apply_triage(run.position)
        line, pin = self.line_for(run), self.decisions.pin_for(run)
        pinned = self._values_of(pin) if pin else None
        judgement, state = step(State(line, self.losses), run, self.rules, pinned)
        self._keep(run, state)
        return judgement

    def pass_over(self, run: Run) -> None:
        """A run that could not be judged still lends its values to later ones."""
        self._keep(run, State(self.line_for(run).extended(run, self.rules), self.losses))

    def _keep(self, run: Run, state: State) -> None:
        if not run.counted:
            return
        line = state.line
        if not self.family.member(run.configuration):
            parent = line.segments[1].configuration_id if len(line.segments) > 1 else None
            self.family.add(Member(run.configuration, run.tags, run.position, parent, line.distant))
        self.lines[run.configuration], self.losses = line, state.losses
        for pin in self.decisions.pins:
            if pin.run == run.mark:
                self._pinned[pin.id] = _pinned(pin, line, self.rules)

    def apply_triage(self, before: Position) -> None:
        """Apply the decisions that were taken before a position."""
        while self._triage and self._triage[0].after < before:
            self.losses = decide(self.losses, self._triage.pop(0))

    def line_for(self, run: Run) -> Line:
        if member := self.family.member(run.configuration):
            return self._line(member)
        parent = self.family.choose_parent(run.tags, run.position)
        line = self._line(parent) if parent else Line.empty(self.rules)
        oldest = line.oldest or run.position
        alive = [one for one in self.losses if not one.ending or one.pin or one.ending.at >= oldest]
        return line.forked(run, {loss.cause.configuration for loss in alive})

    def _line(self, member: Member) -> Line:
        if member.configuration not in self.lines:
            line = self.lines[member.configuration] = self._read(member)
            if self.earlier and line.oldest:
                self.losses = [*self.earlier.losses(line.oldest), *self.losses]
        return self.lines[member.configuration]

    def _values_of(self, pin: Pin) -> Pinned | None:
        if pin.id not in self._pinned and (member := self.family.member(pin.run.configuration)):
            self._pinned[pin.id] = _pinned(pin, self._read(member, pin.run.position.after), self.rules)
        return self._pinned.get(pin.id)

    def _read(self, member: Member, before: Position | None = None) -> Line:
        assert self.earlier, "A replay from the beginning has built every line itself."
        return self.earlier.line(member, list(islice(self.family.ancestry(member, before), DEPTH)))


def _pinned(pin: Pin, line: Line, rules: Rules) -> Pinned:
    rows = np.flatnonzero((line.run[:, -1:] != NO_RUN).any(axis=1))
    baselines = as_baselines(line.latest[rows], pin.run.position.run_id, pin.run.configuration)
    baselines["source"] = Source.PINNED
    # A series that the pin's configuration has not measured is named by the run that did.
    marks, last = Marks(line.marks), line.run[rows, -1:].ravel()
    older = marks.configurations[last] != pin.run.configuration
    baselines["run"][older] = marks.run_ids[last[older]]
    baselines["configuration"][older] = marks.configurations[last[older]]
    return Pinned(pin.id, rules.ids[rows], baselines)
