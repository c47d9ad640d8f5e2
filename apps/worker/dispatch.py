"""Tells whoever does the work that there is some. The rows are the queue, so a lost call only delays it.

A call only sets a flag that a thread of this process waits for, so no request ever waits for Redis.
"""

from collections.abc import Iterable
from threading import Event

from django.db import transaction
from django.db.models.signals import post_save
from django.dispatch import receiver

from apps.alerts.models import Delivery

analysis_wanted = Event()
deliveries_wanted = Event()


def wake_analysis(track_ids: Iterable[int]) -> None:
    """These tracks have pending runs, once the current transaction commits."""
    if list(track_ids):
        transaction.on_commit(analysis_wanted.set)


def wake_deliveries() -> None:
    """A message that waits may leave sooner, once the current transaction commits."""
    transaction.on_commit(deliveries_wanted.set)


@receiver(post_save, sender=Delivery)
def _wake_for_a_new_message(created: bool, **_: object) -> None:
    if created:
        wake_deliveries()
