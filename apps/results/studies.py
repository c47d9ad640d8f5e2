"""Studies: named sets of runs that stand outside every history."""

from django.http import Http404

from apps.inputs.errors import quote
from apps.projects.models import Project
from apps.results.models import Study


def get_study(project: Project, name: str) -> Study:
    # No name holds a NUL, and PostgreSQL refuses to look for one.
    study = None if "\0" in name else project.studies.filter(name=name).first()
    if study is None:
        raise Http404(f"There is no study {quote(name)} in {project.slug}.")
    return study


def ensure_study(project: Project, name: str) -> Study:
    """Callers hold the project's lock."""
    return project.studies.get_or_create(name=name)[0]
