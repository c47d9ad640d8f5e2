import pytest

from tests.formats.tools.sample_files import parse, points, readings, repeats, sample


def test_units_become_metrics():
    assert points(sample("go/two-cpus.log"))["codec.BenchmarkJoin/size-16", 2] == pytest.approx(
        {
            "time_ns": 117.2,
            "throughput_mib_s": 545.98e6 / 2**20,
            "hits_per_op": 3,
            "allocated_bytes": 32,
            "allocs_per_op": 1,
        }
    )


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ("A-8 A/n-16-8", [("A", 8), ("A/n-16", 8)]),
        ("A/n-8 A/m-8", [("A/n", 8), ("A/m", 8)]),
        ("A B/n-16", [("A", 1), ("B/n-16", 1)]),
        ("A/n-2 A/n-2-2", [("A/n-2", 1), ("A/n-2", 2)]),
    ],
)
def test_a_suffix_is_gomaxprocs_unless_it_is_part_of_the_name(names, expected):
    text = "".join(f"Benchmark{name} 10 5.0 ns/op\n" for name in names.split())
    assert list(points(text)) == [(f"Benchmark{name}", procs) for name, procs in expected]


def test_what_a_benchmark_prints_does_not_hide_its_figures():
    assert points(sample("go/two-cpus.log"))["codec.BenchmarkNoisy", 2]["time_ns"] == 650.3


def test_packages_of_one_name_are_told_apart():
    text = "".join(f"pkg: x.org/{parent}/cache\nBenchmarkGet-4 10 5.0 ns/op\n" for parent in "ab")
    assert [name for name, _ in points(text)] == [f"cache.BenchmarkGet (x.org/{p}/cache)" for p in "ab"]


def test_json_events_are_joined_into_lines():
    assert [reading.value for reading in repeats(sample("go/events.json"), "time_ns")] == [10.72, 107]


def test_a_custom_figure_may_be_negative_or_no_number():
    (found,) = points("BenchmarkA-8 10 5 ns/op NaN hits/op -1.5 drift/op 3 B/op\n").values()
    assert (found["time_ns"], found["drift_per_op"], found["allocated_bytes"]) == (5, -1.5, 3)


@pytest.mark.parametrize(
    "text",
    ["BenchmarkA-2 1000 5.0 ops/msec\n", "BenchmarkA \t    1000\t     5.0 ops/ms\n", "BenchmarkA 1000 5.0 ops/ms\nPASS\n"],
)  # fmt: skip
def test_a_benchmark_may_report_only_units_of_its_own(text):
    assert list(points(text).values()) == [{"ops_per_ms": 5}]


def test_a_rate_per_microsecond_is_not_one_per_second():
    assert list(points("BenchmarkA-2 1000 5.0 ops/µs\n").values()) == [{"ops_per_us": 5}]


def test_a_configuration_line_holds_for_the_results_below_it():
    result = "BenchmarkA-8 10 5.0 ns/op\n"
    text = f"commit: 1111\n{result}{result}commit: 2222\n{result}"
    assert [(run.commit, len(run.readings)) for run in parse(text).runs] == [("1111", 2), ("2222", 1)]
    assert [name for name, _ in points(f"gc: on\ndate: 1\n{result}gc: off\ndate: 2\n{result}")] == [
        "BenchmarkA (gc on)",
        "BenchmarkA (gc off)",
    ]


def test_what_a_benchmark_prints_is_no_configuration():
    assert (
        len(
            points(
                "".join(
                    f"goos: linux\ngoarch: amd64\nBenchmarkA-8 \nrows: {n}\n 10 5.0 ns/op\n" for n in (1, 2)
                )
            )
        )
        == 1
    )


@pytest.mark.parametrize(
    ("lines", "code", "words"),
    [
        ("BenchmarkB-8 0 NaN ns/op 0 B/op\n", "failed_run", "no iterations"),
        ("panic: no server\n", "failed_run", 'after "BenchmarkA-8"'),
        ("FAIL\texample.com/b [build failed]\n", "failed_run", "example.com/b"),
        ("BenchmarkB\n--- SKIP: BenchmarkB\n", "skipped_benchmark", "BenchmarkB"),
    ],
)
def test_a_benchmark_with_no_result_is_a_warning(lines, code, words):
    text = f"BenchmarkA-8 10 5.0 ns/op\n{lines}"
    ((found, message),) = [(warning.code, warning.message) for warning in parse(text).warnings]
    assert (found, words in message, len(readings(text))) == (code, True, 1)
