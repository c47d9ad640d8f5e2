import json
import re

import pytest

from apps.inputs.errors import InputError
from tests.formats.tools.sample_files import parse, points, repeats, sample, warnings


def test_concurrency_is_threads_times_connections():
    assert points(sample("memtier/report.log")) == {
        (None, 200): {
            "ops_per_s": 110000,
            "latency_avg_ms": 1.81,
            "latency_p50_ms": 1.695,
            "latency_p99_ms": 4.015,
        }
    }


@pytest.mark.parametrize(
    ("name", "expected"), [("old.log", (20000, 1414.2136, 2)), ("three-runs.json", (50000, 1000, 3))]
)
def test_several_runs_give_their_average_and_spread(name, expected):
    (rate,) = repeats(sample(f"memtier/{name}"), "ops_per_s")
    assert (rate.value, rate.stddev, rate.n) == pytest.approx(expected)


def test_the_spread_of_many_runs_is_estimated_from_their_range():
    (rate,) = repeats(sample("memtier/old.log").replace("2 runs", "10 runs"), "ops_per_s")
    # The range of ten normal values averages 3.078 standard deviations.
    assert rate.stddev == pytest.approx(2000 / 3.078, rel=0.01)


def test_the_timeline_leaves_out_the_partial_last_second():
    assert parse(sample("memtier/three-runs.json")).runs[0].timelines[0].metrics == {
        "ops_per_s": [50100, 49800]
    }


def test_percentiles_may_be_written_as_strings():
    text = sample("memtier/three-runs.json")
    quoted, count = re.subn(r'("p[\d.]+": ?)([\d.]+)', r'\1"\2"', text)
    assert count
    assert points(quoted) == points(text)


def test_a_table_needs_no_title():
    text = sample("memtier/report.log")
    assert points(text.replace("ALL STATS\n", "")) == points(text)


def report(**tables):
    return json.dumps({"run information": {"Threads": 1, "Connections per thread": 2}, "ALL STATS": tables})


def row(rate, latency, **more):
    return {"Ops/sec": rate, "Average Latency": latency, **more}


def test_a_total_cut_to_whole_milliseconds_is_worked_out_from_the_commands():
    text = report(Sets=row(100, 2.5), Gets=row(300, 1.5), Totals=row(400, 1.0))
    assert points(text)[None, 2]["latency_avg_ms"] == 1.75


def test_an_average_starts_with_its_first_run_and_not_in_1970():
    assert parse(sample("memtier/three-runs.json")).runs[0].started_at.year == 2025
    assert parse(report(Runtime={"Start time": 0}, Totals=row(5, 1.5))).runs[0].started_at is None


def test_lost_connections_are_a_warning_and_an_interrupted_run_has_failed():
    assert "3 connection errors" in warnings(report(Totals=row(5, 1.5, **{"Connection Errors": 3})))
    with pytest.raises(InputError, match="interrupted"):
        parse(report(Runtime={"Interrupted": "true"}, Totals=row(5, 1.5)))


def test_a_second_that_the_series_lacks_had_no_answer():
    series = {"Time-Serie": {second: {"Count": 9} for second in "0134"}}
    assert parse(report(Totals=row(5, 1.5, **series))).runs[0].timelines[0].metrics == {
        "ops_per_s": [9, 9, 0, 9]
    }


def test_the_report_tells_its_ratio_by_its_rows():
    text = sample("memtier/report.log")
    assert [r.work for r in repeats(text + text.replace("100000.00 ", "0.00 "), "ops_per_s")] == [
        "1:10",
        "1:0",
    ]
