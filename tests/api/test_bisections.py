import hashlib
import random

import pytest

from apps.alerts.models import Delivery
from apps.projects.creation import ensure_project
from apps.projects.models import Scope
from apps.results.models import Run
from tests.samples import nightly, single, store


def sha(number):
    return hashlib.sha1(str(number).encode()).hexdigest()


GOOD, COMMITS = sha(0), [sha(n) for n in range(1, 17)]


@pytest.fixture
def alert(api):
    nights = [nightly(n, workloads=2) | {"commit": sha(n - 7)} for n in range(8)]
    api.post(*nights, nightly(8, 0.9, workloads=2) | {"commit": COMMITS[-1]})
    return api.get("alerts/")["results"][0]


def start(api, **body):
    return api.call("POST", "bisections/", {"commits": COMMITS} | body)


def finish(api, state, run_of):
    """`run_of` takes the run's number and its commit's place."""
    for number in range(40):
        if state["state"] != "running":
            return state
        run = run_of(20 + number, [GOOD, *COMMITS].index(state["next"])) | {"commit": state["next"]}
        assert api.call("POST", "runs/", run, {"bisection": state["id"]}).status_code == 201
        state = api.get(f"bisections/{state['id']}/")
    raise AssertionError(state)


def slow_from(culprit, **tags):
    return lambda number, place: nightly(number, 0.9 if place >= culprit else 1, workloads=2, **tags)


def refusal(response, status=400):
    assert response.status_code == status, response.content
    return response.json()["detail"]


def test_an_alert_is_narrowed_to_a_commit_and_its_page_and_channels_are_told(api, api_for, project, alert):
    project.channels.create(kind="slack", min_severity="minor", config={"url": "https://chat.invalid/"})
    uploader = api_for(project, Scope.UPLOAD)
    started = start(uploader, alert=alert["id"])
    assert (started.status_code, started.json()["warnings"]) == (201, [])
    state = finish(uploader, started.json(), slow_from(6))
    assert (state["state"], state["culprit"], state["next"]) == ("found", COMMITS[5], None)
    assert state["probability"] > 0.98
    assert len(state["runs"]) <= 6
    assert state["summary"].startswith(f"Commit {COMMITS[5][:10]} caused the loss")
    api.settle()
    assert [(one["id"], one["state"]) for one in api.get("alerts/")["results"]] == [(alert["id"], "open")]
    message = Delivery.objects.get().message
    assert (message["type"], message["lines"]) == ("alert.bisected", [state["summary"]])
    assert (message["data"]["id"], message["data"]["bisection"]["culprit"]) == (alert["id"], COMMITS[5])
    project.public = True
    project.save()
    for address in (alert["url"], state["url"]):
        page = api.client.get(address).text
        assert state["summary"] in page
        assert "Commits tried" in page
    assert len(api.client.get(f"{state['url']}csv/").text.splitlines()) == 1 + len(state["runs"])


def test_it_goes_on_without_its_alert_and_with_fewer_workloads(api, project, alert):
    state = start(api, alert=alert["id"]).json()
    project.alerts.all().delete()
    state = finish(api, state, lambda number, place: nightly(number, 1 - 0.1 * (place >= 11), workloads=1))
    assert (state["culprit"], state["alert"]) == (COMMITS[10], None)


def test_a_loss_that_came_with_a_kernel_is_not_blamed_on_a_commit(api):
    nights = [nightly(n, workloads=2) | {"commit": sha(n - 7)} for n in range(8)]
    api.post(*nights, nightly(8, 0.9, workloads=2, kernel="6.2") | {"commit": COMMITS[-1]})
    state = start(api, alert=api.get("alerts/")["results"][0]["id"]).json()
    state = finish(api, state, slow_from(0, kernel="6.2"))
    assert (state["state"], state["ending"], state["culprit"]) == ("unsure", "elsewhere", None)
    assert state["summary"].startswith("The loss is not in these commits")


