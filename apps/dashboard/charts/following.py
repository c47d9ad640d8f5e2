"""A history that goes on past the configuration that was asked for, to its track's newest run."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from apps.analysis.answers.history import History
from apps.analysis.compare.causes import MITIGATIONS
from apps.results.models import Run
from apps.results.spans import Span
from apps.results.tags import changed

# Each step reads a history. One is enough unless the track went back, or runs several configurations in turn.
MAX_STEPS = 6


def followed(history: History, of: int, track: Sequence[Span], read: Callable[[Span], History]) -> History:
    """Goes on from the history of a configuration, each time to the newest of the later ones most like it."""
    if not (start := next((span for span in track if span.id == of), None)):
        return history
    untried = sorted(track, key=lambda span: span.latest, reverse=True)
    for _ in range(MAX_STEPS):
        untried = [span for span in untried if span.latest > start.latest]
        if not untried:
            break
        successor = min(untried, key=partial(_distance, start))
        untried.remove(successor)
        if longer := _continued(history, read(successor)):
            history, start = longer, successor
    return history


def cropped(history: History, places: range) -> History:
    """Only the points at those places, with their bands, changes and notes."""
    points = history.points[places.start : places.stop]
    place = {point.run: at for at, point in enumerate(history.points)}
    spans = (
        (each, max(place[each.first_run], places.start), min(place[each.last_run], places.stop - 1))
        for each in history.stretches
    )
    return replace(
        history,
        points=points,
        stretches=[
            replace(each, first_run=history.points[first].run, last_run=history.points[last].run)
            for each, first, last in spans
            if first <= last
        ],
        changes=[change for change in history.changes if place[change.run] in places],
        notes=[note for note in history.notes if place[note.run] in places],
    )


def _distance(one: Span, other: Span) -> tuple[bool, int]:
    differing = changed(one.tags, other.tags)
    return MITIGATIONS in differing, len(differing)


def _continued(own: History, other: History) -> History | None:
    """None where the other has nothing later, or runs in turn with this one and has not replaced it."""
    if not own.points or own.points[-1] in other.points:
        return other if other.points else None
    runs = Run.objects.filter(id__in=[point.run for point in (*own.points[-2:], *other.points)])
    rank = {run: at for at, run in enumerate(runs.order_by("place", "id").values_list("id", flat=True))}
    # How many of the other's runs came before this one's last run but one, and before its last.
    previous, later = (
        sum(rank[point.run] <= rank[end.run] for point in other.points)
        for end in (own.points[-2:][0], own.points[-1])
    )
    if len(other.points) - later <= later - previous:
        return None
    if other.older and not later:
        return other
    # After a rollback or an overlap, the other's line does not hold these runs.
    rest = cropped(other, range(later, len(other.points)))
    return replace(
        own,
        series=other.series,
        points=own.points + rest.points,
        stretches=own.stretches + rest.stretches,
        changes=own.changes + rest.changes,
        notes=own.notes + rest.notes,
    )
