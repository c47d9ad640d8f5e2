"""Charts' data as CSV that a spreadsheet opens safely, and that uploads again to the same values."""

import csv
import io
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from apps.analysis.answers.sweep import Sweep, SweepPoint
from apps.dashboard.charts.metrics import by_interest
from apps.formats.tables.escaping import escape
from apps.results.models import Run
from apps.results.tags import in_order

# Without it, Excel reads UTF-8 as the local code page.
BYTE_ORDER_MARK = "\ufeff"
# The prefix of a metric's column, and the field of a point that fills it.
_PARTS = {"metric": "value", "stddev": "stddev", "n": "n"}


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(
        [escape(cell) if isinstance(cell, str) else cell for cell in row] for row in rows
    )
    return BYTE_ORDER_MARK + text.getvalue()


class Export:
    """A row for each run, workload and concurrency. A pooled value stands under its latest run."""

    def __init__(self, sweeps: Sequence[Sweep]) -> None:
        self._sweeps = sweeps
        self._runs = _runs({point.run for sweep in sweeps for point in sweep.points})

    def csv(self, workload: str | None = None) -> str:
        sweeps = [sweep for sweep in self._sweeps if workload in (None, sweep.workload)]
        return csv_text(self._rows(sweeps))

    def _rows(self, sweeps: list[Sweep]) -> Iterator[list[object]]:
        tags = in_order(name for run in self._runs.values() for name in run.configuration.tags)
        columns = _columns(sweeps)
        measures = [f"{part}.{metric}" for metric, part in columns]
        yield [
            *(f"tag.{name}" for name in tags),
            "workload",
            "concurrency",
            *measures,
            "started_at",
            "commit",
            "branch",
        ]
        results = _results(sweeps)
        for run in self._runs.values():
            for place, points in results[run.id].items():
                values = [getattr(points.get(metric), _PARTS[part], None) for metric, part in columns]
                yield [
                    *map(run.configuration.tags.get, tags),
                    *place,
                    *values,
                    run.started_at.isoformat(),
                    run.commit,
                    run.branch,
                ]


def _results(sweeps: list[Sweep]) -> dict[int, dict[tuple[str, int | None], dict[str, SweepPoint]]]:
    """The points by run, then by workload and concurrency, then by metric."""
    results: dict[int, dict[tuple[str, int | None], dict[str, SweepPoint]]] = defaultdict(
        lambda: defaultdict(dict)
    )
    for sweep in sweeps:
        for point in sweep.points:
            results[point.run][sweep.workload, point.concurrency][sweep.metric] = point
    return results


def _runs(ids: Iterable[int]) -> dict[int, Run]:
    runs = Run.objects.filter(id__in=ids).select_related("configuration").order_by("started_at", "id")
    return {run.id: run for run in runs.only("started_at", "commit", "branch", "configuration__tags")}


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
