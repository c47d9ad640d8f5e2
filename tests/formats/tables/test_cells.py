import math

import pytest

from apps.formats.metrics import Better, MetricSpec
from apps.formats.tables.escaping import escape
from tests.formats.tables.sheets import parse, read, readings, refusal, warnings


@pytest.mark.parametrize(
    ("header", "metric", "value"),
    [
        ("Latency p95 (ms)", "latency_p95_ms", 990),
        ("p95 latency [µs]", "latency_p95_ms", 0.99),
        ("95th percentile (s)", "latency_p95_ms", 990_000),
        ("Mean latency in ms", "latency_avg_ms", 990),
        ("Latency min (ms)", "latency_min_ms", 990),
        ("Latency p99.9 (ms)", "latency_p99_9_ms", 990),
        ("LATENCY_P95_US", "latency_p95_us", 990),
        ("Load time (min)", "load_time_s", 59_400),
        ("Queries per second", "qps", 990),
        ("Transactions/sec", "tps", 990),
        ("Avg QPS", "qps", 990),
        ("Throughput (ops/s)", "ops_per_s", 990),
        ("Rows/s", "rows_per_s", 990),
        ("Read (GiB/s)", "read_mib_s", 990 * 1024),
        ("Throughput MB/s", "throughput_mb_s", 990),
        ("RSS (GB)", "rss_gb", 990),
        ("Read IOPS", "read_iops", 990),
        ("metric.Hit rate", "Hit rate", 990),
        ("std_sort_ms", "std_sort_ms", 990),
    ],
)
def test_a_header_names_its_metric_and_unit(header, metric, value):
    assert readings(f"workload,{header}\nw,990\n") == [(metric, value, None, 1)]


def test_units_may_stand_below_the_header_or_beside_the_numbers():
    expected = [("latency_p95_ms", 0.99, None, 1), ("latency_p95_ms", 1.01, None, 1)]
    assert readings("workload,Latency p95\n,µs\nw,990\nw,1010\n") == expected
    assert readings("workload,Latency p95\nw,990 µs\nw,1.01ms\n") == expected
    assert readings("metric,value,unit\nLatency p95,990,us\nlatency_p95_ms,1.01,ms\n") == expected


@pytest.mark.parametrize(
    ("cell", "value", "stddev"),
    [
        ("1,234.5", 1234.5, None),
        ("1.234,5", 1234.5, None),
        ("1\u202f234,5", 1234.5, None),
        ("1'234", 1234, None),
        ("1,234,567", 1_234_567, None),
        ("12,34,567", 1_234_567, None),
        ("0,125", 0.125, None),
        ("1.234", 1.234, None),
        ("−1.5E+03", -1500, None),
        ("１２", 12, None),
        ("7333±30", 7333, 30),
        ("7,5 +/- 0,5", 7.5, 0.5),
        ("200 (± 2%)", 200, 4),
    ],
)
def test_numbers_are_read_as_people_write_them(cell, value, stddev):
    assert readings(f'workload,qps\nw,"{cell}"\n') == [("qps", value, stddev, None if stddev else 1)]


@pytest.mark.parametrize("cell", ["n/a", "#DIV/0!", "1_000", "1,23,4", "12 ms", "5x", "5±-1", "0x10", "1 2"])
def test_a_cell_that_is_no_number_is_named(cell):
    assert f'line 3: "{cell}" in column qps' in refusal(f'workload,qps\nw,1\nw,"{cell}"\n')


def test_a_known_metric_is_never_a_tag():
    assert '"slow" in column latency_p95_ms' in refusal("qps,latency_p95_ms\n1,slow\n")
    assert read("Disk (GB),qps\nsmall,1\n")[0][0] == {"disk_gb": "small"}


def test_an_ambiguous_number_is_settled_by_its_column_its_table_or_a_field():
    assert [value for _, value, *_ in readings("qps;x\n1,234;a\n1,5;a\n")] == [1.234, 1.5]
    assert [value for _, value, *_ in readings("qps;tps\n1,234;1.5\n")] == [1234, 1.5]
    assert readings("qps;x\n1.234;a\n", decimal="comma")[0][1] == 1234
    for table in ('qps,x\n"1,234",a\n', "qps;x\n1.234;a\n"):
        assert "line 2" in refusal(table)
        assert "decimal=comma" in refusal(table)
    assert '"2.5"' in refusal("qps;x\n1,5;a\n2.5;a\n")


