import pytest

from tests.formats.tools.sample_files import parse, points, repeats, sample, warnings


def test_warm_ups_and_averages_are_no_repeats():
    found = [(r.workload, r.value) for r in repeats(sample("db_bench/rocksdb.log"), "ops_per_s")]
    assert found == [("fillseq", 100737), ("readrandom", 753295), ("readrandom", 782319), ("compact", 63)]


def test_leveldb_gives_time_and_throughput():
    assert points(sample("db_bench/old-leveldb.log"))["fillseq", None] == {
        "throughput_mib_s": 55.3,
        "latency_avg_ms": 0.002,
    }


def test_echoed_commands_make_a_sweep():
    text = "".join(f"+ ./db_bench --threads={n}\n" + sample("db_bench/rocksdb.log") for n in (1, 8))
    assert {concurrency for _, concurrency in points(text)} == {1, 8}


def test_values_of_another_size_are_another_workload():
    log = sample("db_bench/old-leveldb.log")
    assert ("fillseq (400-byte values)", None) in points(log + log.replace("100 bytes", "400 bytes"))


def test_a_histogram_gives_percentiles():
    histogram = "Microseconds per read:\nCount: 9 Average: 4.5  StdDev: 1\nMin: 1  Median: 4  Max: 30\nPercentiles: P50: 4.00 P75: 5.00 P99: 21.50 P99.9: 30.00\n"
    assert (
        points(sample("db_bench/old-leveldb.log") + histogram)["readrandom", None]["latency_p99_ms"] == 0.0215
    )


def test_threads_are_read_from_a_command_of_several_lines():
    text = "$ ./db_bench --num=10 \\\n  --threads=16\nfillseq : 2.0 micros/op 500000 ops/sec;\n"
    assert list(points(text)) == [("fillseq", 16)]


def line(name, rate, rest=""):
    return f"DB path: [db]\n{name} : 2.000 micros/op {rate} ops/sec 1.0 seconds 9 operations;{rest}\n"


def test_reads_before_and_after_a_write_are_no_repeats():
    steps = ["fillseq", "readrandom", "readrandom", "compact", "readrandom"]
    text = "".join(line(name, 10 + n) for n, name in enumerate(steps)) * 2
    assert [r.workload for r in repeats(text, "ops_per_s")] == 2 * [
        "fillseq",
        "readrandom (after fillseq)",
        "readrandom (after fillseq)",
        "compact",
        "readrandom (after compact)",
    ]


def test_only_what_differs_between_two_commands_names_them():
    text = "".join(
        f"+ db_bench --seed={n} --num=9 --cache_size={n}\n" + line("readrandom", 5) for n in (1, 2)
    )
    assert [name for name, _ in points(text)] == [
        "readrandom (--cache_size 1)",
        "readrandom (--cache_size 2)",
    ]


@pytest.mark.parametrize(
    ("name", "rest", "doubtful"),
    [
        ("readrandom", " (0 of 1000 found)", True),
        ("readrandomwriterandom", " ( reads:900 writes:100 total:1000 found:3)", True),
        ("readrandom", " (632 of 1000 found)", False),
        ("readmissing", " (0 of 1000 found)", False),
    ],
)
def test_reads_that_find_next_to_nothing_are_a_warning(name, rest, doubtful):
    assert ("found only" in warnings(line(name, 5, rest))) == doubtful


def test_a_crash_after_a_result_is_a_failed_run():
    assert 'failed after "fillseq"' in warnings(
        line("fillseq", 5) + "Received signal 11 (Segmentation fault)\n"
    )


def test_the_reports_of_all_threads_add_up_to_a_timeline():
    reports = "".join(
        f"2026/12/29-06:27:46  ... thread {thread}: (100,{ops}) ops and (1.0,1.0) ops/second in (1.0,{second}.0) seconds\n"
        for second, ops in ((1, 100), (2, 300))
        for thread in (0, 1)
    )
    (timeline,) = parse(reports + line("fillseq", 5) + line("readseq", 5)).runs[0].timelines
    assert (timeline.workload, timeline.seconds, timeline.metrics) == (
        "fillseq",
        [1, 2],
        {"ops_per_s": [200, 400]},
    )
