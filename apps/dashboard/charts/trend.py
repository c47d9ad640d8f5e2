"""Finds the history that an address stands for, which may name no series or only a part of one."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Literal, TypeVar
from urllib.parse import urlencode

from pydantic import Field

from apps.alerts.models import Alert
from apps.analysis.answers.history import History
from apps.analysis.history.series import history
from apps.analysis.queries import HistoryQuery
from apps.dashboard.charts.catalogue import Catalogue
from apps.dashboard.charts.history import history_sheet, in_order_by_default
from apps.dashboard.charts.metrics import by_interest
from apps.dashboard.charts.model import Scale, Sheet
from apps.dashboard.charts.picks import family
from apps.inputs.validation import Id
from apps.results.tags import Tags

_Part = TypeVar("_Part")


class TrendQuery(HistoryQuery):
    x: Literal["time", "order"] | None = None
    y: Literal["linear", "from_zero", "log"] = "linear"
    # The first and last run in view. Only the browser zooms.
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
    # Whether a part that was asked for is not measured, and another stands in for it.
    replaced: bool


@dataclass(frozen=True)
class Trend:
    catalogue: Catalogue
    query: TrendQuery

    @cached_property
    def choice(self) -> SeriesChoice:
        """By default the first workload, its main metric, and the highest concurrency."""
        query = self.query
        measured = self.catalogue.measured(self.catalogue.configurations(query.tag))
        workloads = list(dict.fromkeys(key.workload for key in measured))
        workload = _among(workloads, query.workload)
        metrics = by_interest(key.metric for key in measured if key.workload == workload)
        metric = _among(metrics, query.metric)
        found = [key.concurrency for key in measured if (key.workload, key.metric) == (workload, metric)]
        levels = sorted(found, key=lambda level: (level is None, -(level or 0)))
        level = _among(levels, query.concurrency)
        parts = ((query.workload, workload), (query.metric, metric), (query.concurrency, level))
        replaced = any(asked not in (None, chosen) for asked, chosen in parts)
        return SeriesChoice(workload, workloads, metric, metrics, level, levels, replaced)

    @cached_property
    def history(self) -> History:
        series = {name: getattr(self.choice, name) for name in ("workload", "metric", "concurrency")}
        return history(self.catalogue.project, self.query.model_copy(update=series))

    @cached_property
    def alerts(self) -> list[Alert]:
        return list(Alert.objects.filter(run__in=[point.run for point in self.history.points]))

    @cached_property
    def default_x(self) -> str:
        return "order" if in_order_by_default(self.history.points) else "time"

    @property
    def x(self) -> str:
        return self.query.x or self.default_x

    @property
    def sheet(self) -> Sheet:
        return history_sheet(self.history, self.alerts, self.x == "order", Scale(self.query.y))


def series_query(
    catalogue: Catalogue, tags: Tags, workload: str, metric: str, concurrency: int | None = None
) -> str:
    """The query of one configuration's history of one series."""
    level = {} if concurrency is None else {"concurrency": concurrency}
    return urlencode(
        {**family("tag", catalogue.selector(tags)), "workload": workload, "metric": metric, **level}
    )


def _among(options: Sequence[_Part], asked: _Part | None) -> _Part | None:
    return asked if asked in options else next(iter(options), None)
