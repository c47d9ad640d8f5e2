"""Studies: named sets of runs that stand outside every history."""

from dataclasses import dataclass
from datetime import datetime

from django.db import transaction
from django.db.models import Count, Max, Min, Q, QuerySet
from django.http import Http404
from pydantic import Field

from apps.inputs.errors import ConflictError, InputError, quote
from apps.inputs.validation import MAX_DOCUMENT_CHARS, Document, Input, StudyName, Text
from apps.inputs.versions import version_key
from apps.projects.models import Project
from apps.results.catalogue import lock_catalogue
from apps.results.models import Configuration, Run, Study
from apps.results.tags import fingerprint, in_order, ordered


class StudyChange(Input):
    """A field that is left out stays as it is."""

    title: Text = Field("", max_length=200)
    text: Document = Field(
        "", description="Markdown. A chart's address on a line of its own shows that chart."
    )


class NewStudy(StudyChange):
    name: StudyName


@dataclass(frozen=True)
class StudyConfiguration:
    """What a study measured on one set of tags, without its excluded runs."""

    tags: dict[str, str]
    runs: int
    # Null where no upload said when it was measured.
    first: datetime | None
    last: datetime | None
    # Of its latest upload.
    facts: dict[str, str]


def get_study(project: Project, name: str) -> Study:
    # No name holds a NUL, and PostgreSQL refuses to look for one.
    study = None if "\0" in name else project.studies.filter(name=name).first()
    if study is None:
        raise Http404(f"There is no study {quote(name)} in {project.slug}.")
    return study


def studies_of(project: Project) -> QuerySet[Study]:
    """Newest first, each with its `run_count`."""
    return project.studies.annotate(run_count=Count("runs")).order_by("-id")


def ensure_study(project: Project, name: str) -> Study:
    """Callers hold the project's lock."""
    return project.studies.get_or_create(name=name)[0]


@transaction.atomic
def create_study(project: Project, new: NewStudy) -> Study:
    lock_catalogue(project)
    if project.studies.filter(name=new.name).exists():
        raise ConflictError(f"name: there is a study {quote(new.name)} already.")
    return project.studies.create(**new.model_dump())


def revision_of(study: Study) -> str:
    return fingerprint(study.title, study.text)


@transaction.atomic
def change_study(study: Study, change: StudyChange, revision: str | None = None) -> None:
    """With the `revision` that an editor began from, what someone else saved meanwhile is not overwritten."""
    current = lock_study(study)
    if revision is not None and revision != revision_of(current):
        raise ConflictError("The study was changed while you were editing it.")
    if given := change.model_dump(exclude_unset=True):
        Study.objects.filter(id=study.id).update(**given)


@transaction.atomic
def add_paragraph(study: Study, paragraph: str) -> None:
    text = f"{lock_study(study).text.rstrip()}\n\n{paragraph}\n".lstrip("\n")
    if len(text) > MAX_DOCUMENT_CHARS:
        raise InputError(f"The text of a study holds at most {MAX_DOCUMENT_CHARS:,} characters.")
    Study.objects.filter(id=study.id).update(text=text)


def lock_study(study: Study) -> Study:
    """The study as it is now. Its lock comes after the project's, and before a track's or a layout's."""
    current = Study.objects.select_for_update(no_key=True).filter(id=study.id).first()
    if current is None:
        raise Http404(f"The study {quote(study.name)} was deleted.")
    return current


def configurations_of(study: Study) -> list[StudyConfiguration]:
    """In the version order of their tags."""
    counted = study.runs.filter(excluded=False).values("configuration")
    dated = Q(time_stated=True)
    ends = {"first": Min("started_at", filter=dated), "last": Max("started_at", filter=dated)}
    rows = list(counted.annotate(runs=Count("id"), **ends))
    tags = dict(Configuration.objects.filter(id__in=counted).values_list("id", "tags"))
    latest = Run.objects.filter(id__in=counted.annotate(latest=Max("id")).values("latest"))
    facts = dict(latest.values_list("configuration", "facts"))
    found = [
        StudyConfiguration(ordered(tags[id_]), row["runs"], row["first"], row["last"], facts[id_])
        for row in rows
        if (id_ := row["configuration"]) in tags and id_ in facts
    ]
    names = in_order(name for one in found for name in one.tags)
    return sorted(found, key=lambda one: [version_key(one.tags.get(name, "")) for name in names])
