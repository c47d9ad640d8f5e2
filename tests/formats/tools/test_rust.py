import pytest

from apps.inputs.errors import InputError
from tests.formats.tools.sample_files import points, readings, repeats, sample, warnings


def test_cargo_gives_each_benchmarks_time_and_spread():
    assert points(sample("cargo/two.log")) == {
        ("sorting::large", None): {"time_ns": 289922.89, "throughput_mib_s": pytest.approx(1315.1, abs=0.1)},
        ("sorting::small", None): {"time_ns": 42.36},
    }
    assert repeats(sample("cargo/two.log"), "time_ns")[1][4:7] == (4.36, None, 0.01)


def test_cargo_reads_whole_numbers_and_criterions_names():
    text = (
        "test a b/1 ... bench:   1,234 ns/iter (+/- 56)\ntest c ... hello\nbench:   19780 ns/iter (+/- 9)\n"
    )
    assert points(text) == {("a b/1", None): {"time_ns": 1234}, ("c", None): {"time_ns": 19780}}


def test_a_benchmark_that_never_reported_is_a_warning():
    assert "cut off" in warnings("test a ... bench: 5 ns/iter (+/- 1)\ntest b ... \nerror: bench failed\n")


def test_criterion_gives_its_estimates_and_not_its_changes():
    assert points(sample("criterion/throughput.log")) == {
        ("sort 10", None): {"time_ns": 852.95},
        ("sorting with a long name/bytes/1000", None): {"time_ns": 25542, "throughput_mib_s": 149.35},
        ("sorting with a long name/items", None): {"time_ns": 3173.3, "items_per_s": 31513000},
    }


def test_criterions_interval_becomes_a_spread_whatever_its_units():
    (time,) = readings("a  time:   [980.40 ns 1.0000 µs 1.0196 µs]\n")
    assert (time.value, time.stddev, time.n) == (1000, pytest.approx(100), 100)


def test_criterions_cycles_are_not_taken_for_a_time():
    with pytest.raises(InputError, match="other than time"):
        points("a  time:   [98.4 cycles 99.0 cycles 99.6 cycles]\n")
