"""Reading, excluding and deleting runs, and their notes."""

from dataclasses import dataclass
from datetime import datetime
from typing import Annotated

from django.http import Http404, HttpResponse
from django.utils.http import content_disposition_header
from pydantic import Field, StrictBool
from rest_framework.request import Request
from rest_framework.response import Response

from apps.analysis.answers.pair import Pair
from apps.analysis.compare.stalls import each_stall_once
from apps.analysis.judgements import judgement_of
from apps.api.base import ProjectView, route
from apps.api.bodies import read_body
from apps.api.paging import Page, PageQuery, next_url, page_of_rows
from apps.api.problems import problem
from apps.api.schema import operation
from apps.api.views.preview import PreviewView
from apps.api.views.upload import UploadView
from apps.formats.tables.workbooks import kind_of
from apps.inputs.notices import Notice
from apps.inputs.validation import Input
from apps.judging import edits
from apps.projects.access import Access
from apps.results import raw, reads
from apps.results.models import Note
from apps.results.notes import NewNote, add_note
from apps.results.queries import Query
from apps.results.reads import Progress, Result, RunQuery, RunSummary
from apps.results.selections import ChangeOfRuns, ChosenRuns, JoinedIds
from apps.worker.dispatch import wake_analysis


@dataclass(frozen=True)
class RunDetail(RunSummary):
    results: list[Result]
    timelines: list[Progress]
    comparison: Pair | None
    warnings: list[Notice]


@dataclass(frozen=True)
class RunNote:
    id: int
    author: str
    text: str
    created_at: datetime


class RunChange(Input):
    excluded: StrictBool


@dataclass(frozen=True)
class ChangedRuns:
    runs: list[RunSummary]


class DeletionQuery(Query):
    ids: JoinedIds | None = Field(
        None, description="Joined by commas, for a client that sends no body with DELETE."
    )


class FileQuery(Query):
    file: Annotated[int | None, Field(ge=1, description="One of several files, counted from 1.")] = None


class RunsView(UploadView):
    needs = {**UploadView.needs, "PATCH": Access.EDIT}

    @operation("list_runs", {200: Page[RunSummary]}, query=RunQuery)
    def get(self, request: Request) -> Response:
        """Runs, newest first."""
        query = RunQuery.read(request.query_params)
        runs, cursor = reads.page_of_runs(reads.filter_runs(self.project, query), query)
        origin = self.origin
        return Response(
            Page([reads.summarise(run, origin) for run in runs], cursor and next_url(request, cursor))
        )

    @operation("change_runs", {200: ChangedRuns}, body=ChangeOfRuns)
    def patch(self, request: Request) -> Response:
        """Change the tags, commit, branch, study or exclusion of many runs: of all, or of none.

        They keep their ids and notes. Null removes a tag, and a null `study` moves them into the history.
        """
        body = read_body(request, ChangeOfRuns)
        wake_analysis(edits.change_runs(self.project, body.ids, body.change))
        runs = reads.filter_runs(self.project, RunQuery.read({})).filter(id__in=body.ids).order_by("id")
        origin = self.origin
        return Response(ChangedRuns([reads.summarise(run, origin) for run in runs]))

    @operation("delete_runs", {204: None}, query=DeletionQuery, body=ChosenRuns)
    def delete(self, request: Request) -> Response:
        """Delete many runs: all, or none. `ids` is in the body, or else in the query."""
        listed = DeletionQuery.read(request.query_params).ids
        wake_analysis(edits.delete_runs(self.project, listed or read_body(request, ChosenRuns).ids))
        return Response(status=204)


class RunView(ProjectView):
    needs = {"PATCH": Access.EDIT}

    @operation("get_run", {200: RunDetail})
    def get(self, request: Request, id: int) -> Response:
        """A run with its results, and its comparison with its baseline."""
        run = reads.get_run(self.project, id)
        judged = judgement_of(run)
        return Response(
            RunDetail(
                **vars(reads.summarise(run, self.origin)),
                results=reads.results_of(run),
                timelines=reads.timelines_of(run),
                comparison=judged.comparison,
                warnings=each_stall_once(run, reads.warnings_of(run) + judged.warnings),
            )
        )

    @operation("change_run", {200: RunDetail}, body=RunChange)
    def patch(self, request: Request, id: int) -> Response:
        """Take a bad run out of every baseline, or put it back."""
        run = reads.get_run(self.project, id)
        wake_analysis(edits.set_excluded(run, read_body(request, RunChange).excluded))
        return self.get(request, id)

    @operation("delete_run", {204: None})
    def delete(self, request: Request, id: int) -> Response:
        """Delete a run. Later runs are judged again without it."""
        wake_analysis(edits.delete_run(reads.get_run(self.project, id)))
        return Response(status=204)


class RawView(ProjectView):
    needs = {"GET": Access.FILES}

    @operation("get_raw_file", {(200, "*/*"): bytes}, query=FileQuery)
    def get(self, request: Request, id: int) -> HttpResponse:
        """The uploaded file, with secrets removed. Several files come one after another."""
        number = FileQuery.read(request.query_params).file
        files = raw.raw_files(reads.get_run(self.project, id))
        if not files:
            return problem(410, f"The file of run {id} was past the project's retention, and was deleted.")
        if number and not (files := files[number - 1 : number]):
            raise Http404(f"The upload of run {id} has no file {number}.")
        first = files[0]
        charset = first.encoding
        response = HttpResponse(
            b"\n".join(file.data for file in files),
            content_type="application/octet-stream" if first.is_binary else f"text/plain; charset={charset}",
        )
        name = f"run-{id}.{kind_of(first) or 'txt'}"
        response["Content-Disposition"] = content_disposition_header(first.is_binary, name) or ""
        return response


class NotesView(ProjectView):
    needs = {"POST": Access.EDIT}

    @operation("list_notes", {200: Page[RunNote]}, query=PageQuery)
    def get(self, request: Request, id: int) -> Response:
        """What people wrote about a run."""
        notes = reads.get_run(self.project, id).notes.all()
        return Response(page_of_rows(request, PageQuery.read(request.query_params), notes, _described))

    @operation("add_note", {201: RunNote}, body=NewNote)
    def post(self, request: Request, id: int) -> Response:
        """Add a note. It shows on the run's page and in histories."""
        note = add_note(reads.get_run(self.project, id), read_body(request, NewNote), self.actor)
        return Response(_described(note), status=201)


class NoteView(ProjectView):
    needs = {"DELETE": Access.EDIT}

    @operation("delete_note", {204: None})
    def delete(self, request: Request, id: int, note: int) -> Response:
        """Delete a note."""
        if not reads.get_run(self.project, id).notes.filter(id=note).delete()[0]:
            raise Http404(f"Run {id} has no note {note}.")
        return Response(status=204)


def _described(note: Note) -> RunNote:
    return RunNote(note.id, note.author, note.text, note.created_at)


urlpatterns = [
    *route("runs/", RunsView, "runs"),
    *route("runs/preview/", PreviewView, "preview"),
    *route("runs/<id:id>/", RunView, "run"),
    *route("runs/<id:id>/raw/", RawView, "raw"),
    *route("runs/<id:id>/notes/", NotesView, "notes"),
    *route("runs/<id:id>/notes/<id:note>/", NoteView, "note"),
]
