"""One series' latest values along a line, each with its run."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from datetime import datetime
from typing import NamedTuple

from apps import sql
from apps.detection.order import Segment
from apps.results.spans import LayoutSpan
from apps.results.values import Scan, scan_runs

_POINTS = """
    SELECT r.place, r.id, r.started_at, r."commit", r.configuration_id, m.value,
        EXISTS (SELECT 1 FROM results_note n WHERE n.run_id = r.id)
    FROM results_run r JOIN results_measurement m ON m.run_id = r.id AND m.series_id = %(series)s
    WHERE r.id IN %(runs)s ORDER BY r.place, r.id
"""


class SeriesPoint(NamedTuple):
    place: str
    run: int
    started_at: datetime
    commit: str
    configuration: int
    value: float
    has_notes: bool


def latest_points(
    series_id: int,
    line: Sequence[Segment],
    layouts: Iterable[LayoutSpan],
    depth: int,
    branches: Collection[str] | None,
) -> list[SeriesPoint]:
    """Oldest first. The runs that count are as for `latest_values`."""
    holding = defaultdict(list)
    for layout in layouts:
        if series_id in layout.series_ids:
            holding[layout.id].append(layout)
    scans = [
        Scan(0, one.layout_id, one.series_ids, part)
        for part in line
        for one in holding[part.configuration_id]
    ]
    runs = [run for _, run, _ in scan_runs(scans, depth, branches, None, None)[:depth]]
    return sql.select(SeriesPoint, _POINTS, series=series_id, runs=runs)
