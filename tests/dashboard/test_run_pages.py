from urllib.parse import parse_qsl, urlsplit

import pytest

from apps.analysis.pins import pins_of
from tests.samples import nightly, single, store


def listed(client, query):
    return [run.id for run in client.get(f"/p/mysql/runs/?{query}", follow=True).context["runs"]]


def act(client, run, action, **fields):
    return client.post(f"{run.get_absolute_url()}{action}/", fields, follow=True)


def test_runs_are_found_by_tag_commit_branch_and_number(admin, project):
    first, second, third = store(
        project,
        nightly(0, allocator="tcmalloc") | {"commit": "fabcdef"},
        nightly(1, allocator="glibc") | {"branch": "release-x"},
        nightly(2, allocator="glibc", kernel="next"),
    )
    assert listed(admin, "q=TCMAL") == listed(admin, "q=fabc") == [first.id]
    assert listed(admin, "q=release") == [second.id]
    assert listed(admin, "q=glibc+kernel%3Dnext") == listed(admin, f"q=next+%23{third.id}") == [third.id]
    assert listed(admin, "q=%25") == listed(admin, "q=" + "9" * 30) == []


def test_filters_narrow_the_list_and_any_does_not(admin, slow_run):
    assert (
        listed(admin, "pick=verdict%3Dregression&pick=") == listed(admin, "tag.kernel=6.2") == [slow_run.id]
    )


def test_older_runs_are_a_page_further(admin, project):
    runs = store(project, *(single(night, qps=night) for night in range(60)))
    cursor = admin.get("/p/mysql/runs/").context["cursor"]
    assert listed(admin, f"cursor={cursor}") == [run.id for run in reversed(runs[:10])]


def test_a_run_says_what_got_slower_and_why(admin, alert):
    text = admin.get(alert.run.get_absolute_url()).text
    assert "all 4 workloads regressed" in text
    assert "6.1 → 6.2" in text
    assert alert.get_absolute_url() in text


def test_a_run_with_many_metrics_shows_them_all(admin, project):
    (run,) = store(project, single(0, **{f"step{number}_ms": number for number in range(20)}))
    tables = admin.get(run.get_absolute_url()).context["tables"]
    assert sorted(cell.value for table in tables for cell in table.rows[0][1]) == list(range(20))


def test_a_fact_named_like_a_method_is_shown(admin, project):
    (run,) = store(project, single(0, qps=1))
    project.runs.update(facts={"items": "seven"})
    assert "<dt>items</dt><dd>seven</dd>" in admin.get(run.get_absolute_url()).text


@pytest.mark.parametrize(
    ("repository", "link"),
    [
        ("https://git.example/db.git", 'href="https://git.example/db/commit/a%2Fb"'),
        ("javascript:x", '<span class="mono'),
    ],
)
def test_a_commit_links_only_to_a_web_repository(admin, project, repository, link):
    project.repository_url = repository
    project.save()
    (run,) = store(project, single(0, qps=1) | {"commit": "a/b"})
    assert link in admin.get(run.get_absolute_url()).text


def test_excluding_a_run_withdraws_its_alert_and_can_be_undone(admin, api, alert):
    act(admin, alert.run, "exclude")
    api.settle()
    alert.refresh_from_db()
    assert (alert.state, alert.run.excluded) == ("withdrawn", True)
    assert "cannot be a baseline" in act(admin, alert.run, "pin").text
    assert not act(admin, alert.run, "include").context["run"].excluded


def test_a_run_is_pinned_and_unpinned(admin, project, slow_run):
    assert act(admin, slow_run, "pin").context["pin"].author == "admin"
    act(admin, slow_run, "unpin")
    assert not pins_of(project)


def test_a_note_is_added_and_removed(admin, slow_run):
    assert "the note is empty" in act(admin, slow_run, "add-note", text=" ").text
    (note,) = act(admin, slow_run, "add-note", text="New BIOS\r\nand fans").context["notes"]
    assert (note.author, note.text) == ("admin", "New BIOS\nand fans")
    assert not act(admin, slow_run, "remove-note", note=note.id).context["notes"]


def test_an_admin_deletes_a_run(admin, slow_run):
    assert "was deleted" in act(admin, slow_run, "delete").text
    assert admin.get(slow_run.get_absolute_url()).status_code == 404


def test_the_raw_log_is_shown_while_it_is_kept(admin, api, project):
    address = api.upload("workload,qps\n<b>,5\n").json()["runs"][0]["url"] + "log/"
    assert "workload,qps\n&lt;b&gt;,5" in admin.get(address).text
    project.uploads.update(content=None)
    assert "no longer kept" in admin.get(address).text


def test_of_two_ticked_the_earlier_is_the_baseline(admin, project):
    late, early = store(project, nightly(5, allocator="jemalloc"), nightly(1))

    def comparison(name, *ids):
        address = admin.get("/p/mysql/compare/ticked/", {name: ids}).url
        return dict(parse_qsl(urlsplit(address).query, keep_blank_values=True))

    assert comparison("run", late.id, early.id) == {
        "baseline.run": str(early.id),
        "candidate.run": str(late.id),
    }
    assert comparison("configuration", late.configuration_id, early.configuration_id) == {
        "baseline.allocator": "",
        "candidate.allocator": "jemalloc",
    }


def test_a_run_that_is_being_watched_is_shown_so_wherever_its_verdict_is(admin, api):
    for night, factor in enumerate([1] * 10 + [0.7, 1, 1, 0.9]):
        (run,) = api.post(nightly(night, factor))
    badges = {"": 2, "runs/": 1, f"runs/{run['id']}/": 1, f"runs/{run['id'] - 1}/": 0}
    assert {page: admin.get(f"/p/mysql/{page}").text.count(">Being watched<") for page in badges} == badges


def test_a_sweep_with_two_baselines_is_said_to_have_each_at_some_points(project, admin, api):
    api.post(*(nightly(night, workloads=1) for night in range(4)))
    first, second, _, run = project.runs.order_by("id")
    for kind, baseline in ("frozen", first), ("line", second):
        run.sweep_baselines.create(kind=kind, baseline_run=baseline, sweeps=[["workload-0", "qps"]])
    warnings = admin.get(run.get_absolute_url()).context["warnings"]
    said = [one.message.partition(" against ")[0] for one in warnings if one.code == "own_baseline"]
    assert said == ["Some points of workload-0 qps are judged"] * 2
