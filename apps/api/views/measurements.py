"""Every measurement as one flat table."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

from django.http import StreamingHttpResponse
from pydantic import Field
from rest_framework.request import Request
from rest_framework.response import Response

from apps.api.base import ProjectView, route
from apps.api.paging import next_url
from apps.api.schema import operation
from apps.results.csv_export import MEDIA_TYPE, csv_pieces
from apps.results.measurements import MeasurementQuery, MeasurementTable
from apps.results.reads import filter_runs


class FormattedMeasurementQuery(MeasurementQuery):
    format: Annotated[
        Literal["json", "csv"], Field(description="CSV comes as one stream, whatever the `limit`.")
    ] = "json"


@dataclass(frozen=True)
class MeasurementPage:
    results: list[dict[str, Any]]
    next: str | None


class MeasurementsView(ProjectView):
    @operation(
        "list_measurements", {200: MeasurementPage, (200, "text/csv"): str}, query=FormattedMeasurementQuery
    )
    def get(self, request: Request) -> Response | StreamingHttpResponse:
        """A row for each measurement, newest run first.

        Its columns are `run`, `started_at`, `commit`, `branch`, one for each tag, `workload`, `concurrency`,
        `metric`, `value`, `stddev`, `n`, `study`, `round`, `bisection` and `excluded`. A tag that is named
        like another column is `tag.NAME`.
        """
        query = FormattedMeasurementQuery.read(request.query_params)
        table = MeasurementTable(self.project, query, filter_runs(self.project, query))
        if query.format == "csv":
            return StreamingHttpResponse(csv_pieces(table.rows()), content_type=MEDIA_TYPE)
        rows, cursor = table.page()
        return Response(MeasurementPage(rows, cursor and next_url(request, cursor)))


urlpatterns = route("measurements/", MeasurementsView, "measurements")
