"""`runner.sh import` and `--attach`, against a live server."""

from datetime import timedelta

import pytest
from django.db.models import F

from apps.formats.model import Limits
from apps.results.attachments import content_of
from apps.results.models import Attachment, Measurement, Run, Upload
from tests.folders import PATTERN, ticket

DATABASES = ("-a b", "c'é", "d")
WITHIN = PATTERN.removeprefix("*/")


@pytest.fixture(autouse=True)
def folder(tmp_path):
    for name, data in (ticket(*DATABASES) | {"ticket/README": b"notes"}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(data)


@pytest.mark.parametrize(
    ("limits", "pattern"), [(Limits(body_bytes=22_000), WITHIN), (Limits(measurements=40), PATTERN)]
)
def test_a_folder_past_the_limits_goes_in_run_by_run_and_only_once(runner, settings, limits, pattern):
    settings.UPLOAD_LIMITS = limits
    done = runner("import", "ticket", "--pattern", pattern, "-F", "study=t")
    assert done.returncode == 0, done.stderr
    assert "README" in done.stderr
    assert "[8/12 files] stored\n[12/12 files] stored" in done.stderr
    assert [run.configuration.tags for run in Run.objects.order_by("id")] == [
        {"database": name} for name in DATABASES
    ]
    assert (Upload.objects.count(), done.stdout.count("/runs/")) == (3, 3)
    Run.objects.update(started_at=F("started_at") - timedelta(days=2))
    count = Measurement.objects.count()
    again = runner("import", "ticket/", "-F", f"pattern={pattern}", "-F", "study=t")
    assert (again.returncode, again.stdout, Measurement.objects.count()) == (0, done.stdout, count)
    assert "[12/12 files] nothing new" in again.stderr


def test_an_import_with_no_pattern_proposes_one(runner):
    done = runner("import", "ticket")
    assert done.returncode == 2
    assert "pattern={tag.variant}/sysbench.{workload}.{concurrency}.log" in done.stderr


def test_a_refused_batch_fails_the_import_but_not_the_others(runner, settings, tmp_path):
    settings.UPLOAD_LIMITS = Limits(body_bytes=22_000)
    (tmp_path / "ticket/-a b/sysbench.ro.8.log").write_text("workload,qps\nreads,fast\n")
    done = runner("import", "ticket", "--pattern", WITHIN)
    assert (done.returncode, Run.objects.count()) == (2, 2)
    assert "-a b/sysbench.ro.8.log" in done.stderr


def test_an_upload_carries_its_attachments(runner, tmp_path):
    (tmp_path / "flame; 1.svg").write_text("<svg/>")
    done = runner("upload", "ticket/d/sysbench.ro.8.log", "--attach", "flame; 1.svg", "--attach", "missing")
    assert done.returncode == 2
    assert "Cannot read missing" in done.stderr
    assert [(one.name, content_of(one)) for one in Attachment.objects.all()] == [("flame_ 1.svg", b"<svg/>")]
