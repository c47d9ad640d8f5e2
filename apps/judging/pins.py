"""Pins a baseline, and removes the pin."""

from django.db import transaction
from django.db.models import QuerySet

from apps.analysis.models import Pin
from apps.detection.order import Position
from apps.inputs.errors import InputError, quote
from apps.judging import queue
from apps.results.catalogue import lock_catalogue
from apps.results.models import Run


@transaction.atomic
def pin(run: Run, author: str, note: str = "") -> Pin:
    """It replaces the pin of the run's history. Raises InputError."""
    run = _held(run)
    if run.excluded:
        raise InputError(f"Run {run.id} is excluded, so it cannot be a baseline. Include it first.")
    if run.study_id or run.bisection_id:
        raise InputError(f"Run {run.id} belongs to a study or a bisection, so it cannot be a baseline.")
    if run.project.history_of(run.branch) is None:
        raise InputError(
            f"Run {run.id} is from the branch {quote(run.branch)}. Pin one of the main branch, or track it."
        )
    standing = _standing_pins(run)
    if (newest := standing.last()) and newest.run_id == run.id:
        return newest
    made = Pin.objects.create(run=run, author=author, note=note)
    standing.exclude(id=made.id).update(replaced_at=made.created_at)
    return made


@transaction.atomic
def unpin(pinned: Pin) -> set[int]:
    """The runs that were judged against it are judged again. Returns the tracks to wake."""
    run = _held(pinned.run)
    # Tracks that were merged may have brought pins of their own, which this one has hidden.
    _standing_pins(run).filter(id__lt=pinned.id).update(replaced_at=pinned.created_at)
    Pin.objects.filter(id=pinned.id).delete()
    queue.ask_for_replay([run.track_id], "The pin was removed.", Position.of(run))
    queue.show_as_pending([run.track_id], Position.of(run).after)
    return {run.track_id}


def _held(run: Run) -> Run:
    """The run as it is now, with its track held."""
    project = lock_catalogue(run.project)
    if not (current := project.runs.filter(id=run.id).first()):
        raise InputError(f"Run {run.id} has been deleted.")
    queue.hold_tracks([current.track_id])
    return current


def _standing_pins(run: Run) -> QuerySet[Pin]:
    branches = run.project.branches_of(run.project.target_of(run.branch))
    return Pin.objects.filter(run__track=run.track_id, run__branch__in=branches, replaced_at=None).order_by(
        "id"
    )
