import pytest
from django.contrib.auth.models import User

from apps.projects.creation import ensure_project
from apps.results.models import Note
from tests.samples import day, nightly, store


@pytest.fixture
def upgraded(api):
    """Twelve nights, then six on a kernel that costs a fifth."""
    old = [nightly(night, workloads=1) for night in range(12)]
    new = [
        nightly(night, 0.8, workloads=1, kernel="6.2") | {"commit": f"c{night}"} for night in range(12, 18)
    ]
    return [run["id"] for run in api.post(*old, *new)]


@pytest.fixture
def admin(client):
    client.force_login(User.objects.create_superuser("root"))


def test_a_change_is_labelled_with_its_cause_between_two_noise_bands(upgraded, show):
    [plot] = show("history/").plots
    points, [callout] = plot["lines"][0]["points"], plot["callouts"]
    assert [point["run"] for point in points] == upgraded
    assert callout["x"] == points[12]["x"]
    assert callout["label"].endswith("% kernel 6.1 → 6.2")
    before, after = plot["bands"]
    assert after["low"] < after["high"] < before["low"] < before["high"]


def test_an_alert_is_marked_on_its_run_and_linked(upgraded, project, show):
    page, alert = show("history/"), project.alerts.get()
    [mark] = page.plots[0]["lines"][-1]["points"]
    assert mark["run"] == upgraded[12]
    assert alert.title in mark["detail"]
    assert f'href="/p/mysql/alerts/{alert.id}/"' in page.html


def test_with_nothing_asked_for_it_shows_the_series_of_the_latest_alert(upgraded, project, show):
    choice, worst = show("history/").context["choice"], project.alerts.get().worst
    assert (choice.workload, choice.concurrency) == (worst["workload"], worst["concurrency"])


def test_a_commit_links_to_the_repository(upgraded, project, show):
    project.repository_url = "https://example.org/db"
    project.save()
    assert 'href="https://example.org/db/commit/c12"' in show("history/").html


def test_a_note_is_added_from_the_page_and_marked(upgraded, admin, client, show):
    response = client.post("/p/mysql/history/note/?concurrency=8", {"run": upgraded[3], "text": "New SSD"})
    assert response.url == "/p/mysql/history/?concurrency=8"
    [mark] = show("history/?concurrency=8").plots[0]["lines"][-1]["points"]
    assert (mark["run"], mark["detail"].splitlines()[-1]) == (upgraded[3], "root: New SSD")


def test_a_note_needs_an_editor_a_text_and_a_run_of_the_project(project, client):
    [own], [foreign] = store(project, nightly(0)), store(ensure_project("other"), nightly(0))

    def status(run, text):
        return client.post("/p/mysql/history/note/", {"run": run, "text": text}).status_code

    client.force_login(User.objects.create_user("reader"))
    assert status(own.id, "x") == 403
    client.force_login(User.objects.create_superuser("root"))
    assert [status(own.id, " "), status("x", "x"), status(own.id, "\0"), status(foreign.id, "x")] == [
        400,
        400,
        400,
        404,
    ]
    assert not Note.objects.exists()


def test_runs_with_one_start_time_are_spaced_evenly(project, show):
    store(project, *(nightly(night) | {"started_at": day(0), "commit": str(night)} for night in range(5)))
    assert list(show("history/").lines()["run"]) == [1, 2, 3, 4, 5]
    assert show("history/?x=time").plots[0]["x"]["scale"] == "time"


def test_a_series_that_was_not_measured_gives_way_to_another_and_the_page_says_so(project, show):
    store(project, nightly(0))
    assert "so this is another" in show("history/?workload=gone").html
    assert "so this is another" not in show("history/?workload=workload-1").html
