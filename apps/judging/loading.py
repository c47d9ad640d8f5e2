"""Loads the inputs of a replay: runs with their values, the rules, and people's decisions."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

import numpy as np

from apps import sql
from apps.alerts.evidence import regressed_series
from apps.alerts.models import ADOPTED, Alert, AlertKind
from apps.analysis.inventory import Inventory, keys_of_ids
from apps.detection import inputs
from apps.detection.inputs import Decisions, Mark, Outcome, Rules, Triage
from apps.detection.order import END, Position
from apps.judging.models import History
from apps.results.models import runs_from
from apps.results.values import OF_A_HISTORY, own_values, unpack
from apps.stats.samples import Ints, Sample, SeriesKey
from apps.stats.sides import levels_of

# The most runs, and about the most values, that are held in memory at once.
MAX_RUNS, MAX_VALUES = 200, 50_000


class RunRow(NamedTuple):
    """What judging needs to know of a run, beside its values."""

    id: int
    place: str
    configuration_id: int
    tags: dict[str, str]
    series_ids: bytes
    excluded: bool
    started_at: datetime
    commit: str
    received_at: datetime
    judged_before: bool


class _PinRow(NamedTuple):
    id: int
    place: str
    run_id: int
    configuration_id: int
    created_at: datetime
    replaced_at: datetime | None


_RUN_ROWS = """
    SELECT r.id, r.place, r.configuration_id, c.tags, l.series_ids, r.excluded, r.started_at, r."commit",
        u.received_at, EXISTS (SELECT 1 FROM analysis_judgement j WHERE j.run_id = r.id)
    FROM results_run r
    JOIN results_configuration c ON c.id = r.configuration_id
    JOIN results_layout l ON l.id = r.layout_id
    JOIN results_upload u ON u.id = r.upload_id
"""
_NEXT_RUNS = f"""
    {_RUN_ROWS}
    WHERE r.track_id = %(track)s AND (r.place, r.id) >= (%(place)s, %(run)s)
        AND r.placed AND {OF_A_HISTORY}
    ORDER BY r.place, r.id LIMIT {MAX_RUNS + 1}
"""
# A pin whose run does not count is passed over for as long as that is so.
_PINS = f"""
    SELECT p.id, r.place, r.id, r.configuration_id, p.created_at, p.replaced_at
    FROM analysis_pin p JOIN results_run r ON r.id = p.run_id
    WHERE r.track_id = %(track)s AND NOT r.excluded AND {OF_A_HISTORY} ORDER BY p.id
"""


@dataclass(frozen=True)
class Batch:
    rows: Sequence[RunRow]
    runs: Sequence[inputs.Run]
    # Whether no other run follows.
    is_last: bool


def run_alone(run_id: int) -> tuple[RunRow, inputs.Run]:
    rows = sql.select(RunRow, f"{_RUN_ROWS} WHERE r.id = %(run)s", run=run_id)
    return rows[0], _with_values(rows)[0]


def next_batch(history: History, start: Position) -> Batch:
    rows: list[RunRow] = []
    values = 0
    for row in sql.select(RunRow, _NEXT_RUNS, **_naming(history), place=start.place, run=start.run_id):
        if len(rows) == MAX_RUNS or values >= MAX_VALUES:
            return Batch(rows, _with_values(rows), is_last=False)
        rows.append(row)
        values += len(unpack(row.series_ids))
    return Batch(rows, _with_values(rows), is_last=True)


def _with_values(rows: Sequence[RunRow]) -> list[inputs.Run]:
    layouts = {row.id: unpack(row.series_ids) for row in rows}
    levels = levels_of(Sample(*own_values(layouts)))
    ends = np.cumsum([len(series) for series in layouts.values()]).tolist()
    return [
        inputs.Run(
            position=Position(row.place, row.id),
            configuration=row.configuration_id,
            tags=row.tags,
            series=layouts[row.id].astype(np.intp),
            values=levels[end - len(layouts[row.id]) : end],
            counted=not row.excluded,
            received_at=row.received_at,
        )
        for row, end in zip(rows, ends, strict=True)
    ]


def rules_for(inventory: Inventory, series: Iterable[Ints]) -> Rules:
    ids = np.unique(np.concatenate([np.empty(0, np.intp), *series])).tolist()
    silent = {name for name, metric in inventory.metrics.items() if not metric.alerts}
    return Rules.of(keys_of_ids(inventory.project.id, ids), inventory.rules, silent)


def decisions_from(inventory: Inventory, history: History, start: Position) -> Decisions:
    """The pins of a history, and the triage that lies at or after a position."""
    pins = [
        inputs.Pin(id_, Mark(Position(place, run), configuration), made_at, replaced_at)
        for id_, place, run, configuration, made_at, replaced_at in sql.select(
            _PinRow, _PINS, **_naming(history)
        )
    ]
    return Decisions(pins, _triage(inventory, history, start) if start < END else [])


def _naming(history: History) -> dict[str, object]:
    """The parameters that choose a history's runs."""
    return {"track": history.track_id, "branches": history.track.project.branches_of(history.branch)}


def _triage(inventory: Inventory, history: History, start: Position) -> list[Triage]:
    decided = Alert.objects.filter(
        runs_from(start, "closed_by__"),
        track=history.track_id,
        branch=history.branch,
        kind=AlertKind.REGRESSION,
        state__in=ADOPTED,
        recovered_by=None,
    )
    alerts = Alert.objects.select_related("run", "previous_run", "closed_by")
    if not (ids := list(decided.values_list("id", flat=True))):
        return []
    series = {key: id_ for id_, key in inventory.series(None, None).items()}
    return [_decision(alert, series) for alert in alerts.filter(id__in=ids)]


def _decision(alert: Alert, series: Mapping[SeriesKey, int]) -> Triage:
    ids = [series[key] for key in regressed_series(alert.evidence) if key in series]
    return Triage(
        alert=alert.id,
        outcome=Outcome(alert.state),
        after=Position.of(alert.closed_by or alert.run),
        series=np.array(ids, np.intp),
        cause=Mark(Position.of(alert.run), alert.run.configuration_id),
        last_good=Position.of(alert.previous_run) if alert.previous_run else None,
        pin=alert.pin_id,
    )
