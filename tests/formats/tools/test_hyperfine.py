import pytest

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
