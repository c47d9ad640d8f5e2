"""Which of a history's runs are in view. `from` and `to` name the first and the last."""

from collections.abc import Sequence
from datetime import datetime

from apps.analysis.answers.history import HistoryPoint
from apps.dashboard.charts.model import ZoomStep

LEAST_IN_VIEW = 2


def in_view(
    points: Sequence[HistoryPoint], first: int | None, last: int | None, started: dict[int, datetime]
) -> range:
    """Their places. `started` has the times of the two runs, unless they were deleted.

    An end that is no point of this history, such as an excluded run or another track's, counts by its time.
    """
    place = {point.run: at for at, point in enumerate(points)}

    def boundary(run: int) -> int:
        if run in started:
            return sum((point.started_at, point.run) < (started[run], run) for point in points)
        return sum(point.run < run for point in points)

    start = 0 if first is None else place[first] if first in place else boundary(first)
    stop = len(points) if last is None else place[last] + 1 if last in place else boundary(last)
    return range(start, stop)


def zoom_steps(points: Sequence[HistoryPoint], shown: range) -> list[ZoomStep]:
    """Zooming in keeps the latest runs, and a move keeps half of those in view."""
    size, half = len(shown), (len(shown) + 1) // 2
    closer = max(half, LEAST_IN_VIEW)

    def step(key: str, text: str, label: str, start: int, count: int) -> ZoomStep:
        places = _fitted(start, count, len(points))
        return ZoomStep(key, text, label, None if places == shown else ends(points, places))

    return [
        step("[", "‹", "Earlier runs", shown.start - half, size),
        step("]", "›", "Later runs", shown.start + half, size),
        step("+", "+", "Zoom in", shown.stop - closer, closer),
        step("-", "−", "Zoom out", shown.start - half, 2 * size),
        step("0", "Show all", "Show all", 0, len(points)),
    ]


def around(points: Sequence[HistoryPoint], place: int, count: int) -> dict[str, str | None]:
    return ends(points, _fitted(place - count // 2, count, len(points)))


def ends(points: Sequence[HistoryPoint], places: range) -> dict[str, str | None]:
    """A view of all the runs names none, so that it grows with the history."""
    if len(places) == len(points):
        return {"from": None, "to": None}
    return {"from": str(points[places[0]].run), "to": str(points[places[-1]].run)}


def _fitted(start: int, count: int, total: int) -> range:
    start = max(0, min(start, total - count))
    return range(start, min(start + count, total))
