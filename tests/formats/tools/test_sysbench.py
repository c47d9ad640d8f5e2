import re

import pytest

from apps.inputs.errors import InputError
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


def test_an_echoed_command_names_a_script_that_its_statements_do_not():
    log = sample("sysbench/read-only.log")
    text = "".join(
        f"+ sysbench {script} --mysql-host=db --table-size=100 run\n{log}"
        for script in ("oltp_read_only", "/usr/share/sysbench/select_random_ranges.lua")
    )
    assert [reading.details for reading in repeats(text, "qps")] == [
        ((), ("--table-size 100",)),
        (("select_random_ranges",), ("--table-size 100",)),
    ]


def test_a_cut_off_run_does_not_swallow_the_next():
    log = sample("sysbench/read-write.log")
    text = log[: log.index("8672.35") + 3] + log
    assert readings(text) == readings(log)
    assert "line 1 (concurrency 2) is cut off" in warnings(text)


def test_fileio_of_version_1_1_needs_no_count_of_events():
    assert points(sample("sysbench/new-fileio.log"))[None, 4] == {
        "read_iops": 1920,
        "read_mib_s": 30,
        "write_iops": 1280,
        "write_mib_s": 20,
        "latency_avg_ms": 0.55,
        "latency_p95_ms": 1.25,
    }


def test_of_checkpoints_the_last_report_is_the_result():
    (rate,) = repeats(sample("sysbench/checkpoints.log"), "events_per_s")
    # 416 events between the checkpoint at 1 s and the end.
    assert rate.value == pytest.approx(416 / 2.0062)
    assert parse(sample("sysbench/checkpoints.log")).runs[0].timelines[0].seconds == [1, 2, 3]


def test_a_checkpoint_at_the_very_end_stands_for_the_empty_last_report():
    assert [r.value for r in repeats(sample("sysbench/checkpoints-to-the-end.log"), "events_per_s")] == [
        175.1
    ]


def test_a_run_that_ends_at_a_checkpoint_is_cut_off():
    with pytest.raises(InputError, match=r"line 1 \(concurrency 1\) is cut off"):
        parse(sample("sysbench/checkpoints.log").partition("[ 2s ]")[0])


@pytest.mark.parametrize(
    ("line", "option"),
    [
        ("Target transaction rate: 400/sec", "rate 400"),
        (
            "Extra file open flags: directio\nPeriodic FSYNC enabled, calling fsync() each 100 requests.",
            "flags directio",
        ),
        ("Extra file open flags: (none)", "no fsync"),
        ("Using asynchronous I/O mode", "mode asynchronous"),
        ("Calling fsync() after each write operation.", "fsync every write"),
        ("Read/Write ratio for combined random IO test: 3.00", "reads per write 3.00"),
        ("8GiB total file size", "size 8GiB"),
    ],
)
def test_printed_options_set_work_apart(line, option):
    text = sample("sysbench/new-fileio.log").replace("Block size", f"{line}\nBlock size")
    assert readings(text)[0].details.options == (option,)


@pytest.mark.parametrize(
    ("label", "warning"),
    [("ignored errors", "had errors in 500 of its"), ("reconnects", "lost its connection 500 times")],
)
def test_errors_and_lost_connections_are_a_warning(label, warning):
    assert warning in warnings(re.sub(rf"{label}: +0", f"{label}: 500", sample("sysbench/read-only.log")))


def test_a_percentile_at_the_ceiling_is_no_value():
    text = sample("sysbench/read-write.log").replace("   5.57\n", "   100000.00\n")
    assert repeats(text, "latency_p95_ms") == []
    assert "over 100 s" in warnings(text)
