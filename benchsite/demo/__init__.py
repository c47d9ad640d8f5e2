"""Public example projects: the published studies, and a synthetic nightly history."""

from django.db import transaction
from django.utils import timezone

from apps.formats.source import Source
from apps.projects.models import Project
from apps.results.ingest import ingest
from benchsite.demo.nightly import nightly_file
from benchsite.demo.studies import STUDIES, study_file, write_up

NIGHTLY = "synthetic-nightly"
_NIGHTLY_DESCRIPTION = (
    "Synthetic data: nothing here was measured. Ninety generated nights with a one-off, a bad commit and its "
    "fix, an improvement, and a kernel upgrade that hurts one allocator."
)


def load_demo() -> None:
    """Store the examples, to be judged like any upload. A project that exists is left alone."""
    for name, (subject, source) in STUDIES.items():
        _load(name, f"{subject} The figures are from {source}.", study_file(name))
    _load(
        NIGHTLY, _NIGHTLY_DESCRIPTION, nightly_file(timezone.now().replace(minute=0, second=0, microsecond=0))
    )


@transaction.atomic
def _load(slug: str, description: str, file: Source) -> None:
    project, new = Project.objects.get_or_create(
        slug=slug, defaults={"public": True, "description": description}
    )
    if not new:
        return
    if slug in STUDIES:
        # The same figures twice: as a study to read, and as a history that shows the alerts they raise.
        ingest(project, [file], {"study": slug})
        title, text = write_up(slug)
        project.studies.update(title=title, text=text)
    ingest(project, [file], {"notify": "false"})
