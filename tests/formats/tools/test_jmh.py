import pytest

from tests.formats.tools.sample_files import points, repeats, sample


def test_parameters_and_modes_are_part_of_the_workload():
    assert points(sample("jmh/modes.json")) == {
        ("Maps.get (size=100)", 2): {"ops_per_s": 20e6, "allocated_bytes": 24},
        ("Maps.put", 2): {"time_ns": 1500},
        ("Maps.put (sample)", 2): {"time_ns": 2000},
    }


def test_the_spread_comes_from_the_iterations():
    (rate,) = repeats(sample("jmh/modes.json"), "ops_per_s")
    assert (rate.stddev, rate.n) == pytest.approx((1e6, 3))


def test_the_error_in_the_table_is_turned_into_a_standard_deviation():
    (rate,) = repeats(sample("jmh/table.log"), "ops_per_s")
    assert rate[:2] == ("Maps.get (size=100)", 4)
    assert (rate.value, rate.stddev, rate.n) == pytest.approx((20000, 1000, 5), rel=1e-3)


def test_csv_gives_scores_spreads_and_allocation():
    text = sample("jmh/results.csv")
    assert points(text) == {
        ("Maps.get (size=100)", 4): {"ops_per_s": 20000, "allocated_bytes": 24},
        ("Maps.put (ss)", 1): {"time_ns": 1500},
    }
    assert repeats(text, "ops_per_s")[0].stddev == pytest.approx(1000, rel=1e-3)
    assert points(text.replace("20.000000", '"20,000000"').replace("99.9", "99,9")) == points(text)


def test_allocation_is_read_from_the_table_and_under_its_older_name():
    table = (
        "Benchmark Mode Cnt Score Error Units\n"
        "A.b avgt 3 5.0 ± 0.1 ns/op\n"
        "A.b:·gc.alloc.rate.norm avgt 3 16.0 ± 0.1 B/op\n"
    )
    assert points(table) == {("A.b", None): {"time_ns": 5, "allocated_bytes": 16}}
    text = sample("jmh/modes.json")
    assert points(text.replace("gc.alloc", "·gc.alloc")) == points(text)
