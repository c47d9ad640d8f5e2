import threading
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from apps.alerts.delivery import channel_setup, outbound, outbox, sending
from apps.alerts.models import Delivery
from tests.receivers import Receiver


@pytest.fixture
def queue(message):
    def queue(channel, id, subject="alert 1"):
        return channel.deliveries.create(subject=subject, message=message(id=id).model_dump(mode="json"))

    return queue


def ids(receiver):
    return [request.headers["webhook-id"] for request in receiver.requests]


def states():
    return list(Delivery.objects.order_by("id").values_list("state", flat=True))


def test_a_message_is_sent_once(add_channel, queue, flush, receiver):
    queue(add_channel(), "a")
    flush()
    flush()
    assert (ids(receiver), states(), sending.next_due()) == (["a"], ["sent"], None)


def test_retries_start_within_ten_seconds_and_end_after_three_days(
    add_channel, queue, flush, receiver, clock
):
    receiver.answer = lambda _: 503
    queue(add_channel(), "a")
    times = []
    while due := sending.next_due():
        times.append(due)
        clock.go_to(due)
        flush()
    assert times[1] - times[0] < timedelta(seconds=10)
    assert timedelta(days=2.6) < times[-1] - times[0] < timedelta(days=3.4)
    assert (ids(receiver), states()) == (["a"] * len(times), ["failed"])
    assert Delivery.objects.get().error == "HTTP 503 Service Unavailable."


def test_a_failed_message_holds_up_only_its_own_alert(add_channel, queue, flush, receiver, clock):
    channel, receiver.answers = add_channel(), [500]
    for id, subject in [("opened", "alert 1"), ("fixed", "alert 1"), ("other", "alert 2")]:
        queue(channel, id, subject)
    clock.go_to(timezone.now())
    flush()
    assert (ids(receiver), sending.due_channels()) == (["opened", "other"], [])
    clock.go_to(sending.next_due())
    flush()
    assert ids(receiver) == ["opened", "other", "opened", "fixed"]


@pytest.mark.parametrize(("asked", "seconds"), [("90", 90), ("9" * 30, sending.MAX_RETRY_AFTER_S)])
def test_retry_after_pauses_the_whole_channel(add_channel, queue, flush, receiver, clock, asked, seconds):
    channel, receiver.answers = add_channel(), [(429, b"", {"Retry-After": asked})]
    queue(channel, "a")
    queue(channel, "b", "alert 2")
    clock.go_to(timezone.now())
    flush()
    assert (ids(receiver), sending.next_due()) == (["a"], timezone.now() + timedelta(seconds=seconds))


def test_slack_gets_one_message_a_second(add_channel, queue, flush, receiver, clock):
    channel = add_channel(kind="slack")
    queue(channel, "a")
    queue(channel, "b", "alert 2")
    clock.go_to(timezone.now())
    flush()
    assert (states(), sending.next_due()) == (["sent", "pending"], timezone.now() + timedelta(seconds=1))


def test_gone_disables_the_channel_until_someone_enables_it(add_channel, queue, flush, receiver):
    channel, receiver.answers = add_channel(), [410]
    first, _ = queue(channel, "a"), queue(channel, "b", "alert 2")
    flush()
    channel.refresh_from_db()
    assert (channel.enabled, channel.disabled_reason, states()) == (False, "HTTP 410 Gone.", ["failed"] * 2)
    channel_setup.change(channel, {"enabled": True}, site_admin=False)
    outbox.retry(first)
    flush()
    assert (channel.disabled_reason, ids(receiver), states()) == ("", ["a", "a"], ["sent", "failed"])


def test_a_corrected_address_gets_the_waiting_messages_at_once(add_channel, queue, flush, receiver):
    channel, receiver.answers = add_channel(), [(503, b"", {"Retry-After": "3600"})]
    queue(channel, "a")
    flush()
    channel_setup.change(channel, {"url": f"{receiver.origin}/right"}, site_admin=False)
    flush()
    assert (receiver.requests[-1].path, states()) == ("/right", ["sent"])


def test_a_private_address_fails_at_once(add_channel, queue, flush, receiver, settings):
    queue(add_channel(), "a")
    settings.ALLOW_PRIVATE_TARGETS = False
    flush()
    assert (receiver.connections, states()) == (0, ["failed"])


def test_a_worker_that_dies_while_sending_loses_nothing(
    add_channel, queue, flush, receiver, clock, monkeypatch
):
    def die(*_):
        raise SystemExit

    queue(add_channel(), "a")
    with monkeypatch.context() as dying, pytest.raises(SystemExit):  # noqa: PT012
        dying.setattr(sending, "_record", die)
        flush()
    assert sending.due_channels() == []
    assert sending.next_due() - timezone.now() < timedelta(seconds=30)
    clock.go_to(sending.next_due())
    flush()
    assert (ids(receiver), states()) == (["a", "a"], ["sent"])


def test_a_fault_of_ours_is_retried_and_leaks_no_secret(add_channel, queue, flush, monkeypatch, caplog):
    def fail(method, url, *_):
        raise RuntimeError(url)

    monkeypatch.setattr(outbound, "request", fail)
    queue(add_channel(), "a")
    flush()
    assert states() == ["pending"]
    assert "RuntimeError" in caplog.text
    assert "path-is-secret" not in caplog.text + Delivery.objects.get().error


@pytest.mark.django_db(transaction=True)
def test_a_slow_receiver_keeps_its_lease_and_holds_up_no_other(
    add_channel, queue, flush, receiver, monkeypatch
):
    def work(channel_id):
        sending.deliver(channel_id)
        connection.close()

    monkeypatch.setattr(sending, "RENEW_S", 0.02)
    arrived, release = threading.Event(), threading.Event()
    receiver.answers = [lambda _: arrived.set() or (release.wait(10) and 200)]
    slow = add_channel()
    queue(slow, "a")
    with ThreadPoolExecutor() as workers, Receiver() as other:
        racing = [workers.submit(work, slow.id) for _ in range(4)]
        assert arrived.wait(10)
        first_lease = sending.next_due()
        while sending.next_due() == first_lease:
            time.sleep(0.01)
        assert states() == ["pending"]
        queue(add_channel(url=other.url), "b")
        flush()
        assert states() == ["pending", "sent"]
        release.set()
    assert [worker.exception() for worker in racing] == [None] * 4
    assert (ids(receiver), ids(other), states()) == (["a"], ["b"], ["sent", "sent"])


def test_the_log_forgets_old_messages(add_channel, queue, clock):
    channel = add_channel()
    queue(channel, "old")
    clock.go_to(timezone.now() + outbox.KEPT + timedelta(days=1))
    recent = queue(channel, "recent")
    outbox.expire_deliveries()
    assert list(Delivery.objects.all()) == [recent]
