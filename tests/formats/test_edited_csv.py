"""A tool's own CSV, after someone edited it in a spreadsheet."""

import csv
import io
from datetime import UTC, datetime

import pytest

from apps.formats.model import Limits
from apps.formats.source import Source
from apps.formats.uploads import read_upload
from tests.formats.tools.sample_files import sample

EXPORTS = ["hyperfine/v1.csv", "jmh/modes.csv", "google-benchmark/rows.csv", "redis-benchmark/report.csv"]
HYPERFINE = "command,mean,stddev,median,user,system,min,max"


def upload(text, **fields):
    return read_upload([Source(text.encode())], fields, Limits(), datetime.now(UTC))


def rows_of(name):
    return list(csv.reader(sample(name).splitlines()))


def saved(rows):
    csv.writer(text := io.StringIO()).writerows(rows)
    return text.getvalue()


def results(stored):
    return [(run.format, run.tags, run.values) for run in stored.runs]


@pytest.mark.parametrize("name", EXPORTS)
@pytest.mark.parametrize("named", [False, True])
def test_its_columns_may_be_in_any_order(name, named):
    fields = {"format": name.partition("/")[0]} if named else {}
    assert results(upload(saved(row[::-1] for row in rows_of(name)), **fields)) == results(
        upload(sample(name))
    )


@pytest.mark.parametrize("name", EXPORTS)
@pytest.mark.parametrize("word", ["Total", "AVERAGE", ""])
def test_a_row_of_totals_is_left_out(name, word):
    rows = rows_of(name)
    stored = upload(saved([*rows, [word, *("7" if cell[:1].isdigit() else "" for cell in rows[1][1:])]]))
    assert results(stored) == results(upload(sample(name)))
    assert f"Line {len(rows) + 1} " in stored.warnings[0].message


@pytest.mark.parametrize("name", EXPORTS)
def test_an_added_kernel_makes_a_run_of_each(name):
    header, *rows = rows_of(name)
    stored = upload(
        saved([[*header, "Kernel"], *([*row, kernel] for kernel in ("6.1", "6.2") for row in rows)])
    )
    values = upload(sample(name)).runs[0].values
    assert results(stored) == [("csv", {"kernel": "6.1"}, values), ("csv", {"kernel": "6.2"}, values)]


def test_added_columns_are_read_as_in_a_table_and_results_are_left_out():
    stored = upload(
        f"Date,Clients,Rows,{HYPERFINE},Mean (ms),Notes\n"
        "2025-03-01,8,10,load,1.5,0.1,1,1,1,1,2,1500,cold\n"
        "2025-03-01,8,20,load,2.5,0.1,1,1,1,1,3,2500,\n"
    )
    assert [(run.tags, run.started_at.day, run.notes) for run in stored.runs] == [
        ({"rows": "10"}, 1, ["cold"]),
        ({"rows": "20"}, 1, []),
    ]
    assert [(*name, one.value) for name, one in stored.runs[1].values.items()] == [
        ("load", 8, "time_ns", 2.5e9)
    ]
    assert stored.warnings[0].message == 'Left out, as no results of hyperfine: "Mean (ms)".'


def test_a_faulty_row_is_named_by_its_line_in_the_file():
    table = f"\nkernel,{HYPERFINE}\n6.1,a,1,0,1,1,1,1,1\n6.2,a,1,0,1,1,1,1,1\n6.2,b,slow,0,1,1,1,1,1\n"
    assert 'line 5 has "slow"' in upload(table).warnings[-1].message


def test_a_command_may_be_called_sum():
    (run,) = upload(f"{HYPERFINE}\nmax,1,0,1,1,1,1,1\nsum,2,0,1,1,1,1,1\n").runs
    assert [name.workload for name in run.values] == ["max", "sum"]


def test_the_counters_of_google_benchmark_are_no_added_columns():
    header, row, *_ = rows_of("google-benchmark/rows.csv")
    (run,) = upload(saved([[*header, "Threads", "hits"], [*row, "3", "70"], [*row, "3", "71"]])).runs
    assert (run.format, run.tags) == ("google-benchmark", {})
