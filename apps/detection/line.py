"""The latest values of each series along a configuration's line."""

from bisect import bisect_left
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from apps.detection.inputs import Mark, Rules, Run
from apps.detection.order import Position, Segment
from apps.stats.samples import Flags, Floats, Ints
from apps.stats.sides import Levels, SeriesTable, no_levels

# The most values of a series, and the most configurations, that a line holds.
DEPTH = 100
NO_RUN = -1
RunIndexes = NDArray[np.int32]


@dataclass(frozen=True)
class Line:
    """A row for each of the rules' series. A row's values are oldest first, and end in the last column."""

    # Newest first.
    segments: Sequence[Segment]
    distant: Sequence[Segment]
    value: Floats
    # For each cell, the index in `marks` of its run, or NO_RUN.
    run: RunIndexes
    marks: Sequence[Mark]
    # Each series' latest value, with its spread.
    latest: Levels
    # The ids of all series that the configuration has measured.
    known: Ints

    @classmethod
    def empty(cls, rules: Rules) -> Self:
        size = len(rules.ids)
        value, run = np.empty((size, 0)), np.empty((size, 0), np.int32)
        return cls((), (), value, run, (), no_levels(size), np.empty(0, np.intp))

    @cached_property
    def oldest(self) -> Position | None:
        """That of the oldest run that it has a value of."""
        return _oldest(self.run, self.marks)

    def holds(self, mark: Mark) -> bool:
        """Whether a run lies on the line, however long ago."""
        if mark.configuration not in self._ends:
            return False
        end = self._ends[mark.configuration]
        return end is None or mark.position < end

    def forked(self, run: Run, with_alerts: Collection[int]) -> "Line":
        """The line of a configuration whose first run is `run`, and whose parent has this line."""
        ended = [Segment(one.configuration_id, run.position) for one in self.segments[:1]]
        segments = [Segment(run.configuration), *ended, *self.segments[1:]]
        distant = [one for one in (*segments[DEPTH:], *self.distant) if one.configuration_id in with_alerts]
        forked = replace(self, segments=segments[:DEPTH], distant=distant, known=self.known[:0])
        return forked._without_runs_before(segments[DEPTH].before) if len(segments) > DEPTH else forked

    def extended(self, run: Run, rules: Rules) -> "Line":
        rows, width = rules.rows_of(run.series), self.value.shape[1]
        grows = width < DEPTH and (not width or bool((self.run[rows, 0] != NO_RUN).any()))
        value = np.hstack([np.full((len(self.value), int(grows)), np.nan), self.value])
        index = np.hstack([np.full((len(self.value), int(grows)), NO_RUN, np.int32), self.run])
        for table, new in ((value, run.values["value"]), (index, len(self.marks))):
            table[rows, :-1] = table[rows, 1:]
            table[rows, -1] = new
        latest = self.latest.copy()
        latest[rows] = run.values
        marks, known = (*self.marks, run.mark), np.union1d(self.known, run.series)
        return replace(self, value=value, run=index, marks=marks, latest=latest, known=known)

    def record(self, run: Run, rules: Rules, watched: Iterable[Ints] = ()) -> "Record":
        """A `watched` group of series is taken whole if the run holds any of them."""
        own = rules.rows_of(run.series)
        taken, now = np.zeros(len(rules.ids), bool), no_levels(len(rules.ids))
        taken[own], now[own] = True, run.values
        measured = taken.copy()
        for group in map(rules.rows_of, watched):
            taken[group] |= measured[group].any()
        rows, earlier = np.flatnonzero(taken), self.run[taken]
        used = (earlier != NO_RUN).any(axis=0)
        first = int(used.argmax()) if used.any() else len(used)
        # A sweep that is sent point by point gets no more chances of a false alarm than one sent whole.
        whole = len(np.union1d(self.known, run.series)) / len(own)
        return Record(
            ids=rules.ids[rows],
            series=rules.series.rows(rows),
            alerting=rules.alerting[rows],
            value=np.column_stack([self.value[rows, first:], now["value"][rows]]),
            run=np.column_stack([earlier[:, first:], np.where(measured[rows], len(self.marks), NO_RUN)]),
            marks=Marks((*self.marks, run.mark)),
            earlier=self.latest[rows],
            now=now[rows],
            chances=round(rules.series.rows(measured).chances * whole),
        )

    def _without_runs_before(self, position: Position | None) -> "Line":
        kept = self.run >= Marks(self.marks).index(position) if position else self.run != NO_RUN
        return replace(self, value=np.where(kept, self.value, np.nan), run=np.where(kept, self.run, NO_RUN))

    @cached_property
    def _ends(self) -> dict[int, Position | None]:
        return {one.configuration_id: one.before for one in (*self.segments, *self.distant)}


@dataclass(frozen=True)
class Marks:
    """Runs, oldest first. The arrays have one more entry, so that NO_RUN may index them."""

    all: Sequence[Mark]

    def index(self, position: Position) -> int:
        """That of the first run at or after a position."""
        return bisect_left(self.all, position, key=lambda mark: mark.position)

    @cached_property
    def run_ids(self) -> Ints:
        return np.array([*(mark.position.run_id for mark in self.all), NO_RUN], np.intp)

    @cached_property
    def configurations(self) -> Ints:
        return np.array([*(mark.configuration for mark in self.all), NO_RUN], np.intp)


@dataclass(frozen=True)
class Record:
    """What one run is judged on: a part of its line, with the run itself as the last column."""

    ids: Ints
    series: SeriesTable
    alerting: Flags
    value: Floats
    run: RunIndexes
    marks: Marks
    # Each series' latest earlier value and the run's own, with their spreads.
    earlier: Levels
    now: Levels
    # How many windows the whole configuration has, however few of them this run holds.
    chances: int

    @property
    def mark(self) -> Mark:
        return self.marks.all[-1]

    @property
    def measured(self) -> Flags:
        return np.asarray(self.run[:, -1] != NO_RUN)

    @cached_property
    def oldest(self) -> Position:
        return _oldest(self.run, self.marks.all) or self.mark.position

    def since(self, position: Position, rows: Ints | slice = slice(None)) -> Flags:
        return self.run[rows] >= self.marks.index(position)

    def before(self, position: Position, rows: Ints | slice = slice(None)) -> Flags:
        return np.asarray((self.run[rows] != NO_RUN) & ~self.since(position, rows))

    def find(self, ids: Ints) -> tuple[Ints, Ints]:
        """Its rows that hold any of some series, and the index in `ids` of each."""
        _, rows, found = np.intersect1d(self.ids, ids, assume_unique=True, return_indices=True)
        order = np.argsort(rows)
        return rows[order], found[order]

    def rows_in(self, groups: Sequence[Ints]) -> Flags:
        """Its rows that hold a series of any of some groups."""
        return np.isin(self.ids, np.concatenate(groups)) if groups else np.zeros(len(self.ids), bool)

    def rows(self, rows: Ints | Flags | slice) -> "Record":
        tables = (self.alerting[rows], self.value[rows], self.run[rows])
        ends = (self.earlier[rows], self.now[rows])
        return Record(self.ids[rows], self.series.rows(rows), *tables, self.marks, *ends, self.chances)


def _oldest(run: RunIndexes, marks: Sequence[Mark]) -> Position | None:
    index = int(run.min(where=run != NO_RUN, initial=len(marks)))
    return marks[index].position if index < len(marks) else None
