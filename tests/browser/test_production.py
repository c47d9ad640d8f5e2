"""The main flows against `benchsite serve` on PostgreSQL, with Redis and a Celery worker doing the judging."""

import json
import re

import pytest
from playwright.sync_api import expect
from standardwebhooks import Webhook

from tests.browser.chromium import watched
from tests.receivers import Receiver
from tests.samples import nightly
from tests.stack.services import wait_for
from tests.stack.site import Client, production_site


@pytest.fixture
def site():
    with production_site(BENCHSITE_ALLOW_PRIVATE_TARGETS="1") as site:
        yield site


@pytest.fixture
def page(browser, site, console_errors):
    with browser.new_context(base_url=site.server.url) as context:
        yield watched(context.new_page(), console_errors)


def test_from_the_first_link_to_a_triaged_alert(site, page, press, fill):
    main = page.get_by_role("main")
    page.goto(re.search(r"http\S+/sign-in/once/\S+", site.server.output())[0])
    page.goto("/projects/new/")
    fill("Name", "mysql")
    press("Create project")
    expect(main).to_contain_text("mysql has no runs yet")

    page.goto("/p/mysql/settings/tokens/")
    fill("Name", "nightly")
    press("Create token")
    runner = Client(site.server, "mysql", page.locator(".snippet pre").first.inner_text())

    with Receiver() as receiver:
        page.goto("/p/mysql/settings/channels/new/webhook/")
        fill("URL", receiver.url)
        press("Add channel")
        secret = page.locator(".snippet pre").inner_text()
        press("Send a test")
        expect(page.get_by_text("Sent", exact=True)).to_be_visible()

        page.goto("/p/mysql/upload/")
        history = json.dumps({"runs": [nightly(night, workloads=1) for night in range(6)]}).encode()
        page.locator("[type=file]").first.set_input_files(
            {"name": "runs.json", "mimeType": "text/plain", "buffer": history}
        )
        press("Store 6 runs")
        expect(page).to_have_url("/p/mysql/")
        (slow,) = runner.call("POST", "runs/", nightly(6, 0.7, workloads=1, kernel="6.2")).json()["runs"]
        page.goto(slow["url"])
        expect(main.locator(".verdict.regression").first).to_be_visible()
        told = wait_for(lambda: receiver.requests[1:], "the alert")[0]

    page.goto(Webhook(secret).verify(told.body, dict(told.headers))["data"]["url"])
    expect(page.get_by_role("region", name="What happened")).to_contain_text("6.2")
    fill("Note", "The price of the new kernel")
    press("Accept")
    expect(main).to_contain_text("Accepted by admin")

    for tab in ("Explore", "History"):
        page.get_by_role("navigation", name="Project").get_by_role("link", name=tab).click()
        expect(main.locator("canvas").first).to_be_visible()
    page.goto(f"/p/mysql/compare/?baseline.run={slow['id'] - 1}&candidate.run={slow['id']}")
    expect(main).to_contain_text("regressed")

    page.goto(slow["url"])
    press("Exclude")
    expect(page.get_by_role("button", name="Include again")).to_be_visible()
    site.settle()
    assert runner.get(f"runs/{slow['id']}/")["excluded"]
    assert "Traceback" not in site.server.output() + site.workers[0].output()
