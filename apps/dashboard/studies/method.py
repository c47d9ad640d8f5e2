"""How a study's figures were reached, for a reader who does not know Benchsite."""

from collections.abc import Collection

from django.db.models import Count, Q

from apps.analysis.inventory import Inventory
from apps.analysis.metric_order import by_interest
from apps.analysis.queries import DEFAULT_LAST
from apps.analysis.text.wording import counted, listed, number
from apps.results.models import Metric
from apps.stats.paired import MIN_ROUNDS, PAIRED_ALPHA
from apps.stats.verdicts import ALPHA, EQUIVALENT, OBVIOUS

MAX_METRICS = 12

_VALUES = (
    "Unless a chart asks for another number, a value is the mean of a configuration's latest "
    f"{DEFAULT_LAST} runs at most, since its level last changed, with wild values clipped. An error bar is "
    "one standard deviation. A change is the candidate's value divided by the baseline's, and several "
    "changes are summed up by their geometric mean."
)
_VERDICTS = (
    "A change is called a regression or an improvement if it reaches the metric's minimum effect and the "
    f"noise does not explain it, at a level of {ALPHA:.1%} for a whole comparison. It is called no change "
    f"if its 95% interval lies within ±{EQUIVALENT:.0%}, and otherwise inconclusive. The noise is taken "
    "from separate runs where there are enough, else from repeats within a run, else from neighbouring "
    f"points. Without separate runs, a change of {OBVIOUS:.0%} is called unless the results themselves show "
    "that much noise. Where runs came in rounds, the differences within each round are tested."
)
_ROUNDS = (
    "Configurations that ran in the same rounds are instead compared within each round, over all the rounds "
    f"that they share, so that the host's drift cancels. That takes {MIN_ROUNDS} rounds or more. The "
    "intervals hold however often they were looked at, and equal configurations are called different with a "
    f"chance of at most {PAIRED_ALPHA:.0%}."
)


def method_of(inventory: Inventory, metrics: Collection[str]) -> list[str]:
    """Paragraphs of plain text."""
    named = [_metric(inventory.metrics[name]) for name in by_interest(metrics)]
    rules = f"Measured: {listed(named, MAX_METRICS)}." if named else ""
    return list(
        filter(
            None,
            (f"{_runs(inventory)} {rules}".strip(), _VALUES, _VERDICTS, _ROUNDS if inventory.rounds else ""),
        )
    )


def _runs(inventory: Inventory) -> str:
    runs = inventory.project.runs.filter(inventory.scope)
    counts = runs.aggregate(
        kept=Count("id", Q(excluded=False)),
        left_out=Count("id", Q(excluded=True)),
        rounds=Count("round", Q(excluded=False), distinct=True),
    )
    if not counts["kept"]:
        return ""
    formats = listed(
        runs.filter(excluded=False).order_by("format").values_list("format", flat=True).distinct()
    )
    rounds = f" in {counted(counts['rounds'], 'round')}" if counts["rounds"] else ""
    left_out = f" Excluded: {counted(counts['left_out'], 'run')} more." if counts["left_out"] else ""
    return f"The study holds {counted(counts['kept'], 'run')}{rounds}, read as {formats}.{left_out}"


def _metric(metric: Metric) -> str:
    judged = f"{metric.better} is better, minimum effect {number(metric.min_effect_pct)}%"
    return (
        f"{metric.name} ({', '.join(filter(None, (metric.unit, judged if metric.better else 'not judged')))})"
    )
