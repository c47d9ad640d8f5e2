"""Every link and picture in the manual leads to a file, and to a heading in it."""

import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), *ROOT.glob("tests/**/README.md")])


def blocks(page):
    return MarkdownIt().enable("table").parse(page.read_text())


def addresses(page):
    spans = (span for block in blocks(page) for span in block.children or ())
    return [address for span in spans if (address := span.attrs.get("href") or span.attrs.get("src"))]


def anchors(page):
    """As GitHub makes them."""
    found = blocks(page)
    headings = (found[at + 1].content for at, block in enumerate(found) if block.type == "heading_open")
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def leads_somewhere(page, address):
    parts = urlsplit(address)
    target = page.parent / unquote(parts.path) if parts.path else page
    return parts.scheme or (target.exists() and (not parts.fragment or parts.fragment in anchors(target)))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_no_link_is_broken(page):
    assert [address for address in addresses(page) if not leads_somewhere(page, address)] == []


def test_the_readme_leads_to_every_page():
    linked = {ROOT / urlsplit(address).path for address in addresses(ROOT / "README.md")}
    assert set(ROOT.glob("docs/*.md")) - linked == set()
