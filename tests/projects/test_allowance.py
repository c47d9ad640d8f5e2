from datetime import timedelta

import pytest
from django.utils import timezone

from apps.projects.rate_limits import uploads
from apps.projects.rate_limits.uploads import admit_upload


@pytest.fixture(autouse=True)
def fresh_process(db, monkeypatch):
    monkeypatch.setattr(uploads, "_batches", {})


def test_a_caller_past_the_limit_waits_for_the_next_minute(settings, monkeypatch):
    settings.UPLOADS_PER_MINUTE, start = 250, timezone.now()
    monkeypatch.setattr(timezone, "now", lambda: start)
    assert [admit_upload("a") for _ in range(251)] == [0] * 250 + [60]
    assert admit_upload("b") == 0
    monkeypatch.setattr(timezone, "now", lambda: start + timedelta(seconds=60))
    assert admit_upload("a") == 0


def test_processes_share_one_limit(settings, monkeypatch):
    settings.UPLOADS_PER_MINUTE, processes, admitted = 300, [{}, {}], 0
    for number in range(320):
        monkeypatch.setattr(uploads, "_batches", processes[number % 2])
        admitted += admit_upload("a") == 0
    assert admitted == 300


def test_most_uploads_are_admitted_without_a_query(django_assert_num_queries):
    admit_upload("a")
    with django_assert_num_queries(0):
        assert not any(admit_upload("a") for _ in range(100))
