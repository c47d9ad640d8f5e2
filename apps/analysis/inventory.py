"""What a project has measured. Each part is read once, when it is first needed."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from django.db.models import Q, QuerySet

from apps import sql
from apps.analysis.compare.causes import Meaning, meaning
from apps.inputs.errors import quote
from apps.inputs.notices import Notice
from apps.projects.models import Project
from apps.results.models import IN_HISTORY, Layout, Metric, Run, Series, Study
from apps.results.spans import Span, configuration_spans
from apps.results.studies import get_study
from apps.results.tags import Tags, matches
from apps.results.values import unpack
from apps.stats.samples import Rule, SeriesKey


@dataclass(frozen=True)
class Inventory:
    project: Project
    # Whose runs count. Without a study, those of the history do.
    study: Study | None = None
    # The branches whose runs count. None takes all.
    branches: Collection[str] | None = None

    @classmethod
    def of(cls, project: Project, study: str | None) -> Self:
        return cls(project, get_study(project, study) if study else None)

    @property
    def study_id(self) -> int | None:
        return self.study.id if self.study else None

    @property
    def scope(self) -> Q:
        """The filter for the runs that count."""
        runs = Q(study=self.study) if self.study else IN_HISTORY
        return runs if self.branches is None else runs & Q(branch__in=self.branches)

    @cached_property
    def metrics(self) -> dict[str, Metric]:
        found = sql.load(Metric, "project_id = %(id)s", id=self.project.id)
        return {metric.name: metric for metric in found}

    @cached_property
    def rules(self) -> dict[str, Rule]:
        return {name: Rule(metric.better, metric.min_effect_pct) for name, metric in self.metrics.items()}

    @cached_property
    def rounds(self) -> dict[int, int]:
        """The round of each of the study's runs that has one."""
        if not self.study:
            return {}
        rows = self.study.runs.filter(round__isnull=False).values_list("id", "round")
        return {run_id: number for run_id, number in rows if number is not None}

    def series(self, workload: str | None, metrics: Collection[str] | None) -> dict[int, SeriesKey]:
        """By id. None takes every workload, or every metric."""
        only = "" if workload is None else " AND s.workload = %(workload)s"
        only += "" if metrics is None else " AND m.name IN %(metrics)s"
        return _keys(self.project.id, only, workload=workload, metrics=list(metrics or ()))

    def series_of(self, run: Run) -> dict[int, SeriesKey]:
        """Those that a run measured, by rising id."""
        if run.layout_id not in self._of_layout:
            ids = np.sort(unpack(Layout.objects.get(id=run.layout_id).series_ids)).tolist()
            self._of_layout[run.layout_id] = keys_of_ids(self.project.id, ids)
        return self._of_layout[run.layout_id]

    def configurations(self, wanted: Tags) -> list[Span]:
        """Those with the wanted tags and a run that is not excluded, in the order of their first runs."""
        return [span for span in self._spans if matches(span.tags, wanted)]

    def holding(self, wanted: Tags, series_ids: Collection[int]) -> list[Span]:
        """Of those, the ones that have measured any of some series."""
        layouts = Layout.objects.filter(configuration__project=self.project)
        holders = {
            configuration_id
            for configuration_id, packed in layouts.values_list("configuration_id", "series_ids")
            if any(series_id in series_ids for series_id in unpack(packed).tolist())
        }
        return [span for span in self.configurations(wanted) if span.id in holders]

    def is_measured(self, tags: Tags, commit: str | None = None) -> bool:
        if commit is None:
            return meaning(tags) in self._meanings
        runs = Run.objects.filter(self.scope, project=self.project, commit=commit, excluded=False)
        return meaning(tags) in map(meaning, runs.values_list("configuration__tags", flat=True).distinct())

    @cached_property
    def _of_layout(self) -> dict[int, dict[int, SeriesKey]]:
        return {}

    @cached_property
    def _meanings(self) -> set[Meaning]:
        return {meaning(span.tags) for span in self._spans}

    @cached_property
    def _spans(self) -> list[Span]:
        return configuration_spans(self.project.id, self.branches, self.study_id)


def unmatched(what: str, wanted: Mapping[str, object]) -> Notice:
    """The warning that a query selects nothing. `wanted` holds its fields, with None for those not given."""
    terms = ", ".join(f"{name} {quote(value)}" for name, value in wanted.items() if value is not None)
    return Notice("no_match", f"No {what} has {terms}." if terms else f"There is no {what} yet.")


def keys_by_id(series: QuerySet[Series]) -> dict[int, SeriesKey]:
    return _by_id(series.values_list("id", "workload", "metric__name", "concurrency"))


def keys_of_ids(project_id: int, ids: Collection[int]) -> dict[int, SeriesKey]:
    if not ids:
        return {}
    # Series are created a run at a time, so a range holds few others, and needs no long list in the query.
    near = _keys(project_id, "AND s.id BETWEEN %(first)s AND %(last)s", first=min(ids), last=max(ids))
    return {id_: near[id_] for id_ in ids if id_ in near}


def _keys(project_id: int, only: str, **values: object) -> dict[int, SeriesKey]:
    rows = sql.rows(
        "SELECT s.id, s.workload, m.name, s.concurrency FROM results_series s"
        f" JOIN results_metric m ON m.id = s.metric_id WHERE m.project_id = %(id)s {only}",
        id=project_id,
        **values,
    )
    return _by_id(rows)


def _by_id(rows: Iterable[tuple[int, str, str, int | None]]) -> dict[int, SeriesKey]:
    return {id_: SeriesKey(workload, metric, level) for id_, workload, metric, level in rows}
