import json
from contextlib import suppress
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from apps.formats.metrics import MetricSpec, spec_of
from apps.formats.model import Limits
from apps.formats.source import Source
from apps.formats.trackers.units import metric_for
from apps.formats.uploads import read_upload
from apps.inputs.errors import InputError, TooLargeError

PREFIX = "window.BENCHMARK_DATA = "


def uploaded(content, limits=None):
    text = content if isinstance(content, str) else json.dumps(content)
    return read_upload([Source(text.encode())], {}, limits or Limits(), datetime(2030, 1, 1, tzinfo=UTC))


def values(content):
    return {tuple(name): one.value for run in uploaded(content).runs for name, one in run.values.items()}


def entry(tool, *benches, day=1):
    commit = {
        "id": f"{day:040x}",
        "timestamp": f"2025-01-{day:02}T10:00:00+01:00",
        "message": "sysbench 1.0.20",
    }
    keys = ("name", "value", "unit", "range", "extra")
    benches = [dict(zip(keys, bench, strict=False)) for bench in benches]
    return {"commit": commit, "date": 1735725600000 + day * 86_400_000, "tool": tool, "benches": benches}


def data_js(*entries, **suites):
    return PREFIX + json.dumps({"lastUpdate": 0, "entries": suites or {"Benchmark": entries}}, indent=2)


@pytest.mark.parametrize(
    "saved", [str, lambda text: f"\ufeff{text};\r\n", lambda text: text.removeprefix(PREFIX)]
)
def test_each_entry_is_a_run_of_its_commit(saved):
    text = data_js(*(entry("cargo", ("parse", 1000 + day, "ns/iter", "± 12"), day=day) for day in (1, 2)))
    first, second = uploaded(saved(text)).runs
    assert (first.commit, first.tags, first.format) == (f"{1:040x}", {}, "github-action-benchmark")
    assert first.ancestry.committed_at == datetime(2025, 1, 1, 9, tzinfo=UTC)
    assert first.started_at == datetime(2025, 1, 2, 10, tzinfo=UTC)
    assert second.values == {("parse", None, "time_ns"): (1002, 12, 1, None)}


def test_several_suites_are_configurations():
    one = [entry("cargo", ("parse", 5, "ns/iter"))]
    assert [run.tags for run in uploaded(data_js(linux=one, mac=one)).runs] == [
        {"suite": "linux"},
        {"suite": "mac"},
    ]


@pytest.mark.parametrize(
    ("unit", "metric", "factor"),
    [
        ("µs/iter", "time_ns", 1e3), ("Seconds", "time_ns", 1e9), ("ops/ms", "ops_per_s", 1e3), ("iter/sec", "ops_per_s", 1),
        ("req/min", "requests_per_s", 1 / 60), ("MiB/s", "throughput_mib_s", 1), ("KB", "size_bytes", 1e3), ("B/op", "allocated_bytes", 1),
        ("Mb/s", "mb_per_s", 1), ("allocs/op", "allocs_per_op", 1), ("ns/row", "ns_per_row", 1), ("%", "percent", 1), ("", "value", 1),
    ],
)  # fmt: skip
def test_a_unit_gives_the_metric_that_a_tool_would(unit, metric, factor):
    assert metric_for(unit) == (metric, pytest.approx(factor))


def directions(content):
    upload = uploaded(content)
    names = [name.metric for run in upload.runs for name in run.values]
    return {name: upload.metrics.get(name, MetricSpec()).completed(spec_of(name)).better for name in names}


def test_a_custom_suite_states_its_direction():
    high = entry("customBiggerIsBetter", ("a", 5, "points"), ("b", 5, "s"))
    low = entry("customSmallerIsBetter", ("a", 5, "points"))
    expected = {"points": "higher", "time_ns_higher": "higher", "points_lower": "lower"}
    assert directions(data_js(high=[high], low=[low])) == expected


def test_a_rate_is_better_high_although_the_action_takes_jmh_to_be_better_low():
    text = data_js(
        entry("jmh", ('org.a.Maps.get ( {"size":"100"} )', 2, "ops/ms", None, "forks: 1\nthreads: 4"))
    )
    assert values(text) == {("Maps.get (size=100)", 4, "ops_per_s"): 2000}
    assert directions(text) == {"ops_per_s": "higher"}


@pytest.mark.parametrize("is_split", [False, True])
def test_gos_figures_are_read_once_each(is_split):
    name, extra = "BenchmarkGet (example.org/kv/v2)", "100 times\n4 procs"
    split = [(f"{name} - ns/op", 35.5, "ns/op", None, extra), (f"{name} - B/op", 16, "B/op", None, extra)]
    text = data_js(entry("go", (name, 35.5, "ns/op\t   16 B/op", None, extra), *split * is_split))
    (run,) = uploaded(text).runs
    assert {tuple(name): (one.value, one.n) for name, one in run.values.items()} == {
        ("kv.BenchmarkGet", 4, "time_ns"): (35.5, 1),
        ("kv.BenchmarkGet", 4, "allocated_bytes"): (16, 1),
    }


