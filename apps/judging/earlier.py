"""Loads what a history's runs before some position have left behind: configurations, values and losses."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from django.db.models import Exists, OuterRef, Q

from apps import sql
from apps.detection.family import CANDIDATES, Member
from apps.detection.inputs import Mark, Rules
from apps.detection.line import DEPTH, NO_RUN, Line, RunIndexes
from apps.detection.losses import Loss
from apps.detection.order import END, Position, Segment
from apps.judging.models import History, StoredLoss
from apps.judging.packing import hashed_traits, unpack_ending, unpack_loss, unpack_values
from apps.results.models import Layout, history_runs, runs_before
from apps.results.values import Ids, LatestRuns, LineRun, latest_runs, unpack
from apps.stats.samples import Floats, Ints
from apps.stats.sides import Levels, no_levels

# About how many packed values are read in one query.
VALUES_AT_ONCE = 250_000

_LINEAGES = f"""
    SELECT l.configuration_id, c.tags, l.first, l.parent, l.distant
    FROM judging_lineage l JOIN results_configuration c ON c.id = l.configuration_id
    WHERE l.history_id = %(history)s AND l.first < %(start)s {{only}} ORDER BY l.first DESC LIMIT {CANDIDATES}
"""
_UP_TO_CONFIGURATION = """
    AND l.first <= (
        SELECT first FROM judging_lineage WHERE history_id = %(history)s AND configuration_id = %(id)s
    )
"""


class _LineageRow(NamedTuple):
    configuration: int
    tags: dict[str, str]
    first: str
    parent: int | None
    distant: list[tuple[int, str]]


@dataclass
class StoredLosses:
    """A history's losses as they stood at a position."""

    history: History
    start: Position
    # Those that have been loaded, each with its row.
    rows: dict[Loss, StoredLoss] = field(default_factory=dict)
    _since: Position | None = None

    def since(self, position: Position) -> list[Loss]:
        """Those in force at or after a position, but for the ones that it has given before."""
        position = min(position, self.start)
        if (self._since and position >= self._since) or (
            self._since is None and self.history.last_loss < position.key
        ):
            return []
        rows = self.history.losses.filter(opened__lt=self.start.key)
        if self._since:
            rows = rows.filter(ended__gte=position.key, ended__lt=self._since.key, waives_pin=False)
        else:
            rows = rows.filter(Q(ended__gte=position.key) | Q(waives_pin=True))
        self._since = position
        found = {
            unpack_loss(
                bytes(row.packed), unpack_ending(row.ending) if row.ended < self.start.key else None
            ): row
            for row in rows.order_by("id")
        }
        self.rows |= found
        return list(found)


