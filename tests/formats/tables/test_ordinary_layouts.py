"""Tables as they stand in benchmark repositories and lab sheets."""

import pytest

from apps.formats.metrics import Better, MetricSpec
from apps.formats.source import Source
from apps.formats.tables import CSV
from tests.formats.tables.sheets import parse, proposal, read, readings, refusal, warnings

KERNELS = {"metric": "qps", "columns": "kernel"}


def kernels(table, **hints):
    return [run.tags["kernel"] for run in parse(table, **(KERNELS | hints)).runs]


@pytest.mark.parametrize(
    "header", ["Notes", "comment", "Remarks", "Run notes", "Description", "Was ist los", ""]
)
def test_a_remark_is_a_note_and_no_tag(header):
    table = f"date,qps,{header}\n2025-03-01,100,\n2025-03-02,101,\n2025-03-03,70,after the BIOS update\n"
    assert [(run.tags, run.notes) for run in parse(table).runs] == [
        ({}, []), ({}, []), ({}, ["after the BIOS update"]),
    ]  # fmt: skip


def test_remarks_with_no_header_do_not_make_a_header_of_their_row():
    assert kernels("threads,old,new,\n1,97,91,cold\n8,751,680,warm\n") == ["old", "new"]


def test_a_remark_on_one_row_of_a_run_names_that_row():
    (run,) = parse("workload,threads,qps,Note\nreads,1,5,cold\nreads,8,30,cold\nreads,64,90,swapping\n").runs
    assert run.notes == [
        "cold (reads, concurrency 1; reads, concurrency 8)",
        "swapping (reads, concurrency 64)",
    ]


def test_text_that_alone_tells_rows_apart_is_a_tag_whatever_its_header():
    assert [tags for tags, *_ in read("threads,qps,Notes\n8,100,before\n8,120,after\n")] == [
        {"notes": "before"}, {"notes": "after"},
    ]  # fmt: skip
    assert "averaged" in warnings("threads,qps,Notes\n8,100,\n8,101,again\n")


@pytest.mark.parametrize(
    ("header", "first", "second"),
    [
        ("Slowdown", "6.6%", "9.5%"),
        ("Loss", "0.066", "0.095"),
        ("Loss (%)", "6.6", "9.5"),
        ("Average", "9424", "71572"),
        ("Avg (qps)", "9424", "71572"),
        ("Δ", "-648", "-7143"),
        ("Speed-up", "0.93x", "0.90x"),
        ("109 vs 104", "0.93", "0.90"),
        ("PTI overhead", "7", "10"),
        ("Verlust", "6.65", "9.51"),
        ("109/104", "0.934", "0.905"),
        ("Coût", "6.6%", "9.5%"),
        ("Winner", "old", "old"),
        ("StdDev", "458", "5051"),
    ],
)
def test_a_computed_column_is_no_kernel(header, first, second):
    table = f"Threads,4.4.0-104,4.4.0-109,{header}\n1,9748,9100,{first}\n8,75143,68000,{second}\n"
    assert [run.tags for run in parse(table, **KERNELS).runs] == [
        {"kernel": "4.4.0-104"},
        {"kernel": "4.4.0-109"},
    ]
    assert header in warnings(table, **KERNELS)
    assert proposal(table) == KERNELS


def test_a_column_that_only_sounds_computed_is_kept():
    assert len(kernels("threads,stock,patched,after change\n1,100,103,98\n8,800,790,805\n")) == 3
    assert len(kernels("threads,a,b,c\n1,10,20,10\n8,30,60,30\n")) == 3
    assert kernels("threads,a,Average\n1,5,6\n", fields={"column.average": "value"}) == ["a", "Average"]


