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
