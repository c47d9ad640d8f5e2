"""What an upload would store, with a table's doubts settled by the remembered or the likeliest reading."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from django.conf import settings

from apps.formats.fields import read_fields
from apps.formats.files import first_table
from apps.formats.folders.archives import is_archive
from apps.formats.folders.outline import FolderOutline, outline_folder
from apps.formats.source import Source
from apps.formats.tables.choices import is_table_field
from apps.formats.tables.outline import Suggestion, suggest
from apps.inputs.errors import InputError
from apps.projects.models import Project
from apps.results import table_readings
from apps.results.ingest import Ingested, ingest
from apps.results.models import Run


@dataclass(frozen=True)
class Preview:
    # The fields that give this outcome.
    fields: dict[str, str]
    suggestion: Suggestion | None
    # One of these two is None.
    dry_run: Ingested | None
    problem: str | None
    # Those of `fields` that came with this very sheet before, such as its workload.
    restored: dict[str, str] = field(default_factory=dict)
    folder: FolderOutline | None = None


def preview(project: Project, files: Sequence[Source], given: Mapping[str, str], *, recall: bool) -> Preview:
    fields = {name: value for name, value in given.items() if value.strip() and name != "dry_run"}
    if any(map(is_archive, files)):
        return _of_folder(project, files, fields)
    try:
        suggestion = suggested_reading(project, files, fields, recall=recall)
    except InputError as error:
        return Preview(fields, None, None, str(error))
    if suggestion:
        fields = {
            name: value for name, value in fields.items() if not is_table_field(name)
        } | suggestion.fields
    plain = _tried(project, files, fields, suggestion)
    reading = table_readings.recall(project, suggestion.headers) if suggestion and recall else None
    labels = {name: value for name, value in reading.labels.items() if name not in fields} if reading else {}
    # Another sheet may have the same header, so they are restored only if they lead to this one's old runs.
    if (
        labels
        and not _has_stored(plain)
        and _has_stored(again := _tried(project, files, fields | labels, suggestion))
    ):
        return replace(again, restored=labels)
    return plain


def suggested_reading(
    project: Project, files: Sequence[Source], given: Mapping[str, str], *, recall: bool
) -> Suggestion | None:
    """Of the first file that is a table, if one is."""

    def remembered(headers: Sequence[str]) -> Mapping[str, str]:
        reading = table_readings.recall(project, headers)
        return reading.fields if reading else {}

    fields = read_fields(given, settings.UPLOAD_LIMITS)
    load = first_table(files, fields)
    return suggest(load, fields.hints, remembered if recall else None) if load else None


def _of_folder(project: Project, files: Sequence[Source], fields: dict[str, str]) -> Preview:
    """With the likeliest pattern, if none is given."""
    try:
        folder = outline_folder(files, fields.get("pattern", ""), settings.UPLOAD_LIMITS)
    except InputError as error:
        return Preview(fields, None, None, str(error))
    proposed = {"pattern": folder.pattern} if folder.pattern else {}
    return replace(_tried(project, files, fields | proposed, None), folder=folder)


def _tried(
    project: Project, files: Sequence[Source], fields: dict[str, str], suggestion: Suggestion | None
) -> Preview:
    try:
        return Preview(fields, suggestion, ingest(project, files, fields | {"dry_run": "true"}), None)
    except InputError as error:
        return Preview(fields, suggestion, None, str(error))


def _has_stored(tried: Preview) -> bool:
    done = tried.dry_run
    return done is not None and (
        done.values_left_out > 0 or any(isinstance(one, Run) for one in done.outcomes)
    )
