import csv
import io

import pytest

from tests.samples import nightly, single, store

COMPARE = "compare/?baseline.kernel=6.1&candidate.kernel=6.2"
WORKLOADS = 120


@pytest.fixture
def runs(project, api):
    """The second loses 30% in workload-77, and 20% in workload-99."""
    old, new = (nightly(n, workloads=WORKLOADS, kernel=kernel) for n, kernel in enumerate(["6.1", "6.2"]))
    for result in new["results"]:
        result["metrics"]["qps"] *= {"workload-77": 0.7, "workload-99": 0.8}.get(result["workload"], 1)
    stored = store(project, old, new)
    api.settle()
    return stored


@pytest.fixture(params=["compare", "run", "alert"])
def address(request, project, runs):
    alert = project.alerts.get()
    return {"compare": COMPARE, "run": f"runs/{runs[1].id}/?", "alert": f"alerts/{alert.id}/?"}[request.param]


def titles(page):
    return [plot["title"] for plot in page.plots]


@pytest.mark.parametrize("address", ["compare", "run"], indirect=True)
def test_pages_start_with_the_worst_and_hold_each_workload_once(show, address):
    pages = [show(f"{address}&workload_page={number}") for number in (1, 2, 3)]
    assert titles(pages[0])[:2] == ["workload-77", "workload-99"]
    assert sorted(title for page in pages for title in titles(page)) == sorted(
        f"workload-{number}" for number in range(WORKLOADS)
    )
    assert max(len(page.html.encode()) for page in pages) < 500_000
    assert all("most of all workload-77" in page.html for page in pages)


def test_a_search_finds_a_workload_and_leaves_the_verdict_whole(show, address):
    found = show(f"{address}&q=QPS+load-99")
    assert titles(found) == ["workload-99"]
    assert "most of all workload-77" in found.html
    assert "No workload or metric matches" in show(f"{address}&q=nothing").html


def test_a_chart_of_a_later_page_has_an_address_and_the_csv_has_every_page(show, client, project, runs):
    assert titles(show(f"{COMPARE}&workload_page=2&chart.workload=workload-118")) == ["workload-118"]
    text = client.get(project.get_absolute_url() + COMPARE.replace("?", "csv/?")).text
    assert len({row["workload"] for row in csv.DictReader(io.StringIO(text))}) == WORKLOADS


def test_a_run_with_no_baseline_is_paged_and_searched_with_its_results(show, runs):
    assert 0 < len(show(f"runs/{runs[0].id}/").plots) < WORKLOADS
    found = show(f"runs/{runs[0].id}/?q=load-118")
    assert titles(found) == ["workload-118"]
    assert [point.workload for point, _ in found.context["tables"][0].rows] == ["workload-118"] * 5


def test_one_workload_with_very_many_metrics_is_divided_among_pages(project, api, show):
    metrics = {f"stage_{number}_ms": 5 for number in range(900)}
    _, run = api.post(single(0, **metrics), single(1, **metrics))
    first, last = (show(f"runs/{run['id']}/?page={number}&workload_page={number}") for number in (1, 99))
    assert max(len(first.html), len(last.html)) < 500_000
    assert first.context["listing"].page.end_index < last.context["listing"].page.end_index == 900
    assert [sum(len(table.metrics) for table in page.context["tables"]) for page in (first, last)] == [
        600,
        300,
    ]


@pytest.fixture
def crowded(project):
    """50 configurations of 8 workloads."""
    tags = [{"kernel": f"6.{kernel}", "hardware": f"box-{box}"} for kernel in range(10) for box in range(5)]
    store(project, *(nightly(night, workloads=8, **each) for night, each in enumerate(tags)))


def workloads_in(client, project, address):
    text = client.get(project.get_absolute_url() + address).text
    return {row["workload"] for row in csv.DictReader(io.StringIO(text))}


@pytest.mark.parametrize("view", ["", "view=scalability", "panel=hardware"])
def test_explore_pages_hold_fewer_charts_the_more_lines_those_have(crowded, show, view):
    first = show(f"explore/?{view}")
    count = first.context["explorer"].page.paginator.num_pages
    pages = [first, *(show(f"explore/?{view}&page={number}") for number in range(2, count + 1))]
    assert count > 1
    assert max(len(page.html.encode()) for page in pages) < 500_000
    every = [title for page in pages for title in titles(page)]
    assert len(every) == len(set(every)) == (40 if "panel" in view else 8)
    assert f" {len(every) - len(pages[-1].plots) + 1}–{len(every)} of {len(every)}" in pages[-1].html


def test_a_page_of_explore_gives_its_own_charts_as_csv(crowded, show, client, project):
    first = show("explore/")
    assert 'href="csv/?page=1">This page as CSV' in first.html
    assert workloads_in(client, project, "explore/csv/?page=1") == set(titles(first))
    assert len(first.plots) < len(workloads_in(client, project, "explore/csv/")) == 8


def test_a_long_history_is_thinned_but_keeps_its_dip_and_a_zoom_and_the_csv_have_each_run(
    project, show, client, monkeypatch
):
    monkeypatch.setattr("apps.dashboard.charts.history.MAX_DRAWN_RUNS", 20)
    values = [500 if night == 33 else 1000 + night % 7 + 300 * (night >= 66) for night in range(100)]
    runs = [run.id for run in store(project, *(single(at, qps=one) for at, one in enumerate(values)))]
    [plot] = show("history/").plots
    drawn = [point["run"] for point in plot["lines"][0]["points"]]
    assert len(drawn) <= 24
    assert {runs[at] for at in (0, 33, 65, 66, 99)} <= set(drawn)
    assert "zoom in for all" in plot["key"]
    [plot] = show(f"history/?from={runs[30]}&to={runs[49]}").plots
    assert [point["run"] for point in plot["lines"][0]["points"]] == runs[30:50]
    assert "zoom in" not in plot["key"]
    assert len(client.get(f"{project.get_absolute_url()}history/csv/").text.splitlines()) == 101


def test_a_history_lists_its_latest_events_with_a_link_to_the_earlier(project, show, monkeypatch):
    monkeypatch.setattr("apps.dashboard.views.history.MAX_EVENTS", 2)
    runs = store(project, *(single(night, qps=1000) for night in range(5)))
    for run in runs:
        run.notes.create(author="ci", text="Rebooted")
    page = show("history/")
    assert [event.point.run for event in page.context["events"]] == [runs[4].id, runs[3].id]
    assert f'to={runs[2].id}">Show the runs before them' in page.html
