"""Each configuration's workloads over concurrency, with their peak and their scalability."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby, islice

from apps.analysis.answers.sweep import Sweep
from apps.analysis.compare.pools import Pool, Pooler
from apps.analysis.compare.sweep_listing import SweepListing
from apps.analysis.inventory import Inventory
from apps.analysis.queries import DEFAULT_LAST, PooledQuery
from apps.detection.order import Segment
from apps.projects.models import Project
from apps.results.models import Configuration, Run, Study
from apps.results.spans import Span
from apps.results.tags import ordered
from apps.results.values import run_values
from apps.stats.samples import SeriesKey
from apps.stats.scalability import fit_each


def sweeps_of(
    project: Project,
    configurations: Sequence[Configuration | Span],
    metrics: Collection[str] | None = None,
    workload: str | None = None,
    last: int = DEFAULT_LAST,
    fit: bool = False,
    study: Study | None = None,
    branches: Collection[str] | None = None,
) -> list[Sweep]:
    """In the order of the configurations, then by workload and metric."""
    inventory = Inventory(project, study)
    sweeps = _pooled(Pooler(inventory, inventory.series(workload, metrics), last), configurations, branches)
    return _with_fits(sweeps) if fit else sweeps


def sweeps_of_run(inventory: Inventory, run: Run, series: Mapping[int, SeriesKey]) -> list[Sweep]:
    """A run's own values of some series."""
    pool = Pooler(inventory, series, 1).pool(*run_values([run.id]))
    return list(_sweeps(inventory, run.configuration, pool))


def page_of_sweeps(
    project: Project, query: PooledQuery, limit: int, cursor: int | None
) -> tuple[list[Sweep], int | None]:
    """Newest configuration first, with the cursor of the next page. It reads only the page's values."""
    inventory = Inventory.of(project, query.study)
    entries = list(islice(SweepListing(inventory, query).entries(cursor), limit + 1))
    page = entries[:limit]
    pooler = Pooler(inventory, {id_: key for one in page for id_, key in one.series.items()}, query.last)
    pooled = _pooled(pooler, list({one.configuration.id: one.configuration for one in page}.values()))
    wanted = {(one.configuration.id, *one.name) for one in page}
    sweeps = [one for one in pooled if (one.configuration, one.workload, one.metric) in wanted]
    return _with_fits(sweeps), entries[limit].cursor if len(entries) > limit else None


def _pooled(
    pooler: Pooler, configurations: Sequence[Configuration | Span], branches: Collection[str] | None = None
) -> list[Sweep]:
    read = partial(pooler.read, branches=branches) if branches else pooler.on_main
    return [
        sweep
        for batch in pooler.batches(configurations)
        for one, pool in zip(batch, read([Segment(one.id) for one in batch]), strict=True)
        for sweep in _sweeps(pooler.inventory, one, pool)
    ]


def _with_fits(sweeps: Sequence[Sweep]) -> list[Sweep]:
    curves = ({p.concurrency: p.value for p in one.points if one.peak and p.concurrency} for one in sweeps)
    fits = fit_each([(list(curve), list(curve.values())) for curve in curves])
    return [replace(sweep, fit=fit) for sweep, fit in zip(sweeps, fits, strict=True)]


def _sweeps(inventory: Inventory, configuration: Configuration | Span, pool: Pool) -> Iterator[Sweep]:
    points, tags = pool.points(), ordered(configuration.tags)
    keys = sorted(points, key=lambda key: (key.workload, key.order))
    for (workload, name), of_sweep in groupby(keys, lambda key: (key.workload, key.metric)):
        metric, line = inventory.metrics[name], [points[key] for key in of_sweep]
        peak = max(line, key=lambda point: point.value) if metric.better == "higher" else None
        yield Sweep(
            configuration.id, tags, workload, name, metric.unit, metric.better or None, line, peak, None
        )
