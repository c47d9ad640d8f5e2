"""Upload, judge, alert and watch, in both ways to run."""

import json
import re
from threading import Event

import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.receivers import Receiver
from tests.stack.load import UPGRADE, nightly
from tests.stack.services import wait_for
from tests.stack.site import embedded_site, production_site


@pytest.fixture(scope="module", params=[embedded_site, production_site])
def site(request):
    with request.param(BENCHSITE_ALLOW_PRIVATE_TARGETS="1", BENCHSITE_MAX_BODY_BYTES="100000") as site:
        yield site


def upload_a_regression(client):
    assert (
        client.call("POST", "runs/", {"runs": [nightly(night) for night in range(UPGRADE + 1)]}).status == 201
    )


def metrics(site):
    families = text_string_to_metric_families(site.server.request("GET", "/metrics").body.decode())
    return {
        (sample.name, *sample.labels.values()): sample.value for each in families for sample in each.samples
    }


def test_a_regression_reaches_a_webhook_past_those_that_hang_and_is_retried(site):
    client, release = site.client("alerts"), Event()
    with Receiver() as hanging, Receiver() as flaky, Receiver() as good:
        hanging.answer = lambda request: release.wait(60) and 200
        flaky.answers.append(500)
        for receiver in (hanging, hanging, hanging, flaky, good):
            assert client.call("POST", "channels/", {"kind": "webhook", "url": receiver.url}).status == 201
        upload_a_regression(client)

        alert = wait_for(lambda: good.requests, "the webhook")[0].json["data"]
        assert alert["changed"] == {"kernel": ["6.1", "6.2"]}
        assert alert["change_pct"] == pytest.approx(-30, abs=0.2)
        wait_for(lambda: len(flaky.requests) >= 2, "the retry")
        assert flaky.requests[0].body == flaky.requests[1].body
        assert len(hanging.requests) == 3  # Each is still at its first attempt.
        release.set()
        wait_for(lambda: metrics(site)["benchsite_deliveries", "pending"] == 0, "an empty outbox")
    assert [request.json["type"] for request in good.requests].count("alert.opened") == 1


def test_metrics_add_up_across_processes_and_name_no_project(site):
    client, before = site.client("confidential"), metrics(site)
    for _ in range(20):
        client.call("POST", "runs/", nightly(0))
    site.settle()
    for _ in range(5):
        after = metrics(site)
        for status, count in (("201", 1), ("200", 19)):
            key = ("benchsite_uploads_total", status)
            assert after[key] - before.get(key, 0) == count
    assert after["benchsite_pending_runs",] == after["benchsite_queue_age_seconds",] == 0
    assert "confidential" not in str(after)


def test_the_log_is_json_with_request_ids_and_no_secrets(site):
    client = site.client("logged")
    link = site.run("signin").strip().removeprefix(site.server.url)
    seen = len(site.server.output())
    for method in ("POST", "GET", "GET"):
        site.server.request(method, link)
    request_id = client.call("POST", "runs/", nightly(0)).headers["X-Request-ID"]

    log = site.server.output()[seen:]
    (line,) = [line for line in map(json.loads, log.splitlines()) if line.get("request_id") == request_id]
    assert (line["method"], line["project"], line["status"]) == ("POST", "logged", 201)
    assert client.token not in log
    assert max(re.split("/", link), key=len) not in log


def test_a_chunked_body_is_read_whole_and_is_held_to_the_limit(site):
    client = site.client("chunked")
    body = json.dumps(nightly(0)).encode()
    assert client.call("POST", "runs/", iter([body[:50], body[50:]])).status == 201
    assert client.call("POST", "runs/", iter([body, b" " * 100_000])).status == 413
