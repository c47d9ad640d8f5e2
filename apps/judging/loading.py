"""Loads the inputs of a replay: runs with their values, the rules, and people's decisions."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

import numpy as np
from django.db.models import QuerySet

from apps.alerts.evidence import regressed_series
from apps.alerts.models import ADOPTED, Alert, AlertKind
from apps.analysis.inventory import Inventory, keys_of_ids
from apps.analysis.models import Pin
from apps.detection import inputs
from apps.detection.inputs import Decisions, Mark, Outcome, Rules, Triage
from apps.detection.order import END, Position
from apps.judging.models import History
from apps.results.models import Run, runs_from
from apps.results.values import own_values, unpack
from apps.stats.samples import Ints, Sample, SeriesKey
from apps.stats.sides import levels_of

# The most runs, and about the most values, that are held in memory at once.
MAX_RUNS, MAX_VALUES = 200, 50_000


class RunRow(NamedTuple):
    """What judging needs to know of a run, beside its values."""

    id: int
    place: str
    configuration_id: int
    configuration__tags: dict[str, str]
    layout_id: int
    layout__series_ids: bytes
    excluded: bool
    started_at: datetime
    commit: str
    upload__received_at: datetime
    # Null for a run that has never been judged.
    judgement__run: int | None


@dataclass(frozen=True)
class Batch:
    rows: Sequence[RunRow]
    runs: Sequence[inputs.Run]
    # Whether no other run follows.
    is_last: bool


def next_batch(runs: QuerySet[Run]) -> Batch:
    rows: list[RunRow] = []
    values = 0
    for row in map(RunRow._make, runs.values_list(*RunRow._fields)[: MAX_RUNS + 1]):
        if len(rows) == MAX_RUNS or values >= MAX_VALUES:
            return Batch(rows, _with_values(rows), is_last=False)
        rows.append(row)
        values += len(unpack(row.layout__series_ids))
    return Batch(rows, _with_values(rows), is_last=True)


def _with_values(rows: Sequence[RunRow]) -> list[inputs.Run]:
    layouts = {row.id: unpack(row.layout__series_ids) for row in rows}
    levels = levels_of(Sample(*own_values(layouts)))
    ends = np.cumsum([len(series) for series in layouts.values()]).tolist()
    return [
        inputs.Run(
            position=Position(row.place, row.id),
            configuration=row.configuration_id,
            tags=row.configuration__tags,
            series=layouts[row.id].astype(np.intp),
            values=levels[end - len(layouts[row.id]) : end],
            counted=not row.excluded,
            received_at=row.upload__received_at,
        )
        for row, end in zip(rows, ends, strict=True)
    ]


def rules_for(inventory: Inventory, series: Iterable[Ints]) -> Rules:
    ids = np.unique(np.concatenate([np.empty(0, np.intp), *series])).tolist()
    silent = {name for name, metric in inventory.metrics.items() if not metric.alerts}
    return Rules.of(keys_of_ids(inventory.project.id, ids), inventory.rules, silent)


def decisions_from(inventory: Inventory, history: History, start: Position) -> Decisions:
    """The pins of a history, and the triage that lies at or after a position."""
    branches = inventory.project.branches_of(history.branch)
    return Decisions(_pins(history, branches), _triage(inventory, history, start) if start < END else [])


def _pins(history: History, branches: Collection[str]) -> list[inputs.Pin]:
    """A pin whose run does not count is passed over for as long as that is so."""
    pins = Pin.objects.filter(run__track=history.track_id).order_by("id")
    columns = ("id", "run__place", "run", "run__configuration", "created_at", "replaced_at")
    return [
        inputs.Pin(id_, Mark(Position(place, run), configuration), made_at, replaced_at)
        for id_, place, run, configuration, made_at, replaced_at, branch, *apart in pins.values_list(
            *columns, "run__branch", "run__excluded", "run__study", "run__bisection"
        )
        if branch in branches and not any(apart)
    ]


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
