"""From a study's runs to its report."""

import re

import pytest
from playwright.sync_api import expect

from apps.results.ingest import ingest
from benchsite.demo.studies import study_file
from tests.samples import nightly, store


@pytest.fixture
def allocators(page, sign_in, project):
    """A study that was begun, and given its runs, in the browser."""
    sign_in()
    page.goto("/p/mysql/studies/")
    page.get_by_label("The new study's name").fill("ticket-7")
    page.get_by_role("button", name="New study").click()
    page.get_by_role("navigation", name="Study").get_by_role("link", name="Upload").click()
    table = {"name": "a.csv", "mimeType": "text/csv", "buffer": study_file("mariadb-allocators").data}
    page.locator("input[name=file]").set_input_files(table)
    page.get_by_role("button", name="Store").click()
    expect(page.get_by_text("4 runs of 4 configurations")).to_be_visible()


def test_a_chart_goes_from_the_explorer_into_a_report_that_needs_no_server(
    page, allocators, check_page, tmp_path
):
    page.goto("/p/mysql/studies/")
    check_page()
    page.get_by_role("link", name="ticket-7").click()
    page.get_by_role("navigation", name="Study").get_by_role("link", name="Explore").click()
    page.locator("figure", has_text="oltp_read_write").get_by_role("button", name="Add to study").click()
    expect(page.locator("figure[data-state=drawn]")).to_have_text([re.compile("oltp_read_write")])
    check_page()

    page.get_by_role("link", name="Edit", exact=True).click()
    page.get_by_label("Title").fill("Allocators")
    text = page.get_by_label("Text", exact=True)
    text.fill(
        f"glibc **loses** <b>28%</b>.\n\n| a |\n|--:|\n| 1 |\n\n{text.input_value()}\nmatrix/?study=ticket-7"
    )
    page.get_by_role("button", name="Preview").click()
    expect(page.locator(".prose strong")).to_have_text("loses")
    check_page()
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Allocators")

    with page.expect_download() as download:
        page.get_by_role("link", name="HTML report").click()
    download.value.save_as(report := tmp_path / download.value.suggested_filename)
    requests = []
    page.on("request", lambda request: request.url.startswith("data:") or requests.append(request.url))
    page.goto(report.as_uri())
    expect(page.get_by_text("glibc loses <b>28%</b>.")).to_be_visible()
    expect(page.get_by_role("img", name="oltp_read_write").get_by_text("tcmalloc").first).to_be_visible()
    expect(page.get_by_role("cell", name="▼0.72")).to_be_visible()
    check_page()
    assert requests == [report.as_uri()]


def test_a_chart_of_the_history_asks_which_study_it_is_for(page, sign_in, project, check_page):
    store(project, *(nightly(night, workloads=1) for night in range(5)))
    sign_in()
    page.goto("/p/mysql/history/")
    page.get_by_role("button", name="Add to study").click()
    check_page()
    page.get_by_label("Name a new study").fill("nightly notes")
    page.get_by_role("button", name="Add", exact=True).click()
    expect(page.get_by_role("heading", level=1)).to_have_text("nightly notes")
    expect(page.locator("figure[data-state=drawn]")).to_contain_text("workload-0")


def test_the_matrix_shows_where_a_release_lost_and_leads_to_its_comparison(
    page, sign_in, project, check_page
):
    ingest(project, [study_file("mysql-releases")], {"study": "releases"})
    sign_in()
    page.goto("/p/mysql/matrix/?study=releases")
    row = page.get_by_role("row", name="random-points_range=1000")
    expect(row).to_contain_text("−57.4% at 8.0.28")
    expect(row.locator(".fell", has_text="▼0.34")).to_be_visible()
    check_page()

    page.get_by_role("link", name="Make MySQL 8.0.28 the baseline").click()
    expect(row).to_contain_text("▲2.35")
    with page.expect_navigation():
        page.get_by_label("Your own groups").fill("writes: insert*, delete*")
        page.keyboard.press("Enter")
    expect(page.get_by_role("rowheader", name="writes geometric mean of 2")).to_be_visible()
    row.get_by_role("link", name="2.35").first.click()
    expect(page.get_by_role("region", name="Verdict")).to_contain_text("Improvement")
    page.locator(".heat a").first.click()
    expect(page.locator("figure[data-state=drawn]")).to_contain_text("random-points_range=1000")


def test_ticked_runs_are_corrected_and_moved_and_their_study_is_deleted(page, sign_in, project, check_page):
    runs = store(project, *(nightly(night, workloads=1) for night in range(3)))
    runs[2].notes.create(author="ana", text="Rebooted")
    sign_in()
    page.goto("/p/mysql/runs/")
    page.get_by_label("Select all these runs").check()
    page.get_by_label(f"Select run {runs[0].id}").uncheck()
    page.get_by_role("button", name="Change or delete").click()
    page.get_by_label("New kernel").fill("6.2")
    page.get_by_label("New study").fill("reboot")
    check_page()
    page.get_by_role("button", name="Change 2 runs").click()
    expect(page.get_by_role("row", name="reboot").filter(has_text="6.2")).to_have_count(2)

    page.goto("/p/mysql/studies/reboot/edit/")
    page.get_by_role("link", name="Delete the study").click()
    check_page()
    page.get_by_label("Move them into the history").check()
    page.get_by_role("button", name="Delete the study").click()
    expect(page.get_by_text("No studies yet")).to_be_visible()
    page.goto(runs[2].get_absolute_url())
    expect(page.get_by_text("Rebooted")).to_be_visible()
