"""Charts' data as CSV that a spreadsheet opens safely, and that uploads again to the same values."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from apps.analysis.answers.sweep import Sweep, SweepPoint
from apps.analysis.metric_order import by_interest
from apps.dashboard.charts.model import Sheet
from apps.formats.tables.escaping import SHOWN
from apps.results.csv_export import BYTE_ORDER_MARK, csv_pieces
from apps.results.models import Run
from apps.results.tags import in_order

# The prefix of a metric's column, and the field of a point that fills it.
_PARTS = {"metric": "value", "stddev": "stddev", "n": "n"}


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    return "".join(csv_pieces(rows, BYTE_ORDER_MARK))


def sheet_rows(sheet: Sheet) -> Iterator[list[object]]:
    """A header, and a row for each run, workload and concurrency. A pooled value is under its last run."""
    sweeps = sheet.sweeps or [sweep for figure in sheet.figures for sweep in figure.sweeps]
    results, columns = _results(sweeps), _columns(sweeps)
    runs = _runs(results)
    tags = in_order(name for run in runs for name in run.configuration.tags)
    derived = {
        (run, figure.sweeps[0].workload, level): {"metric": figure.sweeps[0].metric, **cells}
        for figure in sheet.figures
        for (run, level), cells in figure.derived.items()
    }
    shown = list(dict.fromkeys(name for cells in derived.values() for name in cells))
    yield [
        *(f"tag.{name}" for name in tags),
        "workload",
        "concurrency",
        *(f"{part}.{metric}" for metric, part in columns),
        "started_at",
        "commit",
        "branch",
        *(SHOWN + name for name in shown),
    ]
    for run in runs:
        for place, points in results[run.id].items():
            yield [
                *map(run.configuration.tags.get, tags),
                *place,
                *(getattr(points.get(metric), _PARTS[part], None) for metric, part in columns),
                run.started_at.isoformat(),
                run.commit,
                run.branch,
                *map(derived.get((run.id, *place), {}).get, shown),
            ]


def _results(sweeps: Sequence[Sweep]) -> dict[int, dict[tuple[str, int | None], dict[str, SweepPoint]]]:
    """The points by run, then by workload and concurrency, then by metric."""
    results: dict[int, dict[tuple[str, int | None], dict[str, SweepPoint]]] = defaultdict(
        lambda: defaultdict(dict)
    )
    for sweep in sweeps:
        for point in sweep.points:
            results[point.run][sweep.workload, point.concurrency][sweep.metric] = point
    return results


def _runs(ids: Iterable[int]) -> list[Run]:
    runs = Run.objects.filter(id__in=list(ids)).select_related("configuration").order_by("started_at", "id")
    return list(runs.only("started_at", "commit", "branch", "configuration__tags"))


def _columns(sweeps: Sequence[Sweep]) -> list[tuple[str, str]]:
    """Each metric's values, and its spreads and repeats if it has any."""
    repeated = {
        sweep.metric
        for sweep in sweeps
        for point in sweep.points
        if point.stddev is not None or (point.n or 1) > 1
    }
    return [
        (metric, part)
        for metric in by_interest(sweep.metric for sweep in sweeps)
        for part in (_PARTS if metric in repeated else ["metric"])
    ]
