import pytest

from apps.formats.model import Limits
from apps.formats.source import Source
from apps.formats.tables import CSV
from apps.inputs.errors import TooLargeError
from tests.formats.tables.sheets import parse, read, refusal, warnings

HEADER = "allocator,workload,concurrency,qps\n"
ONE, EIGHT = "glibc,café,1,1234.5\n", "glibc,café,8,8000.25\n"
CLEAN = HEADER + ONE + EIGHT
VALUES = [
    ({"allocator": "glibc"}, "café", 1, "qps", 1234.5),
    ({"allocator": "glibc"}, "café", 8, "qps", 8000.25),
]
SAVED = {
    "clean": CLEAN,
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "UTF-16 with tabs": CLEAN.replace(",", "\t").encode("utf-16"),
    "Windows-1252 with CR": CLEAN.replace("\n", "\r").encode("cp1252"),
    "BOM and CRLF": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "separate accents": CLEAN.replace("é", "e\u0301"),
    "padding and case": " Allocator , WORKLOAD,# Threads,QPS (higher is better)\n"
    + (ONE + EIGHT).replace(",", " , "),
    "titles": "QPS, by allocator; nightly\nExported by,the lab\n,,,\n" + CLEAN,
    "groups above the header": "Setup,,,Results\n" + CLEAN,
    "empty rows and columns": "".join(f",{line},\n,,,,,\n" for line in CLEAN.splitlines()),
    "separator hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "joined files": HEADER + ONE + "\ufeff" + HEADER + EIGHT,
    "row numbers": "," + HEADER + "0," + ONE + "1," + EIGHT,
    "Markdown": "```\n| allocator | workload | threads | qps |\n|---|:--|--:|---|\n| glibc | café | 1 | 1234.5 |\n| glibc | café | 8 | 8000.25 |\n```\n",
    "psql": " allocator | workload | threads | qps\n---------+---+---+----\n glibc | café | 1 | 1234.5\n glibc | café | 8 | 8000.25\n(2 rows)\n",
    "threads in words": CLEAN.replace(",1,", ",1 thread,").replace(",8,", ",8.0,"),
    "metric and value": "allocator,workload,threads,metric,value\nglibc,café,1,QPS,1234.5\nglibc,café,8,qps,8000.25\n",
}


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_a_saved_table_reads_as_the_clean_one(content):
    assert read(content) == VALUES


def test_a_clean_table_has_no_warning():
    assert warnings(CLEAN) == ""


@pytest.mark.parametrize(
    ("content", "hints"),
    [
        ("allocator,workload,1,8\nglibc,café,1234.5,8000.25\n", {"columns": "concurrency"}),
        ("QPS\n;;Threads;\nallocator;workload;1;8\nglibc;café;1234,5;8000,25\n", {"columns": "Threads"}),
        ("allocator,workload,1 thread,8 threads,16 threads\nglibc,café,1234.5,8000.25,–\n", {}),
        ("workload,threads,glibc\ncafé,1,1234.5\ncafé,8,8000.25\n", {"columns": "allocator"}),
        ("allocator,threads,café\nglibc,1,1234.5\nglibc,8,8000.25\n", {"columns": "workload"}),
        ("workload,threads,glibc,Ratio\ncafé,1,1234.5,1\ncafé,8,8000.25,1\n", {"columns": "tag.allocator", "ignore": ("ratio",)}),
    ],
)  # fmt: skip
def test_a_wide_table_reads_as_the_clean_one(content, hints):
    assert read(content, metric="QPS", **hints) == VALUES


def test_a_wide_table_needs_no_known_name():
    table = "Nightly\nRepeats,3\npool,1,8\n4 GB,10,80\n8 GB,11,88\n"
    assert read(table, metric="qps", columns="concurrency")[1] == ({"pool": "4 GB"}, None, 8, "qps", 80)
    assert "Repeats, 3" in warnings(table, metric="qps", columns="concurrency")


def test_the_headers_of_a_wide_table_stay_text():
    runs = parse("threads,5.10,5.4\n1,10,11\n", metric="qps", columns="kernel").runs
    assert [run.tags for run in runs] == [{"kernel": "5.10"}, {"kernel": "5.4"}]


def test_a_wide_table_may_have_a_row_for_each_metric():
    assert read("metric,1,8\nQPS,10,80\nLatency p95 (us),990,1010\n", columns="threads")[1:3] == [
        ({}, None, 8, "qps", 80),
        ({}, None, 1, "latency_p95_ms", 0.99),
    ]


@pytest.mark.parametrize(
    "row", ["Total,,9,9234.75", "glibc,café,Average,4617", "Sum:,,,9234.75", "* on a quiet night,,,", "Note: warm, mostly"]
)  # fmt: skip
def test_totals_and_footnotes_are_left_out_with_a_warning(row):
    assert read(CLEAN + row) == VALUES
    assert "Line 4" in warnings(CLEAN + row)


def test_a_workload_may_be_called_sum():
    assert [line[1] for line in read("workload,time_ns\nsort,5\nsum,6\nmax,7\n")] == ["sort", "sum", "max"]
    assert [line[1] for line in read("workload,time_ns\nsort,5\nAverage,5\nMax,5\n")] == ["sort"]


def test_merged_cells_saved_as_text_take_the_value_above():
    table = HEADER + "glibc,w,1,1\n,w,8,2\njemalloc,w,1,3\n,w,8,4\n"
    assert [line[0]["allocator"] for line in read(table)] == ["glibc", "glibc", "jemalloc", "jemalloc"]
    assert "merged" in warnings(table)


