"""Tables that are uploaded more than once, and previews of them."""

import shlex
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db.models import F

from apps.results.models import Measurement, Note, Run

WIDE = {"metric": "qps", "columns": "kernel"}
MONDAY = "threads,4.4,4.9\n1,100,90\n8,800,700\n"
TUESDAY = "threads,4.4,4.9,5.4\n1,100,90,95\n8,800,700,750\n"


def upload(api, table, **fields):
    """The status. By the next upload, a day has passed."""
    response = api.upload(table, **fields)
    Run.objects.filter(time_stated=False).update(started_at=F("started_at") - timedelta(days=1))
    return response.status_code


def preview(api, table, name="results.csv", **fields):
    response = api.client.post(
        api.address("runs/preview/"), {"file": SimpleUploadedFile(name, table.encode()), **fields}
    )
    assert response.status_code == 200, response.content
    return response.json()


def test_a_sheet_with_one_more_column_stores_only_that(api):
    first = [run["id"] for run in api.upload(MONDAY, **WIDE).json()["runs"]]
    assert upload(api, MONDAY, **WIDE) == 200
    dry = api.upload(TUESDAY, dry_run="true", **WIDE).json()["runs"]
    assert [run["stored_before"] for run in dry] == [True, True, False]
    runs = api.upload(TUESDAY, **WIDE).json()["runs"]
    assert [run["id"] for run in runs[:2]] == first
    assert (runs[2]["tags"], Run.objects.count()) == ({"kernel": "5.4"}, 3)


@pytest.mark.parametrize("extra", [{}, {"started_at": "2025-01-06"}, {"study": "pti"}])
def test_a_sheet_with_one_more_row_stores_only_that(api, extra):
    grown = MONDAY + "64,2000,1800\n"
    assert [upload(api, table, **WIDE, **extra) for table in (MONDAY, grown, grown)] == [201, 201, 200]
    assert Measurement.objects.count() == 6


def test_a_changed_value_is_a_new_run_and_so_is_its_return(api):
    tables = (MONDAY, MONDAY.replace("700", "500"), MONDAY)
    assert [upload(api, table, **WIDE) for table in tables] == [201, 201, 201]
    assert Run.objects.count() == 4


@pytest.mark.parametrize(
    "other", [{"commit": "b"}, {"hardware": "new"}, {"study": "pti"}, {"headers": {"Idempotency-Key": "k"}}]
)
def test_equal_values_of_something_else_are_new(api, other):
    upload(api, MONDAY, **WIDE)
    upload(api, MONDAY, **WIDE, **other)
    assert Run.objects.count() == 4


def test_a_remark_is_stored_once_even_if_it_comes_later(api):
    table = "date,qps,Notes\n2025-03-01,100,\n2025-03-02,70,{}\n"
    upload(api, table.format(""))
    remarked = table.format("new firmware; password=hunter2hunter2")
    assert preview(api, remarked)["outcome"]["new_notes"] == 1
    assert [upload(api, remarked) for _ in range(2)] == [200, 200]
    note = Note.objects.get()
    assert note.run.started_at.day == 2
    assert "new firmware" in note.text
    assert "hunter2" not in note.text


def test_a_refusal_proposes_the_remembered_reading_before_a_guess(api):
    refusal = api.upload(MONDAY).json()
    assert refusal["proposal"] == WIDE
    assert "metric=qps columns=kernel" in refusal["detail"]
    upload(api, MONDAY, metric="tps", columns="version")
    assert api.upload(TUESDAY).json()["proposal"] == {"metric": "tps", "columns": "version"}
    assert api.upload(MONDAY.replace("4.9", "6.1")).json()["proposal"] == WIDE


def test_the_workload_is_restored_only_for_the_same_sheet(api):
    upload(api, MONDAY, workload="reads", **{"tag.pool": "4 GB"}, **WIDE)
    assert preview(api, TUESDAY, recall="true")["restored"] == {"workload": "reads", "tag.pool": "4 GB"}
    other = preview(api, MONDAY.replace("00", "11"), recall="true")
    assert (other["remembered"], other["restored"]) == (True, {})


def test_a_preview_stores_nothing_and_its_fields_store_what_it_showed(api):
    shown = preview(api, MONDAY, workload="reads")
    assert (shown["guessed"], shown["outcome"]["new_values"], Run.objects.count()) == (
        ["metric", "columns"],
        4,
        0,
    )
    assert [column["holds"] for column in shown["table"]["columns"]] == ["concurrency", "value", "value"]
    assert (upload(api, MONDAY, **shown["fields"]), Measurement.objects.count()) == (201, 4)


def test_a_preview_shows_the_table_beside_its_problem(api):
    shown = preview(api, MONDAY.replace("700", "crashed"), **WIDE)
    assert '"crashed"' in shown["problem"]
    assert shown["table"]["rows"][1] == ["8", "800", "crashed"]


def test_the_fields_of_a_block_go_with_its_last_column(api):
    shown = preview(api, MONDAY, **WIDE, **{"column.4.4": "qps", "column.4.9": "tps"})
    assert (shown["problem"], shown["fields"]) == (None, {"column.4.4": "qps", "column.4.9": "tps"})


def test_text_in_the_curl_line_stays_text(api):
    words = shlex.split(
        preview(api, "qps\n5\n", "a;b $(x).csv", workload="@/etc/passwd", kernel="it's")["curl"]
    )
    assert 'file=@"a;b $(x).csv"' in words
    assert words[-4:] == ["--form-string", "workload=@/etc/passwd", "-F", "kernel=it's"]