@pytest.mark.parametrize(
    "form", ["Kernel {}", "kernel={}", "{} kernel", "{} (qps)", "Kernel {} [QPS]", "{} QPS"]
)
def test_a_header_gives_the_bare_value(form):
    table = f"threads,{form.format('4.4')},{form.format('5.10')}\n1,900,800\n"
    assert kernels(table) == ["4.4", "5.10"]
    assert kernels(table, fields=proposal(table)) == ["4.4", "5.10"]


def test_brackets_that_name_no_metric_belong_to_the_value():
    assert kernels("threads,4.4,4.4 (PTI)\n1,900,800\n") == ["4.4", "4.4 (PTI)"]


@pytest.mark.parametrize(
    "header",
    [
        "threads,4.4 (qps),4.4 (p95 (us)),4.9 (qps),4.9 (p95 (us))",
        ",4.4,,4.9,\nthreads,QPS,p95 (us),QPS,p95 (us)",
        ",QPS,p95 (us),QPS,p95 (us)\nthreads,4.4,4.4,4.9,4.9",
    ],
)
def test_a_wide_table_may_have_several_metrics_for_each_value(header):
    table = f"{header}\n8,900,500,800,600\n"
    assert proposal(table) == {"columns": "kernel"}
    assert [(tags["kernel"], *rest[2:]) for tags, *rest in read(table, columns="kernel")] == [
        ("4.4", "qps", 900), ("4.4", "latency_p95_ms", 0.5), ("4.9", "qps", 800), ("4.9", "latency_p95_ms", 0.6),
    ]  # fmt: skip


def test_each_column_of_a_wide_table_may_have_its_spread():
    assert readings("threads,4.4,sd,4.9,sd\n1,900,9,800,8\n", **KERNELS) == [
        ("qps", 900, 9, None),
        ("qps", 800, 8, None),
    ]


@pytest.mark.parametrize("header", ["Query", "Test", "Benchmark", "test_name", "Scenario", ""])
def test_a_column_of_names_is_the_workload_where_none_is_given(header):
    assert [line[:2] for line in read(f"{header},qps\nscan,5\njoin,6\n")] == [({}, "scan"), ({}, "join")]


def test_with_a_workload_given_such_a_column_is_a_tag():
    assert read("Query,qps\n7,5\n", workload="tpch")[0][:2] == ({"query": "7"}, None)
    assert read("workload,Test,qps\ntpch,cold,5\n")[0][:2] == ({"test": "cold"}, "tpch")
    assert read("Query,qps\n7,5\n")[0][:2] == ({}, "7")


def test_beside_base_a_column_test_holds_results():
    assert kernels("threads,Base,Test\n1,900,800\n") == ["Base", "Test"]


@pytest.mark.parametrize("cell", ["2025-01-06 03:00:00", "1736132400", "Jan 6 2025 3:00"])
def test_a_column_time_of_dates_is_the_start_time(cell):
    (run,) = parse(f"time,finished_at,qps\n{cell},2025-01-06 04:00,5\n").runs
    assert (run.started_at.isoformat(), run.tags) == ("2025-01-06T03:00:00+00:00", {})


@pytest.mark.parametrize("header", ["Run", "trial", "Iteration", "rep_no"])
def test_numbered_rows_are_repeats(header):
    assert read(f"{header},tps\n1,10\n2,11\n") == read("tps\n10\n11\n")


@pytest.mark.parametrize(
    "table",
    [
        "workload,factor,tps\nw,1,10\nw,10,11\n",
        "iteration,tps\n1000,10\n5000,11\n",
        "id,tps\n1,10\n2,90\n",
        ",tps\n1,10\n2,19\n",
    ],
)
def test_numbers_that_may_be_more_than_a_count_are_doubtful(table):
    assert len({(str(tags), *point[:2]) for tags, *point in read(table, fields=proposal(table))}) == 2


@pytest.mark.parametrize("last", ["Average", "Mean (s)", "Median,StdDev"])
def test_statistics_beside_repeats_are_left_out(last):
    table = f"setup,Run 1,Run 2,{last}\nbare,2.03,2.01,2.02{',0.01' * last.count(',')}\n"
    assert [value for _, value, *_ in readings(table, metric="time_s")] == [2.03, 2.01]


