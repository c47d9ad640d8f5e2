import re

import pytest

from tests.formats.tools.sample_files import parse, points, repeats, sample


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
