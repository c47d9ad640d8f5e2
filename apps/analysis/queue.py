"""The runs that wait for analysis, and what sends judged runs back to wait."""

from django.db.models import Q, QuerySet

from apps.analysis.models import Revision
from apps.analysis.records import DEPTH
from apps.results.models import Run, RunVerdict
from apps.results.values import Position


def pending(track_id: int) -> QuerySet[Run]:
    """Oldest first."""
    return Run.objects.filter(track=track_id, analysed_at=None).order_by("started_at", "id")


def runs_from(track_id: int, position: Position) -> QuerySet[Run]:
    """The track's runs at and after a place, oldest first."""
    at, run_id = position
    runs = Run.objects.filter(Q(started_at__gt=at) | Q(id__gte=run_id), track=track_id, started_at__gte=at)
    return runs.order_by("started_at", "id")


def newest_first(track_id: int) -> QuerySet[Run]:
    return Run.objects.filter(track=track_id).order_by("-started_at", "-id")


def runs_before(track_id: int, position: Position) -> QuerySet[Run]:
    """Newest first."""
    at, run_id = position
    return newest_first(track_id).filter(Q(started_at__lt=at) | Q(id__lt=run_id), started_at__lte=at)


def requeue(runs: QuerySet[Run]) -> None:
    """Have the first of these runs judged again: as many as one run can be in the baseline of."""
    judged = Run.objects.filter(id__in=runs.values("id")[:DEPTH], analysed_at__isnull=False)
    judged.update(analysed_at=None, verdict=RunVerdict.PENDING)


def revise(track_id: int) -> int:
    """Raise the track's revision, and hold it until the transaction ends. Answers the number it had.

    Call it before changing anything that a verdict rests on, so that one being computed is thrown away.
    """
    revision, _ = Revision.objects.select_for_update().get_or_create(track_id=track_id)
    Revision.objects.filter(track=track_id).update(number=revision.number + 1)
    return revision.number


def revision_of(track_id: int) -> int:
    return Revision.objects.filter(track=track_id).values_list("number", flat=True).first() or 0
