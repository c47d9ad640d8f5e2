"""A write-up a page at a time, where its charts together would make one page too large."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from django.core.paginator import Page, Paginator

from apps.dashboard.charts.paging import PAGE_BYTES, figure_bytes
from apps.dashboard.matrix_table import CELLS_A_PAGE
from apps.dashboard.studies.exhibits import Exhibit
from apps.dashboard.studies.text import Prose

Part = Prose | Exhibit


def page_of_parts(parts: Sequence[Part], number: str | None) -> "Page[list[Part]]":
    """The page's one item is its parts. `number` may be "last"."""
    pages: list[list[Part]] = [[]]
    used = 0
    for part in (piece for whole in parts for piece in _pieces(whole)):
        size = _bytes(part)
        if used and used + size > PAGE_BYTES:
            pages.append([])
            used = 0
        pages[-1].append(part)
        used += size
    return Paginator(pages, 1).get_page(len(pages) if number == "last" else number)


def _pieces(part: Part) -> Iterator[Part]:
    """The charts of one address may fill several pages."""
    if isinstance(part, Prose) or not part.sheet:
        yield part
        return
    figures, start, used = part.sheet.figures, 0, 0
    for at, size in enumerate(map(figure_bytes, figures)):
        if used and used + size > PAGE_BYTES:
            yield replace(part, sheet=replace(part.sheet, figures=figures[start:at]))
            start, used = at, 0
        used += size
    yield replace(part, sheet=replace(part.sheet, figures=figures[start:]))


def _bytes(part: Part) -> int:
    """Text counts for nothing, so that it stays with the chart before it."""
    if isinstance(part, Prose):
        return 0
    if part.table:
        return PAGE_BYTES * len(part.table.page) * len(part.table.headings) // CELLS_A_PAGE
    return sum(map(figure_bytes, part.sheet.figures if part.sheet else ()))
