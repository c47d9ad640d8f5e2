"""A loss that the history shows: the series that got worse from one run on. Each is shown as an alert."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import IntEnum, StrEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from apps.detection.inputs import Mark, Outcome, Triage
from apps.detection.order import START, Position
from apps.stats.samples import Floats, Ints
from apps.stats.sides import LEVEL, Levels
from apps.stats.verdicts import Rows

# The slow level is that of so many of the latest slow runs: few, so that a drift does not pass for a drop.
RECENT_RUNS = 4
# A value is slow if it has come this share of the way from the old level to the slow one.
HALFWAY = 0.5


class Source(IntEnum):
    """Where a baseline comes from."""

    LINE = 0
    FROZEN = 1
    PINNED = 2


# A series' baseline: a LEVEL, with the id and the configuration of its latest run. It is `pooled` if it
# holds runs of earlier configurations too.
BASELINE = np.dtype(
    [*LEVEL.descr, ("run", "<i8"), ("configuration", "<i8"), ("pooled", "?"), ("source", "u1")]
)
Baselines = NDArray[np.void]


class Onset(StrEnum):
    SUDDEN = "sudden"  # One run showed it.
    STEP = "step"  # Several runs agreed.
    DRIFT = "drift"  # Many changes added up.


@dataclass(frozen=True)
class Evidence:
    """The comparison that an alert shows: a row for each of `series`."""

    series: Ints
    rows: Rows
    # The last run at the old level, and the last whose changes may have caused the loss.
    last_good: int | None = None
    last_suspect: int | None = None
    # How many runs the old level is of, if some are of earlier configurations than `last_good`'s; else 0.
    pooled_runs: int = 0
    # How much worse the whole of the slow runs was, as a logarithm, where the loss came on top of that.
    shared: float | None = None


@dataclass(frozen=True)
class Ending:
    outcome: Outcome
    # The last run for which the loss was in force.
    at: Position
    # The first run back at the old level; or the alert that was accepted or dismissed.
    recovered: Position | None = None
    alert: int | None = None


@dataclass(frozen=True, eq=False)
class Loss:
    # The first slow run.
    cause: Mark
    # The run that showed it, and the last run that changed anything here but `ending`.
    opened: Position
    changed: Position
    onset: Onset
    # For each of its series: the id, the baseline from before the loss, and the slow level.
    series: Ints
    frozen: Baselines
    slow: Floats
    # None for a loss that only somebody's decision speaks of.
    evidence: Evidence | None
    confirmed_by: Position | None = None
    # Whether it shows only once the noise that a run's series share is taken out.
    masked: bool = False
    pin: int | None = None
    ending: Ending | None = None

    @property
    def confirmed(self) -> bool:
        return self.onset != Onset.SUDDEN or self.confirmed_by is not None

    @property
    def recovered(self) -> bool:
        return self.ending is not None and self.ending.outcome == Outcome.RECOVERED

    @property
    def order(self) -> tuple[Mark, Position, int]:
        return self.cause, self.opened, int(self.series.min(initial=2**62))


def as_baselines(levels: Levels, run: Ints | int, configuration: Ints | int) -> Baselines:
    baselines = np.zeros(len(levels), BASELINE)
    baselines[list(LEVEL.names or ())] = levels
    baselines["run"], baselines["configuration"] = run, configuration
    return baselines


def decide(losses: Sequence[Loss], triage: Triage) -> list[Loss]:
    """End the loss that was accepted or dismissed. If the history no longer shows it, the decision still
    makes its level the baseline."""
    ending = Ending(triage.outcome, triage.after, alert=triage.alert)
    meant = [
        loss
        for loss in losses
        if not loss.ending
        and loss.opened > (triage.last_good or START)
        and np.isin(loss.series, triage.series).any()
    ]
    if not meant:
        size = len(triage.series)
        levels = np.zeros(size, BASELINE), np.full(size, np.nan)
        unseen = Loss(triage.cause, triage.after, triage.after, Onset.STEP, triage.series, *levels, None)
        return [*losses, replace(unseen, pin=triage.pin, ending=ending)]

    def likeness(loss: Loss) -> tuple[Any, ...]:
        same_setup = loss.cause.configuration == triage.cause.configuration
        return loss.cause == triage.cause, same_setup, loss.cause < triage.cause, loss.order

    chosen = max(meant, key=likeness)
    return [replace(loss, ending=ending) if loss is chosen else loss for loss in losses]