@pytest.mark.parametrize(
    ("header", "cell", "metric", "value"),
    [
        ("benchmark_time_sec", "2", "benchmark_time_s", 2),
        ("duration_seconds", "2", "duration_s", 2),
        ("throughput_req_per_sec", "2", "requests_per_s", 2),
        ("throughput_rps", "2", "requests_per_s", 2),
        ("throughput_ops_s", "2", "throughput_ops_per_s", 2),
        ("latency_p99_usec", "2", "latency_p99_ms", 0.002),
        ("Peak RSS", "2048 KiB", "peak_rss_mib", 2),
        ("Time", "1.5 s", "time_ms", 1500),
        ("Mean", "250 ns/op", "mean_ms", 0.00025),
    ],
)
def test_units_may_be_spelled_out(header, cell, metric, value):
    assert readings(f"workload,{header}\nw,{cell}\n") == [(metric, value, None, 1)]


@pytest.mark.parametrize(
    "table",
    [
        "#thd\told\tnew\n1\t83\t96\n2\t152\t169\n",
        "# read-only, in memory, on the small box\n# thd old new\n1 83 96\n\n2 152 169\n",
        "Sweep\nNum threads    old    new\n-----------  -----  -----\n          1     83     96\n          2    152    169\n",
        "┌─────────┬─────┬─────┐\n│ threads │ old │ new │\n├─────────┼─────┼─────┤\n│ 1 │ 83 │ 96 │\n│ 2 │ 152 │ 169 │\n└─────────┴─────┴─────┘\n",
    ],
    ids=["gnuplot with tabs", "gnuplot with spaces", "aligned", "boxed"],
)
def test_printed_tables_are_read(table):
    assert read(table, **KERNELS) == read("threads,old,new\n1,83,96\n2,152,169\n", **KERNELS)


@pytest.mark.parametrize("text", ["step 1 of 3\nstep 2 of 3\nfailed\n", "reads: 5\nwrites: 6\nother: 7\n"])
def test_a_log_with_numbers_is_no_table(text):
    assert not CSV.detects(Source(text.encode()))


