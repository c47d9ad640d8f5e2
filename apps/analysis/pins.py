"""Pinned baselines."""

from django.db import transaction
from django.db.models import QuerySet

from apps.analysis import queue
from apps.analysis.models import Pin
from apps.inputs.errors import InputError, quote
from apps.projects.models import Project
from apps.results.models import Run
from apps.results.values import Position


def pins_of(project: Project) -> QuerySet[Pin]:
    """Newest first. Of a track's pins, the newest is the one in force."""
    return Pin.objects.filter(run__project=project).select_related("run__configuration").order_by("-id")


def pin_for(run: Run) -> Pin | None:
    """A pin applies to the later runs of its track that were uploaded after it was made."""
    pins = Pin.objects.filter(run__track=run.track_id, created_at__lte=run.upload.received_at)
    earlier = (
        pin for pin in pins.select_related("run").order_by("-id") if Position.of(pin.run) < Position.of(run)
    )
    return next(earlier, None)


@transaction.atomic
def pin(run: Run, author: str, note: str = "") -> Pin:
    """Raises InputError."""
    if run.excluded:
        raise InputError(f"Run {run.id} is excluded, so it cannot be a baseline. Include it first.")
    if run.branch not in run.project.main_branches:
        raise InputError(
            f"Run {run.id} is from the branch {quote(run.branch)}. Pin a run of the main branch."
        )
    queue.revise(run.track_id)
    newest = Pin.objects.filter(run__track=run.track_id).order_by("-id").first()
    if newest and newest.run_id == run.id:
        return newest
    return Pin.objects.create(run=run, author=author, note=note)


@transaction.atomic
def unpin(pinned: Pin) -> None:
    """The runs that were judged against it become pending: wake the analysis of its track afterwards."""
    track_id = pinned.run.track_id
    queue.revise(track_id)
    later = queue.runs_from(track_id, Position.of(pinned.run).after)
    under_it = later.filter(upload__received_at__gte=pinned.created_at)
    # The oldest are where its alerts began, and the newest are the ones that people look at.
    queue.requeue(under_it)
    queue.requeue(under_it.reverse())
    pinned.delete()
