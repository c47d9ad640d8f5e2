"""An alert in one line: its worst point, its title and its severity."""

from collections.abc import Mapping
from dataclasses import asdict
from functools import partial

from apps.alerts.evidence import unpack_evidence
from apps.alerts.models import Alert, Onset, Severity
from apps.alerts.reads import basis_of, latest_suspect
from apps.analysis.answers.pair import PairPoint, PairWorkload, WorstPoint
from apps.analysis.compare.pairing import build_pair
from apps.analysis.inventory import Inventory
from apps.analysis.judgements import compared_runs
from apps.analysis.text.sentences import extreme_point
from apps.analysis.text.settings import with_settings
from apps.analysis.text.wording import at_level, change_list, number, size_of
from apps.stats.comparison import Outcome, SweepResult
from apps.stats.samples import Rule

# From these sizes on, in percent.
MAJOR_PCT = 5.0
SEVERITIES = ((15.0, Severity.CRITICAL), (MAJOR_PCT, Severity.MAJOR), (0.0, Severity.MINOR))
# A loss at one concurrency counts for this much of a loss over the whole sweep.
POINT_WEIGHT = 0.5


def write_headline(alert: Alert, inventory: Inventory) -> None:
    """Set it from the alert's evidence, without saving."""
    read, suspect = partial(unpack_evidence, alert.evidence), latest_suspect(alert)
    compared = compared_runs(inventory, read, alert.previous_run, suspect, basis_of(alert))
    ranking = compared.ranking
    outcome = ranking.outcome(range(len(ranking.names)))
    pair = build_pair(
        inventory, ranking.outcome(ranking.worst_first[:1].tolist()), compared.baseline, compared.candidate
    )
    (workload,) = pair.workloads
    point = extreme_point(workload)
    alert.worst = asdict(WorstPoint(workload.workload, workload.metric, point.concurrency, point.change_pct))
    alert.change_pct = workload.change_pct
    alert.severity = _severity(outcome, inventory.rules)
    changes = change_list(with_settings(pair.changed, pair.facts_changed))
    drift = compared.candidate.basis.drift
    cause = f" with {changes}" if changes else drift and f" {drift}"
    alert.title = f"{workload.workload} {workload.metric} {_movement(alert, workload, point)}{cause}"


def _movement(alert: Alert, workload: PairWorkload, point: PairPoint) -> str:
    rose = point.candidate > point.baseline
    verb = ("drifted down", "drifted up")[rose] if alert.onset == Onset.DRIFT else ("fell", "rose")[rose]
    if point.change_pct is None:
        size = f"from {number(point.baseline)} to {number(point.candidate)}"
    else:
        size = size_of(point.change_pct)
    where = at_level(point.concurrency)
    overall = workload.change_pct
    if len(workload.points) > 1 and overall and (overall > 0) == rose:
        return f"{verb} {size}" if size_of(overall) == size else f"{verb} {size_of(overall)} ({size}{where})"
    return f"{verb} {size}{where}"


def _severity(outcome: Outcome, rules: Mapping[str, Rule]) -> Severity:
    """That of the largest loss, which need not be in the sweep with the worst point."""
    size = max(_loss(one, rules[one.metric]) for one in outcome.sweeps if one.verdict == outcome.verdict)
    return next(severity for least, severity in SEVERITIES if size >= least)


def _loss(sweep: SweepResult, rule: Rule) -> float:
    """In percent. A rise from zero has no size, and counts as major."""
    worse = [
        one.estimate.change_pct for one in sweep.points if rule.worse * (one.candidate - one.baseline) > 0
    ]
    sizes = [MAJOR_PCT if change is None else POINT_WEIGHT * abs(change) for change in worse]
    return max([abs(sweep.estimate.change_pct or 0), *sizes])
