"""One series over time: its noise bands, its change points, and the alerts and notes on its runs."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC
from itertools import pairwise

from apps.alerts.models import Alert
from apps.analysis.answers.history import History, HistoryChange, HistoryNote, HistoryPoint, HistorySeries
from apps.analysis.answers.sweep import Sweep, SweepPoint
from apps.analysis.text.wording import change_list, number, percent, short_commit, tag_list
from apps.dashboard.charts.model import (
    Axis,
    Band,
    Callout,
    Figure,
    Line,
    Look,
    Plot,
    Point,
    Scale,
    Sheet,
    Stroke,
    Table,
    joined,
    verdict_colour,
    which_way,
    with_unit,
)

RUNS = Look("run", "series-1")
ALERTS = Look("alert", "bad", marker=1, bare=True)
NOTES = Look("note", "warn", dash=1, marker=3, bare=True)
# Nobody reads further in a table; the CSV has them all.
TABLE_ROWS = 200
# Runs this close together were imported at once, and their times say nothing.
SAME_TIME_S = 1


@dataclass(frozen=True)
class Event:
    """What there is to tell of one run."""

    point: HistoryPoint
    # The run before it, to compare with.
    previous: int | None
    change: HistoryChange | None
    alerts: list[Alert]
    notes: list[HistoryNote]


def events(history: History, alerts: Sequence[Alert]) -> list[Event]:
    """Newest first."""
    changes = {change.run: change for change in history.changes}
    alerts_of, notes_of = defaultdict(list), defaultdict(list)
    for alert in alerts:
        alerts_of[alert.run_id].append(alert)
    for note in history.notes:
        notes_of[note.run].append(note)
    eventful = {*changes, *alerts_of, *notes_of}
    return [
        Event(
            point,
            before.run if before else None,
            changes.get(point.run),
            alerts_of[point.run],
            notes_of[point.run],
        )
        for before, point in zip([None, *history.points], history.points, strict=False)
        if point.run in eventful
    ][::-1]


def in_order_by_default(points: Sequence[HistoryPoint]) -> bool:
    """Whether most runs would hide each other on a time axis."""
    ties = sum((b.started_at - a.started_at).total_seconds() < SAME_TIME_S for a, b in pairwise(points))
    return 2 * ties >= len(points) - 1


def history_sheet(history: History, alerts: Sequence[Alert], in_order: bool, scale: Scale) -> Sheet:
    if not (series := history.series) or not history.points:
        return Sheet([], [])
    points = {
        point.run: _point(point, place if in_order else point.started_at.timestamp() * 1000, series.unit)
        for place, point in enumerate(history.points, 1)
    }
    marks = [
        _marks(ALERTS, ((alert.run_id, alert.title) for alert in alerts), points),
        _marks(NOTES, ((note.run, f"{note.author}: {note.text}") for note in history.notes), points),
    ]
    bands = [
        Band(points[each.first_run].x, points[each.last_run].x, each.level, each.low, each.high)
        for each in history.stretches
        if each.low is not None and each.high is not None
    ]
    level = "" if series.concurrency is None else f"concurrency {series.concurrency:,}"
    plot = Plot(
        title=series.workload,
        subtitle=joined(with_unit(series.metric, series.unit), level, which_way(series.better)),
        x=Axis("runs, in order", Scale.ORDER) if in_order else Axis("started (UTC)", Scale.TIME),
        y=Axis.of(series.unit or series.metric, scale, (point.value for point in history.points)),
        lines=[Line(RUNS, list(points.values()), Stroke.TRACE), *(line for line in marks if line.points)],
        key="The band holds about 95% of the runs at each level" if bands else "",
        about=tag_list(series.tags),
        bands=bands,
        callouts=[Callout(points[c.run].x, _label(c), verdict_colour(c.verdict)) for c in history.changes],
        zoom=True,
    )
    return Sheet([Figure(plot, _table(series, history.points))], [_as_sweep(series, history.points)])


def _point(point: HistoryPoint, x: float, unit: str) -> Point:
    commit = point.commit and f"commit {short_commit(point.commit)}"
    return Point(
        x,
        point.value,
        _when(point),
        f"{number(point.value)} {unit}",
        joined(f"run {point.run}", commit),
        point.run,
    )


def _when(point: HistoryPoint) -> str:
    return f"{point.started_at.astimezone(UTC):%Y-%m-%d %H:%M} UTC"


def _marks(look: Look, texts: Iterable[tuple[int, str]], points: dict[int, Point]) -> Line:
    of_run = defaultdict(list)
    for run, text in texts:
        of_run[run].append(text)
    marked = [
        replace(point, detail="\n".join([point.detail, *of_run[run]]))
        for run, point in points.items()
        if run in of_run
    ]
    return Line(look, marked, Stroke.MARKS)


def _label(change: HistoryChange) -> str:
    commit = change.commits and f"commit {short_commit(change.commits[1])}"
    cause = change_list(change.changed or change.facts_changed) or commit or ""
    return f"{percent(change.change_pct)} {cause}".strip()


def _table(series: HistorySeries, points: list[HistoryPoint]) -> Table:
    return Table(
        ["started", "run", "commit", with_unit(series.metric, series.unit)],
        [
            [_when(p), str(p.run), short_commit(p.commit), number(p.value)]
            for p in reversed(points[-TABLE_ROWS:])
        ],
        f"These are the latest {TABLE_ROWS} of {len(points):,} runs. The CSV has them all."
        if len(points) > TABLE_ROWS
        else "",
    )


def _as_sweep(series: HistorySeries, points: list[HistoryPoint]) -> Sweep:
    values = [SweepPoint(series.concurrency, point.value, None, None, point.run) for point in points]
    return Sweep(
        0, series.tags, series.workload, series.metric, series.unit, series.better, values, None, None
    )
