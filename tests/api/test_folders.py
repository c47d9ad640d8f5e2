"""Archives of logs, with a pattern."""

import gzip
import io
import random
import tarfile
import zipfile
from datetime import timedelta
from functools import partial

import openpyxl
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db.models import F

from apps.formats.folders import archives
from apps.formats.model import Limits
from apps.results.models import Measurement
from tests.folders import PATTERN, log, tarred, ticket, zipped
from tests.formats.tools.sample_files import sample

PACKERS = [tarred, partial(tarred, gzipped=False), zipped]


def qps(api, run):
    results = api.get(f"runs/{run['id']}/")["results"]
    return {(one["workload"], one["concurrency"]): one["metrics"]["qps"]["value"] for one in results}


def warnings(answer):
    return {warning["code"]: warning["message"] for warning in answer["warnings"]}


def link(name, kind, target):
    entry = tarfile.TarInfo(name)
    entry.type, entry.linkname = kind, target
    return entry


@pytest.mark.parametrize("pack", PACKERS)
def test_each_server_becomes_a_run_with_its_own_logs(api, pack):
    archive = pack(ticket() | {"ticket/README": b"notes", "__MACOSX/ticket/._README": b"\0"})
    answer = api.upload(archive, pattern=PATTERN, study="ticket", hardware="box").json()
    older, newer = answer["runs"]
    assert older["tags"] == {"hardware": "box", "database": "mysql-5.7.9"}
    assert qps(api, older) == {("ro", 8): 1600, ("ro", 64): 12800, ("rw", 8): 1600, ("rw", 64): 12800}
    assert qps(api, newer)["rw", 8] == 800
    assert warnings(answer) == {
        "files_unmatched": '1 file was left out for not matching the pattern: "ticket/README".'
    }
    raw = api.call("GET", f"runs/{newer['id']}/raw/").content
    assert raw.count(b"queries:") == 4
    assert b"(1600.00 per" not in raw


@pytest.mark.parametrize("pack", PACKERS)
@pytest.mark.parametrize("fields", [{}, {"format": "sysbench"}, {"pattern": "{workload}.log"}])
def test_an_archive_without_a_fitting_pattern_is_refused_with_its_paths_and_a_proposal(api, pack, fields):
    response = api.upload(pack(ticket()), **fields)
    assert response.status_code == 400
    assert "`pattern`" in response.json()["detail"]
    assert "ticket/mysql-5.7.10/sysbench.ro.64.log" in response.json()["detail"]
    assert response.json()["proposal"] == {"pattern": PATTERN}


def test_a_workbook_and_a_gzipped_log_are_no_archives_but_may_be_in_one(api):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["workload", "qps"])
    book.active.append(["reads", 5])
    book.save(saved)
    files = {"a/book.xlsx": saved.getvalue(), "b/run.log.gz": gzip.compress(log(7))}
    assert [api.upload(data).status_code for data in files.values()] == [201, 201]
    archive = zipped(files, zipfile.ZIP_STORED)
    assert "`pattern`" in api.upload(archive).json()["detail"]
    runs = api.upload(archive, pattern="{hardware}/*").json()["runs"]
    assert [list(qps(api, run).values()) for run in runs] == [[5], [7]]


def test_a_path_gives_any_field(api):
    archive = tarred({f"lab/2024-03-0{n}/abc{n}/{n}/16.log": log(n) for n in (1, 2)})
    api.upload(archive, pattern="{study}/{started_at}/{commit}/{round}/{fact.tables}.log")
    stored = api.project.runs.order_by("id").values_list("study__name", "started_at__day", "commit", "round")
    assert list(stored) == [("lab", 1, "abc1", 1), ("lab", 2, "abc2", 2)]
    assert api.project.runs.last().facts["tables"] == "16"


def test_a_field_that_the_pattern_gives_too_is_refused(api):
    assert "given twice" in api.upload(tarred(ticket()), pattern=PATTERN, workload="ro").json()["detail"]


def test_links_and_odd_paths_are_counted_and_not_followed(api):
    archive = tarred(
        {"./a/x.log": log(1), "/b/x.log": log(2), "../x.log": log(3), "c/../x.log": log(4)},
        link("d/x.log", tarfile.SYMTYPE, "../a/x.log"),
        link("e/x.log", tarfile.LNKTYPE, "outside.log"),
        link("f/x.log", tarfile.LNKTYPE, "./a/x.log"),
        link("g/x.log", tarfile.FIFOTYPE, ""),
        link("h\udcff\n/x.log", tarfile.LNKTYPE, "./a/x.log"),
    )
    answer = api.upload(archive, pattern="{hardware}/x.log").json()
    assert [run["tags"]["hardware"] for run in answer["runs"]] == ["a", "b", "f", r"h\udcff\n"]
    assert warnings(answer)["files_skipped"].startswith("5 files were left out")


