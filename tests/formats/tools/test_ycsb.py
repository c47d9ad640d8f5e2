import pytest

from apps.inputs.errors import InputError
from tests.formats.tools.sample_files import parse, points, readings, repeats, sample, warnings

LOG = sample("ycsb/old.log")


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
    assert "completed no operations" in warnings(sample("ycsb/old.log") + empty)


def test_the_workload_is_found_among_the_files_of_properties():
    first = readings(sample("ycsb/target.log"))[0]
    assert (first.work, first.details.options, first.concurrency) == ("workloada", ("target 800",), 2)


def test_raw_measurements_give_latencies():
    found = points(sample("ycsb/raw.log"))[None, 2]
    assert (found["read_latency_avg_ms"], found["read_latency_p99_ms"]) == (0.366125, 1.144)


def test_of_two_joined_measurement_types_one_is_read():
    assert [r.value for r in repeats(sample("ycsb/joined.log"), "read_latency_p99_ms")] == [5.891]


def test_a_histograms_percentile_is_as_coarse_as_a_millisecond():
    (p95,) = repeats(sample("ycsb/histogram.log"), "read_latency_p95_ms")
    assert (p95.value, p95.resolution) == (1, 1)


def test_the_json_exporter_is_read_like_the_text():
    assert points(sample("ycsb/exported.log"))[None, 2]["ops_per_s"] == pytest.approx(2702.7027)
