"""Tells whoever does the work that there is some. The rows are the queue, so a lost call only delays it.

A call only sets a flag that a thread of this process waits for, so no request ever waits for Redis.
"""

from collections.abc import Iterable
from threading import Event

from django.db import transaction

analysis_wanted = Event()
deliveries_wanted = Event()


def wake_analysis(track_ids: Iterable[int]) -> None:
    """These tracks have pending runs, once the current transaction commits."""
    if list(track_ids):
        transaction.on_commit(analysis_wanted.set)


def wake_deliveries() -> None:
    """The outbox has messages, once the current transaction commits."""
    transaction.on_commit(deliveries_wanted.set)
