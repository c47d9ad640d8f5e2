"""The work that waits, and how to ask for more. The rows of runs and histories are the queue."""

from collections.abc import Collection
from typing import Any

from django.db.models import F, QuerySet, TextField, Value
from django.db.models.functions import Greatest, Least

from apps import sql
from apps.detection.order import END, START, Position
from apps.judging.models import History
from apps.projects.models import MAIN
from apps.results.models import IN_HISTORY, Run, RunVerdict, Track, runs_from

# Of the runs that an edit bears on, so many of the newest lose their verdict until the replay reaches them.
SHOWN_AS_PENDING = 100


def replaying() -> QuerySet[History]:
    return History.objects.filter(replay_from__lt=END.key)


def amount_waiting(track_ids: QuerySet[Track] | None = None) -> int:
    """The runs that wait for a verdict; or else for their place; or else the replays that are under way."""
    queues = [Run.objects.filter(analysed_at=None), Run.objects.filter(placed=False), replaying()]
    counts = (one.count() if track_ids is None else one.filter(track__in=track_ids).count() for one in queues)
    return next(filter(None, counts), 0)


def waiting_tracks() -> tuple[set[int], set[int]]:
    """The tracks that have new runs, and the others that have work left."""
    rows = sql.rows(
        "SELECT track_id, 1 FROM results_run WHERE NOT placed"
        " UNION SELECT track_id, 0 FROM results_run WHERE analysed_at IS NULL"
        " UNION SELECT track_id, 0 FROM judging_history WHERE replay_from < %(end)s",
        end=END.key,
    )
    new = {track_id for track_id, has_new in rows if has_new}
    return new, {track_id for track_id, _ in rows} - new


def hold_tracks(track_ids: Collection[int] | QuerySet[Any, Any]) -> None:
    """Lock them, and have any verdict that is being worked out thrown away. Call it before changing what
    their verdicts rest on."""
    tracks = Track.objects.filter(id__in=track_ids)
    list(tracks.select_for_update(no_key=True).order_by("id").values("id"))
    tracks.update(revision=F("revision") + 1)


def ask_for_replay(
    track_ids: Collection[int], edit: str, start: Position = START, until: Position = END
) -> None:
    """Of the held tracks' histories, in which something changed from `start` to `until`."""
    History.objects.bulk_create(
        (History(track_id=id_, branch=MAIN) for id_ in track_ids), ignore_conflicts=True
    )
    History.objects.filter(track__in=track_ids).update(
        replay_from=Least("replay_from", Value(start.key), output_field=TextField()),
        replay_until=Greatest("replay_until", Value(until.key), output_field=TextField()),
        edit=edit,
        announce=True,
        losses_changed=True,
    )


def show_as_pending(track_ids: Collection[int], start: Position = START) -> None:
    """So that a gate that is asked about a recent run waits for the replay, and gives no stale answer."""
    runs = Run.objects.filter(runs_from(start), IN_HISTORY, track__in=track_ids)
    newest = Run.objects.filter(id__in=runs.order_by("-id").values("id")[:SHOWN_AS_PENDING])
    newest.update(analysed_at=None, verdict=RunVerdict.PENDING)


def judge_again(runs: QuerySet[Run]) -> None:
    """For runs that have changed themselves, or that stand outside the histories."""
    runs.update(analysed_at=None, verdict=RunVerdict.PENDING, placed=False)


def branch_runs(track_ids: Collection[int]) -> QuerySet[Run]:
    """Those of side branches that have a verdict."""
    return Run.objects.filter(track__in=track_ids, analysed_at__isnull=False, judgement__base_match__gt="")
