"""Getting results in from the browser."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.samples import nightly

DROP = """text => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], "results.csv"));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""


@pytest.fixture
def upload(page, sign_in, project):
    sign_in()
    page.goto("/p/mysql/upload/")
    return page


def test_an_empty_project_offers_the_curl_line(page, sign_in, project, live_server, check_page):
    sign_in()
    page.goto("/p/mysql/")
    check_page()
    page.get_by_role("button", name="Copy the curl command").click()
    assert f"{live_server.url}/api/v1/projects/mysql/runs/" in page.evaluate("navigator.clipboard.readText()")


def test_a_dropped_file_is_previewed_and_then_stored_with_its_tags(upload, project, check_page):
    upload.get_by_label("Kernel").fill("6.1")
    upload.get_by_label("Other tags").fill("build = <b>O=2</b>")
    upload.evaluate(DROP, "workload,threads,qps\nread,1,1200\nread,8,7333±30\n")
    preview = upload.locator("#upload-preview")
    expect(preview).to_contain_text("7,333 ± 30")
    expect(preview).to_contain_text("build <b>O=2</b>")
    assert not project.runs.exists()
    check_page()
    upload.get_by_role("button", name="Store 1 run").click()
    expect(upload).to_have_url(re.compile(r"/runs/\d+/$"))
    assert project.configurations.get().tags == {"kernel": "6.1", "build": "<b>O=2</b>"}


def test_an_ambiguous_number_opens_the_field_that_settles_it(upload, console_errors):
    upload.evaluate(DROP, "workload;qps\nread;1,234\n")
    expect(upload.get_by_role("alert")).to_contain_text("decimal=comma")
    assert "400" in console_errors.pop()
    upload.get_by_label("Decimal mark").select_option("comma")
    expect(upload.locator("#upload-preview tbody")).to_contain_text("1.234")


def test_a_tag_without_a_value_is_refused(upload):
    upload.get_by_label("Other tags").fill("nvme")
    upload.evaluate(DROP, "workload,qps\nread,1\n")
    expect(upload.get_by_role("alert")).to_contain_text('write "nvme" as name=value')


def test_several_runs_lead_to_the_overview_which_shows_their_alert(upload, api):
    runs = json.dumps({"runs": [*map(nightly, range(6)), nightly(6, 0.7)]})
    upload.locator("[type=file]").set_input_files(
        {"name": "runs.json", "mimeType": "text/plain", "buffer": runs.encode()}
    )
    upload.get_by_role("button", name="Store 7 runs").click()
    expect(upload.get_by_role("main")).to_contain_text("Judging 7 runs")
    api.settle()
    expect(upload.get_by_role("region", name="Open alerts")).to_be_visible()


def test_a_file_that_was_stored_before_says_so(upload, project):
    address = upload.url

    def store():
        upload.goto(address)
        upload.evaluate(DROP, "workload,qps\nread,1200\n")
        upload.get_by_role("button", name="Store 1 run").click()

    store()
    upload.wait_for_url(re.compile(r"/runs/\d+/$"))
    store()
    expect(upload.locator("#upload-preview")).to_contain_text("uploaded before")
    upload.get_by_role("link", name="Open that run").click()
    expect(upload).to_have_url(re.compile(f"/runs/{project.runs.get().id}/$"))