def test_any_other_empty_tag_is_absent_with_a_warning():
    table = CLEAN + ",café,16,9000\n"
    assert read(table)[-1][0] == {}
    assert "line 4" in warnings(table)


def test_runs_keep_the_order_of_the_file():
    table = (
        "kernel,date,commit,branch,qps\nb,31/01/2018,007,main,1\na,03/04/2018,,,2\nb,31/01/2018,007,main,3\n"
    )
    assert [(run.tags, str(run.started_at.date()), run.commit, run.branch, len(run.readings)) for run in parse(table).runs] == [
        ({"kernel": "b"}, "2018-01-31", "007", "main", 2),
        ({"kernel": "a"}, "2018-04-03", "", "", 1),
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("content", "hints", "words"),
    [
        (HEADER, {}, "no data"),
        (CLEAN + "glibc,café,16,9,000\n", {}, "line 4 has 5 cells"),
        (CLEAN + "glibc,café,9000\n", {}, "line 4 has 3 cells"),
        (CLEAN + 'glibc,"café,16,9000\nglibc,café,32,1\n', {}, "line 4: a quotation mark"),
        (CLEAN + "glibc,café,-1,9\n", {}, 'line 4, column concurrency: "-1"'),
        (CLEAN + "glibc,caf\x1b,1,9\n", {}, "line 4, column workload"),
        (CLEAN + "allocator,workload,concurrency,tps\n", {}, "line 4 starts a second table"),
        ("threads,qps\nglibc,\n1,10\njemalloc,\n1,11\n", {}, 'line 4: "jemalloc" heads a section'),
        ("workload,started_at,qps\nw,03/04/2018,5\n", {}, 'line 2, column started_at: "03/04/2018"'),
        ("workload,qps,QPS\nw,1,2\n", {}, "mean the same"),
        ("threads,clients,tps\n1,2,3\n", {}, "mean the same"),
        ("workload,,qps\nw,x,2\n", {}, "column 2"),
        ("workload,1,8\nw,1,2\n", {}, "metric and columns"),
        ("workload,1,8\nw,1,2\n", {"columns": "concurrency"}, "metric=qps"),
        ("threads,glibc,jemalloc\n1,1,2\n8,crashed,3\n", {"metric": "qps", "columns": "allocator"}, 'line 3: "crashed"'),
        ("threads,1,8\n1,1,2\n", {"metric": "qps", "columns": "concurrency"}, "Both"),
        (CLEAN, {"metric": "tps"}, "wide table"),
    ],
)  # fmt: skip
def test_what_cannot_be_read_is_refused_with_its_place(content, hints, words):
    assert words in refusal(content, **hints)


@pytest.mark.parametrize(
    ("content", "limits"),
    [
        ("qps,tps\n1,2\n3,4\n", Limits(measurements=3)),
        ("qps\n" + "1\n" * 2000, Limits(measurements=3)),
        ("commit,qps\na,1\nb,2\n", Limits(runs=1)),
        ("qps," + "x," * 1000 + "\n1," + "y," * 1000, Limits()),
    ],
    ids=["measurements", "rows", "runs", "columns"],
)
def test_a_table_past_a_limit_is_too_large(content, limits):
    assert "over" in refusal(content, TooLargeError, limits=limits)


@pytest.mark.parametrize(
    "content",
    [b"", b"What is this?\n", b"Hello, world\nBye, then\n", b"We ran 3, 4, and 5 tests.\nAll passed.\nFine.\n", b"\x89PNG\r\n\x1a\n\0\0,1\n\0,2", b"1\n2\n"],
)  # fmt: skip
def test_prose_and_binary_files_are_not_tables(content):
    assert not CSV.detects(Source(content))


def test_the_field_columns_must_hold_a_name():
    assert "neither concurrency nor" in refusal("threads,glibc\n1,5\n", metric="qps", columns="?")


def test_a_table_may_have_a_row_of_threads_and_a_row_for_each_metric():
    found = read("Threads,1,8\nQPS,100,800\np95 (µs),500,900\n")
    assert [row[2:] for row in found] == [
        (1, "qps", 100),
        (8, "qps", 800),
        (1, "latency_p95_ms", 0.5),
        (8, "latency_p95_ms", 0.9),
    ]


@pytest.mark.parametrize("names", ["Run 1,Run 2", "trial_1,trial_2", "RUN #1,RUN #2"])
def test_numbered_runs_are_repeats(names):
    table = f"threads,{names}\n1,100,102\n8,800,\n"
    assert read(table, metric="qps") == read("threads,qps\n1,100\n1,102\n8,800\n")
    assert "metric=qps" in refusal(table)


def test_numbered_runs_may_be_named_as_a_tags_values():
    found = read("threads,Run 1,Run 2\n1,100,102\n", metric="qps", columns="setup")
    assert [tags for tags, *_ in found] == [{"setup": "Run 1"}, {"setup": "Run 2"}]


def test_a_numbered_run_that_holds_text_is_refused():
    table = "threads,Run 1,Run 2\n1,10,FAIL\n8,70,FAIL\n"
    assert 'line 2: "FAIL" in column Run 2 is not a number' in refusal(table, metric="qps")


def test_beside_a_metric_a_numbered_column_is_a_tag():
    assert read("pass1,qps\n4k,11\n") == [({"pass1": "4k"}, None, None, "qps", 11)]
