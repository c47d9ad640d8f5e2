import json
import re

import pytest

from tests.formats.tools.sample_files import parse, points, readings, repeats, sample, warnings

SUMMARY = sample("k6/summary.log")


def test_the_summary_and_its_export_agree():
    expected = {
        "requests_per_s": 34.908574,
        "iterations_per_s": 34.908574,
        "latency_avg_ms": 4.53,
        "latency_p50_ms": 2.96,
        "latency_p95_ms": 10.97,
    }
    assert points(SUMMARY) == {(None, 2): expected}
    assert points(sample("k6/export.json")) == {(None, 2): pytest.approx(expected, abs=0.01)}


def test_handle_summary_wraps_the_same_values():
    metrics = json.loads(sample("k6/export.json"))["metrics"]
    wrapped = {name: {"type": "x", "values": values} for name, values in metrics.items()}
    assert points(json.dumps({"metrics": wrapped})) == points(sample("k6/export.json"))
    wrapped["http_req_failed"]["values"] = {"rate": 0.1, "passes": 7, "fails": 63}
    assert "7 of its 70" in warnings(json.dumps({"metrics": wrapped}))


def test_the_summary_before_version_1_is_read():
    assert points(sample("k6/legacy.log"))[None, 2]["latency_p95_ms"] == 12.11


@pytest.mark.parametrize(("printed", "ms"), [("1m2s", 62_000), ("671.71µs", 0.67171), ("1.5s", 1500)])
def test_a_duration_has_any_of_gos_units(printed, ms):
    assert points(SUMMARY.replace("avg=4.53ms", f"avg={printed}"))[None, 2]["latency_avg_ms"] == ms


def test_groups_and_scenarios_are_not_taken_for_repeats():
    totals = SUMMARY.partition("TOTAL RESULTS")[2]
    assert readings(f"{SUMMARY}  █ SCENARIO: a{totals}  █ GROUP: b{totals}{SUMMARY}") == readings(SUMMARY) * 2


@pytest.mark.parametrize(
    ("old", "new", "remark"),
    [
        ("0.00%  0 out", "10.00%  7 out", "7 of its 70 requests"),
        ("100.00% 70", "50.00% 35", "50.0% of its checks"),
        ("    vus...", "    dropped_iterations...: 12 6/s\n    vus...", "dropped 12"),
    ],
)
def test_a_doubtful_test_is_a_warning(old, new, remark):
    assert remark in warnings(SUMMARY.replace(old, new))
    assert points(SUMMARY.replace(old, new)) == points(SUMMARY)


def test_its_count_of_iterations_gives_a_timeline():
    reports = "".join(
        f"running (0m0{n}.0s), 2/2 VUs, {done} complete and 0 interrupted\n" for n, done in ((1, 10), (3, 70))
    )
    text = re.sub(r"running \(.*\n", "", sample("k6/summary.log")).replace(
        "output: -\n", f"output: -\n{reports}"
    )
    (timeline,) = parse(text).runs[0].timelines
    assert (timeline.seconds, timeline.metrics) == ([1, 3], {"iterations_per_s": [10, 30]})


def test_another_arrival_rate_is_other_work():
    log = sample("k6/summary.log")
    both = "".join(log.replace("2 looping VUs", f"{rate} iterations/s") for rate in ("100.00", "120.00"))
    assert [one.details.options for one in repeats(both, "iterations_per_s")] == [
        ("rate 100/s",),
        ("rate 120/s",),
    ]
