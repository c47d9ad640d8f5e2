import pytest

from apps.formats.metrics import spec_of
from apps.formats.tables.headers import metric_named


@pytest.mark.parametrize(
    ("name", "unit", "better"),
    [
        ("ops_per_ms", "1/ms", "higher"),
        ("ops_ms", "1/ms", "higher"),
        ("written_rows_s", "1/s", "higher"),
        ("failed_requests_s", "1/s", "lower"),
        ("stops_ms", "ms", "lower"),
        ("rows_per_us", "1/µs", "higher"),
        ("orders_per_min", "1/min", "higher"),
        ("errors_per_ms", "1/ms", "lower"),
        ("gc_ms_per_s", "1/s", "lower"),
        ("ns_per_kb", "1/kB", "lower"),
        ("rows_per_gb", "1/GB", None),
        ("time_per_query_ms", "ms", "lower"),
    ],
)
def test_what_follows_per_is_no_cost(name, unit, better):
    assert (spec_of(name).unit, spec_of(name).better) == (unit, better)


@pytest.mark.parametrize("header", ["ops/ms", "Ops / msec", "Throughput (ops/ms)", "ops per ms"])
def test_a_tables_rate_per_millisecond_is_no_time(header):
    assert metric_named(header).name == "ops_per_ms"