@pytest.mark.parametrize(
    ("table", "fields"),
    [
        ("Read-only TPS by kernel\n\nThreads,old,new\n1,97,91\n", {"metric": "tps", "columns": "kernel"}),
        ("Threads,glibc,jemalloc\n1,9748,9100\n", {"metric": "qps", "columns": "allocator"}),
        ("Threads,5.7.20,8.0.3\n1,9748,9100\n", {"metric": "qps", "columns": "version"}),
        ("workload,1,8\nreads,900,7000\n", {"metric": "qps", "columns": "concurrency"}),
        ("pool,1,8\nsmall,3,9\nlarge,2,7\n", {"metric": "time_s", "columns": "concurrency"}),
        ("Times in ms\n,alpha,beta\nscan,1.089,2.355\n", {"metric": "time_ms", "columns": "variant"}),
        ("| Query | PostgreSQL | SQLite | Faster |\n|---|---|---|---|\n| Q1 | 31.6 ms | 1.2 s | PostgreSQL |\n", {"metric": "time_ms", "columns": "database"}),
        ("| Test | Before | After | Gain |\n|---|---|---|---|\n| a | 1747 ns/op | 1370 ns/op | **22% faster** |\n| b | 55 ns/op | 40 ns/op | 27% |\n", {"metric": "time_ms", "columns": "variant"}),
        ("Query,PostgreSQL,TimescaleDB\nscan,450ms,45ms\n", {"metric": "time_ms", "columns": "database"}),
        ("workload,unit,value\nscan,s,1.5\n", {"metric": "time_ms"}),
        ("threads,Loss,qps\n1,0.5%,900\n1,2%,400\n", {"column.Loss": "tag"}),
        ("kernel,Q1,Q2\n6.1,1.5,2.5\n", {"metric": "time_s", "columns": "workload"}),
        ("test,2025-01-06,2025-01-07\nscan,900,910\n", {"metric": "qps", "columns": "started_at"}),
        ("scale,threads,glibc,tcmalloc\n10,1,900,950\n", {"metric": "qps", "columns": "allocator", "column.scale": "tag"}),
        (",glibc,tcmalloc\n1,900,950\n8,7000,7100\n", {"metric": "qps", "columns": "allocator", "column.1": "concurrency"}),
        ("threads,Run 1,Run 2\n1,900,910\n", {"metric": "qps"}),
        ("Clients,Threads,TPS\n10,2,204\n", {"column.Threads": "tag"}),
        ('threads,tps\n1,"5,000"\n', {"decimal": "point"}),
        ("Queue,Time(ms),Throughput\nmutex,155,5.1e6\n", {"column.Throughput": "metric", "better.Throughput": "higher"}),
        ("workers,scale,tps,CPU %\n1,10,90,12%\n2,10,170,25%\n", {"column.workers": "concurrency", "column.scale": "tag", "column.cpu_pct": "metric", "unit.cpu_pct": "%"}),
        ("scan,1,900.5\nscan,8,7000.5\n", {"header": "none", "column.1": "workload", "column.2": "concurrency", "column.3": "metric"}),
    ],
)  # fmt: skip
def test_a_refusal_proposes_a_reading_that_works(table, fields):
    assert proposal(table) == fields
    assert read(table, fields=fields)


def test_a_failed_cell_makes_no_tag_of_a_column_of_results():
    assert '"alpha"' in refusal("workload,alpha,qps\nscan,n/a,5\njoin,1.5,6\n")


def test_a_refusal_names_all_doubtful_columns_at_once():
    message = refusal("threads,clients,scale,qps,hits,score\n1,2,10,900,5,6\n")
    assert all(f'"{name}"' in message for name in ("threads", "clients", "scale", "hits", "score"))


def test_fields_say_what_each_column_holds():
    fields = {
        "header": "none",
        "column.1": "started_at",
        "column.2": "tag.Pool",
        "column.3": "workload",
        "column.4": "concurrency",
        "column.5": "metric.score",
        "unit.5": "points",
        "better.5": "higher",
        "column.6": "metric.latency_p95_ms",
        "unit.6": "µs",
        "column.7": "ignore",
        "column.8": "note",
    }
    parsed = parse("2025-01-06,4,scan,8,71,990,x,cold\n", fields)
    (run,) = parsed.runs
    assert (str(run.started_at.date()), run.tags, run.notes) == ("2025-01-06", {"Pool": "4"}, ["cold"])
    assert [reading[:4] for reading in run.readings] == [
        ("scan", 8, "score", 71),
        ("scan", 8, "latency_p95_ms", 0.99),
    ]
    assert parsed.metrics == {"score": MetricSpec("points", Better.HIGHER)}


def test_a_first_row_of_data_is_never_lost_as_a_header():
    assert "no header" in refusal("scan,900\njoin,950\n", fields={"column.1": "workload", "column.2": "qps"})


def test_a_renamed_metric_keeps_the_unit_of_its_header():
    assert readings("p95 (µs)\n990\n", fields={"column.1": "metric.commit_ms"}) == [
        ("commit_ms", 0.99, None, 1)
    ]


def test_a_wide_table_may_state_its_unit_and_direction():
    parsed = parse("threads,a,b\n1,5,6\n", metric="score", columns="build", unit="points", better="lower")
    assert parsed.metrics == {"score": MetricSpec("points", Better.LOWER)}


