"""Plans the uploads of a folder for `runner.sh import`, which then needs to know no pattern and no limit."""

import re

from django.conf import settings
from django.http import HttpResponse
from pydantic import Field
from rest_framework.request import Request

from apps.api.base import ProjectView, route
from apps.api.schema import operation
from apps.api.uploads import read_raw_body
from apps.api.views.upload import admit
from apps.formats.folders.archives import is_clutter, plain_path
from apps.formats.folders.batches import batches
from apps.formats.folders.patterns import Pattern
from apps.formats.folders.selection import counted_files, matches, pattern_needed
from apps.inputs.errors import InputError, TooLargeError, quote
from apps.inputs.validation import Text
from apps.projects.access import Access
from apps.results.queries import Query

MAX_FILES = 200_000
_LINE = re.compile(r" *([0-9]{1,15}) (.+)")


class BatchQuery(Query):
    pattern: Text = ""
    halve: bool = Field(False, description="These files were refused as too much for one upload.")


class BatchesView(ProjectView):
    needs = {"POST": Access.UPLOAD}

    @operation(
        "plan_batches", {(200, "text/plain"): str}, query=BatchQuery, body={"text/plain": {"type": "string"}}
    )
    def post(self, request: Request) -> HttpResponse:
        """Share out a folder among uploads that keep each run whole. Nothing is stored.

        The body has a line `BYTES PATH` for each file, as `wc -c` prints it. The answer has a line
        `BATCH LINE` for each file that matches, both counted from 1, and warnings after a `#`.
        """
        admit(request)
        query = BatchQuery.read(request.query_params)
        lines, sizes = _read_listing(read_raw_body(request._request))
        matched = matches(sizes, Pattern(query.pattern.strip())) if query.pattern.strip() else {}
        if not matched:
            raise pattern_needed(sizes, unmatched=bool(query.pattern))
        unmatched = counted_files(
            "files_unmatched", "not matching the pattern", sizes.keys() - matched.keys()
        )
        planned = batches(matched, sizes, settings.UPLOAD_LIMITS, halve=query.halve)
        answer = [f"# {warning.message}\n" for warning in unmatched] + [
            f"{number} {lines[path]}\n" for number, batch in enumerate(planned, 1) for path in batch
        ]
        return HttpResponse("".join(answer), "text/plain; charset=utf-8")


def _read_listing(body: bytes) -> tuple[dict[str, int], dict[str, int]]:
    """Each path's line, and its size."""
    if body.count(b"\n") > MAX_FILES:
        raise TooLargeError(f"the folder has over {MAX_FILES:,} files; import its subfolders one by one")
    lines, sizes = {}, {}
    for number, line in enumerate(body.decode(errors="surrogateescape").split("\n"), 1):
        if not (found := _LINE.fullmatch(line)):
            if line:
                raise InputError(f"line {number}: {quote(line)} is not a size in bytes, a space and a path")
        elif (path := plain_path(found[2])) and not is_clutter(path):
            lines[path], sizes[path] = number, int(found[1])
    return lines, sizes


urlpatterns = route("runs/batches/", BatchesView, "batches")
