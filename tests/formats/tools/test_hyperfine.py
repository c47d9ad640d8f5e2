import json

import pytest

from apps.formats.detection import formats_of
from apps.formats.model import Limits
from apps.formats.source import Source
from tests.formats.tools.sample_files import points, readings, repeats, sample


@pytest.mark.parametrize("name", ["v1.json", "v1.log"])
def test_each_command_is_a_workload_with_its_spread(name):
    first = readings(sample(f"hyperfine/{name}"))[0]
    assert (first.workload, first.metric, first.n) == ("sleep 0.01", "time_ns", 3)
    assert (first.value, first.stddev) == (pytest.approx(12.2e6, rel=0.01), pytest.approx(0.1e6, rel=0.1))


def test_a_scan_over_jobs_in_version_2_is_a_sweep():
    assert points(sample("hyperfine/v2.json")) == {
        ("make -j{jobs} all", 1): {"time_ns": 40e9},
        ("make -j{jobs} all", 4): {"time_ns": 12e9},
    }


def test_csv_gives_a_sweep():
    assert points(sample("hyperfine/v1.csv")) == {
        ("make -j {jobs}", 1): {"time_ns": 4.5e9},
        ("make -j {jobs}", 4): {"time_ns": 1.5e9},
    }


def test_an_early_report_has_no_number_of_runs():
    text = (
        "Benchmark #1: ls\n Time (mean ± σ): 2.0 ms ± 0.5 ms [User: 1 ms]\n Range (min … max): 1 ms … 3 ms\n"
    )
    assert repeats(text, "time_ns")[0][3:6] == (2e6, 5e5, None)


def scan(command, name, *values):
    results = [{"command": command.format(v), "times": [1], "parameters": {name: v}} for v in values]
    return list(points(json.dumps({"results": results})))


def test_a_parameter_that_is_not_in_the_command_still_sets_it_apart():
    assert scan("make", "cc", "gcc", "clang") == [("make (cc=gcc)", None), ("make (cc=clang)", None)]
    assert scan("{} a.c", "cc", "gcc", "clang") == [("gcc a.c", None), ("clang a.c", None)]


@pytest.mark.parametrize("command", ["x -j{0} 2>&1", "x -j {0} -l 2 >out{0}"])
def test_a_scan_is_one_sweep_whatever_other_numbers_its_command_holds(command):
    assert scan(command, "jobs", "1", "2") == [(command.format("{jobs}"), level) for level in (1, 2)]


def test_a_command_that_a_report_lists_twice_is_two_variants():
    text = sample("hyperfine/v1.log").replace("0.02", "0.01")
    assert [name for name, _ in points(text * 2)] == ["sleep 0.01 (variant 1)", "sleep 0.01 (variant 2)"]


def test_its_keys_may_come_in_any_order():
    text = json.dumps({"results": [{"parameters": {}, "times": [1], "command": "ls"}]})
    assert [format.name for format in formats_of(Source(text.encode()), Limits())] == ["hyperfine"]
