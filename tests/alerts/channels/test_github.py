import re
import time
from urllib.parse import parse_qs, urlsplit

import pytest
from django.utils import timezone

from apps.alerts.delivery import channel_setup, outbox, sending
from apps.alerts.delivery.channels import github as module
from apps.alerts.models import Delivery
from tests.samples import nightly

TOKEN = "github_pat_secret"
FIRST, SECOND = "a" * 40, "b" * 40


class GitHub:
    """The routes that the channel uses, with GitHub's limits, for one repository and one pull request."""

    def __init__(self):
        self.head, self.state = FIRST, "open"
        self.statuses, self.comments = [], []

    def __call__(self, request):
        if request.headers["Authorization"] != f"Bearer {TOKEN}":
            return 401, {"message": "Bad credentials"}
        if not request.headers["User-Agent"]:
            return 403, {"message": "Please make sure your request has a User-Agent header"}
        url = urlsplit(request.path)
        match request.method, url.path.removeprefix("/api/v3/repos/acme/db/").split("/"):
            case "GET", ["pulls"] | ["commits", _, "pulls"]:
                return 200, [{"number": 7, "state": self.state, "head": {"sha": self.head}}]
            case "GET", ["commits", short]:
                return 200, {"sha": next(sha for sha in (FIRST, SECOND) if sha.startswith(short))}
            case "POST", ["statuses", sha]:
                return self.add_status(sha, request.json)
            case "GET", ["issues", "7", "comments"]:
                query = {name: int(value) for name, (value,) in parse_qs(url.query).items()}
                size = min(query.get("per_page", 30), 100)
                return 200, self.comments[(query.get("page", 1) - 1) * size :][:size]
            case "POST", ["issues", "7", "comments"]:
                return self.write_comment(len(self.comments), request.json["body"])
            case "PATCH", ["issues", "comments", id]:
                return self.write_comment(int(id), request.json["body"])
        return 404, {"message": "Not Found"}

    def add_status(self, sha, status):
        if sha not in (FIRST, SECOND):
            return 422, {"message": f"No commit found for SHA: {sha}"}
        if len(status["description"]) > 140 or max(status["description"]) > "\uffff":
            return 422, {"message": "Validation Failed"}
        self.statuses.append({"sha": sha, **status})
        return 201, status

    def write_comment(self, id, body):
        if len(body) > 65_536:
            return 422, {"message": "Body is too long (maximum is 65536 characters)"}
        self.comments[id : id + 1] = [{"id": id, "body": body}]
        return 201, self.comments[id]


@pytest.fixture
def channel(project, receiver, settings, monkeypatch):
    settings.GITHUB_API_URL = f"{receiver.origin}/api/v3"
    monkeypatch.setattr(module.GitHubTarget, "pause_s", 0)
    given = {"kind": "github", "repository": "acme/db", "token": TOKEN}
    return channel_setup.create(project, given, site_admin=False)


@pytest.fixture
def github(channel, receiver, api):
    api.post(*(nightly(night) for night in range(6)))
    receiver.answer = GitHub()
    return receiver.answer


def proposed(night, factor=1.0, commit=FIRST, **options):
    return nightly(night, factor, **options) | {"commit": commit, "branch": "faster-joins"}


def test_a_regression_fails_the_commit_and_the_next_commit_edits_the_comment(api, github, flush):
    github.comments = [{"id": id, "body": "> <!-- benchsite/mysql -->\nQuoted."} for id in range(150)]
    (run,) = api.post(proposed(6, 0.8))
    flush()
    (status,) = github.statuses
    assert (status["sha"], status["state"], status["context"]) == (FIRST, "failure", "benchsite/mysql")
    assert status["target_url"].endswith(f"/p/mysql/runs/{run['id']}/")
    assert "regressed" in status["description"]
    assert "| workload-0 | qps |" in github.comments[150]["body"]

    github.head = SECOND
    api.post(proposed(7, commit=SECOND[:8]))
    flush()
    assert (github.statuses[-1]["sha"], github.statuses[-1]["state"]) == (SECOND, "success")
    assert len(github.comments) == 151
    assert "No change in 1 run" in github.comments[150]["body"]


def test_a_good_run_does_not_hide_another_configurations_regression(api, github, flush):
    api.post(proposed(6, 0.8), proposed(7, hardware="other"))
    flush()
    assert [status["state"] for status in github.statuses] == ["failure"]


@pytest.mark.parametrize(("method", "body"), [("PATCH", {"excluded": True}), ("DELETE", None)])
def test_a_commit_passes_once_its_bad_run_is_taken_out(api, github, flush, method, body):
    bad, _ = api.post(proposed(6, 0.8), proposed(7, hardware="other"))
    flush()
    api.call(method, f"runs/{bad['id']}/", body)
    api.settle()
    flush()
    assert [status["state"] for status in github.statuses] == ["failure", "success"]


