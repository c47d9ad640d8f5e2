import json
import re
from statistics import fmean, stdev

import pytest

from tests.formats.tools.sample_files import points, repeats, sample, warnings


@pytest.mark.parametrize("name", ["modes.csv", "modes.log"])
def test_parameters_and_modes_are_part_of_the_workload(name):
    assert points(sample(f"jmh/{name}")) == {
        ("Maps.get (size=10)", 2): {"ops_per_s": pytest.approx(88.836e6, rel=1e-3)},
        ("Maps.get (size=10, sample)", 2): {"time_ns": pytest.approx(63, rel=1e-3)},
        ("Maps.get (size=10, ss)", 2): {"time_ns": pytest.approx(5806, rel=1e-3)},
    }


def test_the_spread_comes_from_the_iterations():
    text = sample("jmh/allocation.json")
    (iterations,) = json.loads(text)[0]["primaryMetric"]["rawData"]
    (time,) = repeats(text, "time_ns")
    assert (time.value, time.stddev, time.n) == pytest.approx((fmean(iterations), stdev(iterations), 3))


@pytest.mark.parametrize("name", ["modes.csv", "modes.log"])
def test_the_error_is_turned_into_the_standard_deviation_that_the_log_prints(name):
    printed = re.search(r"stdev = ([\d.]+)", sample("jmh/modes.log"))[1]
    (rate,) = repeats(sample(f"jmh/{name}"), "ops_per_s")
    assert (rate.stddev, rate.n) == pytest.approx((float(printed) * 1e6, 3), rel=1e-3)


def test_csv_may_have_decimal_commas():
    text = sample("jmh/modes.csv")
    assert points(re.sub(r",(\d+)\.(\d+)", r',"\1,\2"', text)) == points(text)


def test_failures_are_named_and_the_members_of_a_group_are_no_results():
    text = sample("doubtful/jmh.log")
    assert [name for name, _ in points(text)] == [
        "Maps.broken (size=10)",
        "Maps.shared (size=10)",
        "Maps.shared (size=1000)",
    ]
    assert 'failed in "Maps.broken (size = 1000)": "java.lang.IllegalStateException' in warnings(text)
    assert 'no score for "Maps.tiny"' in warnings(text)


def test_runs_with_other_jvm_options_are_no_repeats():
    text = sample("jmh/allocation.json")
    tuned = text.replace('"jvmArgs": []', '"jvmArgs": ["-XX:+UseZGC", "-Djava.io.tmpdir=/tmp/a"]')
    assert [name for name, _ in points(text + tuned)] == [
        "Maps.copy (size=10)",
        "Maps.copy (size=10) (-XX:+UseZGC)",
    ]


def test_allocation_is_read_from_the_table_and_under_its_older_name():
    table = (
        "Benchmark Mode Cnt Score Error Units\n"
        "A.b avgt 3 5.0 ± 0.1 ns/op\n"
        "A.b:·gc.alloc.rate.norm avgt 3 16.0 ± 0.1 B/op\n"
    )
    assert points(table) == {("A.b", None): {"time_ns": 5, "allocated_bytes": 16}}
    text = sample("jmh/allocation.json")
    assert points(text.replace("gc.alloc", "·gc.alloc")) == points(text)
