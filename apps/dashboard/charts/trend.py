"""Finds the history that an address stands for, which may name no series or only a part of one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from typing import Annotated, Literal, TypeVar
from urllib.parse import urlencode

from pydantic import Field

from apps.alerts.evidence import regressed_series
from apps.alerts.models import Alert
from apps.analysis.answers.history import History
from apps.analysis.history.series import history
from apps.analysis.metric_order import by_interest
from apps.analysis.queries import MAX_HISTORY_POINTS, HistoryQuery
from apps.dashboard.charts.catalogue import Catalogue
from apps.dashboard.charts.following import cropped, followed
from apps.dashboard.charts.history import HistoryChart, in_order_by_default
from apps.dashboard.charts.model import Scale, Sheet
from apps.dashboard.charts.picks import family
from apps.dashboard.charts.zoom import in_view, zoom_steps
from apps.inputs.notices import Notice
from apps.inputs.validation import Id
from apps.results.models import Run
from apps.results.spans import Span
from apps.results.tags import Tags, matches

_Part = TypeVar("_Part")

_PARTS = ("workload", "metric", "concurrency")
# About 1,000 series. A wider alert takes too long to unpack, and is marked on every history.
_MAX_EVIDENCE_BYTES = 64_000
_NOT_ON_BRANCH = Notice("no_match", "That configuration never ran on this branch, so this is another.")
_REPLACED = Notice("no_match", "The series that was asked for was not measured here, so this is another.")
_NOT_IN_VIEW = Notice(
    "no_match", "This history has no run in the stretch that was asked for, so all are shown."
)


class TrendQuery(HistoryQuery):
    x: Literal["time", "order"] | None = None
    y: Literal["linear", "from_zero", "log"] = "linear"
    # The first and last run in view.
    zoom_from: Annotated[Id | None, Field(alias="from")] = None
    zoom_to: Annotated[Id | None, Field(alias="to")] = None


@dataclass(frozen=True)
class SeriesChoice:
    """Each part, and what else it could be given the parts before it."""

    workload: str | None
    workloads: list[str]
    metric: str | None
    metrics: list[str]
    concurrency: int | None
    levels: list[int | None]
    # Whether a part that was asked for was never measured here. One that only another workload has is not.
    replaced: bool


@dataclass(frozen=True)
class Trend:
    catalogue: Catalogue
    query: TrendQuery

    @cached_property
    def choice(self) -> SeriesChoice:
        """By default the first workload, its main metric, and the highest concurrency."""
        query, catalogue = self.query, self.catalogue
        track = catalogue.track_of(self._matching[0].tags) if self._matching else []
        measured = catalogue.measured([*self._matching, *track])
        workloads = list(dict.fromkeys(key.workload for key in measured))
        workload = _among(workloads, query.workload)
        metrics = by_interest(key.metric for key in measured if key.workload == workload)
        metric = _among(metrics, query.metric)
        found = [key.concurrency for key in measured if (key.workload, key.metric) == (workload, metric)]
        levels = sorted(found, key=lambda level: (level is None, -(level or 0)))
        level = _among(levels, query.concurrency)
        replaced = any(
            getattr(query, part) not in (None, *(getattr(key, part) for key in measured)) for part in _PARTS
        )
        return SeriesChoice(workload, workloads, metric, metrics, level, levels, replaced)

    @property
    def configuration(self) -> Span | None:
        """The one that the address asks for. The history goes on past it."""
        return self._read[0]

    @property
    def history(self) -> History:
        """With the runs that a zoom leaves out."""
        return self._read[1]

    @cached_property
    def shown(self) -> range:
        """The places of the runs in view."""
        return self._zoomed or range(len(self.history.points))

    @cached_property
    def alerts(self) -> list[Alert]:
        """Of the runs in view, but for those that are about other workloads alone."""
        alerts = Alert.objects.filter(run__in=[self.history.points[at].run for at in self.shown])
        return [alert for alert in alerts if _concerns(alert, self.choice.workload)]

    @cached_property
    def default_x(self) -> str:
        return "order" if in_order_by_default(self.history.points) else "time"

    @property
    def x(self) -> str:
        return self.query.x or self.default_x

    @cached_property
    def chart(self) -> HistoryChart | None:
        if not self.history.series or not self.history.points or not self._matching:
            return None
        doubts = {
            _NOT_ON_BRANCH: not matches(self._matching[0].tags, self.query.tag),
            _REPLACED: self.choice.replaced,
            _NOT_IN_VIEW: not self._zoomed,
        }
        warnings = [notice for notice, holds in doubts.items() if holds]
        visible = replace(cropped(self.history, self.shown), warnings=warnings + self.history.warnings)
        runs = Run.objects.filter(id__in=[point.run for point in visible.points])
        tags = dict(runs.values_list("id", "configuration__tags"))
        leaders = runs.filter(judgement__watched=True).values_list("id", "judgement__workload")
        slow = _worse_than_noise(visible)
        watched = [run for run, workload in leaders if workload == self.choice.workload or run in slow]
        return HistoryChart(self.history.series, visible, tags, watched, self.alerts)

    @cached_property
    def sheet(self) -> Sheet:
        if not self.chart or not self.configuration:
            return Sheet([])
        figure = self.chart.figure(
            self.x == "order", Scale(self.query.y), self.shown.start + 1, self.catalogue.branch
        )
        # What was left to a default is spelled out, since the defaults move with the next upload.
        series = {part: None if value is None else str(value) for part, value in self._series.items()}
        name = family("tag", self.catalogue.exact(self.configuration.tags)) | series
        return Sheet([replace(figure, name=name, zoom=zoom_steps(self.history.points, self.shown))])

    @cached_property
    def _matching(self) -> list[Span]:
        """The latest first. One with just these tags is meant, though others have them and more."""
        catalogue, asked = self.catalogue, self.query.tag
        found = catalogue.on_one_branch.configurations(asked)
        if not found and (elsewhere := replace(catalogue, branches=None).configurations(asked)):
            # Only another branch ran it, as when a branch has just been chosen. Its track's latest stands in.
            track = sorted(catalogue.track_of(elsewhere[-1].tags), key=lambda span: span.latest)
            found = track[-1:] or catalogue.configurations(asked) or catalogue.configurations({})[-1:]
        wanted = {name: value for name, value in asked.items() if value}
        exact = [span for span in found if wanted and span.tags == wanted]
        return sorted(exact or found, key=lambda span: span.latest, reverse=True)

    @property
    def _series(self) -> dict[str, object]:
        return {part: getattr(self.choice, part) for part in _PARTS}

    @cached_property
    def _read(self) -> tuple[Span | None, History]:
        """A zoom stays on its runs when they are no longer among the latest."""
        start, found = self._followed(self.query.limit)
        if found.older and self._ends.keys() - {point.run for point in found.points}:
            return self._followed(MAX_HISTORY_POINTS)
        return start, found

    def _followed(self, limit: int) -> tuple[Span | None, History]:
        catalogue = self.catalogue

        def of_tags(tags: Tags) -> History:
            query = self.query.model_copy(update={**self._series, "tag": tags, "limit": limit})
            return history(catalogue.project, query)

        def of(span: Span) -> History:
            return of_tags(catalogue.exact(span.tags))

        own = of(self._matching[0]) if len(self._matching) == 1 else of_tags(self.query.tag)
        measuring = (span for span in self._matching if not own.series or span.tags == own.series.tags)
        start = next(measuring, None)
        return start, followed(own, start.id, catalogue.track_of(start.tags), of) if start else own

    @cached_property
    def _ends(self) -> dict[int, datetime]:
        ends = [run for run in (self.query.zoom_from, self.query.zoom_to) if run]
        return dict(self.catalogue.project.runs.filter(id__in=ends).values_list("id", "started_at"))

    @cached_property
    def _zoomed(self) -> range:
        return in_view(self.history.points, self.query.zoom_from, self.query.zoom_to, self._ends)


def series_query(
    catalogue: Catalogue, tags: Tags, workload: str, metric: str, concurrency: int | None = None
) -> str:
    """The query of one configuration's history of one series, on the catalogue's branch."""
    level = {} if concurrency is None else {"concurrency": concurrency}
    branch = {"branch": catalogue.branch} if catalogue.branch else {}
    return urlencode(
        {**family("tag", catalogue.exact(tags)), "workload": workload, "metric": metric, **level, **branch}
    )


def _concerns(alert: Alert, workload: str | None) -> bool:
    if alert.stopped:
        return any(stopped == workload for stopped, _, _ in alert.stopped)
    if not alert.worst or alert.worst["workload"] == workload:
        return True
    if not 0 < len(alert.evidence) <= _MAX_EVIDENCE_BYTES:
        return True
    return any(key.workload == workload for key in regressed_series(alert.evidence))


def _worse_than_noise(history: History) -> set[int]:
    """The runs that lie beyond their band, on its bad side."""
    place = {point.run: at for at, point in enumerate(history.points)}
    higher = history.series and history.series.better == "higher"
    return {
        point.run
        for each in history.stretches
        if each.low is not None and each.high is not None
        for point in history.points[place[each.first_run] : place[each.last_run] + 1]
        if (point.value < each.low if higher else point.value > each.high)
    }


def _among(options: Sequence[_Part], asked: _Part | None) -> _Part | None:
    return asked if asked in options else next(iter(options), None)
