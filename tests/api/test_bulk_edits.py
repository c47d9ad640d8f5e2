"""Changing and deleting many runs, and moving them between studies and the history."""

import pytest

from apps.projects.creation import ensure_project
from apps.projects.models import Scope
from tests.samples import nightly, store


@pytest.fixture
def slow(api):
    """The ids of three slow runs after eight steady ones."""
    runs = api.post(*(nightly(night, 1 if night < 8 else 0.7, workloads=1) for night in range(11)))
    return [run["id"] for run in runs[8:]]


def change(api, ids, **fields):
    response = api.call("PATCH", "runs/", {"ids": ids, **fields})
    assert response.status_code == 200, response.content
    api.settle()
    return response.json()["runs"]


def open_alerts(api):
    api.settle()
    return api.get("alerts/", {"state": "open"})["results"]


def test_corrected_runs_keep_their_notes_and_their_alert_names_the_new_cause(api, slow):
    api.call("POST", f"runs/{slow[0]}/notes/", {"text": "rebooted"})
    runs = change(api, slow, tags={"kernel": "6.2"})
    assert [(run["id"], run["tags"]) for run in runs] == [
        (id_, {"hardware": "box", "kernel": "6.2"}) for id_ in slow
    ]
    assert [alert["changed"] for alert in open_alerts(api)] == [{"kernel": ["6.1", "6.2"]}]
    assert [note["text"] for note in api.get(f"runs/{slow[0]}/notes/")["results"]] == ["rebooted"]


def test_only_what_is_named_changes_and_null_removes(api, project):
    (run,) = store(project, nightly(0, workloads=1), commit="abc", branch="fix", study="s")
    (changed,) = change(api, [run.id], tags={"kernel": None}, branch=None, excluded=True)
    assert [changed[name] for name in ("tags", "commit", "branch", "study", "excluded")] == [{"hardware": "box"}, "abc", None, "s", True]  # fmt: skip


def test_runs_take_their_alert_into_a_study_and_bring_it_back(api, slow):
    change(api, slow, study="noisy host")
    assert (open_alerts(api), api.get("studies/noisy host/")["runs"]) == ([], 3)
    change(api, slow, study=None)
    assert (len(open_alerts(api)), api.get("studies/noisy host/")["runs"]) == (1, 0)


def test_a_moved_run_is_known_when_it_is_sent_to_its_new_place(api, slow):
    change(api, slow, study="s")
    response = api.call("POST", "runs/", nightly(8, 0.7, workloads=1), {"study": "s"})
    assert (response.status_code, response.json()["runs"][0]["id"]) == (200, slow[0])


@pytest.mark.parametrize(("method", "fields"), [("PATCH", {"commit": "abc"}), ("DELETE", {})])
def test_one_run_of_another_project_spares_all(api, project, slow, method, fields):
    (foreign,) = store(ensure_project("other"), nightly(0, workloads=1))
    response = api.call(method, "runs/", {"ids": [*slow, foreign.id], **fields})
    assert response.status_code in (400, 404)
    assert str(foreign.id) in response.json()["detail"]
    assert list(project.runs.filter(id__in=slow).values_list("commit", flat=True)) == [""] * 3


@pytest.mark.parametrize(
    "body",
    [
        {},
        {"ids": []},
        {"ids": [True]},
        {"ids": [1] * 10_001},
        {"ids": [1], "study": "a/b"},
        {"ids": [1], "tag": {}},
    ],
)
def test_a_bad_request_is_refused(api, body):
    assert [api.call(method, "runs/", body).status_code for method in ("PATCH", "DELETE")] == [400, 400]


def test_an_upload_token_changes_nothing(api_for, project):
    uploader = api_for(project, Scope.UPLOAD)
    assert [uploader.call(method, "runs/", {"ids": [1]}).status_code for method in ("PATCH", "DELETE")] == [
        403,
        403,
    ]


def test_deleted_runs_take_their_alert_along(api, project, slow):
    assert api.call("DELETE", "runs/", {"ids": slow[:1]}).status_code == 204
    assert api.call("DELETE", "runs/", query={"ids": f"{slow[1]},{slow[2]}"}).status_code == 204
    assert (open_alerts(api), project.runs.count()) == ([], 8)


@pytest.mark.parametrize(
    ("query", "status", "studies", "runs", "alerts"),
    [({}, 409, 1, 11, 0), ({"runs": "delete"}, 204, 0, 8, 0), ({"runs": "history"}, 204, 0, 11, 1)],
)
def test_deleting_a_study_does_with_its_runs_only_what_is_asked(
    api, project, slow, query, status, studies, runs, alerts
):
    change(api, slow, study="s")
    assert api.call("DELETE", "studies/s/", query=query).status_code == status
    assert (project.studies.count(), project.runs.count(), len(open_alerts(api))) == (studies, runs, alerts)


def test_a_study_without_runs_is_just_deleted(api):
    api.call("POST", "studies/", {"name": "s"})
    assert [api.call("DELETE", "studies/s/").status_code for _ in range(2)] == [204, 404]


def test_a_correction_stores_no_secret_and_no_name_that_an_upload_could_not(api, project):
    (run,) = store(project, nightly(0, workloads=1))
    dsn = "mysql://root:hunter2@db/test"
    (changed,) = change(api, [run.id], tags={"dsn": dsn, "password": None}, branch=dsn)
    assert changed["tags"]["dsn"] == changed["branch"] == "mysql://root:***@db/test"
    api.call("POST", "tags/rename/", {"tag": "hardware", "from": "box", "to": dsn})
    assert api.get(f"runs/{run.id}/")["tags"]["hardware"] == "mysql://root:***@db/test"
    for fields, cause in (({"tags": {"password": "hunter2"}}, "secret"), ({"commit": "é" * 2000}, "limit")):
        response = api.call("PATCH", "runs/", {"ids": [run.id], **fields})
        assert (response.status_code, cause in response.json()["detail"]) == (400, True)
