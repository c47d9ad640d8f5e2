import pytest

from tests.formats.tools.sample_files import parse, points, readings, repeats, sample, warnings


def test_oltp_gives_rates_latencies_and_a_timeline():
    text = sample("sysbench/read-write.log")
    assert points(text) == {
        (None, 2): {"qps": 8672.35, "tps": 431.43, "latency_avg_ms": 4.62, "latency_p95_ms": 5.57}
    }
    (run,) = parse(text).runs
    assert run.facts == {"tool_version": "1.0.20"}
    assert (run.timelines[0].seconds, run.timelines[0].metrics["qps"][0]) == ([1, 2], 1649.31)


def test_before_1_0_queries_are_requests_and_other_operations():
    assert points(sample("sysbench/old-oltp.log")) == {
        (None, 8): {"qps": 10000, "tps": 500, "latency_avg_ms": 16, "latency_p99_ms": 22.4}
    }


def test_old_fileio_is_converted_from_totals_and_seconds():
    assert points(sample("sysbench/old-fileio.log"))[None, 4] == {
        "read_iops": 300,
        "read_mib_s": 4.6875,
        "write_iops": 200,
        "write_mib_s": 3.125,
        "latency_avg_ms": 4.2,
        "latency_p95_ms": 15,
    }


def test_fileio_skips_prepare_cleanup_and_the_unused_direction():
    assert points(sample("sysbench/fileio.log"))[None, 1] == pytest.approx(
        {"read_iops": 410985.9, "read_mib_s": 6421.65}
    )


def test_memory_gives_throughput_and_no_latency_of_zero():
    assert points(sample("sysbench/memory.log"))[None, 2] == pytest.approx(
        {"events_per_s": 6661953, "throughput_mib_s": 6503.93}
    )


def test_a_percentile_is_as_coarse_as_its_bucket():
    (p95,) = repeats(sample("sysbench/read-write.log"), "latency_p95_ms")
    assert p95.resolution == pytest.approx(0.101, abs=0.001)


def test_the_mix_of_statements_tells_work_apart():
    text = sample("sysbench/read-only.log") + sample("sysbench/read-write.log")
    assert [reading.work for reading in repeats(text, "qps")] == ["read-only", "read-write"]


def test_echoed_commands_tell_scripts_apart_only_where_they_differ():
    log = sample("sysbench/read-only.log")
    one, other = (f"+ sysbench {script} run\n{log}" for script in ("oltp_read_only", "select_random_ranges"))
    assert [reading.work for reading in repeats(one + other, "qps")] == [
        "oltp_read_only",
        "select_random_ranges",
    ]
    assert [reading.work for reading in repeats(log + one, "qps")] == ["read-only", "read-only"]


def test_a_cut_off_run_does_not_swallow_the_next():
    log = sample("sysbench/read-write.log")
    text = log[: log.index("8672.35") + 3] + log
    assert readings(text) == readings(log)
    assert "line 1 is cut off" in warnings(text)


def test_fileio_of_version_1_1_needs_no_count_of_events():
    assert points(sample("sysbench/new-fileio.log"))[None, 4] == {
        "read_iops": 1920,
        "read_mib_s": 30,
        "write_iops": 1280,
        "write_mib_s": 20,
        "latency_avg_ms": 0.55,
        "latency_p95_ms": 1.25,
    }
