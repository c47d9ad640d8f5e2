import pytest

from apps.inputs.errors import InputError
from tests.formats.tools.sample_files import parse, points, repeats, sample, warnings

LOG = sample("ycsb/run.log")


def test_latencies_are_converted_from_either_unit():
    assert points(LOG) == {
        (None, 16): {
            "ops_per_s": 5000,
            "read_latency_avg_ms": 1.5005,
            "read_latency_p95_ms": 2.9,
            "read_latency_p99_ms": 5.1,
            "update_latency_avg_ms": 4.8,
            "update_latency_p95_ms": 9,
            "update_latency_p99_ms": 14,
        }
    }


def test_status_lines_are_the_timeline():
    (timeline,) = parse(LOG).runs[0].timelines
    assert (timeline.seconds, timeline.metrics) == ([10, 20], {"ops_per_s": [5200, 4800]})


def test_loading_is_other_work_than_running():
    assert [r.work for r in repeats(LOG.replace(" -t\n", " -load\n") + LOG, "ops_per_s")] == [
        "load",
        "workloada",
    ]


def test_errors_are_a_warning():
    assert "20,000 of its 120,000" in warnings(LOG + "[UPDATE], Return=ERROR, 20000\n")


def test_a_cut_in_the_last_number_is_noticed():
    with pytest.raises(InputError, match="cut off"):
        parse(LOG[:-3])


def test_a_client_that_could_not_start_is_told_from_a_cut():
    empty = "[OVERALL], RunTime(ms), 40\n[OVERALL], Throughput(ops/sec), 0.0\n"
    assert "completed no operations" in warnings(sample("ycsb/run.log") + empty)
