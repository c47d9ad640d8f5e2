"""What people write about runs."""

from apps.inputs.errors import InputError
from apps.inputs.validation import Input, Prose
from apps.results.models import Note, Run


class NewNote(Input):
    text: Prose


def add_note(run: Run, note: NewNote, author: str) -> Note:
    if not note.text.strip():
        raise InputError("text: the note is empty")
    return Note.objects.create(run=run, author=author, text=note.text.strip())
