"""Remembers how each header of a table was read, to offer that reading again."""

from collections.abc import Mapping, Sequence

from django.utils import timezone

from apps.formats.tables.choices import is_table_field
from apps.formats.tables.headers import snake
from apps.formats.tags import FIRST_CLASS_TAGS
from apps.formats.uploads import Submission
from apps.inputs.secrets import masked
from apps.projects.models import Project
from apps.results.models import TableReading
from apps.results.tags import fingerprint

# All are looked through for each preview.
MAX_READINGS = 100
# Of the hash of one header. A collision would only offer a wrong reading.
_HASH_CHARS = 10
_LABEL_FIELDS = ("workload", "concurrency", "study")


def remember(project: Project, submission: Submission, given: Mapping[str, str]) -> None:
    """A sheet's name is no part of it: each sheet of a workbook may have the same header."""
    filled = {masked(name): masked(value.strip()) for name, value in given.items() if value.strip()}
    fields = {name: value for name, value in filled.items() if is_table_field(name) and name != "sheet"}
    # A tag is taken from the run, where a secret one is masked.
    tags = submission.runs[0].tags
    labels = {name: filled[name] for name in _LABEL_FIELDS if name in filled} | {
        name: tags[tag]
        for name in filled
        if (name in FIRST_CLASS_TAGS or name.startswith("tag."))
        and (tag := name.removeprefix("tag.")) in tags
    }
    headers = _hashes(submission.headers)
    readings, key = project.table_readings, fingerprint(headers)
    if (readings.filter(fingerprint=key).values_list("fields", "labels").first() or ({}, {})) == (
        fields,
        labels,
    ):
        return
    reading = TableReading(
        project=project,
        fingerprint=key,
        headers=headers,
        fields=fields,
        labels=labels,
        changed_at=timezone.now(),
    )
    TableReading.objects.bulk_create(
        [reading],
        update_conflicts=True,
        unique_fields=["project", "fingerprint"],
        update_fields=["fields", "labels", "changed_at"],
    )
    if stale := list(readings.order_by("-changed_at").values_list("id", flat=True)[MAX_READINGS:]):
        readings.filter(id__in=stale).delete()


def recall(project: Project, headers: Sequence[str]) -> TableReading | None:
    """That of this header, else of the longest one that it has grown from."""
    hashes = set(_hashes(headers))
    fitting = (
        one for one in project.table_readings.order_by("-changed_at") if hashes.issuperset(one.headers)
    )
    return max(fitting, key=lambda one: len(one.headers), default=None)


def _hashes(headers: Sequence[str]) -> list[str]:
    """A header may hold a secret. Columns that have none are known by their place."""
    width = 0 if any(headers) else len(headers)
    last = max((at for at, header in enumerate(headers) if header), default=len(headers))
    names = (snake(header) or header or (at, width) for at, header in enumerate(headers[: last + 1]))
    return sorted({fingerprint(name)[:_HASH_CHARS] for name in names})
