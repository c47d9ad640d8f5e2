import pytest

from apps.analysis.compare import pools
from apps.analysis.compare.sweeps import sweeps_of_run
from apps.analysis.inventory import Inventory
from apps.results.models import Run
from tests.samples import nightly, single, store


def test_a_point_pools_its_runs_and_links_to_the_latest(project, api):
    runs = store(project, *(single(n, qps=qps) for n, qps in enumerate((99, 100, 101))))
    (sweep,) = api.get("sweeps/")["results"]
    assert sweep["points"] == [{"concurrency": None, "value": 100, "stddev": 1, "n": 3, "run": runs[-1].id}]
    assert api.get("sweeps/", {"last": 1})["results"][0]["points"][0]["value"] == 101
    inventory = Inventory(project)
    assert sweeps_of_run(inventory, runs[0], inventory.series_of(runs[0]))[0].points[0].value == 99


def test_one_run_keeps_its_own_spread(project, api):
    store(project, single(0, qps={"value": 100, "stddev": 2}))
    (point,) = api.get("sweeps/")["results"][0]["points"]
    assert (point["stddev"], point["n"]) == (2, None)


def test_a_sweep_sent_point_by_point_is_one_line(project, api):
    night = nightly(0, workloads=1)
    store(project, *(nightly(n / 100) | {"results": [result]} for n, result in enumerate(night["results"])))
    (sweep,) = api.get("sweeps/")["results"]
    assert [point["concurrency"] for point in sweep["points"]] == [1, 8, 32, 128, 256]


def test_a_configuration_that_never_ran_on_the_main_branch_is_still_shown(project, api):
    store(project, nightly(0, workloads=1) | {"branch": "develop"})
    assert len(api.get("sweeps/")["results"]) == 1


def test_only_a_metric_that_is_better_high_has_a_peak(project, api):
    store(project, single(0, qps=5, latency_p95_ms=2))
    assert {sweep["metric"]: bool(sweep["peak"]) for sweep in api.get("sweeps/")["results"]} == {
        "latency_p95_ms": False,
        "qps": True,
    }


@pytest.mark.parametrize("limit", [1, 2, 3, 5, 100])
def test_pages_give_each_sweep_once_and_the_newest_configuration_first(project, api, limit):
    for number, workloads in enumerate((3, 1, 1, 4)):
        store(project, nightly(number, workloads=workloads, kernel=str(number)))
    page, seen = {"next": api.address("sweeps/", {"limit": limit})}, []
    while page["next"]:
        page = api.client.get(page["next"]).json()
        seen += [(sweep["tags"]["kernel"], sweep["workload"][-1]) for sweep in page["results"]]
    assert " ".join(map("".join, seen)) == "30 31 32 33 20 10 00 01 02"


def test_filters_narrow_the_list(project, api):
    store(project, nightly(0), nightly(1, allocator="je"))
    (sweep,) = api.get("sweeps/", {"workload": "workload-1", "metric": "qps", "tag.allocator": ""})["results"]
    assert (sweep["workload"], sweep["tags"]) == ("workload-1", {"hardware": "box", "kernel": "6.1"})
    assert api.get("sweeps/", {"metric": "tps"}) == {"results": [], "next": None}


def test_a_page_reads_only_its_own_series_and_is_full_despite_excluded_runs(project, api, monkeypatch):
    wide, _ = store(project, nightly(0, workloads=9), nightly(1) | {"results": nightly(1)["results"][5:]})
    Run.objects.filter(id=wide.id).update(excluded=True)
    read, latest_values = [], pools.latest_values
    monkeypatch.setattr(
        pools, "latest_values", lambda *a, **k: read.append(len(k["series_ids"])) or latest_values(*a, **k)
    )
    page = api.get("sweeps/", {"limit": 2})
    assert [sweep["workload"] for sweep in page["results"]] == ["workload-1", "workload-2"]
    assert max(read) == 10


@pytest.mark.parametrize("limit", [1, 4])
def test_pages_are_whole_though_layouts_overlap_and_are_named_a_stretch_at_a_time(
    project, api, monkeypatch, limit
):
    results = nightly(0, workloads=6)["results"]
    timed = [result | {"metrics": {"latency_ms": 3}} for result in results[12:22]]
    store(
        project,
        *(nightly(n) | {"results": part} for n, part in enumerate((results[:17], results[13:], timed))),
    )
    whole = api.get("sweeps/")["results"]
    monkeypatch.setattr("apps.analysis.compare.sweep_listing._FIRST_STRETCH", 2)
    page, paged = {"next": api.address("sweeps/", {"limit": limit})}, []
    while page["next"]:
        page = api.client.get(page["next"]).json()
        paged += page["results"]
    assert paged == whole
    assert sum(len(sweep["points"]) for sweep in whole) == 40
