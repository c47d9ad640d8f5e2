"""Sending runs to a study, and asking about them."""

import pytest

TABLE = "allocator,workload,qps\nglibc,reads,{}\njemalloc,reads,{}\n"
TIME = "2024-01-01T00:00:00Z"
SIDES = {"baseline.allocator": "glibc", "candidate.allocator": "jemalloc"}


def test_the_same_results_are_one_run_in_each_study_and_round(api):
    places = [{}, {"study": "a"}, {"study": "b"}, {"study": "a", "round": 0}, {"study": "a", "round": 1}]
    for status in (201, 200):
        for place in places:
            response = api.upload("workload,qps\nreads,5\n", started_at=TIME, **place)
            (run,) = response.json()["runs"]
            assert response.status_code == status
            assert (run["study"], run["round"]) == (place.get("study"), place.get("round"))
    assert len(api.get("runs/")["results"]) == 5
    assert len(api.get("runs/", {"study": "a"})["results"]) == 3


def test_rounds_of_one_upload_stay_apart(api):
    runs = [{"round": n, "results": [{"metrics": {"qps": 5}}]} for n in (1, 2)]
    assert [run["round"] for run in api.post(*runs, query={"study": "ab"})] == [1, 2]


def test_a_key_used_for_another_study_is_a_conflict(api):
    key = {"Idempotency-Key": "k"}
    statuses = [api.upload(TABLE.format(1, 2), headers=key, study=name).status_code for name in "aab"]
    assert statuses == [201, 200, 409]


@pytest.mark.parametrize("fields", [{"study": "a/b"}, {"study": ".."}, {"study": "x" * 101}, {"round": "-1"}])
def test_a_bad_study_or_round_is_refused(api, fields):
    response = api.upload(TABLE.format(1, 2), **fields)
    assert response.status_code == 400
    assert response.json()["detail"].startswith(next(iter(fields)))


def test_a_dry_run_makes_no_study(api, project):
    assert api.upload(TABLE.format(1, 2), study="a", dry_run="true").status_code == 200
    assert not project.studies.exists()


def test_questions_are_about_one_study_or_about_the_history(api):
    for place, jemalloc in (({}, 110), ({"study": "a"}, 50), ({"study": "b"}, 200)):
        api.upload(TABLE.format(100, jemalloc), **place)
    for place, jemalloc in (({}, 110), ({"study": "a"}, 50), ({"study": "b"}, 200)):
        sweeps = api.get("sweeps/", place)["results"]
        assert [sweep["points"][0]["value"] for sweep in sweeps] == [jemalloc, 100]
        (pair,) = api.get("compare/", place | SIDES)["pairs"]
        assert pair["workloads"][0]["change_pct"] == pytest.approx(jemalloc - 100)
        (effect,) = api.get("effects/", place)["effects"]
        assert effect["change_pct"] == pytest.approx(jemalloc - 100)
    assert api.call("GET", "sweeps/", query={"study": "c"}).status_code == 404
