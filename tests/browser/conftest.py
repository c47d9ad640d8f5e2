"""Chromium on a live server. `page.goto` takes a path, and an error in the console fails the test."""

import os
import shutil
from pathlib import Path

import pytest
from django.conf import settings
from django.contrib.auth.models import User
from django.test import Client
from playwright.sync_api import expect

from tests.browser.chromium import CHROMIUM_FLAGS, watched

AXE = Path(__file__).parents[2] / "frontend/node_modules/axe-core/axe.min.js"
CHROMIUM_NAMES = ("chromium", "chromium-browser", "google-chrome")
PHONE = {"width": 375, "height": 740}
# Long enough for a busy machine; a test that passes never waits it out.
PATIENCE_MS = 20_000

expect.set_options(timeout=PATIENCE_MS)
# Playwright keeps an event loop in the tests' thread, which Django would take for async code.
os.environ.setdefault("DJANGO_ALLOW_ASYNC_UNSAFE", "1")


def pytest_itemcollected(item):
    item.add_marker(pytest.mark.browser)


@pytest.fixture(scope="session")
def browser_type_launch_args(browser_type_launch_args):
    found = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, CHROMIUM_NAMES)), None)
    if not found:
        pytest.fail("Install Chromium, or set CHROMIUM to its path.")
    return browser_type_launch_args | {"executable_path": found, "args": CHROMIUM_FLAGS}


@pytest.fixture(scope="session")
def browser_context_args(browser_context_args, live_server):
    return browser_context_args | {
        "base_url": live_server.url,
        "viewport": {"width": 1360, "height": 900},
        "permissions": ["clipboard-read", "clipboard-write"],
    }


@pytest.fixture
def console_errors():
    """What the page logged as errors, CSP violations among them. A test that expects some clears the list."""
    errors = []
    yield errors
    assert errors == []


@pytest.fixture
def page(transactional_db, console_errors, page):
    return watched(page, console_errors)


@pytest.fixture
def sign_in(page, live_server):
    """`sign_in(user)`, or `sign_in()` as a site admin."""

    def sign_in(user=None):
        client = Client()
        client.force_login(user or User.objects.create_superuser("admin"))
        name = settings.SESSION_COOKIE_NAME
        page.context.add_cookies(
            [{"name": name, "value": client.cookies[name].value, "url": live_server.url}]
        )

    return sign_in


@pytest.fixture
def press(page):
    page.on("dialog", lambda dialog: dialog.accept())
    return lambda name: page.get_by_role("button", name=name, exact=True).click()


@pytest.fixture
def fill(page):
    return lambda label, text: page.get_by_label(label, exact=True).fill(text)


@pytest.fixture
def check_page(page):
    """Asserts that the open page has no serious axe finding in either theme, and fits a phone."""

    def check_page():
        page.evaluate(AXE.read_text())
        assert serious_findings(page, "light", {}) == []
        assert serious_findings(page, "dark", {"runOnly": ["color-contrast", "link-in-text-block"]}) == []
        page.emulate_media(color_scheme="light")
        wide = page.viewport_size
        page.set_viewport_size(PHONE)
        # Charts shrink a frame after their box does.
        page.wait_for_function(
            "() => document.documentElement.scrollWidth <= innerWidth", timeout=PATIENCE_MS
        )
        page.set_viewport_size(wide)

    return check_page


def serious_findings(page, theme, options):
    page.emulate_media(color_scheme=theme)
    found = page.evaluate("options => axe.run({ resultTypes: ['violations'], ...options })", options)
    return [
        f"{page.url} ({theme}): {rule['id']}: {node['html'][:200]}: {node['failureSummary']}"
        for rule in found["violations"]
        if rule["impact"] in ("serious", "critical")
        for node in rule["nodes"][:3]
    ]
