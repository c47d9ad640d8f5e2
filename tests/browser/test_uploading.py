"""Getting results in from the browser."""

import json
import re
from datetime import timedelta

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from tests.samples import nightly

DROP = """text => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], "results.csv"));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""
KERNELS = """Read-only QPS by kernel

Threads,4.4.0-104,4.4.0-109,Slowdown
1,1000,930,7.0%
8,7600,6900,9.2%
64,23000,20500,10.9%
"""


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


def test_an_ambiguous_number_is_guessed_and_marked(upload):
    upload.evaluate(DROP, "workload;qps\nread;1,234\n")
    expect(upload.locator("#upload-preview tbody")).to_contain_text("1.234")
    expect(upload.get_by_label("Numbers")).to_have_class("suggested")
    upload.get_by_label("Numbers").select_option("point")
    expect(upload.locator("#upload-preview tbody")).to_contain_text("1,234")


def test_an_ambiguous_date_marks_the_menu_that_settles_it(upload):
    upload.evaluate(DROP, "date,qps\n03/04/2018,5\n")
    expect(upload.get_by_role("alert")).to_contain_text("03/04/2018")
    expect(upload.get_by_label("Dates")).to_have_attribute("aria-invalid", "true")
    upload.get_by_label("Dates").select_option("dmy")
    expect(upload.locator("#upload-preview")).to_contain_text("2018-04-03")


def test_a_kernel_sheet_goes_from_drop_to_chart_with_one_confirmation(upload, project, check_page):
    upload.evaluate(DROP, KERNELS)
    expect(upload.locator("#upload-preview")).to_contain_text("kernel 4.4.0-104 counts as the older")
    expect(upload.get_by_label("What Slowdown holds")).to_have_value("ignore")
    expect(upload.locator("#upload-script")).to_contain_text("-F file=@results.csv")
    expect(upload.locator("#upload-script")).to_contain_text("-F metric=qps -F columns=kernel")
    check_page()
    upload.get_by_role("button", name="Store 2 runs").click()
    expect(upload).to_have_url(re.compile("/explore/"))
    expect(upload.locator("canvas").first).to_be_visible()
    expect(upload.get_by_role("main")).to_contain_text("4.4.0-109")
    assert [(run.configuration.tags, run.measurements.count()) for run in project.runs.order_by("id")] == [
        ({"kernel": "4.4.0-104"}, 3),
        ({"kernel": "4.4.0-109"}, 3),
    ]


def test_a_kept_sheet_is_read_as_last_time_and_stores_only_what_is_new(upload, project):
    address = upload.url
    upload.evaluate(DROP, KERNELS)
    upload.get_by_label("Metric of the results").fill("tps")
    upload.get_by_label("Workload", exact=True).fill("read only")
    upload.get_by_role("button", name="Reverse").click()
    expect(upload.locator("#upload-preview")).to_contain_text("kernel 4.4.0-109 counts as the older")
    upload.get_by_role("button", name="Store 2 runs").click()
    upload.wait_for_url(re.compile("/explore/"))
    project.runs.update(started_at=timezone.now() - timedelta(days=1))

    upload.goto(address)
    expect(upload.locator("#known-workloads option")).to_have_attribute("value", "read only")
    upload.evaluate(
        DROP, re.sub(r"(,Slowdown)|(,[\d.]+%)", lambda m: (",4.4.0-112" if m[1] else ",9000") + m[0], KERNELS)
    )
    expect(upload.get_by_text("Read as last time")).to_be_visible()
    expect(upload.get_by_label("Workload", exact=True)).to_have_value("read only")
    upload.get_by_role("button", name="Store 1 new run").click()
    upload.wait_for_url(re.compile("/explore/"))
    assert (project.runs.count(), project.metrics.get().name) == (3, "tps")


def test_the_menus_read_a_table_that_has_no_header(upload, project):
    upload.evaluate(DROP, "scan,4,71.5\nscan,16,80.5\n")
    upload.get_by_label("What column 2 holds").select_option("tag")
    upload.get_by_label("Name of the tag in column 2").fill("pool")
    expect(upload.locator("#upload-preview")).to_contain_text("pool 16")
    expect(upload.get_by_label("Name of the tag in column 2")).to_be_focused()
    upload.get_by_label("Name of the metric in column 3").fill("score")
    upload.get_by_label("Unit of column 3").fill("points")
    upload.get_by_label("Direction of column 3").select_option("higher")
    upload.get_by_role("button", name="Store 2 runs").click()
    upload.wait_for_url(re.compile("/explore/"))
    assert project.metrics.values_list("name", "unit", "better").get() == ("score", "points", "higher")


@pytest.mark.parametrize(
    ("arrives", "words"), [(True, "Stored. Only"), (False, "does not have these results")]
)
def test_a_lost_answer_says_what_became_of_the_upload(upload, project, api, console_errors, arrives, words):
    def lose(route):
        if arrives:
            api.upload(table)
        route.abort()

    table = "workload,qps\nread,1200\n"
    upload.route("**/runs/", lose)
    upload.evaluate(DROP, table)
    upload.get_by_role("button", name="Store 1 run").click()
    expect(upload.get_by_role("main")).to_contain_text(words)
    expect(upload.locator("#upload-store")).to_be_enabled(enabled=not arrives)
    assert project.runs.count() == arrives
    console_errors.clear()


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


def test_a_file_that_was_stored_before_says_so(upload, project, api):
    api.upload(table := "workload,commit,qps\nread,release-2018-01-12,1200\n")
    upload.evaluate(DROP, table)
    expect(upload.get_by_role("button", name="Nothing new to store")).to_be_disabled()
    expect(upload.locator("#upload-preview")).to_contain_text("release-2018-01-12")
    upload.get_by_role("link", name="Open that run").click()
    expect(upload).to_have_url(re.compile(f"/runs/{project.runs.get().id}/$"))
