import pytest

from apps.results.models import Metric
from tests.samples import nightly, single, study


def test_a_loss_opens_one_alert_that_is_confirmed_and_then_fixed(steady):
    (alert,) = steady.post(10, 0.9).alerts()
    assert (alert["confirmed"], alert["severity"], alert["onset"]) == (False, "major", "sudden")
    assert alert["change_pct"] == pytest.approx(-10, abs=1.5)
    assert steady.post(11, 0.9).alerts()[0]["confirmed"]
    assert steady.post(12).story() == [(10, "open")]
    assert steady.post(13).story() == [(10, "fixed")]
    assert steady.events() == ["opened", "confirmed", "fixed"]


def test_a_one_off_is_withdrawn_and_a_smaller_loss_is_then_watched_until_a_second_run_agrees(steady):
    assert steady.post(10, 0.7).post([11, 12]).story() == [(10, "withdrawn")]
    run = steady.post(13, 0.9).run(13)
    assert (run["verdict"], "being watched" in run["comparison"]["sentence"]) == ("inconclusive", True)
    assert steady.post(14, 0.9).story() == [(10, "withdrawn"), (13, "open")]
    assert steady.verdict(14) == "regression"


def test_a_loss_that_comes_and_goes_is_one_alert(steady):
    steady.post(10, 0.8).post(11).post(12, 0.8).post(13).post([14, 15], 0.8)
    assert steady.story() == [(10, "open")]
    assert steady.alerts()[0]["change_pct"] == pytest.approx(-20, abs=1.5)


def test_a_further_drop_opens_a_new_alert_measured_from_the_slow_level(steady):
    steady.post(10, 0.9).post([11, 12], 0.72)
    assert [alert["change_pct"] for alert in steady.alerts()] == pytest.approx([-10, -20], abs=2)
    assert steady.change(12) == pytest.approx(-28, abs=1)
    assert steady.post([13, 14], 0.9).story() == [(10, "open"), (11, "fixed")]


def test_a_later_loss_of_another_workload_has_its_own_alert(steady):
    steady.post([10, 11], 0.8, only=[0]).post(12, 0.8, only=[0, 1])
    assert [alert["worst"]["workload"] for alert in steady.alerts()] == ["workload-0", "workload-1"]


@pytest.mark.parametrize(("factor", "only"), [(0.7, [2]), (0.9, None)])
def test_a_partial_recovery_is_no_fix(steady, factor, only):
    steady.post([10, 11], 0.7).post(range(12, 16), factor, only=only)
    assert steady.story() == [(10, "open")]


def test_a_step_too_small_for_one_run_alerts_once_later_runs_show_it(nights):
    shape = {"workloads": 2, "noise": 0.025}
    nights.post(range(25), **shape).post(range(25, 50), 0.965, **shape)
    ((night, state),) = nights.story()
    assert (night, state) == (pytest.approx(25, abs=3), "open")
    assert nights.alerts()[0]["confirmed"]


@pytest.mark.parametrize("noise", [0.002, 0.02])
def test_a_drift_alerts_once_it_adds_up_and_keeps_its_size_current(nights, noise):
    nights.api.post(*(nightly(n, 0.997 ** max(n - 10, 0), noise=noise) for n in range(55)))
    assert 1 <= len(nights.alerts()) <= 2
    assert min(alert["change_pct"] for alert in nights.alerts(state="open")) < -7


@pytest.mark.parametrize("order", [list, reversed])
def test_a_sweep_sent_point_by_point_is_one_alert_that_only_the_next_night_confirms(nights, order):
    nights.post(range(8), workloads=2).point_by_point(8, 0.8, order, workloads=2)
    (alert,) = nights.alerts()
    assert (alert["state"], alert["confirmed"]) == ("open", False)
    assert nights.api.get(f"alerts/{alert['id']}/")["comparison"]["summary"][0]["points_worse"] == 10
    nights.point_by_point(9, 0.8, workloads=2)
    nights.point_by_point(10, workloads=2)
    assert [(one["state"], one["confirmed"]) for one in nights.alerts()] == [("open", True)]
    nights.point_by_point(11, workloads=2)
    assert [one["state"] for one in nights.alerts()] == ["fixed"]


def test_a_workload_that_is_no_longer_run_does_not_keep_an_alert_open(steady):
    steady.post([10, 11], 0.8).post(range(12, 19), workloads=3)
    assert steady.story() == [(10, "fixed")]


def test_an_alert_says_what_changed_and_what_to_run_next(nights):
    nights.post(range(6), mitigations="none", fields={"commit": "aaa"})
    (alert,) = nights.post(6, 0.8, kernel="6.2", mitigations="pti=on", fields={"commit": "bbb"}).alerts()
    assert alert["changed"] == {"kernel": ["6.1", "6.2"], "mitigations": ["none", "pti=on"]}
    assert alert["commits"] == {"good": "aaa", "bad": "bbb"}
    assert alert["confounders"] == ["kernel", "mitigations", "commit"]
    assert alert["next_run"]["tags"] == {"hardware": "box", "kernel": "6.2", "mitigations": "pti=off"}
    assert "kernel 6.1 → 6.2" in alert["title"]


def test_the_mariadb_study_blames_the_kernel_with_glibc_only(nights, project):
    study(project, "mariadb-allocators")
    nights.api.settle()
    (alert,) = nights.alerts()
    assert alert["tags"]["allocator"] == "glibc"
    assert alert["worst"] == {
        "workload": "oltp_read_write",
        "metric": "qps",
        "concurrency": 256,
        "change_pct": pytest.approx(-27.65, abs=0.01),
    }


@pytest.mark.parametrize(
    ("metric", "usual", "bad", "change_pct"),
    [
        ("qps", 100, 0, -100),
        ("errors", 0, 5, None),
        ("latency_p95_ms", 10, 15, 50),
        ("time_ns", 1e-50, 1e50, 1e102),
    ],
)
def test_zeros_and_extremes_go_through_the_whole_life_cycle(nights, metric, usual, bad, change_pct):
    values = [usual] * 6 + [bad] * 5 + [usual] * 3
    nights.api.post(*(single(n, **{metric: value}) for n, value in enumerate(values)))
    (alert,) = nights.alerts()
    assert (alert["state"], alert["change_pct"]) == ("fixed", pytest.approx(change_pct))


def test_a_metric_with_alerts_off_is_judged_but_raises_none(steady):
    Metric.objects.update(alerts=False)
    assert (steady.post(10, 0.8).verdict(10), steady.alerts()) == ("regression", [])


def test_a_loss_below_the_metrics_minimum_effect_is_no_change(steady):
    Metric.objects.update(min_effect_pct=15)
    assert (steady.post(range(10, 20), 0.92).verdict(10), steady.alerts()) == ("no_change", [])


def test_a_metric_with_alerts_off_does_not_lead_anothers_alert(nights):
    nights.api.post(single(0, qps=100, rss_gb=1))
    Metric.objects.filter(name="rss_gb").update(alerts=False)
    nights.api.post(single(1, qps=80, rss_gb=5))
    assert [alert["worst"]["metric"] for alert in nights.alerts()] == ["qps"]


def test_a_title_names_no_point_where_all_fell_alike(steady):
    assert steady.post(10, 0).alerts()[0]["title"] == "workload-0 qps fell 100.0%"
