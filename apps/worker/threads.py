"""Which threads each kind of process runs."""

from django.conf import settings

from apps.worker.analysis import SWEEP_SECONDS, take_turn, waiting_tracks
from apps.worker.courier import Courier
from apps.worker.dispatch import analysis_wanted, deliveries_wanted
from apps.worker.loops import Crew, Loop
from apps.worker.periodic_jobs import CHORES
from apps.worker.tasks import announce


def server_loops() -> list[Loop]:
    """With Redis a web process only tells the workers of new runs. Without, it does all their work."""
    if settings.REDIS_URL:
        return [Loop("Announcing", announce, analysis_wanted)]
    return [
        Loop("Analysis", lambda: 0 if take_turn(waiting_tracks()) else SWEEP_SECONDS, analysis_wanted),
        _deliveries(),
        *(Loop(chore.name, chore.run) for chore in CHORES),
    ]


def worker_crew() -> Crew:
    """Messages leave beside Celery's tasks, so they wait neither for a backlog nor for Redis."""
    return Crew(_deliveries())


def _deliveries() -> Loop:
    courier = Courier()
    return Loop("Delivery", courier.start_due, deliveries_wanted, courier.finish)
