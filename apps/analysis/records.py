"""What a run is judged on: its own values, after the latest earlier values of its line."""

from bisect import bisect_left
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from apps.analysis.inventory import keys_by_id
from apps.results.models import Layout, Run, Series
from apps.results.values import NO_RUN, Position, Segment, Values, latest_values, run_values, unpack
from apps.stats.samples import Flags, Floats, Ints, Rule, Sample, SeriesKey, rule_columns

# The most earlier values of a series that judging reads.
DEPTH = 100
# A run of a few series borrows others of its configuration up to this many, to learn their noise.
ENOUGH_SERIES = 40
# Ids in one query: below every database's limit.
BATCH = 30_000


class Mark(NamedTuple):
    """What is known of a run in a record."""

    position: Position
    configuration_id: int
    verdict: str


@dataclass(frozen=True)
class Record:
    """A row for each series, in the order of their names. The last column is the run being judged."""

    keys: Sequence[SeriesKey]
    series_ids: Ints
    rules: Mapping[str, Rule]
    sample: Sample
    # For each cell, the index in `runs` of its run; NaN for an empty cell.
    place: Floats
    runs: Sequence[Mark]
    # How many windows the whole configuration has, however few of them this run holds.
    chances: int

    @property
    def position(self) -> Position:
        return self.runs[-1].position

    @property
    def measured(self) -> Flags:
        """The rows that the run itself holds."""
        return np.asarray(~np.isnan(self.place[:, -1]))

    @cached_property
    def worse(self) -> Floats:
        return rule_columns(self.keys, self.rules)[0]

    @cached_property
    def min_effect(self) -> Floats:
        return rule_columns(self.keys, self.rules)[1]

    @cached_property
    def sweep(self) -> Ints:
        """A rising number for each row's sweep."""
        numbers: dict[tuple[str, str], int] = {}
        return np.array([numbers.setdefault(key[:2], len(numbers)) for key in self.keys], np.intp)

    def before(self, position: Position) -> Flags:
        return self.place < self.index(position)

    def since(self, position: Position) -> Flags:
        return self.place >= self.index(position)

    def index(self, position: Position) -> int:
        return bisect_left(self.runs, position, key=lambda mark: mark.position)

    def rows_of(self, keys: Iterable[SeriesKey]) -> Ints:
        """-1 for a key that it lacks."""
        return np.array([self._rows.get(key, -1) for key in keys], np.intp)

    def keys_of(self, rows: Ints | Flags) -> list[SeriesKey]:
        return [self.keys[row] for row in np.arange(len(self.keys))[rows].tolist()]

    def align(self, values: Values) -> Sample:
        """Other values of its series, in its order of rows."""
        return _align(self.series_ids, values)[0]

    @cached_property
    def _rows(self) -> dict[SeriesKey, int]:
        return {key: row for row, key in enumerate(self.keys)}


def read_record(
    run: Run, line: Sequence[Segment], rules: Mapping[str, Rule], watched: Collection[Collection[SeriesKey]]
) -> Record:
    """A `watched` group of series is read whole if the run holds any of them."""
    (own,) = run_values([run.id])
    layouts = Layout.objects.filter(configuration_id__in=[segment.configuration_id for segment in line[:2]])
    known = np.unique(np.concatenate([unpack(ids) for ids in layouts.values_list("series_ids", flat=True)]))
    names = series_keys(run.project_id, known.tolist())
    ids = _wanted(own.series_ids.tolist(), names, watched)
    (earlier,) = latest_values([line], DEPTH, branches=run.project.main_branches, series_ids=ids.tolist())
    (old, old_runs), (new, new_runs) = _align(ids, earlier), _align(ids, own)
    run_ids = np.hstack([old_runs, new_runs])
    runs = [*_marks(old_runs), Mark(Position.of(run), run.configuration_id, run.verdict)]
    return Record(
        keys=[names[id_] for id_ in ids.tolist()],
        series_ids=ids,
        rules=rules,
        sample=Sample(*map(np.hstack, zip(old, new, strict=True))),
        place=_places(run_ids, runs),
        runs=runs,
        chances=_windows([key for key in names.values() if rules[key.metric].worse]),
    )


def series_keys(project_id: int, ids: Collection[int]) -> dict[int, SeriesKey]:
    # Series are created a run at a time, so a range holds few others, and needs no long list in the query.
    near = Series.objects.filter(metric__project=project_id, id__range=(min(ids), max(ids)))
    wanted = set(ids)
    return {id_: key for id_, key in keys_by_id(near).items() if id_ in wanted}


def _wanted(
    own: list[int], names: Mapping[int, SeriesKey], watched: Collection[Collection[SeriesKey]]
) -> Ints:
    """The run's series, those watched with them, and enough peers: those of the same sweeps first."""
    measured = {names[id_] for id_ in own}
    chosen = measured.union(*(group for group in watched if not measured.isdisjoint(group)))
    sweeps, metrics = {key[:2] for key in measured}, {key.metric for key in measured}
    peers = [key for key in names.values() if key.metric in metrics and key not in chosen]
    peers.sort(key=lambda key: (key[:2] not in sweeps, key.order))
    chosen.update(peers[: max(ENOUGH_SERIES - len(chosen), 0)])
    return np.array(
        sorted((id_ for id_, key in names.items() if key in chosen), key=lambda i: names[i].order)
    )


def _align(ids: Ints, values: Values) -> tuple[Sample, Ints]:
    """The values of those series, and their runs."""
    width = max(values.value.shape[1], 1)
    sample, run_ids = Sample.of(np.full((len(ids), width), np.nan)), np.full((len(ids), width), NO_RUN)
    _, rows, found = np.intersect1d(ids, values.series_ids, return_indices=True)
    if not len(rows):
        return sample, run_ids
    run_ids[rows] = values.run_ids[found]
    stored = Sample(values.value, values.stddev, values.resolution, values.n)
    return sample.overlaid(rows, stored.rows(found)), run_ids


def _marks(run_ids: Ints) -> list[Mark]:
    ids = np.unique(run_ids[run_ids != NO_RUN]).tolist()
    return sorted(
        Mark(Position(started_at, id_), configuration_id, verdict)
        for start in range(0, len(ids), BATCH)
        for started_at, id_, configuration_id, verdict in Run.objects.filter(
            id__in=ids[start : start + BATCH]
        ).values_list("started_at", "id", "configuration_id", "verdict")
    )


def _places(run_ids: Ints, runs: Sequence[Mark]) -> Floats:
    of_run = {mark.position.run_id: index for index, mark in enumerate(runs)}
    distinct, cells = np.unique(run_ids, return_inverse=True)
    return np.array([of_run.get(id_, np.nan) for id_ in distinct.tolist()], float)[cells].reshape(
        run_ids.shape
    )


def _windows(keys: Collection[SeriesKey]) -> int:
    return 2 * len(keys) - len({key[:2] for key in keys})