@pytest.mark.parametrize(
    ("metric", "old", "new", "noise", "history"),
    [("latency_avg_ms", 2, 2.3, 0.01, 8), ("errors", 0, 7, 0, 8), ("qps", 1000, 700, 0.01, 0)],
)
def test_a_named_series_needs_no_alert_nor_even_a_history(api, project, metric, old, new, noise, history):
    draw = random.Random(1)

    def run_of(number, place):
        return single(number, **{metric: (new if place >= 9 else old) * draw.gauss(1, noise)})

    store(project, run_of(0, 0), *(run_of(n + 1, 0) | {"commit": GOOD[:8]} for n in range(history)))
    state = finish(api, start(api, good=GOOD, workload="w", metric=metric).json(), run_of)
    assert state["culprit"] == COMMITS[8]
    assert bool(state["warnings"]) == (not history)


def test_a_skipped_commit_is_not_asked_for_again(api, alert):
    state = start(api, alert=alert["id"]).json()
    skip, broken = f"bisections/{state['id']}/skip/", state["next"]
    after = api.call("POST", skip, {"commit": broken[:9]}).json()
    assert (after["skipped"], after["next"] != broken) == ([broken], True)
    assert "is not one of the commits" in refusal(api.call("POST", skip, {"commit": "f" * 40}))
    ended = finish(api, after, slow_from(COMMITS.index(broken) + 1))
    assert (ended["state"], ended["ending"]) == ("unsure", "skipped")
    assert f"one of the 2 commits from {broken[:10]}" in ended["summary"]
    assert "has ended" in refusal(api.call("POST", skip, {"commit": COMMITS[0]}), 409)


def test_an_excluded_run_stops_counting(api, alert):
    state = start(api, alert=alert["id"]).json()
    (run,) = api.post(slow_from(1)(20, 8) | {"commit": state["next"]}, query={"bisection": state["id"]})
    assert api.get(f"bisections/{state['id']}/")["next"] != state["next"]
    api.call("PATCH", f"runs/{run['id']}/", {"excluded": True})
    assert api.get(f"bisections/{state['id']}/")["next"] == state["next"]


def test_an_upload_that_cannot_answer_is_refused_and_a_late_one_is_kept(api, api_for, alert):
    state = start(api, alert=alert["id"]).json()

    def upload(run, to=api, **fields):
        return to.call("POST", "runs/", run, {"bisection": state["id"], "commit": COMMITS[0]} | fields)

    assert "has no bisection" in refusal(upload(nightly(20), api_for(ensure_project("other"))))
    assert "send the commit" in refusal(upload(nightly(20), commit=""))
    assert "is not one of the commits" in refusal(upload(nightly(20), commit="f" * 40))
    assert 'such as qps of the workload "w"' in refusal(upload(single(20, qps=5)))
    assert not Run.objects.exclude(bisection=None).exists()
    ended = finish(api, state, slow_from(6))
    late = upload(nightly(60, 0.5))
    assert (late.status_code, late.json()["warnings"][0]["code"]) == (201, "bisection_ended")
    assert api.get(f"bisections/{state['id']}/")["summary"] == ended["summary"]


def test_a_bad_start_is_explained(api, alert):
    of_alert, named = {"alert": alert["id"]}, {"good": GOOD, "workload": "workload-0", "metric": "qps"}
    for body, words in [
        ({}, "give `alert`, or else"),
        ({"alert": 999}, "has no alert 999"),
        (of_alert | {"metric": "qps"}, "leave them out"),
        (of_alert | {"commits": []}, "commits: "),
        (of_alert | {"commits": COMMITS[::-1]}, "oldest first"),
        (of_alert | {"commits": [GOOD, *COMMITS]}, "is the good commit"),
        (of_alert | {"commits": COMMITS * 2}, "listed 2 times"),
        (named | {"workload": "writes"}, 'no run has "qps" of the workload "writes"'),
    ]:
        assert words in refusal(start(api, **body))
    for body, code in [
        (of_alert | {"commits": COMMITS[:5]}, "other_range"),
        (named | {"commits": [*COMMITS, sha(-3)]}, "commits_out_of_order"),
    ]:
        assert [warning["code"] for warning in start(api, **body).json()["warnings"]] == [code]
    api.post(nightly(7, hardware="other") | {"commit": GOOD})
    assert "several tracks" in refusal(start(api, **named))
    assert start(api, **named, tags={"hardware": "box"}).status_code == 201
