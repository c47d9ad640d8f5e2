from datetime import datetime, timedelta

import pytest
from django.utils import timezone

from apps.alerts import silence
from apps.alerts.models import Alert, Delivery
from tests.samples import day, nightly, store


def whole(run):
    return [run]


def split(by):
    def uploads(run):
        start, parts = datetime.fromisoformat(run["started_at"]), {}
        for result in run["results"]:
            parts.setdefault(by(result), []).append(result)
        return [
            run | {"results": results, "started_at": (start + timedelta(hours=place)).isoformat()}
            for place, results in enumerate(parts.values())
        ]

    return uploads


by_workload = split(lambda result: result["workload"])
by_point = split(lambda result: (result["workload"], result["concurrency"]))


@pytest.fixture
def arrive(project):
    """Stores runs and looks for silence as judging does. Gives the states of the alerts."""

    def arrive(*runs, **fields):
        for track in {run.track_id for run in store(project, *runs, **fields)}:
            project.runs.update(analysed_at=timezone.now())
            silence.end_silence(track)
        return list(Alert.objects.order_by("id").values_list("state", flat=True))

    return arrive


def nights(numbers, send=whole, workloads=2, **options):
    return [part for number in numbers for part in send(nightly(number, workloads=workloads, **options))]


def test_a_workload_that_stops_is_reported_once_and_fixed_when_it_is_back(api, add_channel, arrive):
    add_channel()
    assert arrive(*nights(range(8)), *nights([8], workloads=1)) == []
    assert arrive(*nights([9], workloads=1)) == arrive(*nights([10], workloads=1)) == ["open"]
    (alert,) = api.get("alerts/")["results"]
    assert alert["kind"] == "silence"
    assert alert["title"] == f"No result of workload-1 since {day(7)[:10]}, while others go on (hardware box)"
    assert "5 series reported regularly" in shown(api, alert)
    assert arrive(*nights([11]), branch="try") == ["open"]
    assert arrive(*nights([12])) == ["fixed"]
    assert [one.message["type"] for one in Delivery.objects.order_by("id")] == ["alert.opened", "alert.fixed"]


def shown(api, alert):
    api.project.public = True
    api.project.save()
    return api.client.get(alert["url"]).text


@pytest.mark.parametrize("send", [by_workload, by_point])
def test_a_suite_in_many_uploads_raises_none_even_after_a_pause_until_a_part_stops(arrive, send):
    arrive(*nights(range(7), send))
    for part in nights([7, 30], send):
        assert arrive(part) == []
    assert arrive(*nights([31, 32, 33], send, workloads=1)) == ["open"]


def test_one_missed_night_and_reruns_of_one_workload_raise_none(arrive):
    arrive(*nights(range(8), by_workload))
    for part in [*nights([7.2, 7.3, 7.4, 7.5, 8], workloads=1), *nights([9], by_workload)]:
        assert arrive(part) == []


def test_a_weekly_workload_is_due_by_its_own_habit(arrive):
    def weeks(numbers, extra):
        return [nightly(n, workloads=1 + (extra and n % 7 == 0)) for n in numbers]

    assert arrive(*weeks(range(50), True), *weeks(range(50, 62), False)) == []
    assert arrive(*weeks(range(62, 65), False)) == ["open"]


def test_a_workload_that_was_only_tried_or_long_retired_raises_none(arrive):
    assert arrive(*nights(range(3)), *nights(range(3, 9), workloads=1)) == []
    assert arrive(*nights(range(9, 20)), *nights(range(20, 80), workloads=1)) == []


def test_a_dismissed_alert_stays_dismissed_and_the_track_can_still_fall_silent(arrive):
    arrive(*nights(range(8)), *nights([8, 9], workloads=1))
    Alert.objects.update(state="dismissed")
    assert arrive(*nights([10], workloads=1)) == ["dismissed"]
    silence.check_silence()
    assert Alert.objects.get(state="open").title.startswith("No run since")


def test_a_workload_that_stops_on_a_tracked_branch_is_not_hidden_by_main(api, arrive):
    api.call("PATCH", "", {"tracked_branches": ["10.*"]})
    arrive(*nights(range(14)), branch="main")
    assert arrive(*nights(range(10)), *nights(range(10, 14), workloads=1), branch="10.11") == ["open"]
    assert Alert.objects.get().branch == "10.11"
    assert arrive(*nights([14]), branch="main") == ["open"]
    assert arrive(*nights([15]), branch="10.11") == ["fixed"]
