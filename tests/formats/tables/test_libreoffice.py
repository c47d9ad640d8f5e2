"""samples/lab.* is one workbook, saved by LibreOffice 7.4 with `soffice --headless --convert-to KIND`."""

import io
import zipfile
from pathlib import Path

import pytest

from apps.formats.model import Limits
from apps.formats.tables.workbooks import xls
from apps.inputs.errors import TooLargeError
from tests.formats.tables.sheets import parse, proposal, read, refusal

SAMPLES = Path(__file__).with_name("samples")
ODS, XLS = ((SAMPLES / f"lab.{kind}").read_bytes() for kind in ("ods", "xls"))


@pytest.fixture(params=["xlsx", "ods", "xls"])
def book(request):
    return (SAMPLES / f"lab.{request.param}").read_bytes()


def test_dates_formulas_merged_cells_and_shown_zeros_are_read(book):
    runs = parse(book, sheet="Nightly").runs
    assert [
        (run.tags, run.started_at.isoformat(), [r[:4] for r in run.readings], run.notes) for run in runs
    ] == [
        (
            {"kernel": "5.10"},
            "2018-01-31T09:30:00+00:00",
            [("café", 1, "qps", 1234.5), ("café", 8, "qps", 8000.25)],
            ["after the firmware update (café, concurrency 8)"],
        ),
        ({"kernel": "5.15"}, "2018-02-01T09:30:00+00:00", [("café", 1, "qps", 1200)], []),
    ]


def test_a_kernel_sheet_reads_as_proposed(book):
    fields = proposal(book, sheet="Kernels")
    assert fields == {"sheet": "Kernels", "metric": "qps", "columns": "kernel"}
    assert [(tags["kernel"], value) for tags, *_, value in read(book, fields=fields)] == [
        ("4.4.0-104", 9748), ("4.4.0-104", 75143), ("4.4.0-109", 9100), ("4.4.0-109", 68000),
    ]  # fmt: skip


def test_an_error_cell_is_named(book):
    assert 'row 3: "#DIV/0!"' in refusal(book, sheet="Broken")


def test_the_first_sheet_with_a_table_is_proposed(book):
    assert proposal(book) == {"sheet": "Nightly"}


def test_a_workbook_that_is_cut_off_is_refused(book):
    assert "not a readable" in refusal(book[: len(book) // 2] if book is not ODS else book[:-30])


def edited_ods(old, new):
    with zipfile.ZipFile(io.BytesIO(ODS)) as before, zipfile.ZipFile(file := io.BytesIO(), "w") as after:
        assert old in before.read("content.xml")
        for name in before.namelist():
            after.writestr(name, before.read(name).replace(old, new))
    return file.getvalue()


@pytest.mark.parametrize("repeats", [(1, 10**9), (10**9, 1), (999, 999)])
def test_a_small_ods_that_stands_for_a_vast_sheet_is_refused(repeats):
    row = (
        b'<table:table-row table:number-rows-repeated="%d"><table:table-cell table:number-columns-repeated="%d" '
        b'office:value-type="float" office:value="1"/></table:table-row></table:table>' % repeats
    )
    assert refusal(edited_ods(b"</table:table>", row), TooLargeError, limits=Limits(measurements=10))


def test_an_xls_with_too_many_cells_is_refused(monkeypatch):
    monkeypatch.setattr(xls, "MAX_ELEMENTS", 10)
    assert "too many cells" in refusal(XLS, TooLargeError)


def test_an_xls_that_takes_too_much_memory_is_stopped(monkeypatch):
    padded = XLS + bytes(2**24)
    assert parse(padded, sheet="Nightly").runs
    monkeypatch.setattr(xls, "MAX_MEMORY_BYTES", 2**24)
    assert "too many cells" in refusal(padded, TooLargeError)
