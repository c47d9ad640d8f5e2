import gzip
import json
from dataclasses import replace
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from apps.projects.models import Scope
from apps.results.models import Configuration, Measurement, Metric, Run, Upload
from tests.samples import day, nightly, single

TABLE = "workload,threads,qps\nreads,1,1000.5\nreads,8,7000\n"
RESULTS = [
    {"workload": "reads", "concurrency": level, "metrics": {"qps": {"value": qps, "stddev": None, "n": 1}}}
    for level, qps in ((1, 1000.5), (8, 7000))
]


def stored(api, response):
    assert response.status_code == 201, response.content
    return [api.get(f"runs/{run['id']}/") for run in response.json()["runs"]]


def refusal(response, status=400):
    assert (response.status_code, response["Content-Type"]) == (status, "application/problem+json"), (
        response.content
    )
    return response.json()["detail"]


def with_result(**change):
    return single(1) | {"results": [{"workload": "w", "metrics": {"qps": 5}} | change]}


@pytest.mark.parametrize(
    "send",
    [
        lambda api: api.upload(TABLE, mitigations="pti=on"),
        lambda api: api.upload(gzip.compress(TABLE.encode()), mitigations="pti=on"),
        lambda api: api.call("POST", "runs", TABLE, {"mitigations": "pti=on"}),
        lambda api: api.call("POST", "runs/", gzip.compress(TABLE.encode()), {"mitigations": "pti=on"}, {"Content-Encoding": "gzip"}),
        lambda api: api.call("POST", "runs/", {"tags": {"mitigations": "pti=on"}, "results": RESULTS}),
        lambda api: api.upload(json.dumps({"results": RESULTS}).encode("utf-16"), mitigations="pti=on"),
        lambda api: api.upload("workload,threads,qps\nreads,1,1000.5", "workload,threads,qps\nreads,8,7000", mitigations="pti=on"),
    ],
)  # fmt: skip
def test_every_way_in_stores_the_same_run(api, send):
    (run,) = stored(api, send(api))
    assert (run["tags"], run["results"], run["verdict"]) == ({"mitigations": "pti=on"}, RESULTS, "pending")


def test_fields_win_over_the_file_and_empty_ones_are_absent(api):
    query = {"kernel": "6.2", "tag.disk": "nvme", "allocator": "", "commit": "", "branch": "refs/heads/main"}
    (run,) = stored(api, api.call("POST", "runs/", single(1, qps=5) | {"commit": "abc"}, query))
    assert run["tags"] == {"hardware": "box", "kernel": "6.2", "disk": "nvme"}
    assert (run["commit"], run["branch"]) == ("abc", "main")


def test_workload_and_concurrency_fill_in_only_what_the_file_lacks(api):
    body = {
        "results": [{"metrics": {"qps": 1}}, {"workload": "own", "concurrency": 2, "metrics": {"qps": 3}}]
    }
    (run,) = stored(api, api.call("POST", "runs/", body, {"workload": "given", "concurrency": 9}))
    assert [(r["workload"], r["concurrency"]) for r in run["results"]] == [("given", 9), ("own", 2)]


def test_there_is_one_run_per_configuration_commit_and_time_in_the_upload_s_order(api):
    parts = [single(2, qps=1), single(1, qps=2), single(2, tps=3), single(2, qps=4) | {"commit": "c"}]
    runs = stored(api, api.call("POST", "runs/", {"runs": parts}))
    assert [{k: m["value"] for k, m in run["results"][0]["metrics"].items()} for run in runs] == [
        {"qps": 1, "tps": 3},
        {"qps": 2},
        {"qps": 4},
    ]


def test_repeats_fold_with_the_spread_that_each_brings(api):
    # The two halves of 90, 100, 110, 120.
    halves = [{"metrics": {"qps": {"value": mean, "stddev": 50**0.5, "n": 2}}} for mean in (95, 115)]
    (run,) = stored(api, api.call("POST", "runs/", {"results": halves}))
    assert run["results"][0]["metrics"]["qps"] == {"value": 105, "stddev": pytest.approx(12.90994), "n": 4}


def test_repeats_far_apart_and_nan_get_warnings(api):
    results = [{"metrics": {"qps": 100, "tps": float("inf")}}, {"metrics": {"qps": 130, "tps": None}}]
    response = api.call("POST", "runs/", {"results": results})
    assert {warning["code"] for warning in response.json()["warnings"]} == {"repeats_differ", "not_a_number"}
    assert list(stored(api, response)[0]["results"][0]["metrics"]) == ["qps"]


