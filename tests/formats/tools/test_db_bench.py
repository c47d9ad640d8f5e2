from tests.formats.tools.sample_files import points, repeats, sample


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
