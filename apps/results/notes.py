"""What people write about runs."""

from collections.abc import Iterable

from apps.formats.uploads import NewRun
from apps.inputs.errors import InputError
from apps.inputs.validation import Input, Prose
from apps.results.models import Note, Run

# Who wrote a remark in a table is not known.
REMARK_AUTHOR = "uploaded table"


class NewNote(Input):
    text: Prose


def add_note(run: Run, note: NewNote, author: str) -> Note:
    if not note.text.strip():
        raise InputError("text: the note is empty")
    return Note.objects.create(run=run, author=author, text=note.text.strip())


def new_remarks(runs: Iterable[tuple[Run, NewRun]]) -> list[Note]:
    """Unsaved notes, for the remarks in an upload that their stored runs lack."""
    remarks = [(run.id, text) for run, new in runs for text in new.notes]
    stored = (
        set(Note.objects.filter(run__in={run for run, _ in remarks}).values_list("run", "text"))
        if remarks
        else ()
    )
    return [
        Note(run_id=run, author=REMARK_AUTHOR, text=text)
        for run, text in remarks
        if (run, text) not in stored
    ]


def add_remarks(runs: Iterable[tuple[Run, NewRun]]) -> None:
    Note.objects.bulk_create(new_remarks(runs), batch_size=1000)
