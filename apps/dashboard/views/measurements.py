"""The download of the run list's measurements. It takes the query of the API's `measurements`."""

from django.http import StreamingHttpResponse

from apps.dashboard.access import ProjectRequest, project_page, route
from apps.dashboard.downloads import csv_download
from apps.results.measurements import MeasurementQuery, MeasurementTable


@project_page(takes_token=True)
def download(request: ProjectRequest) -> StreamingHttpResponse:
    table = MeasurementTable(request.project, MeasurementQuery.read(request.GET))
    return csv_download(request, "measurements", table.rows())


urlpatterns = [route("measurements/", download, "measurements")]
