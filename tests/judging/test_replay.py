"""Late, excluded, deleted and re-judged runs."""

import random

import pytest

from apps.alerts.models import Event
from apps.judging import loading
from apps.judging.judge import analyse
from tests.samples import day, nightly, single, store


@pytest.mark.parametrize("seed", range(4))
def test_any_order_of_arrival_ends_with_one_open_alert_at_the_first_slow_run(nights, seed):
    for night in random.Random(seed).sample(range(11), 11):
        nights.post(night, 0.85 if night >= 7 else 1, workloads=2)
    assert nights.story() == [(7, "open")]
    assert nights.alerts()[0]["confirmed"]


def test_a_late_slow_run_moves_the_alert_and_keeps_its_triage(steady):
    steady.post(14, 0.8).decide("acknowledged")
    runs = steady.api.post(*(nightly(night, 0.8) for night in (10, 11, 12)))
    assert [(alert["run"], alert["state"]) for alert in steady.alerts()] == [(runs[0]["id"], "acknowledged")]


def test_a_late_one_off_leaves_a_later_alert_where_it_is(steady):
    assert steady.post([10, 11], 0.8).post(6.5, 0.8).story() == [(10, "open"), (6.5, "withdrawn")]


def test_runs_with_the_same_time_are_ordered_by_arrival(nights):
    for night in range(8):
        nights.post(night, 0.8 if night >= 6 else 1, fields={"started_at": day(0)})
    assert nights.story() == [(6, "open")]


def test_judging_everything_again_changes_nothing(steady):
    steady.judge_again()
    steady.post(10, 0.9).post([11, 12]).post(range(13, 18), 0.8).post([18, 19]).post([20, 21], 0.7)
    steady.decide("accepted", 2)
    steady.post([22, 23], 0.8).post(24, 0.6, only=[1]).pin(3)

    def state():
        alerts = [alert | {"updated_at": None} for alert in steady.alerts()]
        return alerts, [steady.verdict(night) for night in range(25)], Event.objects.count()

    before = state()
    steady.judge_again()
    assert state() == before


def test_excluding_an_alerts_run_withdraws_it_and_including_it_brings_it_back(steady):
    steady.post(10, 0.7).exclude(10)
    assert steady.story() == [(10, "withdrawn")]
    steady.exclude(10, False)
    assert steady.story() == [(10, "open")]


def test_an_alert_outlives_the_exclusion_of_its_first_run(steady):
    (alert,) = steady.post([10, 11, 12], 0.7).alerts()
    steady.exclude(10)
    assert (steady.story(), steady.alerts()[0]["id"]) == ([(11, "open")], alert["id"])
    steady.exclude(10, False)
    assert steady.story() == [(10, "open")]


def test_excluding_a_freak_baseline_withdraws_the_alert_that_it_caused(nights):
    nights.post(0, 1.5).post([1, 2]).exclude(0)
    assert (nights.story(), nights.verdict(1)) == ([(1, "withdrawn")], "no_baseline")


def test_excluding_the_confirming_run_takes_the_confirmation_back(steady):
    steady.post([10, 11], 0.8).exclude(11)
    assert not steady.alerts()[0]["confirmed"]


def test_an_alert_reopens_only_if_no_other_runs_show_its_fix(steady):
    steady.post([10, 11], 0.8).post([12, 13, 14]).exclude(13)
    assert steady.events() == ["opened", "confirmed", "fixed"]
    steady.exclude(14)
    assert steady.story() == [(10, "open")]


def test_a_replay_ends_once_later_runs_rest_on_nothing_that_changed(api, project, monkeypatch):
    api.post(*(single(n, qps=100) for n in range(1, 160)))
    monkeypatch.setattr(loading, "MAX_RUNS", 10)
    (late,) = store(project, single(0, qps=100))
    assert analyse(late.track_id) == 110


def test_deleting_a_one_off_deletes_its_alert(steady):
    steady.post(10, 0.7).post(11).delete(10)
    assert (steady.alerts(), steady.change(11)) == ([], pytest.approx(0, abs=1))


@pytest.mark.parametrize("state", ["acknowledged", "accepted"])
@pytest.mark.parametrize(("night", "cause"), [(9, 10), (10, 11), (11, 10), (12, 10)])
def test_deleting_a_run_keeps_a_lasting_alert_and_its_triage(steady, state, night, cause):
    steady.post([10, 11, 12], 0.8).decide(state)
    steady.delete(night)
    assert steady.post(13, 0.8).story() == [(cause, state)]
    assert (steady.verdict(13) == "regression") == (state == "acknowledged")


def test_deleting_the_run_that_fixed_an_alert_reopens_it(steady):
    steady.post([10, 11], 0.8).post([12, 13]).delete(13)
    assert steady.story() == [(10, "open")]
