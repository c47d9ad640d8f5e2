"""Each configuration's workloads over concurrency, with their peak and their scalability."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby, islice
from typing import NamedTuple

from django.db.models import Exists, OuterRef

from apps.analysis.answers.sweep import Sweep
from apps.analysis.compare.pools import Pool, Pooler
from apps.analysis.inventory import Inventory, Span
from apps.analysis.queries import DEFAULT_LAST, PooledQuery
from apps.detection.order import Segment
from apps.projects.models import Project
from apps.results.models import Configuration, Layout, Run, Study
from apps.results.tags import ordered
from apps.results.values import run_values, unpack
from apps.stats.samples import SeriesKey
from apps.stats.scalability import fit_each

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
    branches: Collection[str] | None = None,
) -> list[Sweep]:
    """In the order of the configurations, then by workload and metric."""
    inventory = Inventory(project, study)
    sweeps = _pooled(Pooler(inventory, inventory.series(workload, metrics), last), configurations, branches)
    return _with_fits(sweeps) if fit else sweeps


def sweeps_of_run(run: Run) -> list[Sweep]:
    """A run's own values."""
    inventory = Inventory(run.project)
    pool = Pooler(inventory, inventory.series(None, None), 1).pool(*run_values([run.id]))
    return list(_sweeps(inventory, run.configuration, pool))


def page_of_sweeps(
    project: Project, query: PooledQuery, limit: int, cursor: int | None
) -> tuple[list[Sweep], int | None]:
    """Newest configuration first, with the cursor of the next page. It reads only the page's values."""
    inventory = Inventory.of(project, query.study)
    series = inventory.series(query.workload, query.metrics)
    start, skipped = divmod(cursor or 0, _CURSOR_BASE)
    spans = [span for span in inventory.holding(query.tag, series) if not start or span.id <= start]
    spans.sort(key=lambda span: span.id, reverse=True)
    # Nearly always each holds a sweep, so these fill the page and show whether there is another.
    listing = list(islice(_listing(inventory, spans[: limit + 1], series), skipped, skipped + limit + 1))
    more = None
    if len(listing) > limit:
        following = listing.pop()
        more = following.configuration * _CURSOR_BASE + following.place
    elif len(spans) > limit + 1:
        more = spans[limit + 1].id * _CURSOR_BASE
    names, held = {entry.name for entry in listing}, {entry.configuration for entry in listing}
    pooler = Pooler(inventory, {id_: key for id_, key in series.items() if key[:2] in names}, query.last)
    pooled = _pooled(pooler, [span for span in spans if span.id in held])
    wanted = {(entry.configuration, *entry.name) for entry in listing}
    return _with_fits(
        [one for one in pooled if (one.configuration, one.workload, one.metric) in wanted]
    ), more


class _Entry(NamedTuple):
    configuration: int
    # Among its configuration's sweeps.
    place: int
    # The workload and the metric.
    name: tuple[str, str]


def _listing(
    inventory: Inventory, spans: Sequence[Span], series: Mapping[int, SeriesKey]
) -> Iterator[_Entry]:
    """The sweeps that pooling would give, from the layouts alone."""
    runs = Run.objects.filter(inventory.scope, layout=OuterRef("pk"), excluded=False)
    on_main = Exists(runs.filter(branch__in=inventory.project.main_branches))
    layouts = Layout.objects.filter(Exists(runs), configuration__in=[span.id for span in spans])
    packed = defaultdict(list)
    for configuration, is_main, series_ids in layouts.values_list("configuration", on_main, "series_ids"):
        packed[configuration, bool(is_main)].append(series_ids)

    def names(configuration: int, is_main: bool) -> set[tuple[str, str]]:
        ids = (id_ for one in packed[configuration, is_main] for id_ in unpack(one).tolist())
        return {series[id_][:2] for id_ in ids if id_ in series}

    for span in spans:
        for place, name in enumerate(sorted(names(span.id, True) or names(span.id, False))):
            yield _Entry(span.id, place, name)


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
