"""Shares the time for analysis among the tracks that wait."""

import logging
import random
import time
from contextlib import nullcontext

from django.db import connection

from apps.judging import queue
from apps.judging.judge import analyse
from apps.worker.locks import site_lock
from apps.worker.outages import is_outage

logger = logging.getLogger(__name__)

# A track with a backlog gives way to the others after this long.
TURN_SECONDS = 0.5
# How often to look for runs whose wake-up was lost, or that another command stored.
SWEEP_SECONDS = 2.0


def waiting_tracks() -> list[int]:
    """Those with new runs first, so that a long replay holds up no other track's verdict."""
    new, others = queue.waiting_tracks()
    # Chance gives each track the same share, and spreads workers over them, with no state to lose.
    return [*random.sample(sorted(new), len(new)), *random.sample(sorted(others), len(others))]


def take_turn(tracks: list[int]) -> int:
    """Work for about one turn. Returns 0 if there was nothing to do."""
    judged, turn_ends = 0, time.monotonic() + TURN_SECONDS
    for track_id in tracks:
        judged += _judge(track_id)
        if judged and time.monotonic() >= turn_ends:
            break
    return judged


def _judge(track_id: int) -> int:
    try:
        # SQLite has no row locks to keep two processes off one track.
        with site_lock("analysis") if connection.vendor == "sqlite" else nullcontext():
            judged = analyse(track_id, seconds=TURN_SECONDS)
    except Exception as error:
        if is_outage(error):
            raise
        logger.exception("Track %d could not be analysed", track_id)
        return 0
    if judged:
        logger.info("Judged %d runs of track %d", judged, track_id, extra={"track": track_id, "runs": judged})
    return judged
