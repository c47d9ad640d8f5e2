"""Sends what the outbox holds: each message at least once, and one at a time on each channel.

A worker leases a channel, sends outside any transaction, and only then records the outcome. If it dies,
the lease runs out and the message is sent again under the same id.
"""

import logging
import random
import threading
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta

from django.db import DatabaseError, connection, transaction
from django.db.models import Exists, Min, OuterRef, QuerySet
from django.db.models.functions import Greatest
from django.utils import timezone

from apps import sql
from apps.alerts.delivery.channels import KINDS, target_of
from apps.alerts.delivery.channels.base import TEST, Message
from apps.alerts.delivery.channels.escaping import one_line
from apps.alerts.delivery.failures import DeliveryError, GoneError, RejectedError
from apps.alerts.models import Channel, Delivery, DeliveryState

logger = logging.getLogger(__name__)

HOUR_S = 3600
# The waits between attempts: quick for a restart, and three days in all for a long weekend.
RETRY_WAITS_S = (5, 30, 120, 600, 1800, *(hours * HOUR_S for hours in (2, 5, 10, 14, 18, 22)))
# Keeps messages that failed together from coming back together.
JITTER = 0.1
# A receiver that asks for more is tried after this long anyway.
MAX_RETRY_AFTER_S = 6 * HOUR_S
# How long a killed worker's message waits. A living worker renews its lease.
LEASE = timedelta(seconds=20)
RENEW_S = 5.0
# After this long a channel with a backlog hands its thread back.
TURN_S = 20.0
MAX_ERROR_CHARS = 500


def due_channels() -> list[int]:
    """The channels that have something to send now."""
    return list(_due().order_by("channel").values_list("channel", flat=True).distinct())


def next_due() -> datetime | None:
    # Every worker asks each second, and mostly nothing waits.
    if not sql.rows(
        "SELECT 1 FROM alerts_delivery WHERE state = %(state)s LIMIT 1", state=DeliveryState.PENDING
    ):
        return None
    soonest: datetime | None = _first_in_line().aggregate(soonest=Min("ready_at"))["soonest"]
    return soonest


def deliver(channel_id: int) -> None:
    """Send what is due on one channel. Any number of workers may call this at once."""
    turn_ends = time.monotonic() + TURN_S
    while time.monotonic() < turn_ends and _due().filter(channel=channel_id).exists() and _claim(channel_id):
        with _lease_kept(channel_id):
            waiting = _first_in_line().filter(channel=channel_id).select_related("channel")
            now = timezone.now()
            if delivery := waiting.filter(due_at__lte=now).order_by("id").first():
                _record(delivery, _attempt(delivery))


def disable(channel_id: int, reason: str = "") -> None:
    """Turn a channel off, and give up its waiting messages."""
    Channel.objects.filter(id=channel_id).update(enabled=False, disabled_reason=reason)
    waiting = Delivery.objects.filter(channel=channel_id, state=DeliveryState.PENDING)
    waiting.update(state=DeliveryState.FAILED, error="The channel was disabled.")


def resume(channel_id: int) -> None:
    """Stop waiting: the channel leads somewhere new."""
    Channel.objects.filter(id=channel_id).update(paused_until=timezone.now())
    Delivery.objects.filter(channel=channel_id, state=DeliveryState.PENDING).update(due_at=timezone.now())


def _first_in_line() -> QuerySet[Delivery]:
    """The waiting messages that no earlier one on their subject holds up, and when each may leave."""
    pending = Delivery.objects.filter(state=DeliveryState.PENDING)
    earlier = pending.filter(channel=OuterRef("channel"), subject=OuterRef("subject"), id__lt=OuterRef("id"))
    return pending.filter(~Exists(earlier), channel__enabled=True).annotate(
        ready_at=Greatest("due_at", "channel__leased_until", "channel__paused_until")
    )


def _due() -> QuerySet[Delivery]:
    return _first_in_line().filter(ready_at__lte=timezone.now())  # type: ignore[misc]


def _claim(channel_id: int) -> bool:
    now = timezone.now()
    free = Channel.objects.filter(id=channel_id, leased_until__lte=now, paused_until__lte=now)
    return bool(free.update(leased_until=now + LEASE))


@contextmanager
def _lease_kept(channel_id: int) -> Iterator[None]:
    channel, done = Channel.objects.filter(id=channel_id), threading.Event()

    def renew() -> None:
        while not done.wait(RENEW_S):
            try:
                channel.update(leased_until=timezone.now() + LEASE)
            except DatabaseError:
                logger.exception("Could not renew the lease on channel %d", channel_id)
            connection.close()

    keeper = threading.Thread(target=renew, daemon=True)
    keeper.start()
    try:
        yield
    finally:
        done.set()
        keeper.join()
    channel.update(leased_until=timezone.now())


def _attempt(delivery: Delivery) -> DeliveryError | None:
    channel = delivery.channel
    if not connection.in_atomic_block:
        connection.close()  # A slow receiver must not keep a connection from the pool.
    try:
        target_of(channel).send(Message.model_validate(delivery.message))
    except DeliveryError as failure:
        logger.warning("Delivery %d on channel %d failed: %s", delivery.id, channel.id, _reason(failure))
        return failure
    except Exception as fault:
        # Only its type and its place are logged, as its text may hold a secret.
        name, place = type(fault).__name__, "".join(traceback.format_tb(fault.__traceback__))
        logger.error("Delivery %d on channel %d raised %s at\n%s", delivery.id, channel.id, name, place)
        return DeliveryError(f"Sending failed unexpectedly ({name}); the server's log has the place.")
    return None


@transaction.atomic
def _record(delivery: Delivery, failure: DeliveryError | None) -> None:
    now = timezone.now()
    asked_s = min(failure.retry_after_s, MAX_RETRY_AFTER_S) if failure else 0
    pause = timedelta(seconds=max(KINDS[delivery.channel.kind].pause_s, asked_s))
    # What the receiver said does not hold for an address that replaced it meanwhile.
    unchanged = Channel.objects.filter(id=delivery.channel_id, config=delivery.channel.config)
    if unchanged.update(paused_until=now + pause) and isinstance(failure, GoneError):
        disable(delivery.channel_id, _reason(failure))
    wait = _retry_wait(delivery, failure) if failure else None
    Delivery.objects.filter(id=delivery.id).update(
        state=DeliveryState.PENDING if wait else DeliveryState.FAILED if failure else DeliveryState.SENT,
        attempts=delivery.attempts + 1,
        error=_reason(failure) if failure else "",
        attempted_at=now,
        due_at=now + max(wait, pause) if wait else now,
    )


def _retry_wait(delivery: Delivery, failure: DeliveryError) -> timedelta | None:
    """None if that was the last attempt. A test has only one, as someone is waiting for its outcome."""
    hopeless = isinstance(failure, RejectedError) or delivery.attempts >= len(RETRY_WAITS_S)
    if hopeless or delivery.message["type"] == TEST:
        return None
    return timedelta(seconds=RETRY_WAITS_S[delivery.attempts] * random.uniform(1 - JITTER, 1 + JITTER))


def _reason(failure: DeliveryError) -> str:
    return one_line(str(failure), MAX_ERROR_CHARS)