def test_a_rate_whose_point_may_mark_thousands_gets_a_warning():
    assert "decimal=comma" in warnings("threads,tpm\n1,301.200\n")
    assert warnings("threads,tpm\n1,301.200\n8,2301.200\n") == warnings("threads,load_s\n1,301.200\n") == ""


def test_empty_cells_hold_no_value_and_nan_is_passed_on():
    assert readings("qps,tps\n1,-\n,2\nNA,3\n") == [
        ("qps", 1, None, 1),
        ("tps", 2, None, 1),
        ("tps", 3, None, 1),
    ]
    assert math.isnan(readings("qps,tps\nNaN,1\n")[0][1])
    assert "line 3" in warnings("threads,qps\n1,5\n8,\n")


@pytest.mark.parametrize(
    "header",
    ["qps,stddev,Latency (us),SD,n", "qps,QPS std dev,Latency (us),Latency stdev (us),Repeats", "qps,qps_stddev,Latency (us),Stddev (us),N"],
)  # fmt: skip
def test_spreads_and_repeats_may_have_columns(header):
    assert readings(f"{header}\n100,2,990,10,5\n") == [("qps", 100, 2, 5), ("latency_ms", 0.99, 0.01, 5)]


@pytest.mark.parametrize("name", ["scale", "n", "stddev", "CPU %"])
def test_another_numeric_column_is_refused_with_the_ways_out(name):
    table = f"qps,tps,{name}\n1,2,3\n"
    assert all(word in refusal(table) for word in (name, "metric.", "tag.", "ignore"))
    assert len(read(table, ignore=(name,))) == 2


def test_text_columns_are_tags():
    (line,) = read("Block cache,Pool,kernel,tag.Scale,database,qps\n4 GB,8 GB,5.10,007,10.2.11,1\n")
    assert line[0] == {
        "block_cache": "4 GB",
        "pool": "8 GB",
        "kernel": "5.10",
        "Scale": "007",
        "database": "10.2.11",
    }


def test_tags_that_look_like_mistakes_get_a_warning():
    assert "every row" in warnings("note,qps\na,1\nb,2\nc,3\n")
    assert '"glibc" and "GLIBC"' in warnings("allocator,qps\nglibc,1\nglibc,2\nGLIBC,3\n")


def test_the_long_form_may_state_a_unit_and_a_direction():
    parsed = parse("metric,value,unit,better\nscore,5,points,Higher\n")
    assert parsed.metrics == {"score": MetricSpec("points", Better.HIGHER)}


@pytest.mark.parametrize("text", ["=1+1", "-", "'quoted", "@home", "+x", "n/a", "NULL", "1.10", "Total"])
def test_an_exported_table_reads_back_the_same(text):
    row = f"{escape(text)},{escape(text)},2018-01-01T00:00:00.000005Z,-1e-07,0.5,3,1.234,,\n"
    table = (
        "tag.A b,workload,started_at,metric.X (y),stddev.X (y),n.X (y),metric.x_y,stddev.x_y,n.x_y\n"
        + row * 2
    )
    assert read(table)[-1][:2] == ({"A b": text}, text)
    assert readings(table) == [("X (y)", -1e-07, 0.5, 3), ("x_y", 1.234, None, 1)] * 2


def test_a_date_may_be_a_spreadsheets_serial_number():
    assert parse("date,qps\n43112.375,1\n").runs[0].started_at.isoformat() == "2018-01-12T09:00:00+00:00"


def test_markdown_emphasis_is_no_part_of_a_cell():
    table = "| **workload** | **QPS** |\n|---|--:|\n| `reads` | **1,200.5** |\n"
    assert read(table) == [({}, "reads", None, "qps", 1200.5)]


def test_a_rate_may_be_in_thousands_or_millions_but_a_time_may_not():
    assert [row[1] for row in readings("threads,IOPS\n1,17.1k\n4,1.2M\n")] == [17100, 1200000]
    assert "right unit" in refusal("threads,load_s\n1,2M\n")


def test_a_percentile_may_stand_beside_its_unit():
    assert readings('threads,"lat (ms,95%)"\n1,3\n')[0][:2] == ("latency_p95_ms", 3)


def test_a_column_of_times_completes_the_dates():
    (run,) = parse("Date,Time,Git SHA,QPS\n31/01/2018,2:30 PM,9f2c1e0,5\n").runs
    assert (run.started_at.isoformat(), run.commit, run.tags) == ("2018-01-31T14:30:00+00:00", "9f2c1e0", {})