def test_a_retry_is_the_same_run_whatever_the_order_of_its_results(api):
    run = nightly(1)
    first = api.call("POST", "runs/", run)
    again = api.call("POST", "runs/", run | {"results": run["results"][::-1]})
    assert (again.status_code, again.json()["runs"]) == (200, first.json()["runs"])
    assert api.call("POST", "runs/", {"runs": [run, nightly(2)]}).status_code == 201
    assert Run.objects.count() == 2


def test_equal_results_with_no_time_are_a_retry_only_within_an_hour(api):
    api.upload(TABLE)
    assert api.upload(TABLE).status_code == 200
    Run.objects.update(started_at=timezone.now() - timedelta(minutes=61))
    assert api.upload(TABLE).status_code == 201


def test_an_idempotency_key_decides_what_is_a_retry(api):
    def send(key, table=TABLE):
        return api.upload(table, headers={"Idempotency-Key": key})

    assert [send(key).status_code for key in "aab"] == [201, 200, 201]
    assert "Idempotency-Key" in refusal(send("a", TABLE + "new,1,5"), 409)
    assert (Run.objects.count(), Measurement.objects.count()) == (2, 4)


def test_a_waiting_upload_keeps_the_time_at_which_it_was_queued(api):
    (run,) = stored(api, api.upload(TABLE, queued_at="2024-05-06T07:08:09Z"))
    assert run["started_at"] == "2024-05-06T07:08:09Z"


def test_a_file_of_proc_that_arrives_empty_gets_a_warning(api):
    (warning,) = api.upload(TABLE, **{"host.cpuinfo": SimpleUploadedFile("cpuinfo", b"")}).json()["warnings"]
    assert "host.cpuinfo is empty" in warning["message"]


def test_a_dry_run_shows_the_results_and_stores_nothing(api):
    response = api.upload(TABLE, dry_run="true")
    assert (response.status_code, response.json()["runs"][0]["results"]) == (200, RESULTS)
    assert not Configuration.objects.exists()


def test_an_upload_cannot_turn_a_known_metric(api):
    turned = single(1, qps={"value": 5, "better": "lower"})
    assert "settings" in refusal(api.call("POST", "runs/", turned))
    assert not Metric.objects.exists()
    api.call("POST", "runs/", single(2, qps=5))
    Metric.objects.update(better="lower")
    assert api.call("POST", "runs/", turned).status_code == 201


def test_a_metric_s_direction_can_be_added_but_not_contradicted(api):
    api.call("POST", "runs/", single(1, score=5))
    api.call("POST", "runs/", single(2, score={"value": 5, "better": "lower", "unit": "points"}))
    assert Metric.objects.values_list("unit", "better").get() == ("points", "lower")
    assert "better=lower" in refusal(
        api.call("POST", "runs/", single(3, score={"value": 5, "better": "higher"}))
    )
    assert "points" in refusal(api.call("POST", "runs/", single(3, score={"value": 5, "unit": "ms"})))


@pytest.mark.parametrize(
    ("body", "named"),
    [
        (single(1, qps=5) | {"tags": {"kernel": "a\0b"}}, "kernel"),
        (single(1, qps=5) | {"tags": {"kernel": "\ud800"}}, "kernel"),
        (single(1, qps=5) | {"tags": {"kernel": 6.10}}, "kernel"),
        (single(1, qps=5) | {"tags": {"kernel": "x" * 201}}, "kernel"),
        (single(1, qps=5) | {"tags": {f"t{n}": "x" for n in range(65)}}, "65 tags"),
        (single(1, qps=5) | {"facts": {"cpu": "a\0"}}, "cpu"),
        (single(1, qps=5) | {"commit": "\udfff"}, "commit"),
        (single(1, qps=5) | {"started_at": "0000-00-00"}, "started_at"),
        (single(1, qps=5) | {"started_at": "9999-12-31T23:59:59-23:00"}, "started_at"),
        (single(1, qps=5) | {"started_at": day(203)}, "started_at"),
        (single(1, qps=5) | {"comit": "a"}, "Did you mean commit"),
        (with_result(concurency=1), "Did you mean concurrency"),
        (with_result(concurrency=-1), "results[0].concurrency"),
        (with_result(concurrency=10**30), "results[0].concurrency"),
        (with_result(concurrency=True), "results[0].concurrency"),
        (with_result(workload="a\0"), "workload"),
        (with_result(metrics={"\ud800": 1}), "metric"),
        (single(1, qps=10**400), "metrics.qps"),
        (single(1, qps="fast"), "metrics.qps"),
        (single(1, qps={"value": 5, "stddev": -1}), "stddev"),
        (single(1, qps={"value": 5, "n": 0}), "n:"),
        (single(1, qps={"value": 5, "unit": "\0"}), "unit"),
        (single(1, qps=float("nan")), "no usable value"),
        ({"runs": [nightly(1), {"results": "none"}]}, "runs[1].results"),
        ('{"results": [{"metrics": {"qps": 1e999}}]}', "metrics.qps"),
        ('{"results": [{"metrics": {"qps": ' + "9" * 5000 + "}}]}", "metrics.qps"),
        ('{"results": [{"metrics": {"qps": 1, "qps": 2}}]}', "twice"),
        ('{"results":\n [{"metrics": {"qps": 1', "line 2"),
        ('{"tags":' + "[" * 10_000, "nested"),
        (TABLE + "reads,16,fast\n", "line 4"),
        ("What is this?", "sysbench"),
        ("", "empty"),
    ],
)
def test_bad_input_is_named_and_nothing_is_stored(api, body, named):
    assert named in refusal(api.call("POST", "runs/", body))
    assert not Upload.objects.exists()
    assert not Configuration.objects.exists()


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ({"kernal": "6.1"}, "Did you mean kernel"),
        ({"threads": "8"}, "Did you mean concurrency"),
        ({"disk": "nvme"}, "tag.disk"),
        ({"tag.": "x"}, "no name"),
        ({"kernel": ["1", "2"]}, "twice"),
        ({"kernel": "caf\ufffd"}, "UTF-8"),
        ({"concurrency": "-1"}, "concurrency"),
        ({"format": "sysbnch"}, "sysbench"),
        ({"dry_run": "perhaps"}, "dry_run"),
    ],
)
def test_a_bad_field_is_named(api, fields, named):
    assert named in refusal(api.upload(TABLE, **fields))


