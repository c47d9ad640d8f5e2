"""What a history is judged from: its runs, the rules of its metrics, and people's decisions."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from apps.detection.order import START, Position
from apps.stats.samples import Flags, Ints, Rule, Sample, SeriesKey
from apps.stats.sides import Levels, SeriesTable, levels_of


class Mark(NamedTuple):
    """A run, as later runs remember it."""

    position: Position
    configuration: int


@dataclass(frozen=True)
class Run:
    position: Position
    configuration: int
    tags: Mapping[str, str]
    # The id and the value of each series that it measured.
    series: Ints
    values: Levels
    # An excluded run gets a verdict, but joins no baseline and touches no alert.
    counted: bool = True
    received_at: datetime | None = None

    @classmethod
    def plain(
        cls, number: int, values: ArrayLike, configuration: int = 0, tags: Mapping[str, str] | None = None
    ) -> Self:
        """The run with that number, from the values of the series 0, 1, 2…, with NaN for one not measured."""
        column = np.asarray(values, float)
        series = np.flatnonzero(~np.isnan(column))
        levels = levels_of(Sample.of(column[series, None]))
        return cls(Position(START.place, number), configuration, tags or {}, series, levels)

    @property
    def mark(self) -> Mark:
        return Mark(self.position, self.configuration)


@dataclass(frozen=True)
class Rules:
    """The series that may be judged, in the order of their names, and how."""

    ids: Ints
    keys: Sequence[SeriesKey]
    series: SeriesTable
    # Whether a loss may raise an alert.
    alerting: Flags
    metrics: Mapping[str, Rule]

    @classmethod
    def of(
        cls, keys: Mapping[int, SeriesKey], metrics: Mapping[str, Rule], silent: Collection[str] = ()
    ) -> Self:
        """`silent` names the metrics that raise no alerts."""
        ids = sorted(keys, key=lambda id_: keys[id_].order)
        ordered = [keys[id_] for id_ in ids]
        alerting = np.array([key.metric not in silent for key in ordered], bool)
        return cls(np.array(ids, np.intp), ordered, SeriesTable.of(ordered, metrics), alerting, metrics)

    def rows_of(self, ids: Ints) -> Ints:
        return np.asarray(self._by_id[np.searchsorted(self.ids, ids, sorter=self._by_id)])

    @cached_property
    def _by_id(self) -> Ints:
        return np.argsort(self.ids)


@dataclass(frozen=True)
class Pin:
    """Each series' latest value up to a run, as the baseline of later runs that arrived while it stood."""

    id: int
    run: Mark
    made_at: datetime | None = None
    replaced_at: datetime | None = None

    def applies_to(self, run: Run) -> bool:
        arrived = run.received_at
        too_early = arrived and self.made_at and arrived < self.made_at
        too_late = arrived and self.replaced_at and arrived >= self.replaced_at
        return self.run.position < run.position and not (too_early or too_late)


class Outcome(StrEnum):
    """How a loss ended."""

    RECOVERED = "recovered"
    ACCEPTED = "accepted"
    DISMISSED = "dismissed"


@dataclass(frozen=True)
class Triage:
    """Someone accepted or dismissed an alert. That bears on the runs that come `after` it."""

    alert: int
    outcome: Outcome
    after: Position
    # The loss as they saw it.
    series: Ints
    cause: Mark
    last_good: Position | None = None
    pin: int | None = None


@dataclass(frozen=True)
class Decisions:
    # Oldest first.
    pins: Sequence[Pin] = ()
    triage: Sequence[Triage] = ()

    def pin_for(self, run: Run) -> Pin | None:
        return next((pin for pin in reversed(self.pins) if pin.applies_to(run)), None)