def test_fields_say_where_the_header_and_the_oldest_run_are():
    table = "kernel,qps\nthreads,new,old\n1,5,6\n"
    assert kernels(table, header="2", oldest="last") == ["old", "new"]


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"column.tps": "tag"}, 'no column "tps"'),
        ({"column.qps": "speed"}, '"speed" is not something'),
        ({"better.qps": "up"}, "higher or lower"),
        ({"unit.qps": "ms"}, "right unit"),
        ({"header": "9"}, "line 9"),
    ],
)
def test_a_choice_that_cannot_hold_is_refused(fields, words):
    assert words in refusal("threads,qps\n1,5\n", fields=fields)


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("Status", ["ok", "ok", "slow"]),
        ("Author", ["ann", "ann", "bob"]),
        ("Run", ["A", "B", "C"]),
        ("Build", ["101", "102", "103"]),
        ("Kommentar", ["gut", "gut", "Neustart"]),
        ("Poznámka", ["", "", "rebooted"]),
        ("What happened", ["the first night", "nothing at all", "a new kernel"]),
    ],
)
def test_what_is_said_of_each_night_does_not_cut_its_history(header, cells):
    rows = "".join(f"2025-03-0{day},100,{cell}\n" for day, cell in enumerate(cells, 1))
    runs = parse(f"date,qps,{header}\n{rows}").runs
    assert [(run.tags, "".join(run.notes)) for run in runs] == [({}, cell) for cell in cells]


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("Build", ["debug", "release", "debug"]),
        ("Compiler", ["", "", "clang"]),
        ("CPU", ["Xeon Gold 6130"] * 3),
    ],
)
def test_a_set_up_in_a_history_stays_a_tag(header, cells):
    rows = "".join(f"2025-03-0{day},100,{cell}\n" for day, cell in enumerate(cells, 1))
    assert parse(f"date,qps,{header}\n{rows}").runs[-1].tags == {header.lower(): cells[-1]}


def test_text_after_the_results_does_not_cut_a_sweep():
    (run,) = parse("threads,qps,Limit\n1,100,client\n8,700,disk\n").runs
    assert run.notes == ["client (concurrency 1)", "disk (concurrency 8)"]


@pytest.mark.parametrize(
    "table",
    [
        "Threads,QPS 4.4,QPS 4.9\n1,100,90\n8,800,700\n",
        "Threads,QPS (4.4),QPS (4.9),QPS diff\n1,100,90,-10\n8,800,700,-100\n",
        "Threads,4.4,4.9\n1,100,90 (-10%)\n8,800,700 (0.88x)\n",
        "Threads,4.4,4.9,4.9/4.4\n1,100,90,0.9\n8,800,700,0.88\n",
        "Threads,4.4,4.9,Cost,Mean of both\n1,100,90,10,95\n8,800,700,100,750\n",
        "Threads \\ Kernel,4.4,4.9\n1,100,90\n8,800,700\n",
        "Slowdown,Kernel 4.4,Kernel 4.9,Threads\n10%,100,90,1\n12.5%,800,700,8\n",
        "Kernel / Threads,1,8\n4.4,100,800\n4.9,90,700\n",
        "Kernel,1,8\n4.4,100,800\n4.9,90,700\nSlowdown,10%,12.5%\n",
        "Kernel,1,8\n4.4,100,800\n4.9,90,700\nDifference,-10,-100\nGeo. mean,95,748\n",
        '# "threads" "Kernel 4.4" "Kernel 4.9"\n1 100 90\n8 800 700\n',
    ],
)
def test_a_sheet_of_two_kernels_is_the_same_in_any_layout(table):
    assert [(tags["kernel"], *rest) for tags, _, *rest in read(table, fields=proposal(table))] == [
        ("4.4", 1, "qps", 100), ("4.4", 8, "qps", 800), ("4.9", 1, "qps", 90), ("4.9", 8, "qps", 700),
    ]  # fmt: skip


