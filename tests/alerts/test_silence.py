from datetime import UTC, datetime, timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from apps.alerts import silence
from apps.alerts.models import Alert, Delivery
from tests.samples import single, store

MONDAY = datetime(2025, 1, 6, 2, tzinfo=UTC)
WEEKDAYS = [day for day in range(26) if day % 7 < 5]


def at(day):
    return MONDAY + timedelta(days=day)


@pytest.fixture
def upload(project, clock):
    """Stores a run for each of `days`, on the last of them unless `on` says otherwise."""

    def upload(days, on=None, **fields):
        clock.go_to(at(max(days) if on is None else on))
        store(project, *(single(0, qps=100) | {"started_at": at(day).isoformat()} for day in days), **fields)

    return upload


@pytest.fixture
def alerts_on(clock):
    def alerts_on(day):
        clock.go_to(at(day))
        silence.check_silence()
        return list(Alert.objects.order_by("id").values_list("state", flat=True))

    return alerts_on


def types():
    return [row.message["type"] for row in Delivery.objects.order_by("id")]


def test_a_nightly_job_is_reported_once_and_fixed_by_its_next_run(api, add_channel, upload, alerts_on):
    add_channel()
    upload(range(10))
    assert alerts_on(11.2) == []
    assert alerts_on(11.6) == alerts_on(20) == ["open"]
    (alert,) = api.get("alerts/")["results"]
    assert (alert["kind"], alert["title"]) == (
        "silence",
        "No run since 2025-01-15, after one every day (hardware box)",
    )
    upload([21])
    api.settle()
    assert (Alert.objects.get().state, types()) == ("fixed", ["alert.opened", "alert.fixed"])


@pytest.mark.parametrize(
    ("days", "still_usual", "overdue"),
    [
        pytest.param(WEEKDAYS, 29.2, 29.6, id="weekdays, stopping on a Friday"),
        pytest.param(WEEKDAYS[:-3], 24.2, 24.6, id="weekdays, stopping on a Tuesday"),
        pytest.param(
            [day + hour / 24 for day in WEEKDAYS for hour in range(24)], 28.05, 28.1, id="hourly on weekdays"
        ),
        pytest.param(range(0, 70, 7), 80, 81, id="weekly"),
    ],
)
def test_time_that_was_always_quiet_is_not_silence(upload, alerts_on, days, still_usual, overdue):
    upload(days)
    assert (alerts_on(still_usual), alerts_on(overdue)) == ([], ["open"])


@pytest.mark.parametrize(
    ("days", "fields"),
    [
        pytest.param([0, 1, 1.5, 5, 5.2, 9, 16, 17, 19, 30, 30.4, 33], {}, id="irregular"),
        pytest.param([minute / 1440 for minute in range(0, 300, 5)], {}, id="a one-off study"),
        pytest.param(range(20), {"branch": "experiment"}, id="another branch"),
    ],
)
def test_a_track_without_a_schedule_is_never_silent(upload, alerts_on, days, fields):
    upload(days, **fields)
    assert alerts_on(100) == []


@pytest.mark.parametrize(
    ("on", "fields", "alerts"), [(9, {"notify": "false"}, ["fixed"]), (60, {}, ["fixed"]), (500, {}, [])]
)
def test_an_import_sends_nothing_not_even_when_runs_resume(
    add_channel, upload, alerts_on, on, fields, alerts
):
    add_channel()
    upload(range(10), on, **fields)
    alerts_on(on + 5)
    upload([on + 6])
    assert (alerts_on(on + 6), types()) == (alerts, [])


def test_a_dismissed_silence_stays_dismissed_and_a_late_old_run_fixes_none(api, upload, alerts_on):
    upload(range(10))
    alerts_on(15)
    upload([-1], on=15)
    assert alerts_on(16) == ["open"]
    assert api.call("PATCH", f"alerts/{Alert.objects.get().id}/", {"state": "dismissed"}).status_code == 200
    assert alerts_on(17) == ["dismissed"]


@pytest.mark.parametrize("outside", [{"branch": "try"}, {"study": "tuning"}])
def test_runs_outside_the_main_branch_neither_hide_nor_end_a_silence(upload, alerts_on, outside):
    upload(range(10))
    upload([11], **outside)
    assert alerts_on(11.6) == ["open"]
    upload([12], **outside)
    assert alerts_on(12.1) == ["open"]


def test_a_tracked_branch_is_watched_by_itself(api, add_channel, upload, alerts_on):
    add_channel()
    api.call("PATCH", "", {"tracked_branches": ["10.*"]})
    upload(range(10), branch="10.11")
    for branch in ("main", "10.6"):
        upload(range(13), branch=branch)
    assert alerts_on(12.1) == ["open"]
    assert api.get("alerts/")["results"][0]["branch"] == "10.11"
    assert "Silence on branch 10.11: No run since 2025-01-15" in Delivery.objects.get().message["title"]
    upload([13], branch="main")
    assert alerts_on(13.1) == ["open"]
    upload([13.2], branch="10.11")
    assert alerts_on(13.3) == ["fixed"]


def test_the_silence_of_a_branch_is_withdrawn_with_its_tracking(api, add_channel, upload, alerts_on):
    add_channel()
    api.call("PATCH", "", {"tracked_branches": ["10.*"]})
    upload(range(10), branch="10.11")
    assert alerts_on(12) == ["open"]
    api.call("PATCH", "", {"tracked_branches": []})
    assert (alerts_on(13), types()) == (["withdrawn"], ["alert.opened", "alert.withdrawn"])


def test_the_check_makes_no_more_queries_for_more_runs(upload, alerts_on):
    def queries_after(days):
        upload(days)
        with CaptureQueriesContext(connection) as queries:
            alerts_on(max(days) + 1)
        return len(queries)

    assert queries_after(range(30)) == queries_after(range(30, 300))
