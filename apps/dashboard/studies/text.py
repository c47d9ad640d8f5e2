"""A study's Markdown, split at the lines that hold a chart's address."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from urllib.parse import quote, urljoin

from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token

# The pages that have charts, by their paths within a project.
_PAGES = (
    "(?:explore|compare|history|matrix"
    "|runs/[0-9]+/(?:charts|timelines)|alerts/[0-9]+/charts|bisections/[0-9]+)"
)
_ADDRESS = re.compile(
    rf"(?:(?:https?://[^/\s]+)?/p/(?P<project>[^/\s]+)/)?(?P<page>{_PAGES})(?:/embed)?/?(?:\?(?P<query>[^\s#]*))?(?:#\S*)?"
)
# `![caption](address)`, the same as a link, or the address alone.
_LINE = re.compile(r"!?\[(?P<caption>(?:[^\]\\]|\\.)*)\]\(<?(?P<target>[^\s<>]+)>?\)|<?(?P<bare>[^\s<>]+)>?")
_CHART = "chart"
# The first paragraph begins within this many.
_SUMMARY_CHARS = 2000


@dataclass(frozen=True)
class Prose:
    markdown: str
    html: SafeString


@dataclass(frozen=True)
class ChartLine:
    # Within the project, such as `explore/?study=a`, so that it holds wherever the project is served.
    address: str
    caption: str = ""


def chart_address(text: str, slug: str) -> str | None:
    """The address within the project, if the text is one of its charts'. The site may have any name."""
    found = _ADDRESS.fullmatch(text)
    if not found or found["project"] not in (None, slug):
        return None
    return f"{found['page']}/?{found['query'] or ''}".removesuffix("?")


def chart_markdown(address: str) -> str:
    return f"![]({quote(address, safe='/?&=%+:,*')})"


def split(text: str, slug: str, origin: str = "") -> list[Prose | ChartLine]:
    """Links to the site start with `origin`."""
    text = re.sub(r"\r\n?", "\n", text)
    env = {"slug": slug, "home": f"{origin}/p/{slug}/"}
    tokens, lines = _MARKDOWN.parse(text, env), text.split("\n")
    parts: list[Prose | ChartLine] = []
    first_token = first_line = 0
    charts = [(at, token.map[0]) for at, token in enumerate(tokens) if token.type == _CHART and token.map]
    for at, line in [*charts, (len(tokens), len(lines))]:
        if source := "\n".join(lines[first_line:line]).strip("\n"):
            tamed = list(_tamed(tokens[first_token:at], env["home"]))
            parts.append(Prose(source, mark_safe(_MARKDOWN.renderer.render(tamed, _MARKDOWN.options, env))))
        if at < len(tokens):
            parts.append(ChartLine(tokens[at].content, tokens[at].info))
        first_token, first_line = at + 1, line + 1
    return parts


def readdressed(text: str, slug: str, change: Callable[[str], str]) -> str:
    """The text with each chart's address changed. `change` takes and gives one within the project."""
    lines = re.split(r"\r\n?|\n", text)
    for token in _MARKDOWN.parse(text, {"slug": slug}):
        if token.type == _CHART and token.map and (found := _LINE.fullmatch(lines[token.map[0]].strip())):
            start, end = found.span("target" if found["target"] else "bare")
            lines[token.map[0]] = found[0][:start] + change(token.content) + found[0][end:]
    return "\n".join(lines)


def summary(text: str, slug: str) -> str:
    """The first paragraph, as plain text."""
    tokens = _MARKDOWN.parse(text[:_SUMMARY_CHARS], {"slug": slug})
    first = next((token for before, token in pairwise(tokens) if before.type == "paragraph_open"), None)
    words = (
        " " if part.type.endswith("break") else part.content for part in (first and first.children) or ()
    )
    return "".join(words).strip()


def _chart_line(state: StateBlock, line: int, _end: int, silent: bool) -> bool:
    """Within code, a list or a quotation, an address stays what it is."""
    if state.level or state.is_code_block(line):
        return False
    found = _LINE.fullmatch(state.src[state.bMarks[line] : state.eMarks[line]].strip())
    if not found or not (address := chart_address(found["target"] or found["bare"], state.env["slug"])):
        return False
    # The name of a page may be just a word.
    if found["bare"] and "/" not in found["bare"]:
        return False
    if not silent:
        token = state.push(_CHART, "", 0)
        token.content, token.info = address, re.sub(r"\\(.)", r"\1", found["caption"] or "")
        token.map, state.line = [line, line + 1], line + 1
    return True


def _tamed(tokens: Sequence[Token], home: str) -> Iterator[Token]:
    """Fit for a page that has its own title, allows no inline style, and loads nothing from elsewhere."""
    in_link = False
    for token in tokens:
        if token.children and token.type == "inline":
            token.children = list(_tamed(token.children, home))
        if token.type in ("heading_open", "heading_close") and token.tag == "h1":
            token.tag = "h2"
        elif style := token.attrs.pop("style", None):
            token.attrs["class"] = str(style).replace("text-align:", "align-")
        elif token.type in ("link_open", "link_close"):
            if in_link := token.type == "link_open":
                token.attrs["href"] = _absolute(str(token.attrs["href"]), home)
        elif token.type == "image" and not (source := str(token.attrs["src"])).startswith("data:"):
            label = Token("text", "", 0, content=token.content or source)
            opening = Token("link_open", "a", 1, attrs={"href": _absolute(source, home)})
            yield from [label] if in_link else [opening, label, Token("link_close", "a", -1)]
            continue
        yield token


def _absolute(target: str, home: str) -> str:
    try:
        return target if target.startswith("#") else urljoin(home, target)
    except ValueError:
        return target


_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
_MARKDOWN.block.ruler.before("table", _CHART, _chart_line, {"alt": ["paragraph", "blockquote"]})
