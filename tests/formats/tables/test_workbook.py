import io
import zipfile
from datetime import UTC, date, datetime, time

import openpyxl
import pytest

from apps.formats.model import Limits
from apps.formats.tables.workbooks import sheets, xlsx
from apps.inputs.errors import TooLargeError
from tests.formats.tables.sheets import parse, read, refusal, warnings, workbook

TABLE = [["Threads", "QPS"], [1, 1.234]]
VALUES = [({}, None, 1, "qps", 1.234)]


def edited(content, old, new):
    with zipfile.ZipFile(io.BytesIO(content)) as before, zipfile.ZipFile(file := io.BytesIO(), "w") as after:
        assert old in before.read("xl/worksheets/sheet1.xml")
        for name in before.namelist():
            after.writestr(name, before.read(name).replace(old, new), zipfile.ZIP_DEFLATED)
    return file.getvalue()


def test_stored_numbers_are_never_ambiguous():
    assert read(workbook([["Nightly"], [], *TABLE]), decimal="comma") == VALUES


def test_a_version_keeps_the_zero_that_its_cell_shows():
    book = openpyxl.load_workbook(io.BytesIO(workbook([["kernel", "Threads", "QPS"], [5.1, 8, 1.234]])))
    for cell in book.active[2]:
        cell.number_format = "0.00"
    book.save(file := io.BytesIO())
    assert read(file.getvalue()) == [({"kernel": "5.10"}, None, 8, "qps", 1.234)]


def test_date_cells_are_times():
    time = datetime(2018, 4, 3, 9, 30, tzinfo=UTC)
    assert parse(workbook([["Date", "QPS"], [time.replace(tzinfo=None), 5]])).runs[0].started_at == time


def test_a_merged_cell_holds_for_each_of_its_rows():
    rows = [["allocator", "Threads"], [None, 1, 8], ["glibc", 10, 80], [None, 11, 88], ["jemalloc", 12]]
    lines = read(workbook(rows, merged=["A1:A2", "B1:C1", "A3:A4"]), metric="qps", columns="concurrency")
    assert [(tags["allocator"], threads, value) for tags, _, threads, _, value in lines] == [
        ("glibc", 1, 10), ("glibc", 8, 80), ("glibc", 1, 11), ("glibc", 8, 88), ("jemalloc", 1, 12),
    ]  # fmt: skip


def test_a_formula_gives_its_saved_result_or_is_refused():
    book = workbook([["Threads", "QPS"], [1, "=1234/1000"]])
    assert "cell B2" in refusal(book)
    assert read(edited(book, b"</f>", b"</f><v>1.234</v>")) == VALUES


def test_an_error_cell_is_named():
    assert 'row 3: "#DIV/0!"' in refusal(workbook([*TABLE, [2, "#DIV/0!"]]))


def test_the_one_sheet_with_a_table_is_read():
    book = workbook([["About these results"]], Results=TABLE)
    assert read(book) == VALUES
    assert '"Results"' in warnings(book)


def test_a_field_chooses_between_sheets():
    book = workbook([["TPS"], [5]], After=TABLE)
    assert "field sheet" in refusal(book)
    assert '"After"' in refusal(book, sheet="Before")
    assert read(book, sheet="after") == VALUES


def test_a_false_size_of_the_sheet_does_no_harm():
    assert read(edited(workbook(TABLE), b'ref="A1:B2"', b'ref="A1:XFD1048576"')) == VALUES


@pytest.mark.parametrize(
    "rows",
    [
        b'<row r="2000000000"><c r="A2000000000"><v>1</v></c></row>',
        b'<row r="3"><c r="XFD3"><v>1</v></c></row>',
        b"".join(b'<row r="%d"><c r="XFD%d"/></row>' % (row, row) for row in range(3, 30)),
        b"<row/>" * (sheets.MAX_ELEMENTS + 1),
        b" " * 2**22,
    ],
    ids=["far row", "far column", "sparse", "elements", "expansion"],
)
def test_a_small_file_that_stands_for_a_vast_sheet_is_refused(rows):
    book = edited(workbook(TABLE), b"</sheetData>", rows + b"</sheetData>")
    assert refusal(book, TooLargeError, limits=Limits(body_bytes=2**22, measurements=1000))


def test_reading_stops_when_its_time_is_up(monkeypatch):
    monkeypatch.setattr(xlsx, "MAX_CPU_SECONDS", -1)
    assert "too long" in refusal(workbook(TABLE), TooLargeError)


def test_a_damaged_workbook_is_refused():
    assert "not a readable" in refusal(workbook(TABLE)[:-30])


def test_a_column_of_times_completes_the_dates():
    (run,) = parse(workbook([["Date", "Time", "QPS"], [date(2018, 1, 31), time(9, 30), 5]])).runs
    assert (run.started_at.isoformat(), run.tags) == ("2018-01-31T09:30:00+00:00", {})


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_xml_entities_are_refused(encoding):
    with zipfile.ZipFile(io.BytesIO(book := workbook(TABLE))) as archive:
        sheet = archive.read("xl/worksheets/sheet1.xml")
    body = sheet[sheet.index(b"<worksheet") :].decode().replace("1.234", "&qps;")
    declared = f'<!DOCTYPE worksheet [<!ENTITY qps "1.234">]>{body}'
    assert "XML entities" in refusal(edited(book, sheet, declared.encode(encoding)))
