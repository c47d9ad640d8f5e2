import csv
import io

import pytest

from apps.dashboard.workload_pages import Page
from tests.samples import nightly, store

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


@pytest.fixture(params=["compare"])
def address(request, runs):
    return COMPARE


def titles(page):
    return [plot["title"] for plot in page.plots]


def test_pages_start_with_the_worst_and_hold_each_workload_once(show, address):
    pages = [show(f"{address}&workload_page={number}") for number in (1, 2, 3)]
    assert titles(pages[0])[:2] == ["workload-77", "workload-99"]
    assert sorted(title for page in pages for title in titles(page)) == sorted(
        f"workload-{number}" for number in range(WORKLOADS)
    )
    assert max(len(page.html.encode()) for page in pages) < 500_000
    assert all("most of all workload-77" in page.html for page in pages)


def test_a_search_finds_a_workload_and_leaves_the_verdict_whole(show, address):
    found = show(f"{address}&q=QPS+load-118")
    assert titles(found) == ["workload-118"]
    assert "most of all workload-77" in found.html
    assert "No workload or metric matches" in show(f"{address}&q=nothing").html


def test_a_chart_of_a_later_page_has_an_address_and_the_csv_has_every_page(show, client, project, runs):
    assert titles(show(f"{COMPARE}&workload_page=2&chart.workload=workload-118")) == ["workload-118"]
    text = client.get(project.get_absolute_url() + COMPARE.replace("?", "csv/?")).text
    assert len({row["workload"] for row in csv.DictReader(io.StringIO(text))}) == WORKLOADS


@pytest.mark.parametrize(("number", "items"), [(1, "ab"), (2, "cd"), (3, "e"), (9, "e")])
def test_a_group_is_divided_only_if_it_fills_more_than_a_page(number, items):
    groups = [(1, {"a": 1}), (1, {"b": 1}), (1, dict.fromkeys("cde", 4))]
    assert Page.of(groups, number, room=10, most=5).items == list(items)
