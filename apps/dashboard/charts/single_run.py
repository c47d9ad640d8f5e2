"""A run's own curves, for when there is nothing to compare it with."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace

from apps.analysis.answers.sweep import Sweep
from apps.analysis.compare.sweeps import sweeps_of_run
from apps.analysis.inventory import Inventory
from apps.analysis.metric_order import by_interest
from apps.dashboard.charts.curves import Curve, Drawing, sweep_figures
from apps.dashboard.charts.looks import legend_of
from apps.dashboard.charts.model import MAX_CHARTS, Sheet
from apps.results.models import Run


def run_sheet(
    inventory: Inventory, run: Run, names: Iterable[tuple[str, str]], chart: Mapping[str, str]
) -> Sheet:
    """Among `names`, a chart of each workload's main metric, or the one that `chart` names."""
    wanted = set(names)
    series = {id_: key for id_, key in inventory.series_of(run).items() if key[:2] in wanted}
    sweeps = sweeps_of_run(inventory, run, series)
    of_workload: defaultdict[str, dict[str, Sweep]] = defaultdict(dict)
    for sweep in sweeps:
        if all(chart.get(part) in (None, getattr(sweep, part)) for part in ("workload", "metric")):
            of_workload[sweep.workload][sweep.metric] = sweep
    legend = legend_of([run.configuration.tags])
    look, drawing = replace(legend.looks[0], label=f"run {run.id}"), Drawing(legend)
    curves = [Curve(look, metrics[by_interest(metrics)[0]]) for metrics in of_workload.values()]
    return Sheet(
        [figure for curve in curves[:MAX_CHARTS] for figure in sweep_figures([curve], drawing)], sweeps
    )
