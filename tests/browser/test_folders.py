"""Dropping an archive on the upload page, and a run's attachments."""

import re

from playwright.sync_api import expect

from tests.folders import PATTERN, tarred, ticket
from tests.samples import nightly, store

DROP = """bytes => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([new Uint8Array(bytes)], "ticket.tar.gz"));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""
FLAME_GRAPH = b"""<svg xmlns="http://www.w3.org/2000/svg"><text y="20"/>
<script>document.querySelector("text").textContent = "origin " + self.origin</script></svg>"""


def test_a_dropped_archive_gets_a_pattern_that_can_be_changed_and_becomes_a_study(
    page, sign_in, project, fill, press, check_page
):
    sign_in()
    page.goto("/p/mysql/upload/")
    page.evaluate(DROP, list(tarred(ticket() | {"ticket/README": b"notes"})))
    expect(page.get_by_label("Pattern")).to_have_value(PATTERN)
    expect(page.locator("#upload-folder")).to_contain_text("8 of 9 files match")
    expect(page.locator("#upload-preview")).to_contain_text("database mysql-5.7.9")
    check_page()
    fill("Pattern", "*/{version}/*")
    expect(page.get_by_role("alert")).to_contain_text("{tag.version}")
    fill("Pattern", "*/mysql-{tag.version}/sysbench.{workload}.*.log")
    fill("Study", "ticket-7")
    expect(page.locator("#upload-script")).to_contain_text("study=ticket-7")
    press("Store 2 runs")
    expect(page).to_have_url(re.compile("/studies/ticket-7/$"))
    tags = project.runs.order_by("id").values_list("configuration__tags", flat=True)
    assert list(tags) == [{"version": "5.7.9"}, {"version": "5.7.10"}]


def test_a_flame_graph_is_attached_opened_apart_from_the_site_and_removed(
    page, sign_in, project, press, check_page
):
    (run,) = store(project, nightly(0, workloads=1))
    project.runs.update(verdict="no_baseline")
    sign_in()
    page.goto(run.get_absolute_url())
    file = {"name": "flame.svg", "mimeType": "image/svg+xml", "buffer": FLAME_GRAPH}
    page.get_by_label("Files to attach").set_input_files(file)
    press("Attach")
    expect(page.get_by_role("link", name="flame.svg")).to_be_visible()
    check_page()
    page.get_by_role("link", name="flame.svg").click()
    expect(page.locator("text")).to_have_text("origin null")
    page.go_back()
    press("Remove flame.svg")
    expect(page.get_by_text("The attachment was removed.")).to_be_visible()
    assert not run.attachments.exists()
