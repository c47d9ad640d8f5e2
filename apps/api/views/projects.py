"""A project's settings, metrics and tags."""

from dataclasses import dataclass
from typing import Literal

from django.http import Http404
from rest_framework.request import Request
from rest_framework.response import Response

from apps.api.base import ProjectView, route
from apps.api.bodies import read_body
from apps.api.paging import Page, PageQuery, page_of_list, page_of_rows
from apps.api.schema import operation
from apps.inputs.errors import InputError, quote
from apps.inputs.validation import Text
from apps.judging import edits
from apps.results.models import Metric
from apps.results.queries import Query
from apps.results.settings import MetricChange, ProjectChange, TagRenaming
from apps.results.tag_values import TagUse, tags_in_use
from apps.worker.dispatch import wake_analysis


@dataclass(frozen=True)
class ProjectSettings:
    name: str
    url: str
    description: str
    public: bool
    public_files: bool
    moving_tags: list[str]
    main_branch: str | None
    tracked_branches: list[str]
    repository_url: str | None
    raw_retention_days: int | None


@dataclass(frozen=True)
class MetricSettings:
    name: str
    unit: str
    better: Literal["higher", "lower"] | None
    min_effect_pct: float
    alerts: bool


class Confirmation(Query):
    confirm: Text = ""


class SettingsView(ProjectView):
    @operation("get_project", {200: ProjectSettings})
    def get(self, request: Request) -> Response:
        """The project's settings."""
        return self._settings()

    @operation("change_project", {200: ProjectSettings}, body=ProjectChange)
    def patch(self, request: Request) -> Response:
        """Change settings. New moving tags or a new main branch have the latest runs judged again."""
        wake_analysis(edits.change_project(self.project, read_body(request, ProjectChange)))
        self.project.refresh_from_db()
        return self._settings()

    @operation("delete_project", {204: None}, query=Confirmation)
    def delete(self, request: Request) -> Response:
        """Delete the project and all that it holds. `confirm` must repeat its name."""
        # An empty variable in `DELETE $PROJECT/$ROUTE` must not cost anyone their data.
        if Confirmation.read(request.query_params).confirm != self.project.slug:
            raise InputError(f"To delete the project and all its runs, add ?confirm={self.project.slug}")
        edits.delete_project(self.project)
        return Response(status=204)

    def _settings(self) -> Response:
        project = self.project
        return Response(
            ProjectSettings(
                name=project.slug,
                url=self.origin + project.get_absolute_url(),
                description=project.description,
                public=project.public,
                public_files=project.public_files,
                moving_tags=project.moving_tags,
                main_branch=project.main_branch or None,
                tracked_branches=project.tracked_branches,
                repository_url=project.repository_url or None,
                raw_retention_days=project.raw_retention_days,
            )
        )


class MetricsView(ProjectView):
    @operation("list_metrics", {200: Page[MetricSettings]}, query=PageQuery)
    def get(self, request: Request) -> Response:
        """The metrics that uploads have brought, with their settings."""
        query = PageQuery.read(request.query_params)
        return Response(page_of_rows(request, query, self.project.metrics.all(), _described))


class MetricView(ProjectView):
    @operation("get_metric", {200: MetricSettings})
    def get(self, request: Request, name: str) -> Response:
        """A metric's settings."""
        return Response(_described(self._metric(name)))

    @operation("change_metric", {200: MetricSettings}, body=MetricChange)
    def patch(self, request: Request, name: str) -> Response:
        """Change a metric's settings, and have the latest runs judged again."""
        wake_analysis(edits.change_metric(self._metric(name), read_body(request, MetricChange)))
        return Response(_described(self._metric(name)))

    def _metric(self, name: str) -> Metric:
        metric = self.project.metrics.filter(name=name).first() if "\0" not in name else None
        if metric is None:
            raise Http404(f"There is no metric {quote(name)} in {self.project.slug}.")
        return metric


class TagsView(ProjectView):
    @operation("list_tags", {200: Page[TagUse]}, query=PageQuery)
    def get(self, request: Request) -> Response:
        """The tags in use, with the number of configurations that have each value."""
        return Response(
            page_of_list(request, PageQuery.read(request.query_params), tags_in_use(self.project))
        )


class RenameView(ProjectView):
    @operation("rename_tag_value", {204: None}, body=TagRenaming)
    def post(self, request: Request) -> Response:
        """Rename a tag's value in every run. Configurations that become equal are merged."""
        wake_analysis(edits.rename_tag_value(self.project, read_body(request, TagRenaming)))
        return Response(status=204)


def _described(metric: Metric) -> MetricSettings:
    better: Literal["higher", "lower"] | None = metric.better or None  # type: ignore[assignment]
    return MetricSettings(metric.name, metric.unit, better, metric.min_effect_pct, metric.alerts)


urlpatterns = [
    *route("", SettingsView, "project"),
    *route("metrics/", MetricsView, "metrics"),
    *route("metrics/<path:name>/", MetricView, "metric"),
    *route("tags/", TagsView, "tags"),
    *route("tags/rename/", RenameView, "rename-tag"),
]
