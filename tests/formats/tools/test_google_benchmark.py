import json
import re

import pytest

from tests.formats.tools.sample_files import parse, repeats, sample


def test_aggregates_are_no_repeats():
    found = repeats(sample("google-benchmark/repeats.json"), "time_ns")
    assert {reading[:2] for reading in found} == {("BM_Copy/8/real_time", 2)}
    assert [reading.value for reading in found] == pytest.approx([2.581264, 2.687423])


def test_aggregates_serve_where_they_are_all_there_is():
    report = json.loads(sample("google-benchmark/repeats.json"))
    report["benchmarks"] = report["benchmarks"][2:]
    (time,) = repeats(json.dumps(report), "time_ns")
    assert (time.value, time.stddev, time.n) == pytest.approx((2.634343, 0.0750655, 2))


def test_the_table_gives_the_same_point_at_its_printed_precision():
    found = repeats(sample("google-benchmark/table.log"), "time_ns")
    assert [(*reading[:2], reading.value, reading.resolution) for reading in found] == [
        ("BM_Copy/8/real_time", 2, 3, 1)
    ] * 2


def test_the_time_in_the_file_is_the_start():
    text = re.sub(
        '"date": "[^"]*"', '"date": "2025-03-01T12:00:00+02:00"', sample("google-benchmark/repeats.json")
    )
    assert parse(text).runs[0].started_at.isoformat() == "2025-03-01T10:00:00+00:00"