def test_the_average_of_one_kernel_is_its_result():
    assert kernels("threads,Avg 4.4,Avg 4.9,Loss 4.9\n1,1000,900,100\n") == ["Avg 4.4", "Avg 4.9"]


def test_a_loss_may_be_a_workload():
    assert [line[1] for line in read("workload,time_ms\nforward,5\nloss,2\n")] == ["forward", "loss"]


@pytest.mark.parametrize("names", ["1st,2nd", "#1,#2", "Trial A,Trial B", "qps_1,qps_2"])
def test_numbered_columns_are_proposed_as_repeats(names):
    assert proposal(f"threads,{names},Average QPS\n1,100,102,101\n")["columns"] == "repeats"


@pytest.mark.parametrize(
    ("header", "cell", "reading"),
    [
        ("Transactions/min", "600", ("transactions_per_min", 600)),
        ("inserts_sec", "600", ("inserts_per_s", 600)),
        ("tps_avg", "600", ("tps", 600)),
        ("ns/op", "600", ("time_ns", 600)),
        ("Seconds", "1.5", ("time_s", 1.5)),
        ("Elapsed", "1m2.5s", ("elapsed_ms", 62500)),
        ("Elapsed", "1:02.5", ("elapsed_ms", 62500)),
    ],
)
def test_a_unit_is_understood(header, cell, reading):
    assert readings(f"workload,{header}\na,{cell}\n")[0][:2] == reading


def test_a_minimum_is_not_in_minutes():
    assert readings("workload,Min\na,20\n", fields={"column.Min": "metric"})[0][:2] == ("min", 20)


@pytest.mark.parametrize(
    ("table", "fields"),
    [
        ("Buffer pool (GB),threads,qps\n4,8,1000\n16,8,1200\n", {"column.buffer_pool_gb": "tag"}),
        ("workload,N,qps,stddev\na,10,900,5\na,1000,90,5\n", {"column.N": "tag"}),
        ("Version,workload,qps\n1.9,a,900\n1.10,a,800\n", {"column.Version": "tag"}),
        ("Clients,Threads,TPS\n10,2,204\n50,4,164\n", {"column.Threads": "ignore"}),
        ("workload,prove,qps\na,604 ms,9\nb,1.2 s,8\n", {"column.prove": "metric", "unit.prove": "ms"}),
        (
            "Test,Result,Unit\na,1.5,s\n",
            {"metric": "time_ms", "column.Result": "value", "column.Unit": "unit"},
        ),
    ],
)
def test_a_setting_is_not_taken_for_a_result_nor_a_result_for_a_setting(table, fields):
    assert proposal(table) == fields


@pytest.mark.parametrize(
    "header",
    [
        "Threads,4.4,,,4.9,,\n,Run 1,Run 2,Avg,Run 1,Run 2,Avg",
        ",4.4,,,4.9,,\nThreads,Run 1,Run 2,Avg,Run 1,Run 2,Avg",
        "Threads,4.4 run 1,4.4 run 2,4.4 mean,4.9 run 1,4.9 run 2,4.9 mean",
    ],
)
def test_each_kernel_may_have_its_repeats_and_their_average(header):
    table = f"{header}\n8,800,802,801,700,702,701\n"
    assert proposal(table) == KERNELS
    assert [(tags["kernel"], level, value) for tags, _, level, _, value in read(table, **KERNELS)] == [
        ("4.4", 8, 800), ("4.4", 8, 802), ("4.9", 8, 700), ("4.9", 8, 702),
    ]  # fmt: skip


def test_a_column_that_is_said_to_hold_results_makes_the_table_wide():
    table = "Query,Before (ms),After (ms)\nQ1,120,100\n"
    fields = proposal(table, {"column.2": "value"})
    assert read(table, fields=fields) == [
        ({"variant": "Before"}, "Q1", None, "time_ms", 120),
        ({"variant": "After"}, "Q1", None, "time_ms", 100),
    ]
