"""Reads each series' latest values, at a cost that does not grow with history."""

import json
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from django.db import connection
from numpy.typing import NDArray

from apps import sql
from apps.detection.order import END, START, Position, Segment
from apps.results.models import Run

Ids = NDArray[np.int32]
Floats = NDArray[np.float64]
SERIES_ID = np.dtype("<i4")
NO_RUN = 0


@dataclass(frozen=True)
class Values:
    """A row for each series, by rising id. A row's values are oldest first and end in the last column.

    Runs are counted per series, so one column may hold different runs. Cells before a row's first value
    are NO_RUN in `run_ids` and NaN elsewhere. NaN in `stddev`, `resolution` or `n` also stands for null.
    """

    series_ids: Ids
    run_ids: Ids
    value: Floats
    stddev: Floats
    resolution: Floats
    n: Floats


def latest_values(
    lines: Sequence[Sequence[Segment]],
    depth: int,
    *,
    branches: Collection[str] | None,
    series_ids: Collection[int] | None = None,
    commit: str | None = None,
    study_id: int | None = None,
) -> list[Values]:
    """For each line, the latest `depth` values of each series that it holds. Excluded runs are left out.

    `branches`, `commit` and `series_ids` narrow the reading; None takes all. The runs are those of one
    study, or by default those that are `IN_HISTORY`.
    """
    wanted = None if series_ids is None else np.fromiter(series_ids, np.int32, len(series_ids))
    layouts, share = _holding(_layouts({one.configuration_id for line in lines for one in line}), wanted)
    scans = [
        Scan(number, layout_id, ids, segment)
        for number, line in enumerate(lines)
        for segment in line
        for layout_id, ids in layouts[segment.configuration_id]
    ]
    runs: list[list[tuple[int, Ids]]] = [[] for _ in lines]
    for scan, run_id, _ in scan_runs(scans, depth, branches, commit, study_id):
        runs[scans[scan].line].append((run_id, scans[scan].series_ids))
    return _fill([_place(of_line, depth) for of_line in runs], share)


class LineRun(NamedTuple):
    position: Position
    configuration_id: int
    layout_id: int


@dataclass(frozen=True)
class LatestRuns:
    """As `Values`, without the values."""

    series_ids: Ids
    run_ids: Ids
    # Those behind `run_ids`, oldest first.
    runs: list[LineRun]
    # The series of each layout, by configuration.
    layouts: Mapping[int, Mapping[int, Ids]]


def latest_runs(
    line: Sequence[Segment], depth: int, branches: Collection[str], series_ids: NDArray[np.intp]
) -> LatestRuns:
    """The runs that hold each series' latest values, of those that have their place in a history."""
    layouts = _layouts({segment.configuration_id for segment in line})
    holding, _ = _holding(layouts, series_ids.astype(np.int32))
    scans = [Scan(0, *layout, segment) for segment in line for layout in holding[segment.configuration_id]]
    found = scan_runs(scans, depth, branches, None, None, only_placed=True)
    held, run_ids = _place([(run_id, scans[scan].series_ids) for scan, run_id, _ in found], depth)
    used = set(np.unique(run_ids[:: 1 if len(scans) > 1 else max(len(held), 1)]).tolist())
    runs = [
        LineRun(Position(place, run_id), scans[scan].segment.configuration_id, scans[scan].layout_id)
        for scan, run_id, place in reversed(found)
        if run_id in used
    ]
    return LatestRuns(held, run_ids, runs, layouts)


def own_values(layouts: Mapping[int, Ids]) -> tuple[Floats, Floats, Floats, Floats]:
    """Value, stddev, resolution and n of some runs' series, each as one column, run after run."""
    series_ids = np.concatenate([np.empty(0, np.int32), *layouts.values()])
    run_ids = np.repeat(np.array(list(layouts), np.int32), [len(ids) for ids in layouts.values()])
    (found,) = _fill([(series_ids, run_ids[:, None])])
    return found.value, found.stddev, found.resolution, found.n


def run_values(run_ids: Sequence[int]) -> list[Values]:
    """Each run's own values, as one column."""
    packed = dict(Run.objects.filter(id__in=run_ids).values_list("id", "layout__series_ids"))
    return _fill([_place([(run_id, unpack(packed[run_id]))], 1) for run_id in run_ids])


def unpack(series_ids: bytes | memoryview) -> Ids:
    return np.frombuffer(series_ids, SERIES_ID)


class Scan(NamedTuple):
    line: int
    layout_id: int
    series_ids: Ids
    segment: Segment


