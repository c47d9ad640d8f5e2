"""Finds the alert that a late run's loss already has, so that it moves there and is not raised twice."""

from itertools import islice

import numpy as np

from apps.alerts.episodes import HALFWAY, RECENT_RUNS
from apps.alerts.holds import unpack_hold
from apps.alerts.models import Alert
from apps.alerts.situation import Situation, opened_at
from apps.analysis.records import DEPTH, read_record
from apps.results.values import Position
from apps.stats.outliers import level
from apps.stats.samples import Flags, SeriesKey, compact, latest_cells, relative_change

# Each takes a reading of its line, and a loss that lasted belongs to one of the very next.
MOST_TRIED = 3


def later_alert(situation: Situation, rows: Flags, cause: Position) -> Alert | None:
    """An alert that opened after the run, for the loss that these rows have had since `cause`."""
    position = situation.standing.record.position
    later = [one for one in situation.alerts if opened_at(one) > position and not one.retracted]
    nearest = sorted(later, key=opened_at)[:MOST_TRIED]
    return next((alert for alert in nearest if _continues(situation, rows, cause, alert)), None)


def _continues(situation: Situation, rows: Flags, cause: Position, alert: Alert) -> bool:
    record, run = situation.standing.record, alert.opened_by or alert.run
    ours = record.keys_of(rows)
    theirs: set[SeriesKey] = set(unpack_hold(alert.hold).keys)
    line = list(islice(situation.family.line(run.configuration_id, Position.of(run)), DEPTH + 1))
    ahead = read_record(run, line, record.rules, [{*ours, *theirs}])
    found = ahead.rows_of(ours)
    if record.position not in (mark.position for mark in ahead.runs) or (found < 0).any():
        return False
    between = ahead.since(record.position.after) & ahead.before(Position.of(alert.run))
    if theirs.isdisjoint(ours):
        # Only the rest of a sweep sent point by point, with nothing measured twice, has the same cause.
        measured = between[[row for row in ahead.rows_of([*ours, *theirs]) if row >= 0]]
        return run.configuration_id == situation.run.configuration_id and not measured.any()
    old = situation.standing.known_level(cause).sample.value[rows]
    new = record.sample.only(latest_cells(record.since(cause), RECENT_RUNS)).value[rows]
    full = record.worse[rows] * relative_change(level(old), level(new))
    values = compact(ahead.sample.value[found], between[found])
    losses = np.column_stack(
        [record.worse[rows] * relative_change(level(old), column) for column in values.T]
    )
    back = np.nansum(losses - HALFWAY * full[:, None], axis=0) < 0
    return not (back[1:] & back[:-1]).any()
