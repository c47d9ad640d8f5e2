"""Finding what got slower, and acting on it."""

import re

import pytest
from playwright.sync_api import expect

from tests.samples import nightly, store, study

MARKUP = "<img src=x onerror=alert(1)>"
LONG = "w" * 200


@pytest.fixture
def mariadb(page, sign_in, api, project):
    study(project, "mariadb-allocators")
    api.settle()
    sign_in()


def test_the_worst_loss_and_its_cause_are_two_clicks_from_the_front_page(page, mariadb, check_page):
    page.goto("/")
    check_page()
    page.get_by_role("link", name="mysql").click()
    alert = page.get_by_role("region", name="Open alerts").get_by_role("listitem").filter(has_text="glibc")
    expect(alert).to_contain_text("kernel 4.4.0-104 → 4.4.0-109")
    check_page()
    alert.get_by_role("link").click()
    happened = page.get_by_role("region", name="What happened")
    expect(happened).to_contain_text(re.compile(r"−27\.[67]%\s*oltp_read_write \w+ at concurrency 256"))
    check_page()
    page.get_by_role("button", name="Copy as Markdown").first.click()
    assert "oltp" in page.evaluate("navigator.clipboard.readText()")


def test_two_ticked_configurations_open_their_comparison(page, mariadb):
    page.goto("/p/mysql/")
    compare = page.get_by_role("button", name="Compare two configurations")
    first, second = page.get_by_role("checkbox", name=re.compile("glibc")).all()
    first.check()
    expect(compare).to_be_disabled()
    second.check()
    compare.click()
    expect(page).to_have_url(
        re.compile(r"compare/\?baseline\.kernel=4\.4\.0-104&.*candidate\.kernel=4\.4\.0-109")
    )
    expect(page.get_by_role("main")).to_contain_text("regressed")


def test_any_two_runs_are_two_steps_from_their_comparison(page, mariadb, project):
    first, *_, last = project.runs.order_by("id")
    page.goto("/p/mysql/runs/")
    page.get_by_role("link", name=f"Compare run {last.id} with another").click()
    page.get_by_label("Baseline", exact=True).select_option(f"baseline.run={first.id}")
    expect(page.get_by_role("main")).to_contain_text("glibc → tcmalloc")


def test_runs_are_searched_and_filtered_from_the_keyboard_and_back_works(page, mariadb, check_page):
    page.goto("/p/mysql/runs/")
    check_page()
    page.keyboard.press("Tab")
    expect(page.get_by_role("link", name="Skip to the content")).to_be_focused()
    page.keyboard.press("/")
    page.keyboard.type("glibc")
    page.keyboard.press("Tab")
    page.keyboard.type("Reg")
    page.get_by_role("button", name="Filter").press("Enter")
    rows = page.locator("tbody tr")
    expect(rows).to_have_count(1)
    expect(page).to_have_url(re.compile("verdict=regression"))
    page.go_back()
    expect(rows).to_have_count(4)


def test_alerts_are_accepted_in_bulk_and_one_is_reopened(page, mariadb, check_page):
    page.goto("/p/mysql/alerts/")
    page.get_by_label("Select all on this page").check()
    check_page()
    page.get_by_label("Note").fill("The price of the Meltdown fix")
    page.get_by_role("button", name="Accept").click()
    expect(page.get_by_role("main")).to_contain_text("Nothing needs your attention")
    page.get_by_role("link", name="Accepted").click()
    page.locator(".alert-list a").first.click()
    page.get_by_role("button", name="Reopen").click()
    expect(page.get_by_role("complementary")).to_contain_text(
        re.compile("Accepted by admin.*Meltdown.*Reopened by admin", re.S)
    )


def test_a_pending_run_shows_its_verdict_once_judged(page, sign_in, api, project):
    api.post(*map(nightly, range(6)))
    (run,) = store(project, nightly(6, 0.7))
    sign_in()
    with page.expect_response("**/pending/"):
        page.goto(run.get_absolute_url())
    expect(page.get_by_role("main")).to_contain_text("being judged")
    api.settle()
    expect(page.get_by_role("region", name="Verdict")).to_contain_text("regressed")


def test_a_run_is_deleted_only_after_a_yes(page, sign_in, api, project):
    (run,) = api.post(nightly(0))
    sign_in()
    page.goto(f"/p/mysql/runs/{run['id']}/")
    page.get_by_role("button", name="Delete").click()
    assert project.runs.exists()
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Delete").click()
    expect(page.get_by_role("main")).to_contain_text("No runs yet")


def test_hostile_text_stays_text_and_breaks_no_layout(page, sign_in, api, project, check_page):
    def run(night, factor, **tags):
        made = nightly(night, factor, 1, hardware=LONG, allocator="=1+1", **{LONG: MARKUP}, **tags)
        return made | {
            "commit": f"{night}{MARKUP}",
            "results": [each | {"workload": LONG} for each in made["results"]],
        }

    api.post(*(run(night, 1) for night in range(6)), run(6, 0.7, kernel=MARKUP), run(7, 1) | {"branch": LONG})
    alert = project.alerts.get()
    alert.run.notes.create(author=LONG, text=MARKUP + LONG)
    project.description = MARKUP + LONG
    project.save()
    sign_in()
    lists = ("/", "/p/mysql/", "/p/mysql/runs/", "/p/mysql/alerts/")
    run_page = alert.run.get_absolute_url()
    for address in (*lists, alert.get_absolute_url(), run_page, f"{run_page}log/"):
        page.goto(address)
        expect(page.get_by_role("main")).to_contain_text(MARKUP)
        expect(page.locator("main img")).to_have_count(0)
        check_page()


def test_the_chosen_theme_outlasts_the_page(page):
    def background():
        return page.evaluate("getComputedStyle(document.body).backgroundColor")

    page.goto("/")
    light = background()
    page.get_by_role("button", name="Switch between light and dark").click()
    dark = background()
    page.reload()
    assert light != dark == background()
