"""The results that a baseline has, and that the runs judged against it lack."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence, Set
from itertools import islice

from apps.analysis.inventory import keys_by_id
from apps.analysis.text.wording import listed
from apps.results.models import IN_HISTORY, Run, Series
from apps.results.passes import Pass, passes_of, series_of_runs
from apps.stats.samples import SeriesKey

# A series is expected if most of this many passes have it. So neither one partial run of the baseline, nor a
# workload that was retired, decides what is missing.
PASSES = 3
# Enough for those passes where a large sweep comes point by point.
MAX_RUNS_READ = 1000
MAX_NAMED = 10


def usual_series(baseline: Run, beside: Set[int] | None) -> set[int]:
    """What the baseline's configuration measured up to that run.

    With `beside`, only what came in the same runs as one of those series: a job that uploads each workload
    alone lacks nothing while its other uploads are still to come.
    """
    main = baseline.project.main_branches
    runs = Run.objects.filter(
        IN_HISTORY,
        configuration=baseline.configuration_id,
        branch__in=main if baseline.branch in main else [baseline.branch],
        excluded=False,
        started_at__lte=baseline.started_at,
    )
    latest = series_of_runs(runs.order_by("-started_at", "-id")[:MAX_RUNS_READ])
    related = (run for run in latest if beside is None or not run.series.isdisjoint(beside))
    return _in_most(list(islice(passes_of(related), PASSES)))


def _in_most(newest_first: Sequence[Pass]) -> set[int]:
    """The newest pass breaks a tie."""
    if newest_first and all(one.series == newest_first[0].series for one in newest_first[1:]):
        return newest_first[0].series
    counts = Counter(series for one in newest_first for series in one.series)
    return {
        series
        for series, count in counts.items()
        if 2 * count + (series in newest_first[0].series) > len(newest_first)
    }


def series_names(project_id: int) -> dict[int, SeriesKey]:
    return keys_by_id(Series.objects.filter(metric__project=project_id))


def name_absent(absent: Collection[SeriesKey], present: Collection[SeriesKey]) -> str:
    """As briefly as is true: a whole workload by its name, else "reads at concurrency 64", else by metric."""
    workloads = {key.workload for key in present}
    points = {(key.workload, key.concurrency) for key in present}
    levels: dict[str, dict[int, None]] = defaultdict(dict)
    for key in sorted(absent, key=lambda key: (key.workload, key.concurrency or 0, key.metric)):
        whole_point = key.concurrency is not None and (key.workload, key.concurrency) not in points
        if key.workload not in workloads:
            levels[key.workload] = {}
        else:
            of_name = levels[key.workload if whole_point else f"{key.workload} {key.metric}"]
            if key.concurrency is not None:
                of_name[key.concurrency] = None
    names = (
        f"{name} at concurrency {', '.join(map(str, at))}" if at else name for name, at in levels.items()
    )
    return listed(names, MAX_NAMED)
