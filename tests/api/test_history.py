import pytest

from apps.projects.creation import ensure_project
from apps.results.models import Note, Run
from tests.samples import nightly, single, store

SERIES = {"workload": "workload-0", "metric": "qps", "concurrency": 8}


def night(number, factor=1.0, **tags):
    return nightly(number, factor, workloads=1, **tags) | {"commit": f"c{number}"}


@pytest.fixture
def upgraded(project):
    """Twelve nights on one kernel, then eight slower ones on the next."""
    return store(
        project, *(night(n) for n in range(12)), *(night(n, 0.9, kernel="6.2") for n in range(12, 20))
    )


def test_a_change_carries_its_tags_and_commits_across_a_kernel_upgrade(api, upgraded):
    history = api.get("history/", SERIES)
    assert [point["run"] for point in history["points"]] == [run.id for run in upgraded]
    (change,) = history["changes"]
    assert (change["run"], change["verdict"]) == (upgraded[12].id, "regression")
    assert change["change_pct"] == pytest.approx(-10, abs=1.5)
    assert (change["changed"], change["commits"]) == ({"kernel": ["6.1", "6.2"]}, ["c11", "c12"])
    assert change["sentence"].endswith("with kernel 6.1 → 6.2 and commit c11 → c12.")


def test_each_stretch_has_its_level_inside_its_noise_band(api, upgraded):
    before, after = api.get("history/", SERIES)["stretches"]
    assert (before["last_run"], after["first_run"]) == (upgraded[11].id, upgraded[12].id)
    assert after["low"] < after["level"] < after["high"] < before["low"]


def test_a_tag_chooses_an_older_line(api, upgraded):
    history = api.get("history/", SERIES | {"tag.kernel": "6.1"})
    assert (len(history["points"]), history["changes"]) == (12, [])


@pytest.mark.parametrize("limit", [1, 7, 8, 20])
def test_pages_hold_each_point_and_each_change_once(api, upgraded, limit):
    page, runs, changes = {"next": api.address("history/", SERIES | {"limit": limit})}, [], []
    while page["next"]:
        page = api.client.get(page["next"]).json()
        runs[:0] = [point["run"] for point in page["points"]]
        changes += [change["run"] for change in page["changes"]]
    assert (runs, changes) == ([run.id for run in upgraded], [upgraded[12].id])


def test_runs_with_equal_times_are_paged_in_their_order_of_arrival(project, api):
    runs = store(project, *(single(0, qps=100) | {"commit": str(n)} for n in range(120)))
    older = api.get("history/", {"limit": 5, "cursor": runs[10].id})
    assert [point["run"] for point in older["points"]] == [run.id for run in runs[5:10]]


def test_a_fact_that_changed_with_a_step_is_named(project, api):
    store(project, *(single(n, time_ns=10) for n in range(8)), **{"host.governor": "powersave"})
    store(project, *(single(n, time_ns=5) for n in range(8, 16)), **{"host.governor": "performance"})
    (change,) = api.get("history/")["changes"]
    assert (change["verdict"], change["facts_changed"]) == (
        "improvement",
        {"governor": ["powersave", "performance"]},
    )


def test_branch_and_excluded_runs_are_left_out_and_notes_are_shown(project, api):
    kept, bad, _ = store(project, night(0), night(1), night(2, kernel="6.2") | {"branch": "try"})
    Run.objects.filter(id=bad.id).update(excluded=True)
    Note.objects.create(run=kept, author="token ci", text="new disks")
    history = api.get("history/", SERIES)
    assert [point["run"] for point in history["points"]] == [kept.id]
    assert history["notes"] == [{"run": kept.id, "author": "token ci", "text": "new disks"}]


def test_the_newest_configuration_is_passed_over_if_it_lacks_the_series(project, api):
    store(project, night(0), single(1, qps=5) | {"tags": {"hardware": "other"}})
    assert api.get("history/", SERIES)["series"]["tags"]["hardware"] == "box"


def test_a_query_for_several_series_or_none_gets_a_warning(api, upgraded):
    several = api.get("history/", {"workload": "workload-0"})
    assert (several["series"]["concurrency"], several["warnings"][0]["code"]) == (256, "several_series")
    none = api.get("history/", SERIES | {"concurrency": 9})
    assert (none["points"], none["warnings"][0]["code"]) == ([], "no_match")


def test_a_cursor_of_another_project_is_refused(api, upgraded):
    (theirs,) = store(ensure_project("other"), night(0))
    assert api.call("GET", "history/", query={"cursor": theirs.id}).status_code == 400


def test_nothing_lies_before_the_first_run(api, upgraded):
    history = api.get("history/", SERIES | {"cursor": upgraded[0].id})
    assert (history["points"], history["stretches"], history["next"]) == ([], [], None)
