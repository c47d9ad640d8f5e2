"""An alert in one line: its worst point, its title and its severity."""

from dataclasses import asdict, replace

from apps.alerts.holds import unpack_evidence
from apps.alerts.models import Alert, Onset, Severity
from apps.alerts.reads import latest_suspect
from apps.analysis.answers.pair import PairPoint, PairWorkload, WorstPoint
from apps.analysis.inventory import Inventory
from apps.analysis.judgements import pair_between
from apps.analysis.sentences import extreme_point
from apps.analysis.wording import change_list, number, size_of
from apps.stats.comparison import leading_sweep, outcome_of

# From these sizes on, in percent.
SEVERITIES = ((15.0, Severity.CRITICAL), (5.0, Severity.MAJOR), (0.0, Severity.MINOR))
# A loss at one concurrency counts for this much of a loss over the whole sweep.
POINT_WEIGHT = 0.5


def write_headline(alert: Alert, inventory: Inventory) -> None:
    """Set it from the alert's evidence, without saving."""
    outcome = outcome_of(unpack_evidence(alert.evidence), inventory.rules)
    # Describing every sweep would fit a curve to each.
    leading = replace(outcome, sweeps=[leading_sweep(outcome, inventory.rules)])
    pair = pair_between(inventory, leading, alert.previous_run, latest_suspect(alert))
    (workload,) = pair.workloads
    point = extreme_point(workload)
    alert.worst = asdict(WorstPoint(workload.workload, workload.metric, point.concurrency, point.change_pct))
    alert.change_pct = workload.change_pct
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
        return f"{verb} {size}" if size_of(overall) == size else f"{verb} {size_of(overall)} ({size}{where})"
    return f"{verb} {size}{where}"


def _severity(workload: PairWorkload, point: PairPoint) -> Severity:
    """A rise from zero has no size, and counts as major."""
    if workload.change_pct is None or point.change_pct is None:
        return Severity.MAJOR
    size = max(abs(workload.change_pct), POINT_WEIGHT * abs(point.change_pct))
    return next(severity for least, severity in SEVERITIES if size >= least)
