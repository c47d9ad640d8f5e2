"""An alert in one line: its worst point, its title and its severity."""

from dataclasses import asdict

from apps.alerts import reads
from apps.alerts.models import Alert, Onset, Severity
from apps.analysis.answers.pair import PairPoint, PairWorkload
from apps.analysis.inventory import Inventory
from apps.analysis.sentences import extreme_point, worst_first
from apps.analysis.wording import change_list, number, size_of

# From these sizes on, in percent.
SEVERITIES = ((15.0, Severity.CRITICAL), (5.0, Severity.MAJOR), (0.0, Severity.MINOR))
# A loss at one concurrency counts for this much of a loss over the whole sweep.
POINT_WEIGHT = 0.5


def write_headline(alert: Alert, inventory: Inventory) -> None:
    """Set it from the alert's evidence, without saving."""
    pair = reads.pair_of(alert, inventory)
    if not pair or not pair.worst:
        return
    workload = worst_first(pair.workloads)[0]
    point = extreme_point(workload)
    alert.worst, alert.change_pct = asdict(pair.worst), workload.change_pct
    alert.severity = _severity(workload, point)
    cause = f" with {change_list(pair.changed)}" if pair.changed else ""
    alert.title = f"{workload.workload} {workload.metric} {_movement(alert, workload, point)}{cause}"


def _movement(alert: Alert, workload: PairWorkload, point: PairPoint) -> str:
    rose = point.candidate > point.baseline
    verb = ("drifted down", "drifted up")[rose] if alert.onset == Onset.DRIFT else ("fell", "rose")[rose]
    if point.change_pct is None:
        size = f"from {number(point.baseline)} to {number(point.candidate)}"
    else:
        size = size_of(point.change_pct)
    where = "" if point.concurrency is None else f" at concurrency {point.concurrency}"
    overall = workload.change_pct
    if len(workload.points) > 1 and overall and (overall > 0) == rose:
        return f"{verb} {size_of(overall)} ({size}{where})"
    return f"{verb} {size}{where}"


def _severity(workload: PairWorkload, point: PairPoint) -> Severity:
    """A rise from zero has no size, and counts as major."""
    if workload.change_pct is None or point.change_pct is None:
        return Severity.MAJOR
    size = max(abs(workload.change_pct), POINT_WEIGHT * abs(point.change_pct))
    return next(severity for least, severity in SEVERITIES if size >= least)
