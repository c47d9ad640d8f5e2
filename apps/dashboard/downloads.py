"""Files that the pages offer."""

from collections.abc import Iterable

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

from apps.dashboard.access import ProjectRequest
from apps.results.csv_export import BYTE_ORDER_MARK, MEDIA_TYPE, csv_pieces


def csv_download(
    request: ProjectRequest, name: str, rows: Iterable[Iterable[object]]
) -> StreamingHttpResponse:
    headers = {"Content-Disposition": content_disposition_header(True, f"{request.project.slug}-{name}.csv")}
    return StreamingHttpResponse(csv_pieces(rows, BYTE_ORDER_MARK), content_type=MEDIA_TYPE, headers=headers)
