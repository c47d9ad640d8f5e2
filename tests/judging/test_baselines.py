import pytest

from apps.judging.models import Lineage
from apps.projects.models import Project
from apps.results.models import Configuration
from tests.samples import nightly, single


def test_a_kernel_upgrade_is_judged_against_the_old_kernel(steady):
    assert steady.post(10, 0.85, kernel="6.2").run(10)["comparison"]["changed"] == {"kernel": ["6.1", "6.2"]}
    assert steady.story() == [(10, "open")]


def test_a_new_track_has_no_baseline_and_is_told_which_tag_sets_it_apart(steady):
    run = steady.post(10, 0.5, allocator="tcmalloc", kernel="6.2").run(10)
    (warning,) = run["warnings"]
    assert (run["verdict"], warning["code"]) == ("no_baseline", "no_baseline")
    assert "allocator" in warning["message"]
    assert "kernel" not in warning["message"]


def test_configurations_that_take_turns_are_each_judged_against_their_own_past(nights):
    nights.post(range(6), mitigations="pti=on")
    for night in range(6, 12, 2):
        nights.post(night, 1.2, mitigations="pti=off").post(night + 1, mitigations="pti=on")
    assert [nights.change(night) for night in range(6, 12)] == pytest.approx([20, 0, 0, 0, 0, 0], abs=1.5)
    assert nights.post(12, 1.08, mitigations="pti=off").story() == [(12, "open")]


def test_a_parent_has_the_fewest_differences_then_the_same_mitigations_then_is_newest(nights):
    tags = [("6.1", "on"), ("6.1", "off"), ("6.2", "off"), ("6.2", "on"), ("6.3", "on")]
    for night in (3, 0, 4, 2, 1):
        nights.post(night, kernel=tags[night][0], mitigations=tags[night][1])
    index = {
        one.id: tags.index((one.tags["kernel"], one.tags["mitigations"]))
        for one in Configuration.objects.all()
    }
    parents = {index[one.configuration_id]: index.get(one.parent) for one in Lineage.objects.all()}
    assert parents == {0: None, 1: 0, 2: 1, 3: 0, 4: 3}


def test_a_slow_result_never_becomes_normal_by_repetition(nights):
    values = [100 + n % 3 for n in range(6)] + [80 + n % 3 for n in range(105)] + [101] * 3
    runs = nights.api.post(*(single(n, qps=value) for n, value in enumerate(values)))
    first, last_slow, after = (nights.api.get(f"runs/{runs[n]['id']}/") for n in (6, 110, 113))
    baselines = [
        run["comparison"]["workloads"][0]["points"][0]["baseline"] for run in (first, last_slow, after)
    ]
    assert (last_slow["verdict"], baselines) == ("regression", [101, 101, 101])
    assert [alert["state"] for alert in nights.alerts()] == ["fixed"]


def test_a_descendant_confirms_and_fixes_its_ancestors_alert(steady):
    steady.post(10, 0.8, kernel="6.2").post(11, 0.8, kernel="6.3")
    assert [(alert["tags"]["kernel"], alert["confirmed"]) for alert in steady.alerts()] == [("6.2", True)]
    assert steady.post([12, 13], kernel="6.4").story() == [(10, "fixed")]


def test_the_old_kernel_does_not_fix_the_new_kernels_alert(steady):
    assert steady.post(10, 0.8, kernel="6.2").post([11, 12, 13]).story() == [(10, "open")]


@pytest.mark.parametrize("slow", [2, 3, 4, 12])
def test_the_slow_runs_of_a_fixed_alert_do_not_lower_the_baseline(steady, slow):
    back = 10 + slow
    steady.post(range(10, back), 0.8).post(range(back, back + 3))
    assert steady.change(back + 2) == pytest.approx(0, abs=1)
    assert steady.post(back + 3, 0.9).story() == [(10, "fixed"), (back + 3, "open")]


@pytest.mark.parametrize("state", ["accepted", "dismissed"])
@pytest.mark.parametrize("slow", [1, 6])
def test_accepting_makes_the_new_level_the_baseline(steady, state, slow):
    steady.post(range(10, 10 + slow), 0.8).decide(state)
    assert steady.post(20, 0.8).change(20) == pytest.approx(0, abs=1.5)
    assert steady.post(range(21, 28), 0.8).post(28, 0.6).story() == [(10, state), (28, "open")]
    assert steady.alerts()[1]["change_pct"] == pytest.approx(-25, abs=2)


