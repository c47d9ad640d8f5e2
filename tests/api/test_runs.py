from datetime import timedelta

import pytest
from django.utils import timezone

from apps.projects.models import Scope
from apps.results.models import Configuration, Series, Track, Upload
from apps.results.retention import expire_raw_files
from tests.samples import nightly, single

TABLE = "workload,qps\nreads,5\n"


def ids(page):
    return [run["id"] for run in page["results"]]


def test_pages_list_every_run_once_newest_first_even_with_equal_times(api):
    runs = api.post(*(single(night // 3, qps=5) | {"commit": str(night)} for night in range(7)))
    page, seen = api.get("runs/", {"limit": 2}), []
    while page["next"]:
        seen += ids(page)
        page = api.client.get(page["next"]).json()
    assert seen + ids(page) == [run["id"] for run in reversed(runs)]


def test_runs_are_filtered(api):
    old, new, branch = api.post(
        nightly(0), nightly(1, 0.5, mitigations="nopti") | {"commit": "abc"}, nightly(2) | {"branch": "try"}
    )
    assert ids(api.get("runs/", {"tag.mitigations": "nopti"})) == [new["id"]]
    assert ids(api.get("runs/", {"tag.mitigations": ""})) == [branch["id"], old["id"]]
    assert ids(api.get("runs/", {"commit": "abc"})) == [new["id"]]
    assert ids(api.get("runs/", {"branch": "try"})) == [branch["id"]]
    assert ids(api.get("runs/", {"verdict": "regression"})) == [new["id"]]


@pytest.mark.parametrize("query", [{"limit": "x"}, {"limit": 1001}, {"cursor": "9" * 18 + "-1"}, {"tag.a": "\0"}, {"comit": "a"}])  # fmt: skip
def test_a_bad_query_is_a_400(api, query):
    assert api.call("GET", "runs/", query=query).status_code == 400


@pytest.mark.parametrize("route", ["runs/1/", f"runs/{10**17}/", f"runs/{10**30}/", "nonsense/"])
def test_what_is_not_there_is_a_problem(api, route):
    response = api.call("GET", route)
    assert (response.status_code, response["Content-Type"]) == (404, "application/problem+json")


def test_a_fault_of_ours_is_a_problem_that_gives_nothing_away(api, monkeypatch):
    monkeypatch.setattr("apps.results.reads.filter_runs", lambda *_: {}["secret"])
    api.client.raise_request_exception = False
    response = api.call("GET", "runs/")
    assert (response.status_code, response["Content-Type"]) == (500, "application/problem+json")
    assert b"secret" not in response.content


def test_a_metric_is_found_as_it_was_spelled_in_its_upload(api):
    api.post(single(0, QPS=5))
    assert [sweep["metric"] for sweep in api.get("sweeps/", {"metric": "QPS"})["results"]] == ["qps"]


def test_the_raw_file_is_kept_as_text_until_its_retention_ends(api):
    other = "workload,qps\n<script>,7\n"
    run = api.upload(TABLE, other).json()["runs"][0]
    raw = api.call("GET", f"runs/{run['id']}/raw/", query={"file": 2})
    assert (raw.content.decode(), raw["Content-Type"]) == (other, "text/plain; charset=utf-8")
    api.call("PATCH", "", {"raw_retention_days": 30})
    assert expire_raw_files() == 0
    Upload.objects.update(received_at=timezone.now() - timedelta(days=31))
    assert expire_raw_files() == 1
    assert api.call("GET", f"runs/{run['id']}/raw/").status_code == 410
    assert len(api.get(f"runs/{run['id']}/")["results"]) == 2


def test_excluding_a_run_withdraws_its_alert_and_needs_the_admin_scope(api, api_for):
    *_, bad = api.post(*(nightly(night) for night in range(5)), nightly(5, 0.7))
    route = f"runs/{bad['id']}/"
    assert api_for(api.project, Scope.UPLOAD).call("PATCH", route, {"excluded": True}).status_code == 403
    assert api.call("PATCH", route, {"excluded": True}).json()["excluded"]
    api.settle()
    assert [alert["state"] for alert in api.get("alerts/")["results"]] == ["withdrawn"]


def test_deleting_a_run_leaves_nothing_of_it(api):
    api.post(nightly(0))
    (typo,) = api.post(single(1, qsp=5) | {"tags": {"hardware": "bxo"}})
    assert api.call("DELETE", f"runs/{typo['id']}/").status_code == 204
    counts = [model.objects.count() for model in (Track, Configuration, Upload, Series)]
    assert counts == [1, 1, 1, 20]
    assert [metric["name"] for metric in api.get("metrics/")["results"]] == ["qps"]


def test_later_runs_are_judged_again_without_a_deleted_one(api):
    fast, usual = api.post(nightly(0, 1.5), nightly(1))
    assert api.get(f"runs/{usual['id']}/")["verdict"] == "regression"
    api.call("DELETE", f"runs/{fast['id']}/")
    api.settle()
    assert api.get(f"runs/{usual['id']}/")["verdict"] == "no_baseline"
    assert api.get("alerts/", {"state": "open"})["results"] == []


def test_notes_are_added_and_deleted(api):
    (run,) = api.post(single(0, qps=5))
    route = f"runs/{run['id']}/notes/"
    assert api.call("POST", route, {"text": " "}).status_code == 400
    note = api.call("POST", route, {"text": "New\ndisks"}).json()
    assert [one["text"] for one in api.get(route)["results"]] == ["New\ndisks"]
    assert api.call("DELETE", f"{route}{note['id']}/").status_code == 204
    assert api.get(route)["results"] == []


def test_a_tag_finds_its_runs_when_spelled_as_in_their_upload(api):
    tags = {"Kernel": "6.1 ", "site": "Zu\N{COMBINING DIAERESIS}rich"}
    api.post(single(0, qps=5) | {"tags": tags})
    assert len(api.get("runs/", {f"tag.{name}": value for name, value in tags.items()})["results"]) == 1


@pytest.mark.parametrize(
    ("route", "detail"),
    [
        ("runs/?tag.kernel=a&tag.kernel=b", 'field "tag.kernel" is given twice, as "a" and as "b"'),
        ("sweeps/?kernel=a", '"kernel" is not a known field. Write tag.kernel=VALUE.'),
        ("compare/?baseline=a", '"baseline" is not a known field. Write baseline.NAME=VALUE.'),
    ],
)
def test_a_query_that_could_be_misread_is_refused(api, route, detail):
    response = api.call("GET", route)
    assert (response.status_code, response.json()["detail"]) == (400, detail)


def test_a_wrong_method_is_told_the_right_ones(api):
    response = api.call("PUT", "runs/")
    assert response.status_code == 405
    assert "takes GET, POST" in response.json()["detail"]


def test_true_is_not_taken_for_an_id(api):
    assert "valid integer" in api.call("POST", "baselines/", {"run": True}).json()["detail"]


def test_what_other_sites_add_to_a_shared_link_is_ignored(api):
    assert api.get("runs/", {"utm_source": "newsletter", "fbclid": "x"})["results"] == []
