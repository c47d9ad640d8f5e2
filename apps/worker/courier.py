"""Sends the outbox with a thread for each channel, so that a slow receiver delays only itself."""

from threading import Thread

from django.conf import settings
from django.db import connection
from django.utils import timezone

from apps.alerts.delivery.sending import deliver, due_channels, next_due
from apps.worker.dispatch import deliveries_wanted
from apps.worker.loops import join_all, unit_of_work

# The longest that a message waits when another process wrote it.
POLL_SECONDS = 1.0
# Time for a thread that has just started to claim its channel.
CLAIM_SECONDS = 0.2


class Courier:
    def __init__(self) -> None:
        self._threads: dict[int, Thread] = {}

    def start_due(self) -> float:
        """Start sending what is due, and return the seconds until the next look."""
        due = next_due()
        seconds = (due - timezone.now()).total_seconds() if due else POLL_SECONDS
        if seconds > 0:
            return min(seconds, POLL_SECONDS)
        self._threads = {channel: thread for channel, thread in self._threads.items() if thread.is_alive()}
        waiting = [channel for channel in due_channels() if channel not in self._threads]
        for channel in waiting[: settings.DELIVERY_THREADS - len(self._threads)]:
            self._threads[channel] = Thread(target=_send, args=[channel], name="delivery", daemon=True)
            self._threads[channel].start()
        return CLAIM_SECONDS

    def finish(self) -> None:
        """Give the messages that are on their way some time to arrive."""
        join_all(self._threads.values())


def _send(channel_id: int) -> None:
    with unit_of_work(f"Channel {channel_id}"):
        deliver(channel_id)
        deliveries_wanted.set()
    connection.close()
