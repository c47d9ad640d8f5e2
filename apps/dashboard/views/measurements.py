"""The download of the run list's measurements. It takes that list's query, and the API's."""

from django.http import StreamingHttpResponse

from apps.dashboard.access import ProjectRequest, project_page, route
from apps.dashboard.downloads import csv_download
from apps.dashboard.search import RunSearch, matching_runs
from apps.results.measurements import MeasurementQuery, MeasurementTable


class _SearchedQuery(MeasurementQuery, RunSearch):
    pass


@project_page(takes_token=True)
def download(request: ProjectRequest) -> StreamingHttpResponse:
    query = _SearchedQuery.read(request.GET)
    table = MeasurementTable(request.project, query, matching_runs(request.project, query))
    return csv_download(request, "measurements", table.rows())


urlpatterns = [route("measurements/", download, "measurements")]
