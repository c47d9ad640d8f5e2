"""One series over time: its noise bands, its change points, and the alerts and notes on its runs."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC
from functools import cached_property
from itertools import groupby, pairwise

from apps.alerts.models import Alert
from apps.analysis.answers.history import History, HistoryChange, HistoryNote, HistoryPoint, HistorySeries
from apps.analysis.answers.sweep import Sweep, SweepPoint
from apps.analysis.text.settings import with_settings
from apps.analysis.text.wording import (
    MAX_LISTED,
    change_list,
    counted,
    number,
    percent,
    short_commit,
    tag_list,
    tag_value,
)
from apps.dashboard.charts.facets import shared_tags
from apps.dashboard.charts.model import (
    MAX_REMARKS,
    Axis,
    Band,
    Callout,
    Figure,
    Line,
    Look,
    Plot,
    Point,
    Scale,
    Stroke,
    Table,
    joined,
    verdict_colour,
    which_way,
    with_unit,
)
from apps.dashboard.charts.thinning import extremes
from apps.dashboard.charts.zoom import around
from apps.results.tags import Changed, Tags, in_order

RUNS = Look("run", "series-1")
WATCHED = Look("watched", "series-6", dash=1, bare=True)
ALERTS = Look("alert", "bad", marker=1, bare=True)
NOTES = Look("note", "warn", dash=1, marker=3, bare=True)
# Nobody reads further in a table; the CSV has them all.
TABLE_ROWS = 200
# More runs than this are thinned, and so are a kind's marks. A zoom shows each of them.
MAX_DRAWN_RUNS, MAX_MARKS = 1500, 150
# Of the latest. A zoom reaches the earlier ones.
MAX_EVENTS = 100
# Runs this close together were imported at once, and their times say nothing.
SAME_TIME_S = 1
# Enough to see the level on both sides of an event, and few enough to tap one on a phone.
RUNS_AROUND_EVENT = 20

_BANDS = "The band holds about 95% of the runs at each level"
_THINNED = "Of each few runs, the lowest and highest are drawn: zoom in for all"


@dataclass(frozen=True)
class Event:
    """What there is to tell of one run."""

    point: HistoryPoint
    # The run before it, to compare with.
    previous: int | None
    change: HistoryChange | None
    alerts: list[Alert]
    notes: list[HistoryNote]
    # The parameters that zoom to it.
    zoom: dict[str, str | None]


def events(history: History, alerts: Sequence[Alert], shown: range) -> list[Event]:
    """Of the runs in view, newest first."""
    points, changes = history.points, {change.run: change for change in history.changes}
    alerts_of, notes_of = defaultdict(list), defaultdict(list)
    for alert in alerts:
        alerts_of[alert.run_id].append(alert)
    for note in history.notes:
        notes_of[note.run].append(note)
    eventful = {*changes, *alerts_of, *notes_of}
    return [
        Event(
            points[at],
            points[at - 1].run if at else None,
            changes.get(run),
            alerts_of[run],
            notes_of[run],
            around(points, at, RUNS_AROUND_EVENT),
        )
        for at in reversed(shown)
        if (run := points[at].run) in eventful
    ]


def in_order_by_default(points: Sequence[HistoryPoint]) -> bool:
    """Whether most runs would hide each other on a time axis, or it would lose the order of their commits."""
    ties = sum((b.started_at - a.started_at).total_seconds() < SAME_TIME_S for a, b in pairwise(points))
    return 2 * ties >= len(points) - 1 or not _in_time_order(points)


@dataclass(frozen=True)
class HistoryChart:
    """Of the runs in view, and of no others."""

    series: HistorySeries
    history: History
    # By run.
    tags: Mapping[int, Tags]
    watched: Sequence[int]
    alerts: Sequence[Alert]

    @cached_property
    def shared(self) -> dict[str, str]:
        return shared_tags(self._configurations)

    @cached_property
    def moved(self) -> Changed:
        """The tags that differ among the runs, each with its first value and the last of its others."""
        return {name: (values[0], values[-1]) for name, values in self._versions.items()}

    def figure(self, in_order: bool, scale: Scale, first_place: int, branch: str) -> Figure:
        series, history = self.series, self.history
        points = {
            point.run: self._point(point, place if in_order else point.started_at.timestamp() * 1000)
            for place, point in enumerate(history.points, first_place)
        }
        # A line or a band through times that go back would join runs that are not neighbours.
        ordered = in_order or _in_time_order(history.points)
        bands = [
            Band(points[each.first_run].x, points[each.last_run].x, each.level, each.low, each.high)
            for each in history.stretches
            if ordered and each.low is not None and each.high is not None
        ]
        drawn = self._drawn(list(points.values()))
        runs = Line(RUNS, drawn, Stroke.TRACE if ordered else Stroke.DOTS)
        marks = list(self._marks(points))
        thinned = len(drawn) < len(points) or any(len(line.points) > MAX_MARKS for line in marks)
        level = "" if series.concurrency is None else f"concurrency {series.concurrency:,}"
        plot = Plot(
            title=series.workload,
            subtitle=joined(with_unit(series.metric, series.unit), level, which_way(series.better)),
            x=self._axis(points, in_order, ordered),
            y=Axis.of(series.unit or series.metric, scale, (point.value for point in history.points)),
            lines=[runs, *(replace(line, points=_thinned(line.points, MAX_MARKS)) for line in marks)],
            key=joined(_BANDS if bands else "", _THINNED if thinned else ""),
            about=joined(self._about(), branch and f"branch {branch}", self._dates()),
            bands=bands,
            callouts=[
                Callout(points[c.run].x, _label(c), verdict_colour(c.verdict)) for c in history.changes
            ],
            remarks=[
                *(f"Run {change.run}: {change.sentence}" for change in history.changes[-MAX_REMARKS:]),
                *(warning.message for warning in history.warnings),
            ],
        )
        return Figure(plot, self._table(), sweeps=[self._sweep()])

    @cached_property
    def _configurations(self) -> list[Tags]:
        """In turn. One that comes back is there again."""
        return [tags for tags, _ in groupby(self.tags[point.run] for point in self.history.points)]

    @cached_property
    def _versions(self) -> dict[str, list[str | None]]:
        names = in_order(name for tags in self._configurations for name in tags if name not in self.shared)
        return {name: list(dict.fromkeys(tags.get(name) for tags in self._configurations)) for name in names}

    def _drawn(self, points: list[Point]) -> list[Point]:
        """A change keeps the runs on both its sides."""
        changes = {change.run for change in self.history.changes}
        sides = (
            side for at, point in enumerate(points) if point.run in changes for side in (max(at - 1, 0), at)
        )
        return [points[at] for at in sorted({*extremes([one.y for one in points], MAX_DRAWN_RUNS), *sides})]

    def _version(self, run: int) -> dict[str, str | None]:
        return {name: self.tags[run].get(name) for name in self._versions}

    def _axis(self, points: dict[int, Point], in_order: bool, ordered: bool) -> Axis:
        """Each version is named at its first run."""
        stretches = groupby(points, lambda run: joined(*map(tag_value, self._version(run).values())))
        names = [(points[next(runs)].x, name) for name, runs in stretches if name and ordered]
        if in_order:
            return Axis(joined(*self._versions, "runs, in order"), Scale.ORDER, names)
        return Axis("started (UTC)", Scale.TIME, names)

    def _about(self) -> str:
        def course(values: list[str | None]) -> str:
            few = values if len(values) <= MAX_LISTED else [values[0], "…", values[-1]]
            return " → ".join(map(tag_value, few))

        tags = self.shared | {name: course(values) for name, values in self._versions.items()}
        return tag_list(tags) if tags else ""

    def _dates(self) -> str:
        times = [point.started_at.astimezone(UTC) for point in self.history.points]
        days = dict.fromkeys(f"{end:%Y-%m-%d}" for end in (min(times), max(times)))
        return f"{counted(len(times), 'run')}, {' to '.join(days)}"

    def _point(self, point: HistoryPoint, x: float) -> Point:
        commit = point.commit and f"commit {short_commit(point.commit)}"
        version = tag_list(self._version(point.run)) if self._versions else ""
        value = f"{number(point.value)} {self.series.unit}"
        return Point(
            x, point.value, _when(point), value, joined(f"run {point.run}", commit, version), point.run
        )

    @cached_property
    def _remarks(self) -> dict[Look, dict[int, list[str]]]:
        """What each kind of mark says of each run."""
        return {
            WATCHED: _by_run((run, "Being watched: slower than usual") for run in self.watched),
            ALERTS: _by_run((alert.run_id, alert.title) for alert in self.alerts),
            NOTES: _by_run((note.run, f"{note.author}: {note.text}") for note in self.history.notes),
        }

    def _said_of(self, run: int) -> list[str]:
        return [text for of_run in self._remarks.values() for text in of_run.get(run, ())]

    def _marks(self, points: dict[int, Point]) -> Iterable[Line]:
        for look, of_run in self._remarks.items():
            if marked := [
                replace(point, detail="\n".join([point.detail, *self._said_of(run)]))
                for run, point in points.items()
                if run in of_run
            ]:
                yield Line(look, marked, Stroke.DOTS if look == WATCHED else Stroke.MARKS)

    def _table(self) -> Table:
        points, changes = self.history.points, {c.run: percent(c.change_pct) for c in self.history.changes}
        measured = with_unit(self.series.metric, self.series.unit)
        rows = [
            [
                _when(point),
                str(point.run),
                short_commit(point.commit),
                *map(tag_value, self._version(point.run).values()),
                number(point.value),
                changes.get(point.run, ""),
                joined(*self._said_of(point.run)),
            ]
            for point in reversed(points[-TABLE_ROWS:])
        ]
        cut = f"These are the latest {TABLE_ROWS} of {len(points):,} runs. The CSV has them all."
        header = ["started", "run", "commit", *self._versions, measured, "change of level", "remarks"]
        return Table(header, rows, cut if len(points) > TABLE_ROWS else "").without_empty_columns()

    def _sweep(self) -> Sweep:
        series = self.series
        values = [SweepPoint(series.concurrency, p.value, None, None, p.run) for p in self.history.points]
        return Sweep(
            0, series.tags, series.workload, series.metric, series.unit, series.better, values, None, None
        )


def _thinned(points: list[Point], most: int) -> list[Point]:
    return [points[at] for at in extremes([point.y for point in points], most)]


def _in_time_order(points: Sequence[HistoryPoint]) -> bool:
    return all(a.started_at <= b.started_at for a, b in pairwise(points))


def _when(point: HistoryPoint) -> str:
    return f"{point.started_at.astimezone(UTC):%Y-%m-%d %H:%M} UTC"


def _by_run(texts: Iterable[tuple[int, str]]) -> dict[int, list[str]]:
    of_run = defaultdict(list)
    for run, text in texts:
        of_run[run].append(text)
    return of_run


def _label(change: HistoryChange) -> str:
    commit = change.commits and f"commit {short_commit(change.commits[1])}"
    cause = (
        change_list(with_settings(change.changed, change.facts_changed) or change.facts_changed)
        or commit
        or ""
    )
    return f"{percent(change.change_pct)} {cause}".strip()
