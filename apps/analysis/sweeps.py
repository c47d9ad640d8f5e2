"""Each configuration's workloads over concurrency, with their peak and their scalability."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from apps.analysis.answers.sweep import Sweep
from apps.analysis.inventory import Inventory, Span
from apps.analysis.pools import Pool, Pooler
from apps.analysis.queries import DEFAULT_LAST
from apps.projects.models import Project
from apps.results.models import Configuration
from apps.results.tags import ordered
from apps.results.values import Segment
from apps.stats.scalability import fit_scalability


def sweeps_of(
    project: Project,
    configurations: Sequence[Configuration | Span],
    metrics: Collection[str] | None = None,
    workload: str | None = None,
    last: int = DEFAULT_LAST,
    fit: bool = False,
) -> list[Sweep]:
    """In the order of the configurations, then by workload and metric."""
    inventory = Inventory(project)
    pooler = Pooler(inventory, inventory.series(workload, metrics), last)
    pools = pooler.on_main([Segment(configuration.id) for configuration in configurations])
    sweeps = [
        sweep
        for configuration, pool in zip(configurations, pools, strict=True)
        for sweep in _sweeps(inventory, configuration, pool)
    ]
    return list(map(with_fit, sweeps)) if fit else sweeps


def with_fit(sweep: Sweep) -> Sweep:
    if sweep.peak is None:
        return sweep
    curve = {point.concurrency: point.value for point in sweep.points if point.concurrency}
    return replace(sweep, fit=fit_scalability(list(curve), list(curve.values())))


def _sweeps(inventory: Inventory, configuration: Configuration | Span, pool: Pool) -> Iterator[Sweep]:
    points, tags = pool.points(), ordered(configuration.tags)
    keys = sorted(points, key=lambda key: (key.workload, key.order))
    for (workload, name), of_sweep in groupby(keys, lambda key: (key.workload, key.metric)):
        metric, line = inventory.metrics[name], [points[key] for key in of_sweep]
        peak = max(line, key=lambda point: point.value) if metric.better == "higher" else None
        yield Sweep(
            configuration.id, tags, workload, name, metric.unit, metric.better or None, line, peak, None
        )
