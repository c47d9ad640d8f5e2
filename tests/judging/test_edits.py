"""What edits do to alerts, and what channels hear of it."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from apps.alerts.models import Delivery
from apps.judging import edits
from apps.results.models import Track
from apps.results.settings import TagRenaming
from tests.samples import nightly, single, store


@pytest.fixture
def heard(api):
    """The messages that a webhook was given since the last look."""
    api.call("POST", "channels/", {"kind": "webhook", "url": "https://hooks.example.com/x"})
    seen = []

    def look():
        new = list(Delivery.objects.exclude(id__in=seen).order_by("id"))
        seen.extend(one.id for one in new)
        return [(one.message["type"].removeprefix("alert."), one.message["lines"][0]) for one in new]

    return look


def kinds(messages):
    return [kind for kind, _ in messages]


def test_a_loss_that_began_and_ended_within_a_replay_is_no_news(steady, heard):
    steady.api.post(*(nightly(n, 0.8 if n < 14 else 1) for n in range(10, 17)))
    steady.exclude(9)
    assert ([alert["state"] for alert in steady.alerts()], heard()) == (["fixed"], [])


@pytest.mark.parametrize(
    ("change", "why"),
    [
        ({"min_effect_pct": 25}, "The minimum effect of qps was set to 25%."),
        ({"better": "lower"}, "The direction of qps was changed."),
        ({"alerts": False}, "Alerts for qps were turned off."),
    ],
)
def test_a_setting_withdraws_an_alert_with_the_true_reason(steady, heard, change, why):
    steady.post([10, 11], 0.8)
    assert kinds(heard()) == ["opened", "confirmed"]
    steady.do("PATCH", "metrics/qps/", change)
    ((kind, line),) = heard()
    assert (kind, line.startswith(why), steady.story()) == ("withdrawn", True, [(10, "withdrawn")])


@pytest.mark.parametrize("ending", ["accepted", "dismissed", "withdrawn"])
def test_a_channel_hears_of_triage_and_of_deletion(steady, heard, ending):
    steady.post(10, 0.8)
    steady.delete(10) if ending == "withdrawn" else steady.decide(ending)
    assert kinds(heard()) == ["opened", ending]


def test_a_fixed_alert_cannot_be_accepted(steady):
    (alert,) = steady.post([10, 11], 0.8).post([12, 13]).alerts()
    assert "is over" in steady.do("PATCH", f"alerts/{alert['id']}/", {"state": "accepted"}, 400)["detail"]


def test_triage_outlives_a_change_of_the_moving_tags_and_back(steady):
    (alert,) = steady.post([10, 11], 0.8, kernel="6.2").alerts()
    steady.decide("acknowledged")
    for tags, state in ((["os"], "withdrawn"), (["kernel"], "acknowledged")):
        steady.do("PATCH", "", {"moving_tags": tags})
        assert [(one["id"], one["state"]) for one in steady.alerts()] == [(alert["id"], state)]


def test_a_merge_by_rename_leaves_one_alert_for_one_loss(nights):
    for name, start in (("a", 0), ("b", 0.5)):
        nights.api.post(*(nightly(start + n, 0.8 if n >= 5 else 1, hardware=name) for n in range(7)))
    nights.do("POST", "tags/rename/", {"tag": "hardware", "from": "b", "to": "a"}, 204)
    assert [alert["state"] for alert in nights.alerts()] == ["open", "withdrawn"]


def test_an_excluded_pin_is_passed_over_and_a_replaced_one_does_not_return(nights):
    nights.post(0, 1.3).post(range(1, 4)).pin(0)
    newer = nights.pin(3)
    assert [pin["id"] for pin in nights.api.get("baselines/")["results"]] == [newer["id"]]
    assert nights.post([4, 5]).run(5)["comparison"]["baseline"]["runs"] == [nights.ids[3]]
    nights.exclude(3)
    assert nights.ids[3] not in nights.run(5)["comparison"]["baseline"]["runs"]
    nights.do("DELETE", f"baselines/{newer['id']}/", status=204)
    assert nights.api.get("baselines/")["results"] == []


def test_a_workload_with_a_frozen_baseline_names_it(steady):
    steady.post(10, 0.8, only=[0], kernel="6.2").post(11, 0.8, only=[0], kernel="6.3")
    steady.post(12, 0.5, only=[0, 1], kernel="6.4")
    named = " ".join(one["message"] for one in steady.run(12)["warnings"] if one["code"] == "own_baseline")
    frozen = f"run {steady.ids[9]}, the level that an open alert has frozen (kernel 6.1 → 6.4)"
    assert f"workload-0 qps is judged against {frozen}" in named


def test_a_run_whose_baseline_was_excluded_is_not_called_the_first(nights):
    nights.post([0, 1]).exclude(0)
    assert "excluded" in nights.run(1)["warnings"][0]["message"]


def test_a_metrics_settings_outlive_its_runs(nights):
    nights.post(0).do("PATCH", "metrics/qps/", {"min_effect_pct": 7})
    nights.delete(0)
    assert nights.post(1).api.get("metrics/qps/")["min_effect_pct"] == 7


def test_what_a_replay_needs_is_made_again_in_silence(steady, heard):
    steady.post([10, 11], 0.8).decide("acknowledged")
    before, _ = steady.alerts(), heard()
    Track.objects.get().histories.all().delete()
    Track.objects.update(needs_replay=True)
    steady.post(12, 0.8)
    assert ([(one["id"], one["state"]) for one in steady.alerts()], heard()) == (
        [(before[0]["id"], "acknowledged")],
        [],
    )


def test_a_rename_takes_as_many_queries_for_many_configurations_as_for_few(project):
    def queries(name, configurations):
        store(
            project,
            *(
                single(n, qps=100) | {"tags": {"hardware": name, "version": f"{n}"}}
                for n in range(configurations)
            ),
        )
        with CaptureQueriesContext(connection) as captured:
            edits.rename_tag_value(
                project, TagRenaming(**{"tag": "hardware", "from": name, "to": f"{name}2"})
            )
        return len(captured)

    assert queries("few", 3) == queries("many", 60)


@pytest.mark.django_db(transaction=True)
def test_edits_and_judging_at_the_same_time_all_succeed(steady):
    def repeat(job):
        with closing(connection):
            return [job(turn) for turn in range(6)]

    def rename(turn):
        names = ["box", "crate"][:: 1 - 2 * (turn % 2)]
        return steady.api.call(
            "POST", "tags/rename/", {"tag": "hardware", "from": names[0], "to": names[1]}
        ).status_code

    def exclude(turn):
        return steady.api.call("PATCH", f"runs/{steady.ids[5]}/", {"excluded": not turn % 2}).status_code

    with ThreadPoolExecutor(3) as pool:
        renamed, excluded, _ = pool.map(repeat, (rename, exclude, lambda _: steady.api.settle()))
    steady.api.settle()
    assert (renamed, excluded, steady.verdict(9)) == ([204] * 6, [200] * 6, "no_change")


def test_turning_a_metric_round_and_back_never_says_that_something_was_fixed(steady, heard):
    steady.post([10, 11, 12], 0.8).post(range(13, 17))
    heard()
    for better in ("lower", "higher"):
        steady.do("PATCH", "metrics/qps/", {"better": better})
    assert kinds(heard()) == ["opened", "withdrawn"]
    assert steady.story() == [(10, "fixed"), (13, "withdrawn")]


def test_turning_alerts_off_does_not_deny_the_loss(steady, heard):
    steady.post(10, 0.8).do("PATCH", "metrics/qps/", {"alerts": False})
    assert heard()[-1] == ("withdrawn", "Alerts for qps were turned off. This was reported:")


def test_a_merge_keeps_the_acknowledged_one_of_two_alerts_and_points_to_it(nights, heard):
    for number in range(20):
        nights.post(number, 0.8 if number >= 16 else 1, hardware=["box", "Box"][number % 2])
    kept = nights.decide("acknowledged", 1)["id"]
    nights.do("POST", "tags/rename/", {"tag": "hardware", "from": "Box", "to": "box"}, 204)
    assert nights.story() == [(16, "withdrawn"), (16, "acknowledged")]
    assert f"Alert {kept} is about the same loss." in heard()[-1][1]


def test_a_rename_reaches_the_title_of_a_withdrawn_alert(steady):
    steady.post(10, 0.8, kernel="6.2").exclude(10)
    steady.do("POST", "tags/rename/", {"tag": "kernel", "from": "6.2", "to": "6.3"}, 204)
    assert steady.alerts()[0]["title"].endswith("with kernel 6.1 → 6.3")


@pytest.mark.parametrize("change", [{"excluded": True}, {"branch": "side"}, {"study": "apart"}])
def test_an_accepted_loss_stays_accepted_when_its_first_run_leaves(steady, change):
    steady.post(10, 0.8).decide("accepted")
    steady.post([11, 12, 13], 0.8).do("PATCH", "runs/", {"ids": [steady.ids[10]]} | change)
    assert (steady.story(), steady.verdict(13)) == ([(11, "accepted")], "no_change")


def test_a_dismissed_one_off_goes_with_its_run_and_blames_no_other(steady):
    steady.post(10, 0.8).decide("dismissed")
    steady.post([11, 12]).delete(10)
    assert steady.story() == []
