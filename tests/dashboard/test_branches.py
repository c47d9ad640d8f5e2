from tests.samples import day, nightly, store


def badge(admin):
    return admin.get("/p/mysql/badge.svg").context["status"].text


def nights(numbers, **keys):
    return [nightly(n, workloads=1) | keys for n in numbers]


def test_the_overview_offers_to_track_a_branch_that_keeps_reporting(admin, project):
    store(project, *nights(range(12)), *nights(range(12), branch="10.11", base_commit="abc"))
    store(
        project,
        *nights([0, 1, 1.1, 4, 9, 9.5, 11], branch="fix", base_commit="abc"),
        *nights([11], branch="try"),
    )
    assert admin.get("/p/mysql/").context["unwatched"] == ["10.11"]
    assert badge(admin) == "a branch is not watched"
    page = admin.post("/p/mysql/settings/track/", {"branch": "10.11"}, follow=True)
    assert (page.context["unwatched"], badge(admin)) == ([], "no regressions")
    assert admin.get("/p/mysql/settings/").context["form"].initial["tracked_branches"] == ["10.11"]


def test_a_branch_that_has_stopped_is_not_offered(admin, project):
    store(project, *nights(range(6), branch="old"), *nights([20]))
    assert admin.get("/p/mysql/").context["unwatched"] == []


def test_nothing_says_that_all_is_well_while_no_run_can_raise_an_alert(admin, project):
    store(project, *nights([0, 1], branch="trunk"))
    store(project, *nights([2]), study="tuning")
    assert badge(admin) == "not watched"
    assert "No open alerts" not in admin.get("/p/mysql/").text
    store(project, *nights([3]))
    assert badge(admin) == "no regressions"
    project.metrics.update(alerts=False)
    assert badge(admin) == "not watched"


def test_a_runs_page_shows_its_commits_date_and_its_base(admin, project):
    keys = {"branch": "fix", "committed_at": day(1), "base_commit": "abcdef1", "base_branch": "10.11"}
    (run,) = store(project, *nights([2], **keys))
    page = admin.get(run.get_absolute_url()).text
    assert all(words in page for words in ("<dt>Committed</dt>", ">abcdef1<", "<dt>Target</dt><dd>10.11"))


def test_an_alert_shows_its_branch(admin, api):
    api.call("PATCH", "", {"tracked_branches": ["10.*"]})
    api.post(*nights(range(6), branch="10.11"), nightly(6, 0.7, workloads=1) | {"branch": "10.11"})
    for address in ("/p/mysql/alerts/", api.get("alerts/")["results"][0]["url"]):
        assert "Branch 10.11" in admin.get(address).text
