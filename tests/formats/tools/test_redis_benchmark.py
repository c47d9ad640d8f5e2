import pytest

from tests.formats.tools.sample_files import detected, parse, points, repeats, sample, warnings


def test_the_long_report_gives_clients_and_latencies():
    assert points(sample("redis-benchmark/long.log"))["SET", 4] == {
        "requests_per_s": 39215.69,
        "latency_avg_ms": 0.065,
        "latency_p50_ms": 0.063,
        "latency_p95_ms": 0.103,
        "latency_p99_ms": 0.207,
    }
    assert points(sample("redis-benchmark/old.log")) == {("GET", 50): {"requests_per_s": 80000}}


def test_quiet_output_takes_clients_from_an_echoed_command():
    text = "$ redis-benchmark -q -c 20\n" + sample("redis-benchmark/quiet.log")
    assert points(text)["SET", 20] == {"requests_per_s": 41666.67, "latency_p50_ms": 0.583}


def test_csv_is_read_with_and_without_a_header():
    assert points(sample("redis-benchmark/report.csv"))["MSET (10 keys)", None]["latency_p99_ms"] == 1.839
    assert points(sample("redis-benchmark/old.csv"))["SET", None] == {"requests_per_s": 88000.25}


def test_csv_is_read_after_a_spreadsheet_saved_it():
    text = sample("redis-benchmark/report.csv")
    assert points(text.replace(",", ";").replace(".", ",").replace('"', "")) == points(text)


def test_a_test_that_only_showed_progress_is_cut_off():
    assert "cut off" in warnings(
        sample("redis-benchmark/quiet.log") + "GET: rps=41000.0 (overall: 41000.0)\r"
    )


def test_a_cell_that_is_no_number_is_named():
    text = sample("redis-benchmark/report.csv").replace("29850.75", "inf")
    assert 'line 4 (LRANGE_100 (first 100 elements)) has "inf" in column rps' in warnings(text)


@pytest.mark.parametrize("header", ["test,rps,avg_latency_ms,kernel", "Test,Rps,Avg Latency Ms,Kernel"])
def test_a_table_with_further_columns_is_not_taken_for_its_csv(header):
    assert not detected(f"{header}\nread,100,2,6.1\nread,90,2,6.2\n")


def test_a_test_too_short_to_be_timed_is_a_warning():
    text = "LPUSH: inf requests per second, p50=0.111 msec\n" + sample("redis-benchmark/quiet.log")
    assert "(LPUSH) was too short to be timed" in warnings(text)


def test_latencies_at_the_ceiling_are_no_values():
    text = sample("redis-benchmark/report.csv").replace("1.839", "3000.319")
    assert list(points(text)["MSET (10 keys)", None]) == [
        "requests_per_s",
        "latency_p50_ms",
        "latency_p95_ms",
    ]
    assert "over 3 s" in warnings(text)


def test_with_threads_a_rate_is_as_coarse_as_a_quarter_of_a_second():
    text = sample("redis-benchmark/long.log")
    fine, coarse = (
        repeats(one, "requests_per_s")[0] for one in (text, text.replace("thread: no", "thread: yes"))
    )
    assert coarse.resolution == pytest.approx(250 * fine.resolution)


def test_its_reports_are_the_timeline():
    reports = (("0.0", "-nan"), ("50.0", "6.845"), ("0.0", "-nan"))
    text = "".join(f"SET: rps={rate} (overall: 1.0) avg_msec={ms} (overall: 1.0)\r" for rate, ms in reports)
    (timeline,) = parse(text + "SET: 25.00 requests per second\n").runs[0].timelines
    assert (timeline.seconds, timeline.metrics) == (
        [0.25, 0.5],
        {"requests_per_s": [50, 0], "latency_avg_ms": [6.845, None]},
    )
