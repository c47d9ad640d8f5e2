"""A run's own curves, for when there is nothing to compare it with."""

from collections import defaultdict

from apps.analysis.answers.sweep import Sweep
from apps.analysis.sweeps import sweeps_of_run
from apps.analysis.wording import tag_list
from apps.dashboard.charts.curves import Curve, Drawing, sweep_figures
from apps.dashboard.charts.metrics import by_interest
from apps.dashboard.charts.model import MAX_CHARTS, Look, Sheet
from apps.results.models import Run


def run_sheet(run: Run) -> Sheet:
    """A chart of each workload's main metric."""
    sweeps = sweeps_of_run(run)
    of_workload: defaultdict[str, dict[str, Sweep]] = defaultdict(dict)
    for sweep in sweeps:
        of_workload[sweep.workload][sweep.metric] = sweep
    look = Look(f"run {run.id}", "series-1")
    drawing = Drawing("", tag_list(run.configuration.tags))
    curves = [Curve(look, metrics[by_interest(metrics)[0]]) for metrics in of_workload.values()]
    return Sheet(
        [figure for curve in curves[:MAX_CHARTS] for figure in sweep_figures([curve], drawing)], sweeps
    )