def test_a_crash_and_missing_results_follow_the_rules_of_the_gate(api, channel, github, flush):
    api.post(proposed(6, workloads=3), query={"failed": "The server died in workload-3."})
    flush()
    api.post(proposed(7, workloads=3))
    flush()
    channel_setup.change(channel, {"strict": True}, site_admin=False)
    api.post(proposed(8, workloads=3))
    flush()
    assert [status["state"] for status in github.statuses] == ["error", "success", "error"]
    assert github.statuses[0]["description"].startswith("The server died")
    for text in (github.statuses[1]["description"], github.comments[0]["body"]):
        assert "Missing, though the baseline has them: workload-3." in text


def test_a_status_does_not_stay_pending_when_an_edit_came_before_it_was_sent(api, github, flush):
    api.post(proposed(6, 0.8))
    api.call("PATCH", "metrics/qps/", {"min_effect_pct": 3})
    flush()
    api.settle()
    Delivery.objects.update(due_at=timezone.now())
    flush()
    assert [status["state"] for status in github.statuses] == ["pending", "failure"]


def test_a_rerun_can_settle_a_noisy_verdict(api, github, flush):
    for run in (proposed(6, 0.96), proposed(7, 1.04)):
        api.post(run)
        flush()
    assert [status["state"] for status in github.statuses] == ["failure", "success"]


@pytest.mark.parametrize("pull", [{"head": SECOND}, {"state": "closed"}])
def test_only_the_head_of_an_open_pull_request_is_commented_on(api, github, flush, pull):
    vars(github).update(pull)
    api.post(proposed(6, 0.8))
    flush()
    assert (len(github.statuses), github.comments) == (1, [])


def test_a_filtered_channel_reports_only_its_own_runs_under_its_own_name(api, channel, github, flush):
    channel_setup.change(channel, {"tags": {"hardware": "other"}}, site_admin=False)
    api.post(proposed(6, 0.8), proposed(7, hardware="other"))
    flush()
    assert [(s["context"], s["state"]) for s in github.statuses] == [
        ("benchsite/mysql/hardware=other", "success")
    ]


def test_long_and_hostile_text_stays_within_limits_and_inert(api, github, flush):
    def run(night, factor, kernel):
        made = proposed(night, factor, workloads=60, kernel=f"🐛 @octocat [x](https://evil.example) {kernel}")
        for result in made["results"]:
            result["workload"] += "🐛" * 180
        return made

    api.post(*(run(night, 1, 0) | {"branch": "main", "commit": ""} for night in range(6, 12)))
    api.post(run(12, 0.8, 1), run(12, 0.8, 2))
    flush()
    (status,), (comment,) = github.statuses, github.comments
    assert status["description"].endswith("…")
    assert comment["body"].endswith("have the rest.")
    assert "octocat" in comment["body"]
    assert not re.search(r"@octocat|https://evil|\[x\]", comment["body"])


def test_an_import_or_a_commit_that_is_no_hash_sends_nothing(api, github):
    api.post(proposed(6, commit="../../user"))
    api.post(proposed(7), query={"notify": "false"})
    assert not Delivery.objects.exists()


def test_an_unknown_commit_fails_at_once_with_githubs_reason(api, github, flush):
    api.post(proposed(6, commit="c" * 40))
    flush()
    assert "No commit found" in Delivery.objects.get(state="failed").error


@pytest.mark.parametrize(
    ("status", "words", "headers", "seconds"),
    [
        (403, "API rate limit exceeded", lambda: {"x-ratelimit-remaining": 0, "x-ratelimit-reset": int(time.time()) + 900}, 900),
        (429, "You have exceeded a secondary rate limit", lambda: {"retry-after": 300}, 300),
        (403, "You have exceeded a secondary rate limit", dict, 60),
    ],
)  # fmt: skip
def test_a_rate_limit_is_waited_out(api, github, receiver, flush, status, words, headers, seconds):
    api.post(proposed(6))
    receiver.answers = [(status, {"message": words}, headers())]
    flush()
    assert (sending.next_due() - timezone.now()).total_seconds() == pytest.approx(seconds, abs=30)


def test_a_test_writes_nothing_and_an_error_never_shows_the_token(channel, receiver, flush):
    receiver.answers = [(401, {"message": f"Bad credentials: {TOKEN}"})]
    outbox.enqueue_test(channel)
    flush()
    assert [request.method for request in receiver.requests] == ["GET"]
    assert Delivery.objects.get(state="failed").error == "HTTP 401 Unauthorized. Bad credentials: …"


@pytest.mark.parametrize(
    ("errors", "reasons"),
    [
        ([{"code": "custom", "message": "too many"}, {"field": "state", "code": "invalid"}], "too many; state invalid"),
        (["too many"], "too many"),
        ("too many", "too many"),
    ],
)  # fmt: skip
def test_a_refusal_keeps_githubs_list_of_errors(channel, receiver, flush, errors, reasons):
    receiver.answers = [(422, {"message": "Validation Failed", "errors": errors})]
    outbox.enqueue_test(channel)
    flush()
    assert Delivery.objects.get(state="failed").error.endswith(f"Validation Failed: {reasons}")
