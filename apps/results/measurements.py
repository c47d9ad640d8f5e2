"""Every measurement as a row of one flat table, read a bounded piece at a time."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import cached_property
from typing import Annotated, Any

from django.db.models import Exists, OuterRef, QuerySet
from django.db.models.functions import Length
from pydantic import AfterValidator, BeforeValidator, Field

from apps.formats.dates import read_time
from apps.formats.metrics import stored_name
from apps.inputs.validation import Text
from apps.projects.models import Project
from apps.results.models import Layout, Measurement, Run, Series
from apps.results.reads import RUN_CURSOR, RunQuery, older_runs, run_cursor
from apps.results.tags import in_order
from apps.results.values import SERIES_ID, unpack

_BEFORE_TAGS = ("run", "started_at", "commit", "branch")
_OF_MEASUREMENT = ("workload", "concurrency", "metric", "value", "stddev", "n")
_AFTER_TAGS = (*_OF_MEASUREMENT, "study", "round", "bisection", "excluded")
# One read holds at most this many runs, and about this many measurements or those of one run.
_RUNS_A_READ = 500
_MEASUREMENTS_A_READ = 20_000
# Beyond this many, series are picked from what was read: a database takes only so many parameters.
_FEW_SERIES = 500
_DATE_ALONE = re.compile(r"\s*\d{4}-\d\d-\d\d\s*")


def _end_of(text: str) -> datetime:
    whole_day = timedelta(days=1, microseconds=-1) if _DATE_ALONE.fullmatch(text) else timedelta(0)
    return read_time(text) + whole_day


class MeasurementQuery(RunQuery):
    workload: Text | None = None
    metric: Annotated[Text, AfterValidator(stored_name)] | None = None
    since: Annotated[datetime, BeforeValidator(lambda text: read_time(text))] | None = Field(
        None, description="The earliest start of a run."
    )
    until: Annotated[datetime, BeforeValidator(_end_of)] | None = Field(
        None, description="The latest start of a run. A date stands for the end of that day."
    )
    cursor: str | None = Field(
        None, pattern=rf"^{RUN_CURSOR}-[0-9]{{1,10}}$", description="From the previous page's `next`."
    )


class MeasurementTable:
    """Newest run first. No cursor stays open between reads, so a slow reader holds nothing up."""

    def __init__(self, project: Project, query: MeasurementQuery, matching: QuerySet[Run]) -> None:
        """`matching` are the runs that the query's filters of runs leave."""
        self.project, self.query, self._matching = project, query, matching

    @cached_property
    def header(self) -> list[str]:
        return [*_BEFORE_TAGS, *_tag_columns(self._tag_names), *_AFTER_TAGS]

    def page(self) -> tuple[list[dict[str, Any]], str | None]:
        """The rows after the query's cursor, and the cursor of the next page if there is one."""
        rows: list[dict[str, Any]] = []
        cursor = None
        for run, series_id, row in self._read():
            if len(rows) == self.query.limit:
                return rows, cursor
            rows.append(dict(zip(self.header, row, strict=True)))
            cursor = f"{run}-{series_id}"
        return rows, None

    def rows(self) -> Iterator[list[Any]]:
        """The header, then every row."""
        yield self.header
        for *_, row in self._read():
            yield row

    def _read(self) -> Iterator[tuple[str, int, list[Any]]]:
        """Each row, after its run's cursor and its series."""
        start, _, seen = (self.query.cursor or "").rpartition("-")
        for runs in self._batches(start):
            values = self._values(runs)
            for run in runs:
                cursor, tags = run_cursor(run), run.configuration.tags
                before = [run.id, _iso(run.started_at), run.commit or None, run.branch or None]
                before += map(tags.get, self._tag_names)
                after = (run.study.name if run.study else None, run.round, run.bisection_id, run.excluded)
                for series_id, *figures in values[run.id]:
                    if cursor != start or series_id > int(seen):
                        yield cursor, series_id, [*before, *self._series[series_id], *figures, *after]

    def _batches(self, start: str) -> Iterator[list[Run]]:
        shown = ("started_at", "commit", "branch", "round", "excluded", "configuration", "study", "project")
        ordered = self._runs.only(*shown, "layout", "bisection").order_by("-started_at", "-id")
        rest = older_runs(ordered, start, inclusive=True) if start else ordered
        while runs := list(rest[:_RUNS_A_READ]):
            layouts = Layout.objects.filter(id__in={run.layout_id for run in runs})
            packed_bytes = dict(layouts.values_list("id", Length("series_ids")))
            batch: list[Run] = []
            size = 0
            for run in runs:
                batch.append(run)
                size += packed_bytes.get(run.layout_id, 0) // SERIES_ID.itemsize
                if size >= _MEASUREMENTS_A_READ or run is runs[-1]:
                    yield batch
                    batch, size = [], 0
            rest = older_runs(ordered, run_cursor(runs[-1]))

    def _values(self, runs: list[Run]) -> dict[int, list[tuple[Any, ...]]]:
        rows = Measurement.objects.filter(run__in=[run.id for run in runs]).order_by("run_id", "series_id")
        if self._is_narrowed and len(self._series) <= _FEW_SERIES:
            rows = rows.filter(series__in=list(self._series))
        found = defaultdict(list)
        for row in rows.values_list("run", "series", "value", "stddev", "n"):
            if row[1] in self._series:
                found[row[0]].append(row[1:])
        return found

    @property
    def _is_narrowed(self) -> bool:
        return bool(self.query.workload or self.query.metric)

    @cached_property
    def _series(self) -> dict[int, tuple[str, int | None, str]]:
        wanted = {"workload": self.query.workload, "metric__name": self.query.metric}
        series = Series.objects.filter(metric__project=self.project, **{n: v for n, v in wanted.items() if v})
        return {
            row[0]: row[1:] for row in series.values_list("id", "workload", "concurrency", "metric__name")
        }

    @cached_property
    def _runs(self) -> QuerySet[Run]:
        """Those that arrive later are left out: they may have tags and series that the table lacks."""
        newest = self.project.runs.order_by("-id").values_list("id", flat=True).first() or 0
        bounds = {"started_at__gte": self.query.since, "started_at__lte": self.query.until}
        runs = self._matching.filter(id__lte=newest)
        runs = runs.filter(**{name: time for name, time in bounds.items() if time})
        if self._is_narrowed:
            layouts = Layout.objects.filter(track__project=self.project).values_list("id", "series_ids")
            wanted = self._series.keys()
            runs = runs.filter(
                layout__in=[id_ for id_, packed in layouts if not wanted.isdisjoint(unpack(packed).tolist())]
            )
        return runs

    @cached_property
    def _tag_names(self) -> list[str]:
        of_configuration = self._runs.filter(configuration=OuterRef("pk"))
        used = self.project.configurations.filter(Exists(of_configuration))
        return in_order(name for tags in used.values_list("tags", flat=True) for name in tags)


def _tag_columns(names: list[str]) -> list[str]:
    """SQL and spreadsheets ignore the case of a column's name, so `Value` collides too."""
    taken = {*_BEFORE_TAGS, *_AFTER_TAGS}
    return [f"tag.{name}" if name.lower() in taken or name.startswith("tag.") else name for name in names]


def _iso(time: datetime) -> str:
    return time.isoformat().replace("+00:00", "Z")
