"""Celery tasks. A message says only that there is work: the database says which."""

import logging
import time

from celery import shared_task
from kombu.exceptions import OperationalError

from apps.worker.analysis import SWEEP_SECONDS, take_turn, waiting_tracks
from apps.worker.loops import unit_of_work
from apps.worker.periodic_jobs import CHORES

logger = logging.getLogger(__name__)

# Bounds the queue, and with it how long a chore waits behind a backlog. The next sweep sends more.
EXPIRES_SECONDS = 30
# The most processes that one sweep sets to work. Each goes on for as long as it finds runs.
MAX_TURNS = 16
# However many uploads arrive, a web process sends a message only this often.
ANNOUNCE_SECONDS = 0.25
# Beat sweeps meanwhile, so a web process has nothing to do until the next upload.
IDLE_SECONDS = 3600.0


@shared_task(name="sweep", expires=EXPIRES_SECONDS)
def sweep() -> None:
    """Set as many processes to work as there are tracks that wait, beginning with this one."""
    with unit_of_work("The sweep"):
        tracks = waiting_tracks()
        for _ in tracks[1:MAX_TURNS]:
            analyse.delay()
        _work_on(tracks)


@shared_task(name="analyse", expires=EXPIRES_SECONDS)
def analyse() -> None:
    with unit_of_work("Analysis"):
        _work_on(waiting_tracks())


def _work_on(tracks: list[int]) -> None:
    if take_turn(tracks) and waiting_tracks():
        analyse.delay()


@shared_task(name="chore")
def chore(name: str) -> None:
    with unit_of_work(name):
        next(chore for chore in CHORES if chore.name == name).run()


SCHEDULE = {
    "sweep": {"task": "sweep", "schedule": SWEEP_SECONDS},
    **{
        each.name: {
            "task": "chore",
            "args": [each.name],
            "schedule": each.every_seconds,
            "options": {"expires": each.every_seconds},
        }
        for each in CHORES
    },
}


def announce() -> float:
    """Tell the workers of new runs now, rather than leave them to the next sweep."""
    try:
        sweep.delay()
    except OperationalError as error:
        logger.warning("New runs wait until Redis is back: %s", error)
        time.sleep(SWEEP_SECONDS)
    time.sleep(ANNOUNCE_SECONDS)
    return IDLE_SECONDS
