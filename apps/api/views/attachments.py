"""The files beside a run."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import PurePosixPath

from django.http import HttpResponse
from django.utils.http import content_disposition_header
from rest_framework.request import Request
from rest_framework.response import Response

from apps.api.base import ProjectView, route
from apps.api.paging import Page, PageQuery, page_of_rows
from apps.api.schema import operation
from apps.api.uploads import read_attachment
from apps.api.views.upload import FILE, admit
from apps.formats.attachments import is_text
from apps.formats.source import Source
from apps.projects.access import Access
from apps.results.attachments import attachments_of, content_of, get_attachment, put_attachments
from apps.results.models import Attachment
from apps.results.reads import get_run

# A flame graph's script may zoom, but in an origin of its own: it reads no cookie, and can load nothing.
_POLICY = (
    "sandbox allow-scripts; default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; "
    "img-src data:; font-src data:; form-action 'none'; base-uri 'none'; frame-ancestors 'none'"
)
# No script or style sheet is among them, since the site's pages trust those that come from its address.
_SHOWN_AS = {
    ".svg": "image/svg+xml",
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".gif": "image/gif",
    ".webp": "image/webp",
}
_DOWNLOAD = "application/octet-stream"


@dataclass(frozen=True)
class RunAttachment:
    name: str
    size: int
    created_at: datetime
    url: str


class AttachmentsView(ProjectView):
    needs = {"GET": Access.FILES}

    @operation("list_attachments", {200: Page[RunAttachment]}, query=PageQuery)
    def get(self, request: Request, id: int) -> Response:
        """The files beside a run."""
        found, query = attachments_of(get_run(self.project, id)), PageQuery.read(request.query_params)
        return Response(page_of_rows(request, query, found, lambda one: _described(one, self.origin)))


class AttachmentView(ProjectView):
    needs = {"GET": Access.FILES, "PUT": Access.UPLOAD, "DELETE": Access.EDIT}

    @operation("get_attachment", {(200, "*/*"): bytes})
    def get(self, request: Request, id: int, attachment: str) -> HttpResponse:
        """The file, under a Content-Security-Policy that keeps it apart from the site."""
        file = Source(content_of(get_attachment(get_run(self.project, id), attachment)), attachment)
        media_type = _media_type(file)
        headers = {
            "Content-Security-Policy": _POLICY,
            "Content-Disposition": content_disposition_header(media_type == _DOWNLOAD, file.name),
            "X-Content-Type-Options": "nosniff",
        }
        return HttpResponse(file.data, media_type, headers=headers)

    @operation("put_attachment", {200: RunAttachment, 201: RunAttachment}, body={_DOWNLOAD: FILE})
    def put(self, request: Request, id: int, attachment: str) -> Response:
        """Attach the body, as `curl -T` sends it. Replacing a file with another needs the admin scope."""
        run = get_run(self.project, id)
        admit(request)
        file = Source(read_attachment(request._request), attachment)
        (name,), created = put_attachments(run, [file], may_replace=self.access >= Access.EDIT)
        return Response(_described(get_attachment(run, name), self.origin), status=201 if created else 200)

    @operation("delete_attachment", {204: None})
    def delete(self, request: Request, id: int, attachment: str) -> Response:
        """Delete an attachment."""
        get_attachment(get_run(self.project, id), attachment).delete()
        return Response(status=204)


def _media_type(file: Source) -> str:
    ending = PurePosixPath(file.name.lower()).suffix
    if ending in _SHOWN_AS:
        return _SHOWN_AS[ending]
    if not is_text(file.data):
        return _DOWNLOAD
    return f"text/{'html' if ending in ('.html', '.htm') else 'plain'}; charset={file.encoding}"


def _described(attachment: Attachment, origin: str) -> RunAttachment:
    url = origin + attachment.get_absolute_url()
    return RunAttachment(attachment.name, attachment.size, attachment.created_at, url)


urlpatterns = [
    *route("runs/<id:id>/attachments/", AttachmentsView, "attachments"),
    *route("runs/<id:id>/attachments/<str:attachment>/", AttachmentView, "attachment"),
]
