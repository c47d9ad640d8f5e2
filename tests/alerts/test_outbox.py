import pytest

from apps.alerts.delivery import outbox
from apps.alerts.models import Action, Alert, Delivery
from tests.samples import nightly, single


@pytest.fixture(autouse=True)
def steady(api):
    api.post(*(nightly(night) for night in range(12)))


def told(channel):
    return [row.message["type"].removeprefix("alert.") for row in channel.deliveries.order_by("id")]


def test_an_alerts_life_arrives_in_order_as_it_stood_each_time(api, add_channel, flush, receiver):
    add_channel()
    for night in range(12, 22):
        api.post(nightly(night, 0.8 if night < 16 else 1))
    flush()
    bodies = [request.json for request in receiver.requests]
    assert [(body["type"], body["data"]["state"], body["data"]["confirmed"]) for body in bodies] == [
        ("alert.opened", "open", False),
        ("alert.confirmed", "open", True),
        ("alert.fixed", "fixed", True),
    ]
    (alert,) = api.get("alerts/")["results"]
    assert bodies[-1]["data"] | {"url": ""} == alert | {"url": ""}


def test_a_message_stands_alone(api, add_channel, flush, receiver, settings):
    settings.SITE_URL = "https://bench.example"
    add_channel(kind="slack")
    api.post(nightly(12, 0.8, kernel="6.2"))
    flush()
    text, alert = receiver.requests[0].json["text"], Alert.objects.get()
    assert text.startswith(f"[mysql] Regression: {alert.worst['workload']} qps fell")
    for part in ("95% interval −", f"at concurrency {alert.worst['concurrency']}", "kernel 6.1 → 6.2", "not yet confirmed", "hardware box"):  # fmt: skip
        assert part in text
    assert text.endswith(f"https://bench.example/p/mysql/alerts/{alert.id}/")


def test_a_thousand_series_send_one_short_message(api, add_channel, flush, receiver):
    api.post(*(nightly(night, workloads=200) for night in range(12, 18)))
    add_channel(kind="slack")
    api.post(nightly(18, 0.8, workloads=200))
    flush()
    assert Delivery.objects.count() == 1
    assert len(receiver.requests[0].json["text"]) < 1000


def test_an_import_sends_nothing(api, add_channel):
    channel = add_channel()
    api.post(nightly(12, 0.8), query={"notify": "false"})
    assert (Alert.objects.count(), told(channel)) == (1, [])


def test_filters_choose_the_channels(api, add_channel):
    wanting = [add_channel(), add_channel(tags={"hardware": "box"}, min_severity="major")]
    others = [
        add_channel(tags={"hardware": "arm"}),
        add_channel(min_severity="critical"),
        add_channel(enabled=False),
    ]
    api.post(nightly(12, 0.9))
    assert [told(channel) for channel in wanting + others] == [["opened"], ["opened"], [], [], []]


def test_a_channel_hears_of_an_alert_once_it_is_severe_enough_and_then_to_the_end(api, add_channel):
    every, critical = add_channel(), add_channel(min_severity="critical")
    api.post(nightly(12, 0.9))
    alert = Alert.objects.get()
    for alert.severity, event in [("critical", Action.WORSENED), ("minor", Action.FIXED)]:
        outbox.enqueue(alert, event)
    assert told(every) == told(critical) == ["opened", "fixed"]


def test_no_alert_is_kept_without_its_message(api, add_channel, monkeypatch):
    add_channel()
    monkeypatch.setattr(Delivery, "save", lambda *_, **__: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        api.post(nightly(12, 0.8))
    assert not Alert.objects.exists()


def test_a_rise_from_zero_is_told_by_its_values(api, add_channel):
    channel = add_channel()
    api.post(*(single(20 + n, time_ns=0 if n < 8 else 5) | {"tags": {}} for n in range(9)))
    assert channel.deliveries.get().message["lines"][0].endswith(" time_ns: 0 → 5.")


def test_a_withdrawal_says_why(api, add_channel):
    channel = add_channel()
    for night, speed in enumerate([0.8, 1, 1, 0.5], 12):
        (bad,) = api.post(nightly(night, speed))
    api.call("PATCH", f"runs/{bad['id']}/", {"excluded": True})
    api.settle()
    messages = [row.message for row in channel.deliveries.order_by("id")]
    first, second = (one["lines"][0] for one in messages if one["type"] == "alert.withdrawn")
    assert "one-off" in first
    assert "excluded" not in first
    assert "excluded" in second
    assert "one-off" not in second


def test_a_broad_loss_reaches_a_critical_channel_although_another_workload_has_the_worst_point(
    api, add_channel
):
    channel, slow = add_channel(min_severity="critical"), nightly(12, noise=0)
    for result in slow["results"]:
        result["metrics"]["qps"] *= 0.8 if result["workload"] == slow["results"][0]["workload"] else 1
    slow["results"][-1]["metrics"]["qps"] *= 0.75
    api.post(slow)
    assert Alert.objects.get().worst["workload"] == slow["results"][-1]["workload"]
    assert told(channel) == ["opened"]
