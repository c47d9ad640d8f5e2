import pytest

from apps.projects.creation import ensure_project
from apps.projects.models import Project, Scope
from apps.results.models import Configuration, Measurement, Track
from tests.samples import nightly, single


def verdicts(api):
    api.settle()
    return [run["verdict"] for run in reversed(api.get("runs/")["results"])]


def test_making_a_tag_moving_joins_its_tracks_and_undoing_it_parts_them(api):
    api.post(nightly(0, allocator="glibc"), nightly(1, 0.7, allocator="jemalloc"))
    assert verdicts(api) == ["no_baseline", "no_baseline"]
    assert api.call("PATCH", "", {"moving_tags": ["allocator"]}).json()["moving_tags"] == ["allocator"]
    assert (verdicts(api), Track.objects.count()) == (["no_baseline", "regression"], 1)
    assert api.get("alerts/")["results"][0]["changed"] == {"allocator": ["glibc", "jemalloc"]}
    api.call("PATCH", "", {"moving_tags": []})
    assert (verdicts(api), Track.objects.count()) == (["no_baseline", "no_baseline"], 2)
    assert api.get("alerts/", {"state": "open"})["results"] == []


def test_naming_the_main_branch_brings_its_runs_into_the_baseline(api):
    api.post(*(nightly(night, factor) | {"branch": "trunk"} for night, factor in enumerate((1, 0.7))))
    assert verdicts(api) == ["no_baseline", "no_baseline"]
    api.call("PATCH", "", {"main_branch": "trunk"})
    assert verdicts(api) == ["no_baseline", "regression"]


def test_a_metric_s_direction_and_minimum_effect_decide_verdicts(api):
    api.post(*(single(night, **{"hits/s": 100}) for night in range(5)), single(5, **{"hits/s": 97}))
    assert verdicts(api)[-1] == "inconclusive"
    assert api.call("PATCH", "metrics/hits/s/", {"better": "higher"}).json()["better"] == "higher"
    assert verdicts(api)[-1] == "regression"
    api.call("PATCH", "metrics/hits/s", {"min_effect_pct": 4})
    assert verdicts(api)[-1] == "no_change"


def test_renaming_a_mistyped_value_merges_its_configurations(api):
    api.post(*(nightly(night) for night in range(5)))
    typo = nightly(5, 0.7, hardware="bxo")
    api.post(typo, single(6, tps=1) | {"tags": typo["tags"]})
    assert (
        api.call("POST", "tags/rename/", {"tag": "hardware", "from": "bxo", "to": "box"}).status_code == 204
    )
    assert (Configuration.objects.count(), Track.objects.count()) == (1, 1)
    assert verdicts(api)[-2] == "regression"
    assert api.get("tags/")["results"][0] == {"name": "hardware", "moving": False, "values": {"box": 1}}
    assert api.call("POST", "runs/", typo, {"hardware": "box"}).status_code == 200


def test_a_retry_that_outlasts_a_renaming_is_still_a_retry(api):
    def send():
        return api.call("POST", "runs/", nightly(0, hardware="bxo"), headers={"Idempotency-Key": "once"})

    send()
    api.call("POST", "tags/rename/", {"tag": "hardware", "from": "bxo", "to": "box"})
    retry = send()
    assert (retry.status_code, retry.json()["runs"][0]["tags"]["hardware"]) == (200, "box")
    assert Configuration.objects.count() == 1


def test_renaming_keeps_an_alert_and_its_triage(api):
    api.post(*(nightly(night) for night in range(5)), nightly(5, 0.7, kernel="6,2"))
    (alert,) = api.get("alerts/")["results"]
    api.call("PATCH", f"alerts/{alert['id']}/", {"state": "acknowledged"})
    api.call("POST", "tags/rename/", {"tag": "kernel", "from": "6,2", "to": "6.2"})
    api.settle()
    (after,) = api.get("alerts/")["results"]
    assert (after["id"], after["state"], after["changed"]) == (
        alert["id"],
        "acknowledged",
        {"kernel": ["6.1", "6.2"]},
    )
    assert "6,2" not in after["title"]


@pytest.mark.parametrize(
    ("route", "body", "named"),
    [
        ("", {"repository_url": "javascript:alert(1)"}, "repository_url"),
        ("", {"main_brunch": "x"}, "Did you mean main_branch"),
        ("", {"moving_tags": ["a\0"]}, "moving_tags"),
        ("", {"raw_retention_days": 0}, "raw_retention_days"),
        ("metrics/qps/", {"min_effect_pct": -1}, "min_effect_pct"),
    ],
)
def test_a_bad_setting_is_named(api, route, body, named):
    api.post(single(0, qps=5))
    response = api.call("PATCH", route, body)
    assert response.status_code == 400
    assert named in response.json()["detail"]


def test_deleting_a_project_needs_its_name_and_spares_the_others(api, api_for):
    other = api_for(ensure_project("other"))
    for one in (api, other):
        one.post(nightly(0), nightly(1, 0.7))
    assert api.call("DELETE", "").status_code == 400
    assert (
        api_for(api.project, Scope.UPLOAD).call("DELETE", "", query={"confirm": "mysql"}).status_code == 403
    )
    assert api.call("DELETE", "", query={"confirm": "mysql"}).status_code == 204
    assert (Project.objects.get().slug, Measurement.objects.count()) == ("other", 40)
    assert len(other.get("alerts/")["results"]) == 1
