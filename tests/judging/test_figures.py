"""A sentence gives the figures of the things that it names."""

import random
import re

import pytest

from tests.samples import day, nightly


def release(number, version, **qps):
    results = [{"workload": name, "metrics": {"qps": value}} for name, value in qps.items()]
    return {"started_at": day(number), "tags": {"version": version}, "results": results}


def alert_of(api):
    (alert,) = api.get("alerts/", {"kind": "regression"})["results"]
    return api.get(f"alerts/{alert['id']}/")


def comparison_of(api, run):
    return api.get(f"runs/{run['id']}/")["comparison"]


def test_a_workload_that_a_release_skipped_is_named_with_the_release_that_had_it(api):
    *_, run = api.post(
        release(0, "v1", a=1000, b=1000, c=700),
        release(1, "v2", b=1200, c=1000),
        release(2, "v3", a=500, b=1000, c=1000),
    )
    alert = alert_of(api)
    assert alert["title"] == "a qps fell 50.0% with version v1 → v3"
    assert [one["workload"] for one in alert["comparison"]["workloads"]] == ["a", "b"]
    for pair in (alert["comparison"], comparison_of(api, run)):
        assert pair["sentence"].startswith("With version v1 → v3, ")
        assert pair["sentence"].endswith("The baseline is instead version v2 for b qps.")


def test_a_pinned_value_of_an_older_release_names_that_release(api):
    _, pinned = api.post(release(0, "v1", a=1000, b=1000), release(1, "v2", b=1000))
    api.call("POST", "baselines/", {"run": pinned["id"]})
    (run,) = api.post(release(2, "v3", a=500, b=1000))
    assert comparison_of(api, run)["changed"] == alert_of(api)["changed"] == {"version": ["v1", "v3"]}


def test_compare_agrees_with_a_run_that_has_a_frozen_baseline_among_others(api):
    runs = [release(n, f"1.{n}", a=(800 if n > 24 else 1000) + n % 3 * 9, b=1000 + n % 2) for n in range(27)]
    *_, run = api.post(*runs)
    (pair,) = api.get("compare/", {"baseline.version": "1.24", "candidate.version": "1.26"})["pairs"]
    assert pair["sentence"] == comparison_of(api, run)["sentence"]


def test_compare_sets_a_patch_release_against_its_own_series(api):
    api.post(*(release(n, version, a=1000) for n, version in enumerate(["10.6.24", "11.4.9", "10.6.25"])))
    (pair,) = api.get("compare/", {"candidate.version": "10.6.25"})["pairs"]
    assert pair["changed"] == {"version": ["10.6.24", "10.6.25"]}


def test_a_few_releases_that_each_lose_do_not_make_losing_usual(api):
    *_, run = api.post(*(release(n, f"1.{n}", a=1000 * 0.94**n) for n in range(8)))
    assert comparison_of(api, run)["verdict"] == "inconclusive"


@pytest.mark.parametrize("commits", [False, True])
def test_a_drift_names_its_range(api, commits):
    nights = [nightly(n, 0.996 ** max(n - 11, 0), workloads=1) for n in range(40)]
    api.post(*(night | {"commit": f"c{n}" * commits} for n, night in enumerate(nights)))
    alert = alert_of(api)
    old, new = (
        api.get(f"runs/{alert['comparison'][side]['runs'][0]}/") for side in ("baseline", "candidate")
    )
    ends = (
        [f"commit {old['commit']}", new["commit"]]
        if commits
        else [one["started_at"][:10] for one in (old, new)]
    )
    assert alert["title"].endswith(f" from {ends[0]} to {ends[1]}")
    assert f"measured from {ends[0]} to {ends[1]}." in alert["comparison"]["sentence"]


def test_a_run_that_only_swung_with_its_machine_says_so(api):
    draw = random.Random(1)
    speeds = [1, 1, 1.02, 0.98, *(draw.uniform(0.93, 1.07) for _ in range(30)), 0.94]
    *_, run = api.post(*(nightly(n, speed, noise=0.003) for n, speed in enumerate(speeds)))
    pair = comparison_of(api, run)
    assert pair["verdict"] == "no_change"
    said = re.search(r"The whole run was ([\d.]+)% slow, as happens on this machine\.$", pair["sentence"])
    assert float(said[1]) == pytest.approx(-pair["summary"][0]["change_pct"], abs=1)


def test_an_excluded_pin_does_not_show_as_the_baseline(steady, client):
    steady.api.project.public = True
    steady.api.project.save()
    steady.pin(3)
    address = f"{steady.api.project.get_absolute_url()}runs/{steady.ids[3]}/"
    assert "Pinned as baseline" in client.get(address).text
    steady.exclude(3)
    assert "Pinned as baseline" not in client.get(address).text


def test_a_release_that_keeps_a_loss_fails_and_one_that_ends_it_has_not_changed(api):
    values = [1000, 1300, 1100, 1100, 1300]
    runs = api.post(*(release(n, f"1.{n}", a=value) for n, value in enumerate(values)))
    assert [comparison_of(api, run)["verdict"] for run in runs[2:]] == [
        "regression",
        "regression",
        "no_change",
    ]


def test_a_loss_right_after_a_dismissed_one_off_is_measured_without_it(steady):
    steady.post(10, 0.6).decide("dismissed")
    steady.post([11, 12], 0.9)
    assert steady.story() == [(10, "dismissed"), (11, "open")]
    assert steady.alerts()[1]["change_pct"] == pytest.approx(-10, abs=1)