def test_a_body_that_is_cut_off_is_never_stored(api):
    form = encode_multipart(BOUNDARY, {"file": TABLE})
    address = api.address("runs/")
    assert "cut off" in refusal(
        api.client.generic("POST", address, form[: form.index(b"00\n")], MULTIPART_CONTENT)
    )
    cut = gzip.compress(TABLE.encode())[:-6]
    assert "cut off" in refusal(api.call("POST", "runs/", cut, headers={"Content-Encoding": "gzip"}))


@pytest.mark.parametrize(
    ("limit", "body"),
    [
        ({"body_bytes": 40}, TABLE),
        ({"body_bytes": 400}, gzip.compress(b" " * 401, mtime=0)),
        ({"measurements": 1}, TABLE),
        ({"measurements": 19}, nightly(1)),
        ({"measurements": 1, "runs": 1}, '{"results": [' + "{}," * 1000),
        ({"runs": 1}, {"runs": [nightly(1), nightly(2)]}),
        ({"configurations": 1}, {"runs": [nightly(1), nightly(1, kernel="7")]}),
    ],
)
def test_an_upload_past_a_limit_is_too_large(api, settings, limit, body):
    settings.UPLOAD_LIMITS = replace(settings.UPLOAD_LIMITS, **limit)
    refusal(api.call("POST", "runs/", body), 413)
    assert not Upload.objects.exists()


def test_too_many_uploads_are_told_when_to_come_back(api, api_for, settings):
    settings.UPLOADS_PER_MINUTE = 2
    *admitted, refused = (api.call("POST", "runs/", single(night, qps=5)) for night in range(3))
    assert [response.status_code for response in admitted] == [201, 201]
    assert "2 uploads a minute" in refusal(refused, 429)
    assert 0 < int(refused["Retry-After"]) <= 60
    assert api_for(api.project).upload(TABLE).status_code == 201


def test_uploading_needs_the_upload_scope(project, api_for):
    refusal(api_for(project, None).upload(TABLE), 401)
    refusal(api_for(project, Scope.READ).upload(TABLE), 403)
    assert api_for(project, Scope.UPLOAD).upload(TABLE).status_code == 201


def test_an_upload_s_queries_do_not_grow_with_its_results(api):
    def queries_of_a_second_upload(workloads):
        api.call("POST", "runs/", nightly(0, workloads=workloads))
        with CaptureQueriesContext(connection) as queries:
            assert api.call("POST", "runs/", nightly(1, workloads=workloads)).status_code == 201
        return len(queries)

    assert queries_of_a_second_upload(100) == queries_of_a_second_upload(1)


def test_a_refusal_names_the_slip_in_a_curl_command(api):
    def refusal(body, kind="application/x-www-form-urlencoded"):
        return api.client.post(api.address("runs/"), body, kind).json()["detail"]

    assert refusal("logs/night.csv").endswith("put @ before it: @logs/night.csv")
    assert api.client.post(api.address("runs/"), {"file": "a.log"}).json()["detail"].endswith("@a.log")
    assert "--data-binary" in refusal("workload,qpsreads,5")
    for body, kind in (("hello", "text/plain"), ('{"results": 1}', "application/x-www-form-urlencoded")):
        assert "curl" not in refusal(body, kind)