def _layouts(configuration_ids: set[int]) -> dict[int, dict[int, Ids]]:
    """The series of each layout, by configuration."""
    found: dict[int, dict[int, Ids]] = defaultdict(dict)
    for configuration_id, layout_id, packed in sql.rows(
        "SELECT configuration_id, id, series_ids FROM results_layout WHERE configuration_id IN %(ids)s",
        ids=configuration_ids,
    ):
        found[configuration_id][layout_id] = unpack(packed)
    return found


def _holding(
    layouts: Mapping[int, Mapping[int, Ids]], wanted: Ids | None
) -> tuple[dict[int, list[tuple[int, Ids]]], float]:
    """Each configuration's layouts that hold a wanted series, with those series; and their share of all."""
    found = defaultdict(list)
    kept = held = 0
    # Most configurations measure the same series.
    known: dict[bytes, Ids] = {}
    for configuration_id, of_configuration in layouts.items():
        for layout_id, every in of_configuration.items():
            if (ids := known.get(every.tobytes())) is None:
                ids = known[every.tobytes()] = every if wanted is None else every[np.isin(every, wanted)]
            if len(ids):
                found[configuration_id].append((layout_id, ids))
                kept, held = kept + len(ids), held + len(every)
    return found, kept / max(held, 1)


# Each scan walks the index of its layout backwards and stops after `depth` runs.
_LATEST = """
    SELECT r.id, r.place FROM results_run r
    WHERE r.layout_id = scan.layout AND (r.place, r.id) < (scan.at, scan.run)
        AND (r.place, r.id) >= (scan.since_at, scan.since_run) AND NOT r.excluded AND {only}
    ORDER BY r.place DESC, r.id DESC LIMIT %(depth)s
"""
_LATEST_RUNS = {
    "postgresql": f"""
        SELECT scan.number, latest.id, latest.place
        FROM json_to_recordset(%(scans)s::json)
            AS scan(number int, layout bigint, at text, run int, since_at text, since_run int),
        LATERAL ({_LATEST}) latest ORDER BY latest.place DESC, latest.id DESC
    """,
    "sqlite": f"""
        SELECT scan.number, latest.id, latest.place FROM (
            SELECT json_extract(value, '$.number') AS number, json_extract(value, '$.layout') AS layout,
                json_extract(value, '$.at') AS at, json_extract(value, '$.run') AS run,
                json_extract(value, '$.since_at') AS since_at, json_extract(value, '$.since_run') AS since_run
            FROM json_each(%(scans)s)
        ) scan CROSS JOIN results_run latest ON latest.id IN (SELECT id FROM ({_LATEST}))
        ORDER BY latest.place DESC, latest.id DESC
    """,
}


def runs_that_count(study_id: int | None, branches: Collection[str] | None) -> str:
    """The condition on the run `r` in SQL. It takes the parameters `study` and `branches`."""
    only = "r.study_id IS NULL AND r.bisection_id IS NULL" if study_id is None else "r.study_id = %(study)s"
    return only if branches is None else f"{only} AND r.branch IN %(branches)s"


OF_A_HISTORY = runs_that_count(study_id=None, branches=())


def scan_runs(
    scans: list[Scan],
    depth: int,
    branches: Collection[str] | None,
    commit: str | None,
    study_id: int | None,
    only_placed: bool = False,
) -> list[tuple[int, int, str]]:
    """(scan's index, run id, place) of each scan's latest runs, newest first."""
    if not scans:
        return []
    table = [
        {"number": number, "layout": scan.layout_id}
        | _bound("", scan.segment.before or END)
        | _bound("since_", scan.segment.since or START)
        for number, scan in enumerate(scans)
    ]
    only = runs_that_count(study_id, branches)
    if only_placed:
        only += " AND r.placed"
    if commit is not None:
        only += ' AND r."commit" = %(commit)s'
    query = _LATEST_RUNS[connection.vendor].format(only=only)
    return sql.rows(
        query, scans=json.dumps(table), depth=depth, study=study_id, branches=branches, commit=commit
    )


def _bound(prefix: str, position: Position) -> dict[str, object]:
    return {f"{prefix}at": position.place, f"{prefix}run": position.run_id}


def _place(newest_first: list[tuple[int, Ids]], depth: int) -> tuple[Ids, Ids]:
    """The series that the runs hold, and the run behind each of their latest values."""
    if not newest_first:
        return np.empty(0, np.int32), np.empty((0, 0), np.int32)
    distinct = {id(ids): ids for _, ids in newest_first}
    series_ids = np.unique(np.concatenate(list(distinct.values())))
    rows_of = {key: np.searchsorted(series_ids, ids) for key, ids in distinct.items()}
    width = min(depth, len(newest_first))
    if len(distinct) == 1:
        latest = np.array([run_id for run_id, _ in newest_first[:width]], np.int32)
        return series_ids, np.tile(latest[::-1], (len(series_ids), 1))
    run_ids = np.full((len(series_ids), width), NO_RUN, np.int32)
    free = np.full(len(series_ids), width)
    for run_id, ids in newest_first:
        rows = rows_of[id(ids)]
        rows = rows[free[rows] > 0]
        free[rows] -= 1
        run_ids[rows, free[rows]] = run_id
    return series_ids, run_ids[:, free.min() :]


