"""Deleting a study, which bears on the history if its runs are to join it."""

from enum import StrEnum

from django.db import transaction

from apps.analysis.text.wording import counted
from apps.inputs.errors import ConflictError, quote
from apps.judging.edits import change_runs, delete_runs
from apps.results.catalogue import lock_catalogue
from apps.results.models import Study
from apps.results.settings import RunsChange
from apps.results.studies import lock_study


class RunsFate(StrEnum):
    DELETE = "delete"
    HISTORY = "history"


@transaction.atomic
def delete_study(study: Study, fate: RunsFate | None) -> set[int]:
    """Neither fate is a safe guess, so a study with runs needs one. Returns the tracks to wake."""
    project = lock_catalogue(study.project)
    study, tracks = lock_study(study), set()
    if ids := list(study.runs.values_list("id", flat=True)):
        if fate is None:
            raise ConflictError(
                f"The study {quote(study.name)} has {counted(len(ids), 'run')}. Add runs=delete to "
                "delete them too, or runs=history to move them into the history, where they join baselines "
                "and may raise alerts."
            )
        if fate == RunsFate.DELETE:
            tracks = delete_runs(project, ids)
        else:
            tracks = change_runs(project, ids, RunsChange(study=None))
    study.delete()
    return tracks
