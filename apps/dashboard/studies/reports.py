"""A study as a file that needs no server: one HTML page, or Markdown with its pictures in a ZIP."""

import base64
import io
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

from django.contrib.staticfiles import finders
from django.http import HttpResponse
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.http import content_disposition_header
from django.utils.safestring import SafeString, mark_safe
from django.utils.text import slugify

from apps.analysis.text import markdown
from apps.analysis.text.wording import tag_list, verdict_name
from apps.dashboard.charts.model import Figure
from apps.dashboard.studies.exhibits import Exhibit
from apps.dashboard.studies.text import Prose
from apps.dashboard.studies.writeup import WriteUp
from apps.results.models import Study

# It has no script, and all that it shows is within it.
_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; font-src data:"


@dataclass(frozen=True)
class _Drawn:
    figure: Figure
    svg: SafeString


def report_response(study: Study, origin: str, form: Literal["html", "markdown"]) -> HttpResponse:
    writeup, name = WriteUp(study, origin), slugify(study.name, allow_unicode=True) or "study"
    if form == "markdown":
        response, file = HttpResponse(markdown_report(writeup, name), "application/zip"), f"{name}.zip"
    else:
        response, file = HttpResponse(html_report(writeup)), f"{name}.html"
    response["Content-Disposition"] = content_disposition_header(True, file) or ""
    return response


def html_report(writeup: WriteUp) -> str:
    # Matplotlib takes a second and 40 MB to load, which only a process that draws a report should pay.
    from apps.dashboard.studies import pictures

    def drawn(part: Prose | Exhibit) -> list[_Drawn]:
        figures = part.sheet.figures if isinstance(part, Exhibit) and part.sheet else []
        size = pictures.WIDE if len(figures) == 1 else pictures.NARROW
        return [_Drawn(figure, mark_safe(pictures.svg(figure.plot, size))) for figure in figures]

    context = {
        "writeup": writeup,
        "parts": [(part, drawn(part)) for part in writeup.parts],
        "styles": _styles(),
        "policy": _POLICY,
        "made": _made(writeup),
    }
    return render_to_string("studies/report.html", context)


def markdown_report(writeup: WriteUp, name: str) -> bytes:
    from apps.dashboard.studies import pictures

    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        blocks = [f"# {markdown.escape(writeup.title)}"]
        for part in writeup.parts:
            if isinstance(part, Prose):
                blocks.append(part.markdown)
                continue
            for figure in part.sheet.figures if part.sheet else []:
                title = slugify(figure.plot.title)[:60] or "chart"
                path = f"pictures/{len(archive.filelist) + 1:02}-{title}.png"
                archive.writestr(f"{name}/{path}", pictures.png(figure.plot))
                blocks += _figure_blocks(figure, path)
            blocks += _exhibit_blocks(part)
        blocks += _appendix(writeup)
        archive.writestr(f"{name}/{name}.md", "\n\n".join(filter(None, blocks)) + "\n")
    return content.getvalue()


def _figure_blocks(figure: Figure, path: str) -> Iterator[str]:
    plot = figure.plot
    yield f"![{markdown.escape(f'{plot.title}: {plot.subtitle}')}]({path})"
    verdict = f"**{verdict_name(plot.verdict).capitalize()}.** " if plot.verdict else ""
    yield verdict + markdown.escape(" · ".join(filter(None, (plot.about, plot.key))))
    yield "\n".join(f"- {markdown.escape(remark)}" for remark in plot.remarks)
    if not figure.table.is_large:
        yield figure.table.markdown


def _exhibit_blocks(part: Exhibit) -> Iterator[str]:
    if part.table:
        yield part.table.markdown.rstrip()
    if part.problem:
        yield f"> Not shown: {markdown.escape(part.line.address)}. {markdown.escape(part.problem)}"
    if part.line.caption:
        yield f"*{markdown.escape(part.line.caption)}*"


def _appendix(writeup: WriteUp) -> Iterator[str]:
    if writeup.configurations:
        yield "## Configurations"
        yield markdown.escape(f"All with {tag_list(writeup.shared_tags)}.") if writeup.shared_tags else ""
        yield writeup.configuration_table.markdown
        yield writeup.configuration_table.note
    if writeup.differing_facts.rows:
        yield from ("### Facts and settings that differ", writeup.differing_facts.markdown)
    if writeup.shared_facts:
        yield from (
            "### Facts and settings that all share",
            markdown.table(["fact", "value"], writeup.shared_facts.items()),
        )
    yield "## Method"
    yield from map(markdown.escape, writeup.method)
    yield markdown.escape(_made(writeup))


def _made(writeup: WriteUp) -> str:
    study, today = writeup.study, timezone.now().date()
    return f"Made by Benchsite on {today}, from the study {study.name} of {study.project.slug}."


@cache
def _styles() -> SafeString:
    """The site's own, with the typeface within them."""

    def static(name: str) -> bytes:
        return Path(str(finders.find(f"dashboard/{name}"))).read_bytes()

    def embedded(font: re.Match[str]) -> str:
        return f'url("data:font/woff2;base64,{base64.b64encode(static(font[1])).decode()}")'

    styles = "".join(static(name).decode() for name in ("site.css", "charts.css"))
    return mark_safe(re.sub(r'url\("\./([^"]+\.woff2)"\)', embedded, styles))