def test_a_failed_log_is_a_warning_of_its_own_run_alone(api):
    files = ticket("a", "b") | {
        "ticket/a/sysbench.ro.512.log": sample("failed/sysbench.log").encode(),
        "ticket/b/sysbench.ro.512.log": b"",
    }
    answer = api.upload(tarred(files), pattern=PATTERN).json()
    assert "ticket/a/sysbench.ro.512.log" in warnings(answer)["failed_run"]
    assert "ticket/b/sysbench.ro.512.log" in warnings(answer)["files_unread"]
    failed = ["failed_run" in warnings(api.get(f"runs/{run['id']}/")) for run in answer["runs"]]
    assert failed == [True, False]


def test_secrets_in_the_files_and_their_paths_are_masked(api):
    archive = zipped(
        {"TOKEN=Zq7xKw9vAb3d/x.log": b"mysql -uroot -pZq7xKw9v\n" + log(1), "password=Zq7xKw9v": b""}
    )
    response = api.upload(archive, pattern="*/x.log")
    raw = api.call("GET", f"runs/{response.json()['runs'][0]['id']}/raw/").content
    assert b"-p***" in raw
    assert "Zq7x" not in f"{raw}{response.content}{api.project.uploads.get().files}"


def test_a_folder_is_stored_once_however_much_later_it_comes_and_may_grow(api):
    files = ticket()
    api.upload(tarred(files), pattern=PATTERN)
    one = {"ticket/alone/sysbench.ro.8.log": log(5)}
    api.upload(tarred(one), pattern=PATTERN)
    api.project.runs.update(started_at=F("started_at") - timedelta(days=2))
    count = Measurement.objects.count()
    assert [api.upload(zipped(again), pattern=PATTERN).status_code for again in (files, one)] == [200, 200]
    assert Measurement.objects.count() == count
    grown = api.upload(tarred(files | {"ticket/mysql-5.7.9/sysbench.ro.1.log": log(9, 1)}), pattern=PATTERN)
    assert qps(api, grown.json()["runs"][0]) == {("ro", 1): 9}


@pytest.mark.parametrize("pack", PACKERS)
def test_the_limits_hold_for_what_an_archive_expands_to(api, settings, monkeypatch, pack):
    settings.UPLOAD_LIMITS = Limits(body_bytes=100_000)
    for large in (b" " * 60_000, gzip.compress(b" " * 60_000)):
        assert api.upload(pack({"a": large, "b": large}), pattern="*").status_code == 413
    monkeypatch.setattr(archives, "MAX_ENTRIES", 7)
    assert api.upload(pack(ticket()), pattern=PATTERN).status_code == 413


@pytest.mark.parametrize("pack", PACKERS)
def test_an_archive_that_is_cut_off_stores_nothing(api, pack):
    whole = pack(ticket())
    for size in (600, 2048, len(whole.rstrip(b"\0")) - 30):
        if size < len(whole):
            assert "damaged or cut off" in api.upload(whole[:size], pattern=PATTERN).json()["detail"]
    assert not api.project.runs.exists()


@pytest.mark.parametrize("pack", PACKERS[1:])
def test_no_garbled_archive_is_a_fault_of_the_server(api, pack):
    draw, whole = random.Random(1), pack({"a/x.log": log(1), "b/x.log": log(2)})
    for _ in range(30):
        garbled = bytearray(whole)
        garbled[draw.randrange(-150, 150)] = draw.randrange(256)
        assert api.upload(bytes(garbled), pattern="{hardware}/*", dry_run=True).status_code in (200, 400, 413)


def test_a_preview_takes_up_the_proposed_pattern(api):
    file = SimpleUploadedFile("ticket.tar.gz", tarred(ticket() | {"ticket/a/notes.txt": b"Slow."}))
    answer = api.client.post(api.address("runs/preview/"), {"file": file}).json()
    assert (answer["fields"], answer["guessed"]) == ({"pattern": PATTERN}, ["pattern"])
    assert (answer["folder"]["matched"], answer["folder"]["file_count"]) == (8, 9)
    assert answer["outcome"]["new_runs"] == 2
    assert "file=@ticket.tar.gz" in answer["curl"]
