import csv
import io

import pytest

from tests.samples import day, nightly, single, store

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
    ends = dict.fromkeys(map(str, (len(every) - len(pages[-1].plots) + 1, len(every))))
    assert f" {'–'.join(ends)} of {len(every)}" in pages[-1].html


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


def sweeps(number, tags, workloads, levels):
    results = [
        {"workload": f"w{n}", "concurrency": level, "metrics": {"qps": 1000.123 * level**0.5 + number}}
        for n in range(workloads)
        for level in range(1, levels + 1)
    ]
    return {"started_at": day(number / 10), "tags": tags, "results": results}


def test_a_thousand_configurations_leave_every_list_short(project, show, admin_client):
    tags = [{"version": f"11.4.{n}-nightly", "allocator": ["glibc", "je"][n % 2]} for n in range(1000)]
    for start in (0, 500):
        store(project, *(sweeps(n, tags[n], 1, 2) for n in range(start, start + 500)))
    pages = ("explore/", "compare/?baseline.allocator=glibc", "history/", "runs/", "alerts/", "settings/")
    for address in pages:
        answer = admin_client.get(project.get_absolute_url() + address)
        assert (answer.status_code, len(answer.content) < 500_000) == (200, True), address
    allocator, version = show("explore/?tag.version=11.4.3-nightly").context["facets"]
    listed = [each.value for each in version.values]
    assert (listed[0], listed[-1], len(listed) + version.left_out) == (
        "11.4.3-nightly",
        "11.4.999-nightly",
        1000,
    )
    assert (len(allocator.values), allocator.left_out) == (2, 0)
    assert "selected>je · 11.4.3-nightly" in show("history/?tag.version=11.4.3-nightly").html


@pytest.fixture
def long_sweeps(project):
    """60 configurations of one workload at 64 levels."""
    store(
        project, *(sweeps(n, {"hardware": f"box-{n // 2}", "kernel": f"6.{n % 2}"}, 1, 64) for n in range(60))
    )


@pytest.mark.parametrize("view", ["", "along=hardware"])
def test_a_chart_too_large_for_a_page_shows_the_newest_lines_and_says_so(long_sweeps, show, view):
    page = show(f"explore/?{view}")
    [figure], shown = page.context["explorer"].sheet.figures, len(page.context["explorer"].shown)
    assert len(page.html.encode()) < 500_000
    assert f"These are the newest {shown} of 60 configurations" in page.html
    assert figure.name["limit"] == str(shown)
    assert len(show(f"explore/?{view}&limit=60").context["explorer"].shown) == 60


def test_a_page_holds_fewer_pairs_of_long_sweeps(long_sweeps, show):
    pages = [show(f"compare/?baseline.kernel=6.0&candidate.kernel=6.1&page={n}") for n in (1, 5)]
    assert max(len(page.html.encode()) for page in pages) < 500_000
    assert "Pairs 25–30 of 30" in pages[1].html
    assert "This page as CSV" in pages[0].html


def test_a_study_of_many_large_charts_is_paged_with_nothing_left_out(project, show):
    store(project, *(sweeps(n, {"kernel": f"6.{n}"}, 20, 16) for n in range(8)), study="s")
    project.studies.update(text="Before.\n\n![](explore/?study=s)\n\nAfter.")
    first, last = show("studies/s/"), show("studies/s/?page=last")
    assert max(len(page.html.encode()) for page in (first, last)) < 500_000
    assert titles(first) + titles(last) == [f"w{n}" for n in range(20)]
    assert ["Before." in first.html, "After." in first.html, "After." in last.html] == [True, False, True]
