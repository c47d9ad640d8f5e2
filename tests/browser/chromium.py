"""How the tests and the benchmarks start Chromium: with no GPU, and no traffic of its own."""

from playwright.sync_api import Page

CHROMIUM_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


def watched(page: Page, errors: list[str]) -> Page:
    """Adds the errors that the page logs or throws to `errors`."""
    page.on("console", lambda message: errors.append(message.text) if message.type == "error" else None)
    page.on("pageerror", lambda error: errors.append(str(error)))
    return page
