import json

import pytest

from apps.formats.errors import InputError
from tests.formats.tools.sample_files import parse, readings, sample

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


def test_its_table_is_refused_with_the_option_to_use():
    with pytest.raises(InputError, match="--benchmark-json"):
        parse("Name (time in us)   Min   Max\ntest_sort   1.0   2.0\n")
