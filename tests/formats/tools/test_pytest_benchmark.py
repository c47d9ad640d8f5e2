import json

import pytest

from apps.inputs.errors import InputError
from tests.formats.tools.sample_files import parse, points, readings, sample, warnings

REPORT = sample("pytest-benchmark/rounds.json")


def test_each_test_gives_its_time_and_rounds():
    first = readings(REPORT)[0]
    assert first.workload == "test_sorting.py::test_sort[10]"
    assert (first.value, first.stddev, first.n) == pytest.approx((1162, 653.675, 3))


def test_each_commit_is_a_run_and_placeholders_are_none():
    report = json.loads(REPORT) | {"commit_info": {"id": "9f2c1e0", "branch": "main"}}
    assert [(run.commit, run.branch) for run in parse(REPORT + json.dumps(report)).runs] == [
        ("", ""),
        ("9f2c1e0", "main"),
    ]


def test_a_table_without_means_is_refused_with_the_option_to_use():
    with pytest.raises(InputError, match="--benchmark-json"):
        parse("Name (time in us)   Min   Max\n------\ntest_sort   1.0000   2.0000\n------\n")


def test_the_table_gives_means_spreads_and_rounds():
    found = [(r.workload, *r[3:6]) for r in readings(sample("pytest-benchmark/table.log"))]
    assert found == [("test_join[a b]", 12500, 500, 4000), ("test_sort", 1250000, 40000, 200)]


def test_saved_runs_in_a_comparison_are_left_out():
    text = sample("pytest-benchmark/table.log")
    text = text.replace("test_join[a b]", "test_sort (0001_9f2c1e0)").replace(
        "test_sort  ", "test_sort (NOW)"
    )
    assert points(text) == {("test_sort", None): {"time_ns": 1250000}}


def test_a_test_that_failed_is_a_warning_beside_the_table():
    text = sample("pytest-benchmark/table.log") + "FAILED test_a.py::test_load - OSError: no disk\n"
    assert 'failed in "test_a.py::test_load": "OSError: no disk"' in warnings(text)
