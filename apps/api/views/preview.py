"""Previewing an upload, as the upload page does."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from django.utils.http import urlencode
from rest_framework.request import Request
from rest_framework.response import Response

from apps.analysis.text.wording import short_commit
from apps.api.schema import operation
from apps.api.uploads import read_posted
from apps.api.views.upload import FORM, UploadView, admit
from apps.formats.folders.outline import FolderOutline
from apps.formats.tables import LOADERS
from apps.formats.tables.outline import Outline
from apps.formats.uploads import NewRun
from apps.inputs.notices import Notice
from apps.results.ingest import Ingested
from apps.results.models import Run
from apps.results.notes import new_remarks
from apps.results.previews import preview
from apps.results.reads import Result, as_results
from apps.results.tags import ordered

# Enough to see that a file was read rightly, and few enough to draw at once.
SHOWN_RUNS = 12
SHOWN_RESULTS = 50
SHOWN_FILES = 20


@dataclass(frozen=True)
class RunSample:
    tags: dict[str, str]
    # Null where it will be the time of the upload.
    started_at: datetime | None
    # As pages show it.
    commit: str
    notes: list[str]
    # The page of the run that holds these results already.
    stored_at: str | None
    # The first ones, of `result_count`.
    results: list[Result]
    result_count: int


@dataclass(frozen=True)
class Outcome:
    formats: list[str]
    # Oldest first. Of many runs, new ones are shown first.
    runs: list[RunSample]
    new_runs: int
    new_values: int
    # Remarks on runs that were stored before.
    new_notes: int
    stored_runs: int
    # Where only a table's order says which run is older: the tags that tell its oldest run from its newest.
    oldest_and_newest: tuple[dict[str, str], dict[str, str]] | None
    # The page that will chart the configurations side by side.
    chart: str | None
    warnings: list[Notice]


@dataclass(frozen=True)
class Previewed:
    # Send these to `runs/` to store what is shown.
    fields: dict[str, str]
    curl: str
    # The names of those fields that were guessed.
    guessed: list[str]
    # Whether the reading is the one that this header had before.
    remembered: bool
    # The workload and the tags that this very sheet had before.
    restored: dict[str, str]
    is_table: bool
    # Null also for a table whose rows could not be told.
    table: Outline | None
    # For an archive.
    folder: FolderOutline | None
    # Why the upload would be refused. Otherwise there is an outcome.
    problem: str | None
    outcome: Outcome | None


class PreviewView(UploadView):
    @operation("preview_upload", {200: Previewed}, body={"multipart/form-data": FORM})
    def post(self, request: Request) -> Response:
        """What an upload would store. Unlike a dry run, it takes up the likeliest reading or pattern.

        With `recall=true`, the reading that the table's header had last comes before any guess.
        """
        admit(request)
        posted = read_posted(request._request)
        given = {name: value for name, value in posted.fields.items() if name != "recall"}
        found = preview(self.project, posted.files, given, recall=posted.fields.get("recall") == "true")
        reading = found.suggestion
        proposed = ["pattern"] if "pattern" in found.fields and not given.get("pattern", "").strip() else []
        address = f"{self.origin}/api/v1/projects/{self.project.slug}/runs/"
        return Response(
            Previewed(
                fields=found.fields,
                curl=_curl(address, posted.names, found.fields),
                guessed=reading.guessed if reading else proposed,
                remembered=bool(reading and reading.remembered),
                restored=found.restored,
                is_table=reading is not None,
                table=reading.outline if reading else None,
                folder=found.folder,
                problem=found.problem,
                outcome=_outcome(found.dry_run, self.project.get_absolute_url()) if found.dry_run else None,
            )
        )


def _outcome(done: Ingested, project_page: str) -> Outcome:
    read = done.submission.runs
    pairs = sorted(zip(read, done.outcomes, strict=True), key=lambda pair: pair[0].started_at)
    new = [one for one in done.outcomes if isinstance(one, NewRun)]
    shown = sorted(sorted(range(len(pairs)), key=lambda at: isinstance(pairs[at][1], Run))[:SHOWN_RUNS])
    first, last = read[0], read[-1]
    by_order = (
        first.format in LOADERS and first.tags != last.tags and not any(run.time_stated for run in read)
    )
    workload, _, metric = next(iter(first.values))
    query = {"workload": workload, "metric": metric, "study": done.submission.study}
    return Outcome(
        formats=list(dict.fromkeys(run.format for run in read)),
        runs=[_sample(*pairs[at]) for at in shown],
        new_runs=len(new),
        new_values=sum(len(run.values) for run in new),
        new_notes=len(new_remarks((stored, run) for run, stored in pairs if isinstance(stored, Run))),
        stored_runs=len(read) - len(new),
        oldest_and_newest=(_own_tags(first, last), _own_tags(last, first)) if by_order else None,
        chart=f"{project_page}explore/?{urlencode({k: v for k, v in query.items() if v})}"
        if by_order
        else None,
        warnings=done.warnings,
    )


def _own_tags(run: NewRun, other: NewRun) -> dict[str, str]:
    return ordered({name: value for name, value in run.tags.items() if other.tags.get(name) != value})


def _sample(run: NewRun, outcome: NewRun | Run) -> RunSample:
    results = as_results((run if isinstance(outcome, Run) else outcome).values.items())
    return RunSample(
        tags=ordered(run.tags),
        started_at=run.started_at if run.time_stated else None,
        commit=short_commit(run.commit),
        notes=list(run.notes),
        stored_at=outcome.get_absolute_url() if isinstance(outcome, Run) else None,
        results=results[:SHOWN_RESULTS],
        result_count=len(results),
    )


def _curl(address: str, names: Sequence[str], fields: Mapping[str, str]) -> str:
    attached = " ".join(f"-F {shlex.quote(f'file=@{_file_name(name)}')}" for name in names[:SHOWN_FILES])
    named = " ".join(
        _field(name, value) for name, value in fields.items() if (name, value) != ("notify", "true")
    )
    return " \\\n  ".join(
        filter(None, (f'curl -H "Authorization: Bearer $TOKEN" {address}', attached, named))
    )


def _file_name(name: str) -> str:
    """To curl, a comma or a semicolon ends a name that has no quotation marks."""
    name = name or "FILE"
    escaped = name.replace("\\", "\\\\").replace('"', '\\"')
    return f'"{escaped}"' if set(name) & set(',;"') else name


def _field(name: str, value: str) -> str:
    """With -F, curl would read a file for a value that starts with @ or <."""
    option = "--form-string" if value.startswith(("@", "<", '"', "(")) or ";" in value else "-F"
    return f"{option} {shlex.quote(f'{name}={value}')}"
