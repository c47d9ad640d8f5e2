from datetime import timedelta

from django.utils import timezone

from apps.projects.rate_limits.uploads import admit_upload


def test_a_caller_past_the_limit_waits_for_the_next_minute(db, settings, monkeypatch):
    settings.UPLOADS_PER_MINUTE, start = 250, timezone.now()
    monkeypatch.setattr(timezone, "now", lambda: start)
    assert [admit_upload("a") for _ in range(251)] == [0] * 250 + [60]
    assert admit_upload("b") == 0
    monkeypatch.setattr(timezone, "now", lambda: start + timedelta(seconds=60))
    assert admit_upload("a") == 0
