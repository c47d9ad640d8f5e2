"""Each configuration's workloads over concurrency, with their peak and their scalability."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from apps.analysis.answers.sweep import Sweep
from apps.analysis.compare.pools import Pool, Pooler
from apps.analysis.inventory import Inventory, Span
from apps.analysis.queries import DEFAULT_LAST, PooledQuery
from apps.projects.models import Project
from apps.results.models import Configuration, Run, Study
from apps.results.tags import ordered
from apps.results.values import Segment, run_values
from apps.stats.scalability import fit_scalability

# A cursor is a configuration's id times this, plus how many of its sweeps were on earlier pages.
_CURSOR_BASE = 10**9


def sweeps_of(
    project: Project,
    configurations: Sequence[Configuration | Span],
    metrics: Collection[str] | None = None,
    workload: str | None = None,
    last: int = DEFAULT_LAST,
    fit: bool = False,
    study: Study | None = None,
) -> list[Sweep]:
    """In the order of the configurations, then by workload and metric."""
    inventory = Inventory(project, study)
    sweeps = _pooled(Pooler(inventory, inventory.series(workload, metrics), last), configurations)
    return list(map(_with_fit, sweeps)) if fit else sweeps


def sweeps_of_run(run: Run) -> list[Sweep]:
    """A run's own values."""
    inventory = Inventory(run.project)
    pool = Pooler(inventory, inventory.series(None, None), 1).pool(*run_values([run.id]))
    return list(_sweeps(inventory, run.configuration, pool))


def page_of_sweeps(
    project: Project, query: PooledQuery, limit: int, cursor: int | None
) -> tuple[list[Sweep], int | None]:
    """Newest configuration first, with the cursor of the next page. It reads only what one page may need."""
    inventory = Inventory.of(project, query.study)
    series = inventory.series(query.workload, query.metrics)
    start, skipped = divmod(cursor or 0, _CURSOR_BASE)
    spans = [span for span in inventory.holding(query.tag, series) if not start or span.id <= start]
    spans.sort(key=lambda span: span.id, reverse=True)
    # Each holds a sweep, so these fill the page and show whether there is another.
    sweeps = _pooled(Pooler(inventory, series, query.last), spans[: limit + 1])
    end, more = skipped + limit, None
    if len(sweeps) > end:
        following = sweeps[end].configuration
        more = following * _CURSOR_BASE + sum(sweep.configuration == following for sweep in sweeps[:end])
    elif len(spans) > limit + 1:
        more = spans[limit + 1].id * _CURSOR_BASE
    return list(map(_with_fit, sweeps[skipped:end])), more


def _pooled(pooler: Pooler, configurations: Sequence[Configuration | Span]) -> list[Sweep]:
    pools = pooler.on_main([Segment(configuration.id) for configuration in configurations])
    return [
        sweep
        for configuration, pool in zip(configurations, pools, strict=True)
        for sweep in _sweeps(pooler.inventory, configuration, pool)
    ]


def _with_fit(sweep: Sweep) -> Sweep:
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
