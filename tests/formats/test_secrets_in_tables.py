"""What is stored of a table or a workbook that holds a secret."""

import io
from datetime import UTC, datetime
from pathlib import Path

import openpyxl
import pytest
from openpyxl.comments import Comment

from apps.formats.model import Limits
from apps.formats.source import Source
from apps.formats.uploads import read_upload
from apps.inputs.errors import InputError
from tests.formats.tables.sheets import workbook
from tests.formats.tools.sample_files import sample

RESULTS = [["threads", "qps"], [8, 7000]]
SAMPLES = Path(__file__).parent / "tables/samples"


def upload(*files, **fields):
    return read_upload([Source(data, "lab") for data in files], fields, Limits(), datetime.now(UTC))


def commented(text):
    book = openpyxl.load_workbook(io.BytesIO(workbook(RESULTS)))
    book.active["B2"].comment = Comment(text, "me")
    book.save(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize(
    "book",
    [
        workbook([["threads", "qps", "Notes"], [8, 7000, "ran with --mysql-password=hunter2"]]),
        workbook(RESULTS, Setup=[["mysql -uroot -phunter2"]]),
        workbook(RESULTS, Setup=[["Host", "db1"], ["DB password", "hunter2"]]),
        workbook(RESULTS, Setup=[["Host", "User", "Password"], ["db1", "root", "hunter2"]]),
        commented("postgresql://me:hunter2@db1/b"),
    ],
    ids=["note", "other sheet", "beside its name", "below its name", "comment"],
)
def test_a_workbook_with_a_secret_is_kept_as_masked_text(book):
    stored = upload(book)
    (file,) = stored.files
    assert "8,7000" in file.text
    assert "hunter2" not in file.text
    assert "workbook_not_kept" in [warning.code for warning in stored.warnings]
    assert [value.value for value in stored.runs[0].values.values()] == [7000]


@pytest.mark.parametrize("kind", ["xlsx", "ods", "xls"])
def test_a_workbook_with_no_secret_is_kept_as_it_is(kind):
    book = (SAMPLES / f"lab.{kind}").read_bytes()
    assert upload(book, sheet="Nightly").files[0].data == book


def test_a_secret_in_an_old_workbook_is_found():
    book = (SAMPLES / "lab.xls").read_bytes().replace(b"firmware update", b"mysql -phunter2")
    assert "mysql -p***" in upload(book, sheet="Nightly").files[0].text


def test_a_damaged_workbook_beside_a_log_is_refused():
    with pytest.raises(InputError, match="not a readable"):
        upload(sample("sysbench/cpu.log").encode(), workbook(RESULTS)[:-30], format="sysbench")


def test_an_ignored_column_of_passwords_is_masked():
    stored = upload(b"threads,qps,Password\n8,7000,hunter2\n16,9000,open sesame\n", ignore="Password")
    assert stored.files[0].text == "threads,qps,Password\n8,7000,***\n16,9000,*** ***\n"


def test_results_under_the_name_of_a_secret_stay():
    table = b"workload,time_ms\nhash_password,12.5\nrefresh_token,1234567\n"
    assert upload(table).files[0].data == table


def test_ways_to_sign_in_are_variants():
    methods = ["password", "caching_sha2_password", "mysql_native_password", "unix_socket"]
    table = "authenticate,qps\n" + "".join(f"{method},900\n" for method in methods)
    assert [run.tags["authenticate"] for run in upload(table.encode()).runs] == methods