def _fill(placed: list[tuple[Ids, Ids]], share: float = 1.0) -> list[Values]:
    """`share` is the part of their runs' series that the placed ones are."""
    runs = np.unique(np.concatenate([[NO_RUN], *(np.unique(run_ids) for _, run_ids in placed)]))[1:]
    series = np.unique(np.concatenate([ids for ids, _ in placed])).tolist() if share < 1 and placed else None
    table = _measurements(runs.tolist(), series, share)
    keys = table["run"].astype(np.int64) << 32 | table["series"]
    order = np.argsort(keys, kind="stable")
    # One more row, of NaN, for the cells that have no value.
    keys = np.append(keys[order], -1)
    columns = [np.append(table[name][order], np.nan) for name in ("value", "stddev", "resolution", "n")]
    del table, order
    filled = []
    for series_ids, run_ids in placed:
        # Column by column, the keys that are sought mostly rise, which makes the search quick.
        sought = (run_ids.astype(np.int64) << 32 | series_ids[:, None]).T
        at = np.searchsorted(keys[:-1], sought)
        at[keys[at] != sought] = -1
        at = np.ascontiguousarray(at.T)
        filled.append(Values(series_ids, run_ids, *(column[at] for column in columns)))
    return filled


# Looking a series up in a run costs about as much as reading past this many of its measurements.
_LOOKUP_COST = 8
_MEASUREMENT = np.dtype(
    [("run", "i4"), ("series", "i4"), *((name, "f8") for name in ("value", "stddev", "resolution", "n"))]
)
# PostgreSQL sends each run's columns as packed numbers, for about half the CPU of reading them as rows. The
# last holds the spreads of only the measurements that have any.
_PACKED = """
    SELECT run_id, string_agg(int4send(series_id), ''), string_agg(float8send(value), ''),
        string_agg(boolsend(spread), ''),
        string_agg(
            float8send(coalesce(stddev, 'NaN')) || float8send(coalesce(resolution, 'NaN'))
                || float8send(coalesce(n::float8, 'NaN')),
            ''
        ) FILTER (WHERE spread)
    FROM results_measurement,
        LATERAL (SELECT stddev IS NOT NULL OR resolution IS NOT NULL OR n IS DISTINCT FROM 1) AS has (spread)
    WHERE {where} GROUP BY run_id
"""
_ROWS = "SELECT run_id, series_id, value, stddev, resolution, n FROM results_measurement WHERE {where}"


def _measurements(run_ids: list[int], series_ids: list[int] | None, share: float) -> NDArray[np.void]:
    if not run_ids or series_ids == []:
        return np.empty(0, _MEASUREMENT)
    where, first, last = "run_id IN %(runs)s", min(series_ids or [0]), max(series_ids or [0])
    if series_ids:
        # Series are created a run at a time, so a page of them is mostly one range of the index.
        where += " AND series_id BETWEEN %(first)s AND %(last)s"
        dense = max(share, len(series_ids) / (last - first + 1)) * _LOOKUP_COST > 1
        # Adding zero keeps the planner from probing the index once for each series of each run.
        where += f" AND series_id{' + 0' if dense else ''} IN %(series)s"
    packed = connection.vendor == "postgresql"
    query = (_PACKED if packed else _ROWS).format(where=where)
    with sql.execute(query, runs=run_ids, series=series_ids, first=first, last=last) as cursor:
        return _unpacked(cursor.fetchall()) if packed else np.fromiter(cursor, _MEASUREMENT)


def _unpacked(runs: Sequence[tuple[int, bytes, bytes, bytes, bytes | None]]) -> NDArray[np.void]:
    if not runs:
        return np.empty(0, _MEASUREMENT)
    run_ids, *columns = zip(*runs, strict=True)
    series, value, has_spread, spreads = (b"".join(filter(None, column)) for column in columns)
    table = np.empty(len(has_spread), _MEASUREMENT)
    table["run"] = np.repeat(run_ids, [len(run[3]) for run in runs])
    table["series"], table["value"] = np.frombuffer(series, ">i4"), np.frombuffer(value, ">f8")
    given = np.frombuffer(spreads, ">f8").reshape(-1, 3).T
    for name, usual, column in zip(("stddev", "resolution", "n"), (np.nan, np.nan, 1), given, strict=True):
        table[name] = usual
        table[name][np.frombuffer(has_spread, bool)] = column
    return table
