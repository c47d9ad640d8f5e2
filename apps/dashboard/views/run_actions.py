"""What editors and admins do to a run from its page."""

from collections.abc import Callable

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern
from django.views.decorators.http import require_POST

from apps.analysis.pins import pins_of
from apps.dashboard.access import ProjectRequest, project_page, route
from apps.dashboard.posted import read_form
from apps.formats.source import Source
from apps.inputs.errors import InputError
from apps.inputs.validation import Id, Input
from apps.judging import pins
from apps.judging.edits import delete_run, set_excluded
from apps.projects.access import Access
from apps.results.attachments import put_attachments
from apps.results.models import Run
from apps.results.notes import NewNote, add_note
from apps.results.reads import get_run
from apps.worker.dispatch import wake_analysis

# Changes a run, and answers with what it did.
Action = Callable[[ProjectRequest, Run], str]


class NoteToRemove(Input):
    note: Id


class AttachmentToRemove(Input):
    attachment: Id


def _exclude(request: ProjectRequest, run: Run) -> str:
    set_excluded(run, True)
    return f"Run {run.id} is out of every baseline and chart."


def _include(request: ProjectRequest, run: Run) -> str:
    set_excluded(run, False)
    return f"Run {run.id} counts again."


def _pin(request: ProjectRequest, run: Run) -> str:
    pins.pin(run, request.user.get_username())
    return f"Run {run.id} is the baseline for its track's next uploads."


def _unpin(request: ProjectRequest, run: Run) -> str:
    for pinned in pins_of(request.project).filter(run=run):
        pins.unpin(pinned)
    return f"Run {run.id} is no longer pinned."


def _add_note(request: ProjectRequest, run: Run) -> str:
    add_note(run, read_form(request, NewNote), request.user.get_username())
    return "The note was added."


def _remove_note(request: ProjectRequest, run: Run) -> str:
    run.notes.filter(id=read_form(request, NoteToRemove).note).delete()
    return "The note was removed."


def _attach(request: ProjectRequest, run: Run) -> str:
    files = [Source(file.read(), file.name or "") for file in request.FILES.getlist("attach")]
    if not files:
        raise InputError("Choose a file to attach.")
    names, _ = put_attachments(run, files, may_replace=True)
    return f"{names[0]} was attached." if len(names) == 1 else f"{len(names)} files were attached."


def _remove_attachment(request: ProjectRequest, run: Run) -> str:
    run.attachments.filter(id=read_form(request, AttachmentToRemove).attachment).delete()
    return "The attachment was removed."


def _route(name: str, action: Action) -> URLPattern:
    @project_page(Access.EDIT)
    @require_POST
    def view(request: ProjectRequest, id: int) -> HttpResponse:
        run = get_run(request.project, id)
        try:
            messages.success(request, action(request, run))
        except InputError as error:
            messages.error(request, str(error))
        wake_analysis([run.track_id])
        return redirect(run)

    return route(f"runs/<id:id>/{name}/", view, name)


@project_page(Access.ADMIN)
@require_POST
def delete(request: ProjectRequest, id: int) -> HttpResponse:
    wake_analysis(delete_run(get_run(request.project, id)))
    messages.success(request, f"Run {id} was deleted.")
    return redirect("pages:runs", request.project.slug)


urlpatterns = [
    _route("exclude", _exclude),
    _route("include", _include),
    _route("pin", _pin),
    _route("unpin", _unpin),
    _route("add-note", _add_note),
    _route("remove-note", _remove_note),
    _route("attach", _attach),
    _route("remove-attachment", _remove_attachment),
    route("runs/<id:id>/delete/", delete, "delete-run"),
]
