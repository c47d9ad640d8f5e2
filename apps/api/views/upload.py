"""Uploading runs."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.conf import settings
from drf_spectacular.utils import OpenApiParameter
from rest_framework.exceptions import Throttled
from rest_framework.request import Request
from rest_framework.response import Response

from apps.alerts.bisection.progress import advance
from apps.api.base import ProjectView
from apps.api.schema import operation
from apps.api.uploads import Posted, curl_advice, read_posted
from apps.formats.fields import ATTACH_FIELD, HOST_FIELD_NAMES, SETTINGS_FIELD, NamedFields
from apps.formats.json_runs import RunInput, RunsInput
from apps.formats.tags import FIRST_CLASS_TAGS
from apps.formats.uploads import NewRun
from apps.inputs.errors import DoubtError, InputError
from apps.inputs.notices import Notice
from apps.inputs.validation import clean_name
from apps.projects.access import Access
from apps.projects.models import Token
from apps.projects.rate_limits.uploads import admit_upload
from apps.results.ingest import ingest
from apps.results.models import Run
from apps.results.previews import suggested_reading
from apps.results.reads import Result, RunSummary, as_results, summarise
from apps.results.tags import ordered
from apps.worker.dispatch import wake_analysis

_MAX_KEY_CHARS = 255
_COLUMN_FIELDS = {
    "column.NAME": "What a table's column holds, such as `workload`, `tag`, `metric.NAME` or `note`.",
    "unit.NAME": "The unit of a column's cells.",
    "better.NAME": "The direction of a column's metric: `higher` or `lower`.",
}


@dataclass(frozen=True)
class RunPreview:
    """What a dry run would store."""

    id: None
    url: None
    tags: dict[str, str]
    facts: dict[str, str]
    started_at: datetime
    commit: str | None
    branch: str | None
    committed_at: datetime | None
    base_commit: str | None
    base_committed_at: datetime | None
    base_branch: str | None
    format: str
    results: list[Result]
    notes: list[str]
    stored_before: bool


@dataclass(frozen=True)
class Uploaded:
    runs: list[RunSummary] | list[RunPreview]
    warnings: list[Notice]


def _field_schemas() -> dict[str, Any]:
    named = NamedFields.model_json_schema()["properties"]
    shapes = {name: {**field, **field.pop("anyOf", [{}])[0]} for name, field in named.items()}
    tag = {"type": "string", "description": "A tag. It wins over the file's."}
    fact = {"type": "string", "description": "A fact. It wins over the file's and the host's."}
    server = {"type": "string", "description": "Text or a file of a server's settings. It may repeat."}
    host = {"type": "string", "description": "Text or a file. It gives facts, and fills in missing tags."}
    return (
        dict.fromkeys([*FIRST_CLASS_TAGS, "tag.NAME"], tag)
        | {
            name: {k: v for k, v in shape.items() if k not in ("default", "title")}
            for name, shape in shapes.items()
        }
        | dict.fromkeys(HOST_FIELD_NAMES, host)
        | {name: {"type": "string", "description": text} for name, text in _COLUMN_FIELDS.items()}
        | {"fact.NAME": fact, SETTINGS_FIELD: server}
    )


_FIELDS = _field_schemas()
FILE = {"type": "string", "format": "binary"}
_ATTACH = FILE | {"description": "Any file, to keep beside each run. It may repeat."}
FORM = {
    "type": "object",
    "properties": {"file": FILE, ATTACH_FIELD: _ATTACH, **_FIELDS},
    "required": ["file"],
}


class UploadView(ProjectView):
    needs = {"POST": Access.UPLOAD}

    @operation(
        "upload_runs",
        {200: Uploaded, 201: Uploaded},
        body={
            "application/json": RunInput | RunsInput,
            "multipart/form-data": FORM,
            "application/octet-stream": FILE,
        },
        parameters=[
            *(
                OpenApiParameter(name, shape, description=shape.get("description", ""))
                for name, shape in _FIELDS.items()
            ),
            OpenApiParameter("Idempotency-Key", str, "header", description="A new key is a new run."),
        ],
    )
    def post(self, request: Request) -> Response:
        """Upload a tool's output, a table or JSON: as a form's `file`, or as the body itself.

        Fields go in the form or the query. The answer is 201, or 200 if all the runs were stored before or
        this is a dry run.
        """
        admit(request)
        key = clean_name(request.META.get("HTTP_IDEMPOTENCY_KEY", ""), "Idempotency-Key", _MAX_KEY_CHARS)
        posted = read_posted(request._request)
        try:
            done = ingest(self.project, posted.files, posted.fields, key, posted.attachments)
        except InputError as error:
            if isinstance(error, DoubtError):
                self._propose_remembered(error, posted)
            if advice := curl_advice(request._request, posted):
                error.args = (f"{str(error).removesuffix('.')}. {advice}",)
            raise
        if done.submission.dry_run:
            return Response(Uploaded(list(map(_preview, done.submission.runs, done.outcomes)), done.warnings))
        wake_analysis({run.track_id for run in done.created})
        if done.submission.bisection:
            advance(done.submission.bisection)
        origin = self.origin
        runs = [summarise(run, origin) for run in done.runs]
        return Response(Uploaded(runs, done.warnings), status=201 if done.created else 200)

    def _propose_remembered(self, doubt: DoubtError, posted: Posted) -> None:
        if len(posted.files) == 1 and self.project.table_readings.exists():
            reading = suggested_reading(self.project, posted.files, posted.fields, recall=True)
            if reading and reading.remembered:
                doubt.proposal = reading.fields


def admit(request: Request) -> None:
    """Counts the request toward its caller's uploads."""
    caller = request.auth.digest if isinstance(request.auth, Token) else f"user {request.user.pk}"
    if wait := admit_upload(caller):
        raise Throttled(wait, f"The limit is {settings.UPLOADS_PER_MINUTE:,} uploads a minute.")


def _preview(run: NewRun, outcome: NewRun | Run) -> RunPreview:
    return RunPreview(
        id=None,
        url=None,
        tags=ordered(run.tags),
        facts=run.facts,
        started_at=run.started_at,
        commit=run.commit or None,
        branch=run.branch or None,
        committed_at=run.ancestry.committed_at,
        base_commit=run.ancestry.base_commit or None,
        base_committed_at=run.ancestry.base_committed_at,
        base_branch=run.ancestry.base_branch or None,
        format=run.format,
        results=as_results((run if isinstance(outcome, Run) else outcome).values.items()),
        notes=list(run.notes),
        stored_before=isinstance(outcome, Run),
    )
