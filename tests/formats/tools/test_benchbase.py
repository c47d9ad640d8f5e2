from tests.formats.tools.sample_files import parse, points, readings, repeats, sample, warnings

SUMMARY, RATES = sample("benchbase/summary.json"), {"requests_per_s": 1250.4991, "goodput_per_s": 1238.2158}


def test_the_summary_gives_rates_latencies_and_its_start():
    latencies = {
        "latency_avg_ms": 6.391,
        "latency_p50_ms": 5.12,
        "latency_p95_ms": 14.21,
        "latency_p99_ms": 21.877,
    }
    assert points(SUMMARY) == {(None, 8): RATES | latencies}
    assert parse(SUMMARY).runs[0].started_at.isoformat() == "2025-03-01T10:00:00+00:00"


def test_the_log_gives_the_rates_of_the_same_work():
    assert points(sample("benchbase/run.log")) == {(None, 8): RATES}
    assert readings(sample("benchbase/run.log"))[0].work == readings(SUMMARY)[0].work


def test_many_transactions_that_did_not_complete_are_a_warning():
    assert "completed only 40.0%" in warnings(SUMMARY.replace("1238.2158", "500"))


def test_another_mix_of_transactions_is_other_work():
    log = sample("benchbase/run.log")
    both = log + log.replace("45.0, 43.0, 4.0, 4.0, 4.0", "100.0, 0.0, 0.0, 0.0, 0.0")
    assert [one.details.options for one in repeats(both, "requests_per_s")] == [
        ("rate 10000", "mix 45:43:4:4:4"),
        ("rate 10000", "mix 100:0:0:0:0"),
    ]
