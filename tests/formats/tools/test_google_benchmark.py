import json
import re

import pytest

from apps.inputs.errors import InputError
from tests.formats.tools.sample_files import parse, points, repeats, sample, warnings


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


def test_csv_gives_iterations_or_else_aggregates():
    text = sample("google-benchmark/rows.csv")
    assert points(text) == {
        ("BM_Copy<int, 8>/64", 1): {"time_ns": 1250, "cpu_time_ns": 1240, "throughput_mib_s": 2},
        ("BM_Sort", 2): {"time_ns": 20000, "cpu_time_ns": 19000, "items_per_s": 5000},
    }
    assert repeats(text, "time_ns")[1][4:6] == (500, 3)


@pytest.mark.parametrize(
    ("counters", "items"),
    [
        ("bytes_per_second=1.5Gi/s items_per_second=2k/s", 2000),
        ("bytes_per_second=1.5G/s hits=3 items_per_second=2k/s", 2000),
        ("1.5GB/s 2k items/s", 2048),
    ],
)
def test_the_table_gives_rates_of_bytes_and_items(counters, items):
    found = points(f"Benchmark Time CPU Iterations\nBM_Copy 5 ns 4 ns 100 {counters}\n")["BM_Copy", 1]
    assert (found["throughput_mib_s"], found["items_per_s"]) == (1536, items)


def test_two_programs_are_no_repeats_and_a_skipped_benchmark_is_a_warning():
    def report(program, *more):
        rows = [{"name": "BM_A", "real_time": 5}, *more]
        return json.dumps({"context": {"executable": program}, "benchmarks": rows}) + "\n"

    text = report("./old") + report("./new", {"name": "BM_B", "skipped": True, "skip_message": "no GPU"})
    assert [name for name, _ in points(text)] == ["BM_A (./old)", "BM_A (./new)"]
    assert 'skipped "BM_B": "no GPU"' in warnings(text)


def test_a_row_of_the_csv_that_was_skipped_is_no_failure():
    parsed = parse(sample("google-benchmark/rows.csv") + '"BM_Gpu",,,,,,,,false,"no device"\n')
    assert [warning.code for warning in parsed.warnings] == ["skipped_benchmark"]


@pytest.mark.parametrize("cells", ['"1,240",12.5', '"1.240","12,5"', "1 240,12.5"])
def test_thousands_that_a_spreadsheet_grouped_are_no_decimals(cells):
    text = f'name,iterations,real_time,cpu_time,time_unit\n"BM_A",9,{cells},ns\n'
    assert points(text) == {("BM_A", 1): {"time_ns": 1240, "cpu_time_ns": 12.5}}


def test_with_both_decimal_marks_a_number_that_may_be_grouped_is_refused():
    with pytest.raises(InputError, match="is unclear"):
        parse("name;iterations;real_time;cpu_time;time_unit\nBM_A;9;1.240;0.5;ns\nBM_B;9;2;0,5;ns\n")