def test_google_benchmarks_spread_is_no_result():
    rows = [(f"BM_a_{name}", value, "us/iter") for name, value in (("mean", 5), ("median", 4), ("stddev", 1))]
    found = values(data_js(entry("googlecpp", *rows, ("BM_running_mean", 2, "ns/iter"))))
    assert found == {("BM_a", None, "time_ns"): 5000, ("BM_running_mean", None, "time_ns"): 2}


@pytest.mark.parametrize(("tool", "spread", "stddev"), [("benchmarkjs", "±2%", 4), ("pytest", "stddev: 1e-4", 4), ("julia", "1..9", None)])  # fmt: skip
def test_a_range_becomes_a_spread_in_the_values_unit(tool, spread, stddev):
    (run,) = uploaded(data_js(entry(tool, ("a", 200, "ops/sec", spread)))).runs
    assert [one.stddev for one in run.values.values()] == [pytest.approx(stddev)]


def test_long_names_are_shortened_and_stay_distinct():
    assert len(values([{"name": "x" * 300 + end, "unit": "ms", "value": 1} for end in "ab"])) == 2


def test_custom_json_is_one_run():
    benches = [
        {"name": "start", "unit": "ms", "value": "1.5", "range": 3},
        {"name": "load", "unit": "%", "value": 50},
    ]
    assert values(benches) == {("start", None, "time_ns"): 1.5e6, ("load", None, "percent"): 50}
    assert directions(benches) == {"time_ns": "lower", "percent": None}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (data_js(entry("cargo", ("a", "fast", "ns"))), r'entries\["Benchmark"\]\[0\]: benches\[0\].value'),
        (data_js(entry("cargo", ("a", 5, "ns")))[:-30], "cut off"),
        ('```json\n[{"name": "a", "unit": "ms", "value": 1}]\n```', "code fence"),
        (data_js(), "no benchmark result"),
        ('{"a": {"latency": {"value": 1}}, "b": {"latency": {"p1": 1, "p2": 2}}}', '"b": "latency": there is no figure'),
    ],
)  # fmt: skip
def test_a_fault_is_named_with_its_place(text, message):
    with pytest.raises(InputError, match=message):
        uploaded(text)


def test_reading_stops_at_the_limit():
    with pytest.raises(TooLargeError):
        uploaded(
            data_js(*(entry("cargo", ("a", 5, "ns"), day=day) for day in (1, 2, 3))), Limits(measurements=2)
        )


def test_benchers_measures_have_its_units():
    latency = {"value": 88.0, "lower_value": 87.0, "upper_value": 89.0}
    report = {"get": {"latency": latency, "Instructions": {"value": 7}, "my-score": {"value": 3}}}
    assert directions(report) == {"time_ns": "lower", "instructions": "lower", "my_score": None}
    assert uploaded(report).runs[0].values["get", None, "time_ns"] == (88, 1, None, None)


def test_benchers_version_1_has_parameters():
    variant = {
        "parameters": {"threads": 4, "size": "1k"},
        "measures": {"throughput": {"median": 9, "min": 1}},
    }
    assert values({"get": [variant]}) == {("get (size=1k)", 4, "ops_per_s"): 9}


@pytest.mark.parametrize(
    "document",
    [
        {"Title": "x", "Rows": []},
        {"version": 2, "commit": "a", "results": [{"name": "a", "mean": 5, "stddev": 1}]},
        [{"test": "a", "seconds": 5}],
        [[1, 2], [3, 4]],
        {"name": "a", "metrics": {"seconds": 5}, "tags": {}},
        '{"type": "Point", "metric": "vus", "data": {}}\n{"type": "Point"}\n',
    ],
)
def test_another_tools_json_is_told_that_its_format_is_unknown(document):
    with pytest.raises(InputError, match="format of this JSON is unknown"):
        uploaded(document)


@pytest.mark.parametrize(
    "document", [{"tags": {}, "reslts": []}, {"results": [{"workload": "a", "metrcs": {"qps": 5}}]}]
)
def test_a_slip_in_our_own_json_is_still_named(document):
    with pytest.raises(InputError) as refusal:
        uploaded(document)
    assert "format" not in str(refusal.value)


ANYTHING = st.sampled_from([None, True, -1, 1e308, 1e-320, 10**400, "", "\0", "\ud800", "ms", "± 9e99%", "0 procs", [], {}, 5])  # fmt: skip


@given(
    st.sampled_from(["go", "jmh", "googlecpp", "pytest", "customBiggerIsBetter"]), st.tuples(*[ANYTHING] * 5)
)
def test_odd_values_give_results_or_a_refusal(tool, bench):
    name, value, unit, low, _ = bench
    for content in (
        data_js(entry(tool, bench, ("a", value, "ms"), ("b", 5, unit), ("c", 5, "ms", low))),
        {
            "a": {"latency": {"value": 1}},
            str(name): {str(unit): {"value": value, "lower_value": low, "upper_value": 1}},
        },
    ):
        with suppress(InputError):
            assert all(name.metric.isprintable() for name in uploaded(content).runs[0].values)