def test_acknowledging_keeps_the_baseline_frozen_and_reopening_freezes_it_again(steady):
    steady.post(10, 0.8).decide("acknowledged")
    assert steady.post(11, 0.8).verdict(11) == "regression"
    steady.decide("accepted")
    assert steady.post(12, 0.8).change(12) == pytest.approx(0, abs=1.5)
    steady.decide("open")
    steady.post(13, 0.8)
    assert [steady.change(night) for night in (12, 13)] == pytest.approx([-20, -20], abs=1.5)
    assert steady.story() == [(10, "open")]


def test_branch_runs_are_judged_but_join_no_baseline_and_touch_no_alert(steady):
    steady.post(range(10, 16), 0.7, fields={"branch": "try"})
    assert (steady.verdict(15), steady.alerts()) == ("regression", [])
    steady.post(16, 0.7, fields={"branch": "master"}).post([17, 18], fields={"branch": "fix"})
    assert steady.story() == [(16, "open")]


def test_a_configuration_with_only_branch_runs_follows_the_main_line(steady):
    branch = {"version": "pr", "fields": {"branch": "pr"}}
    steady.post(10, **branch).post(range(11, 17), 1.3).post(17, **branch)
    assert steady.verdict(17) == "regression"


def test_a_named_main_branch_makes_master_a_side_branch(steady):
    Project.objects.update(main_branch="trunk")
    steady.post(10, 0.7, fields={"branch": "master"}).post(11, 0.7, fields={"branch": "trunk"})
    assert steady.story() == [(11, "open")]


def test_a_pin_is_the_baseline_of_its_whole_track_until_it_is_removed(nights):
    pin = nights.post(0, 1.3, kernel="6.0").post(range(1, 9)).pin(0)
    nights.decide("accepted")
    nights.post([9, 10, 11], kernel="6.2")
    assert nights.run(11)["comparison"]["changed"] == {"kernel": ["6.0", "6.2"]}
    assert nights.story() == [(1, "accepted"), (9, "open")]
    nights.do("DELETE", f"baselines/{pin['id']}/", status=204)
    assert (nights.verdict(11), nights.story()[1]) == ("no_change", (9, "withdrawn"))


def test_a_loss_against_a_pin_is_raised_once_though_it_is_accepted(steady):
    steady.pin(9)
    steady.post(10, 0.8).decide("accepted")
    assert steady.post(range(11, 16), 0.8).verdict(15) == "regression"
    assert steady.post(16, 0.6).story() == [(10, "accepted"), (16, "open")]


def test_a_fall_that_stays_above_the_pin_raises_no_alert(steady):
    steady.pin(9)
    assert steady.post(range(10, 18), 1.4).post(range(18, 26), 1.2).alerts() == []


def test_a_pin_takes_each_series_latest_value_up_to_its_run(nights):
    nights.point_by_point(0, 1.3, workloads=1)
    nights.ids[0] = nights.api.get("runs/")["results"][0]["id"]
    nights.pin(0)
    points = nights.post(1, workloads=1).run(1)["comparison"]["workloads"][0]["points"]
    pinned = [result["metrics"]["qps"] for result in nightly(0, 1.3, workloads=1)["results"]]
    assert [point["baseline"] for point in points] == pytest.approx(pinned)


def test_a_run_that_cannot_be_a_baseline_cannot_be_pinned(nights):
    nights.post(0, fields={"branch": "try"}).post(1).exclude(1)
    for run, why in ((nights.ids[0], "try"), (nights.ids[1], "excluded"), (99999, "no run")):
        assert why in nights.do("POST", "baselines/", {"run": run}, 400)["detail"]


@pytest.mark.parametrize("factor", [0.97, 0.85])
def test_a_runs_page_its_alert_and_compare_agree_on_the_same_pair(nights, factor):
    nights.api.post(*(nightly(night) for night in range(15)))
    on_page = nights.post(15, factor, kernel="6.2").run(15)["comparison"]
    (compared,) = nights.api.get("compare/", {"baseline.kernel": "6.1", "candidate.kernel": "6.2"})["pairs"]
    in_alert = nights.api.get(f"alerts/{nights.alerts()[0]['id']}/")["comparison"]

    def figures(pair):
        return [(one["verdict"], round(one["change_pct"], 3)) for one in pair["workloads"]], pair["sentence"]

    assert figures(on_page) == figures(compared) == figures(in_alert)
