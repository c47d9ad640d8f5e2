"""Reads all that judging one run takes, in a number of queries that its series do not change."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
from django.db.models import Q

from apps.alerts.episodes import ADOPTED, Episode, Pinned, Standing
from apps.alerts.holds import unpack_hold
from apps.alerts.models import Alert, AlertKind
from apps.alerts.models.alert import MARKS
from apps.analysis.inventory import Inventory
from apps.analysis.lines import Family
from apps.analysis.models import Pin
from apps.analysis.pins import pin_for
from apps.analysis.records import DEPTH, Record, read_record
from apps.results.models import Run
from apps.results.values import Position, Segment, latest_values
from apps.stats.samples import Flags


@dataclass(frozen=True)
class Situation:
    run: Run
    inventory: Inventory
    family: Family
    standing: Standing
    # The track's alerts that had not ended before the run, on its line or not, and those that open later.
    alerts: Sequence[Alert]

    @property
    def alerting(self) -> Flags:
        """The record's rows whose metric may raise an alert."""
        return np.array(
            [self.inventory.metrics[key.metric].alerts for key in self.standing.record.keys], bool
        )


def counts(run: Run) -> bool:
    """Whether a run may join a baseline and raise an alert."""
    return not run.excluded and run.branch in run.project.main_branches


def opened_at(alert: Alert) -> Position:
    return Position.of(alert.opened_by or alert.run)


def read_situation(run: Run, inventory: Inventory) -> Situation:
    position, family = Position.of(run), Family.of(run.track_id, run.project.main_branches)
    line = list(family.line(run.configuration_id, position))
    not_ended = Q(closed_by=None) | Q(closed_by__started_at__gte=run.started_at)
    alerts = _alerts(run, not_ended)
    holds = [(alert, unpack_hold(alert.hold)) for alert in _bearing(alerts, line, position)]
    record = read_record(run, line[: DEPTH + 1], inventory.rules, [hold.keys for _, hold in holds])
    pin = pin_for(run)
    ended = _bearing(_ended(run, record, pin), line, position)
    holds += [(alert, unpack_hold(alert.hold)) for alert in ended]
    episodes = sorted((Episode(alert, hold, record) for alert, hold in holds), key=lambda one: one.cause)
    pinned = _pinned(pin, family, record, run) if pin else None
    standing = Standing(record, [one for one in episodes if len(one.rows)], pinned)
    return Situation(run, inventory, family, standing, alerts)


def _alerts(run: Run, condition: Q) -> list[Alert]:
    """With the runs that mark their lives, in one more query: five joins would cost more to compile."""
    of_track = Alert.objects.filter(condition, track=run.track_id, kind=AlertKind.REGRESSION)
    alerts = list(of_track.defer("evidence").order_by("id"))
    marks = [
        (alert, mark, id_) for alert in alerts for mark in MARKS if (id_ := getattr(alert, f"{mark}_id"))
    ]
    runs = Run.objects.in_bulk({id_ for _, _, id_ in marks})
    for alert, mark, id_ in marks:
        setattr(alert, mark, runs[id_])
    return alerts


def _ended(run: Run, record: Record, pin: Pin | None) -> list[Alert]:
    """Those that ended within the record, and losses against the pin that were accepted at any time."""
    relevant = Q(closed_by__started_at__gte=record.runs[0].position.started_at)
    if pin:
        relevant |= Q(pin=pin, state__in=ADOPTED)
    return _alerts(run, relevant & Q(closed_by__started_at__lt=run.started_at))


def _bearing(alerts: Sequence[Alert], line: Sequence[Segment], position: Position) -> list[Alert]:
    """Those that opened before a place, and whose cause lies on its line."""
    ends = {segment.configuration_id: segment.before or position for segment in line}
    return [
        alert
        for alert in alerts
        if opened_at(alert) < position
        and not alert.retracted
        and alert.run.configuration_id in ends
        and Position.of(alert.run) < ends[alert.run.configuration_id]
    ]


def _pinned(pin: Pin, family: Family, record: Record, run: Run) -> Pinned:
    line = list(islice(family.line(pin.run.configuration_id, Position.of(pin.run).after), DEPTH))
    branches, series_ids = run.project.main_branches, record.series_ids.tolist()
    (values,) = latest_values([line], 1, branches=branches, series_ids=series_ids)
    return Pinned(pin, record.align(values))
