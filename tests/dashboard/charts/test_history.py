import pytest
from django.contrib.auth.models import User

from apps.analysis.models import Judgement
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


def runs_in(page):
    return [point["run"] for point in page.plots[0]["lines"][0]["points"]]


def on_kernels(project, *kernels, start=0, **tags):
    nights = (nightly(n, workloads=1, kernel=kernel, **tags) for n, kernel in enumerate(kernels, start))
    return [run.id for run in store(project, *nights)]


def test_a_history_and_its_embed_go_on_past_the_next_upgrade(upgraded, project, show):
    embed = show("history/").context["sheet"].figures[0].address.under("embed/").removeprefix("/p/mysql/")
    later = on_kernels(project, "6.3", "6.4", start=18, mitigations="pti=on")
    on_kernels(project, "6.4", start=30, allocator="another track")
    assert runs_in(show("history/")) == runs_in(show(embed)) == upgraded + later


@pytest.mark.parametrize(("kernels", "asked"), [("112211", "2"), ("1122113", "2"), ("1121222", "1")])
def test_a_history_reaches_the_newest_run_after_a_rollback_or_an_overlap(project, show, kernels, asked):
    runs = on_kernels(project, *kernels)
    shown = runs_in(show(f"history/?tag.kernel={asked}"))
    assert shown[-1] == runs[-1]
    assert {run for run, kernel in zip(runs, kernels, strict=True) if kernel == asked} <= set(shown)


def test_configurations_that_run_in_turn_keep_their_own_histories(project, show):
    turns = [(kernel, pti) for kernel in "1122" for pti in ("pti=on", "pti=off")]
    runs = store(project, *(nightly(n, kernel=k, mitigations=pti) for n, (k, pti) in enumerate(turns)))
    assert runs_in(show("history/?tag.kernel=1&tag.mitigations=pti%3Don")) == [run.id for run in runs[::2]]


def test_versions_are_named_at_their_first_runs(project, show):
    on_kernels(project, "6.1", "6.1", "6.2", "6.10")
    [plot] = show("history/?x=order").plots
    assert plot["x"]["names"] == [[1, "6.1"], [3, "6.2"], [4, "6.10"]]
    assert plot["about"].startswith("hardware box, kernel 6.1 → 6.2 → 6.10 · 4 runs")


def test_a_zoom_keeps_its_runs_when_they_are_old_excluded_or_deleted(project, show):
    runs = on_kernels(project, *"1" * 10)
    address = f"history/?limit=3&from={runs[1]}&to={runs[4]}"
    assert runs_in(show(address)) == runs[1:5]
    project.runs.filter(id=runs[1]).update(excluded=True)
    project.runs.filter(id=runs[4]).delete()
    assert runs_in(show(address)) == runs[2:4]
    assert "so all are shown" in show(f"history/?from={runs[8]}&to={runs[2]}").html


def test_a_run_that_is_being_watched_is_marked_on_its_slow_workload(project, show):
    runs = on_kernels(project, *"1111")
    project.runs.filter(id__in=runs[1:3]).update(verdict="inconclusive")
    for run, workload in (runs[1], "another"), (runs[2], "workload-0"):
        Judgement.objects.update_or_create(run_id=run, defaults={"watched": True, "workload": workload})
    _, watched = show("history/").plots[0]["lines"]
    assert watched["look"]["label"].startswith("watched")
    assert [point["run"] for point in watched["points"]] == [runs[2]]


@pytest.mark.parametrize("page", ["history/?concurrency=8&", "explore/?", "compare/?baseline.kernel=1&"])
def test_choosing_a_workload_with_another_metric_shows_that_metric(project, show, page):
    load = {"workload": "load", "metrics": {"time_s": 3}}
    runs = (nightly(n, workloads=1, kernel=str(n)) for n in (1, 2))
    store(project, *(run | {"results": [*run["results"], load]} for run in runs))
    shown = show(f"{page}workload=load&metric=qps")
    assert shown.plots[0]["subtitle"].startswith("time_s")
    assert "No result has" not in shown.html
    assert "so this is another" not in shown.html


def test_a_pull_request_on_an_old_kernel_does_not_hold_a_history_back(project, show):
    runs = on_kernels(project, *"1122")
    store(project, nightly(9, workloads=1, kernel="1") | {"branch": "fix"})
    assert runs_in(show("history/?tag.kernel=1")) == runs_in(show("history/?y=log")) == runs


def test_a_tracked_branchs_alert_leads_to_that_branchs_history(project, api, show):
    project.tracked_branches = ["10.*"]
    project.save()
    main = api.post(*(nightly(n, workloads=1, kernel="6.2") for n in range(3)))
    branch = api.post(
        *(nightly(n, 1 if n < 12 else 0.7, workloads=1) | {"branch": "10.11"} for n in range(15))
    )
    main, branch = ([run["id"] for run in runs] for runs in (main, branch))
    page = show(f"alerts/{project.alerts.get().id}/")
    assert runs_in(page) == runs_in(show("history/")) == branch
    assert "branch 10.11" in page.plots[0]["about"]
    assert "&amp;branch=10.11&amp;concurrency=8" in page.html
    assert runs_in(show("history/?tag.kernel=6.2&branch=10.11")) == branch
    assert runs_in(show("history/?tag.kernel=6.1")) == runs_in(show("history/?branch=main")) == main
    assert "never ran on this branch" in show("history/?tag.kernel=6.1").html
    assert "No run on the branch gone" in show("history/?branch=gone").html


def test_an_old_commit_that_ran_late_is_drawn_in_commit_order(project, api, show):
    commits = (
        nightly(n, workloads=1) | {"commit": f"c{c}", "committed_at": day(c)}
        for n, c in enumerate((0, 2, 1), 5)
    )
    first, last, middle = (run["id"] for run in api.post(*commits))
    page = show("history/")
    assert (runs_in(page), page.plots[0]["x"]["scale"]) == ([first, middle, last], "order")
    assert show("history/?x=time").plots[0]["lines"][0]["stroke"] == "dots"


def test_an_alert_is_marked_only_on_the_workloads_that_it_is_about(project, api, show):
    slow = nightly(8, workloads=3)
    for result in slow["results"]:
        result["metrics"]["qps"] *= {"workload-0": 0.5, "workload-1": 0.8}.get(result["workload"], 1)
    api.post(*(nightly(night, workloads=3) for night in range(8)), slow)
    marked = ["alert" in show(f"history/?workload=workload-{number}").lines() for number in range(3)]
    assert marked == [True, True, False]