@dataclass
class StoredPast:
    """A `detection.replay.Earlier`."""

    history: History
    start: Position
    rules: Rules
    stored_losses: StoredLosses | None = None
    _members: dict[int, Member | None] = field(default_factory=dict)
    _latest: list[Member] | None = None

    def member(self, configuration: int) -> Member | None:
        if configuration not in self._members:
            self.latest_members()
        if configuration not in self._members and len(self.latest_members()) == CANDIDATES:
            # Its own ancestors are likely to be among those just before it.
            self._read(_UP_TO_CONFIGURATION, id=configuration)
        return self._members.setdefault(configuration, None)

    def latest_members(self, traits: Collection[str] | None = None) -> list[Member]:
        if traits is not None:
            patterns = {f"trait{number}": f"%{one}%" for number, one in enumerate(hashed_traits(traits))}
            alike = " OR ".join(f"l.traits LIKE %({name})s" for name in patterns) or "FALSE"
            return [one for one in self._read(f"AND ({alike})", **patterns) if one.traits & {*traits}]
        if self._latest is None:
            self._latest = self._read()
        return self._latest

    def losses(self, since: Position) -> Sequence[Loss]:
        return self.stored_losses.since(since) if self.stored_losses else ()

    def line(self, member: Member, segments: Sequence[Segment]) -> Line:
        branches = self.history.track.project.branches_of(self.history.branch)
        bounded = [Segment(one.configuration_id, min(one.before or END, self.start)) for one in segments]
        held = latest_runs(bounded, DEPTH, branches, self.rules.ids)
        value, run, latest = self._values(held)
        marks = [Mark(one.position, one.configuration_id) for one in held.runs]
        known = self._known(bounded[0], held.layouts[member.configuration])
        return Line(segments, member.distant, value, run, marks, latest, known)

    def _values(self, held: LatestRuns) -> tuple[Floats, RunIndexes, Levels]:
        """Put each run's values into the cells that are its own."""
        size, width = len(self.rules.ids), held.run_ids.shape[1]
        value, run = np.full((size, width), np.nan), np.full((size, width), NO_RUN, np.int32)
        ids = np.array([0, *(one.position.run_id for one in held.runs)], np.int32)
        by_id, lined = np.argsort(ids).astype(np.int32), self.rules.rows_of(held.series_ids.astype(np.intp))
        # An empty cell's id is 0, which comes first and so gives NO_RUN.
        run[lined] = by_id[np.searchsorted(ids[by_id], held.run_ids)] - 1
        layouts = {id_: series for of_one in held.layouts.values() for id_, series in of_one.items()}
        latest = no_levels(size)
        for series, packed in _runs_by_series(held.runs, layouts):
            cells, rows = self._rows_in_line(series)
            table = np.array([np.frombuffer(values, "<f8") for values, _ in packed.values()])
            in_table = np.full(len(ids), NO_RUN, np.int32)
            in_table[list(packed)] = range(len(packed))
            source = in_table[run[rows]]
            row, column = np.nonzero(source != NO_RUN)
            value[rows[row], column] = table[source[row, column], cells[row]]
            last = source[:, -1] != NO_RUN
            latest[rows[last]] = unpack_values(*packed[max(packed)])[cells[last]]
        return value, run, latest

    def _rows_in_line(self, series: Ids) -> tuple[Ints, Ints]:
        """Which of a layout's series the rules have, and the row of each."""
        cells = np.flatnonzero(np.isin(series, self.rules.ids))
        return cells, self.rules.rows_of(series[cells].astype(np.intp))

    def _known(self, own: Segment, layouts: Mapping[int, Ids]) -> Ints:
        """The series that a configuration had measured."""
        if len(layouts) > 1:
            runs = history_runs(self.history.track.project, self.history.branch, self.history.track_id)
            earlier = runs.filter(
                runs_before(own.before or END), layout=OuterRef("pk"), excluded=False, placed=True
            )
            used = Layout.objects.filter(Exists(earlier), configuration=own.configuration_id)
            layouts = {id_: unpack(ids) for id_, ids in used.values_list("id", "series_ids")}
        return np.unique(np.concatenate([np.empty(0, np.intp), *layouts.values()]))

    def _read(self, only: str = "", **values: object) -> list[Member]:
        """The latest members that meet a condition in SQL, oldest first."""
        query = _LINEAGES.format(only=only)
        rows = sql.select(_LineageRow, query, history=self.history.id, start=self.start.key, **values)
        members = [
            Member(
                id_,
                tags,
                Position.from_key(first),
                parent,
                [Segment(c, Position.from_key(at)) for c, at in far],
            )
            for id_, tags, first, parent, far in rows
        ]
        self._members |= {member.configuration: member for member in members}
        return members[::-1]


def _runs_by_series(
    runs: Sequence[LineRun], layouts: Mapping[int, Ids]
) -> Iterator[tuple[Ids, dict[int, tuple[bytes, bytes]]]]:
    """Some series, with the packed values of runs that measured just those, by each run's index."""
    size = min(max(VALUES_AT_ONCE // max(map(len, layouts.values()), default=1), 1), 10_000)
    for start in range(0, len(runs), size):
        some = runs[start : start + size]
        rows = sql.rows(
            'SELECT run_id, "values", spreads FROM judging_runvalues WHERE run_id IN %(runs)s',
            runs=[one.position.run_id for one in some],
        )
        packed = {id_: (values, spreads) for id_, values, spreads in rows}
        alike: dict[bytes, dict[int, tuple[bytes, bytes]]] = defaultdict(dict)
        for index, one in enumerate(some, start):
            alike[layouts[one.layout_id].tobytes()][index] = packed[one.position.run_id]
        yield from ((unpack(series), of_runs) for series, of_runs in alike.items())
