"""Comparisons a page at a time: the workloads that a search matches, worst first, as many as fit."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Self

from apps.analysis.answers.pair import Pair
from apps.analysis.compare.pairing import Compared
from apps.analysis.inventory import Inventory
from apps.analysis.judgements import Judged
from apps.dashboard.charts.addresses import ChartQuery
from apps.dashboard.charts.model import MAX_CHARTS
from apps.inputs.validation import Id, Text
from apps.results.models import Run
from apps.stats.verdicts import NO_CHANGE

# A workload and a metric.
_Name = tuple[str, str]

# The HTML of a page's charts, heat maps and tables, which leaves room for the rest within 500 kB.
PAGE_BYTES = 300_000
# As measured: a chart and each point on it; a row of the heat map with its row of the table, and each cell.
CHART_BYTES, CHART_POINT_BYTES = 2500, 480
ROW_BYTES, CELL_BYTES = 800, 260
# A further pair's verdict, sides and legend.
PAIR_BYTES = 4000
# How often a chart repeats its names, in titles and addresses. A cell has them once.
CHART_NAMES = 12
# With fewer rows, a search is slower than a glance.
SEARCHABLE_ROWS = 20


class WorkloadQuery(ChartQuery):
    # Words that the name of the workload or of the metric must all hold.
    q: Text = ""
    workload_page: Id = 1

    def matches(self, workload: str, metric: str) -> bool:
        """The address of one chart stands for its workload, on whichever page that is."""
        if "workload" in self.chart:
            return workload == self.chart["workload"]
        return not self.q or all(
            word in f"{workload} {metric}".casefold() for word in self.q.casefold().split()
        )

    @classmethod
    def among(cls, parameters: Mapping[str, str]) -> Self:
        """For a page that has other parameters too."""
        own = ("q", "workload_page")
        return cls.read({name: value for name, value in parameters.items() if name in own})


@dataclass(frozen=True)
class Page:
    items: list[_Name]
    number: int
    # Counted from 1, among `total`.
    start_index: int
    total: int

    @property
    def end_index(self) -> int:
        return self.start_index + len(self.items) - 1

    @property
    def has_other_pages(self) -> bool:
        return len(self.items) < self.total


@dataclass(frozen=True)
class Listing:
    """The workloads and metrics of one page, and some pairs with those as their workloads."""

    pairs: list[Pair]
    page: Page
    searchable: bool


def listing(compared: Sequence[Compared], query: WorkloadQuery, *, whole: bool = False) -> Listing:
    """`whole` gives what all the pages hold together."""
    rows = _matching(compared, query)
    page = _page_of(rows, query, whole, PAGE_BYTES - PAIR_BYTES * len(compared[1:]))
    return Listing([_showing(one, page.items) for one in compared], page, _is_searchable(page, query))


def run_listing(
    inventory: Inventory, run: Run, judged: Judged, query: WorkloadQuery, *, whole: bool = False
) -> Listing:
    """Of its comparison; or, if it has none, of its own results by name."""
    if judged.compared and judged.compared.ranking.names:
        return listing([judged.compared], query, whole=whole)
    points = Counter(key[:2] for key in inventory.series_of(run).values())
    page = _page_of(
        {name: (1, points[name]) for name in sorted(points) if query.matches(*name)}, query, whole
    )
    return Listing([], page, _is_searchable(page, query))


def _is_searchable(page: Page, query: WorkloadQuery) -> bool:
    return not query.chart and (bool(query.q) or page.has_other_pages or page.total > SEARCHABLE_ROWS)


def _page_of(
    rows: Mapping[_Name, tuple[int, int]], query: WorkloadQuery, whole: bool, room: int = PAGE_BYTES
) -> Page:
    if whole:
        return Page(list(rows), 1, 1, len(rows))
    # A number past the end gives the last page.
    pages = list(islice(_pages(rows, room), 1 if query.chart else query.workload_page))
    return Page(pages[-1], len(pages), sum(map(len, pages[:-1])) + 1, len(rows))


def _pages(rows: Mapping[_Name, tuple[int, int]], room: int) -> Iterator[list[_Name]]:
    """A workload's metrics stay together, unless they fill more than a page."""
    of_workload = defaultdict(list)
    for name in rows:
        of_workload[name[0]].append(name)
    page: list[_Name] = []
    used = charts = 0
    for names in of_workload.values():
        letters = [len(workload) + len(metric) for workload, metric in names]
        chart = CHART_BYTES + CHART_NAMES * letters[0] + CHART_POINT_BYTES * rows[names[0]][1]
        sizes = [
            ROW_BYTES * rows[name][0] + (CELL_BYTES + length) * rows[name][1]
            for name, length in zip(names, letters, strict=True)
        ]
        if page and (charts == MAX_CHARTS or used + chart + sum(sizes) > room):
            yield page
            page, used, charts = [], 0, 0
        used, charts = used + chart, charts + 1
        for name, size in zip(names, sizes, strict=True):
            if page and used + size > room:
                yield page
                page, used, charts = [], chart, 1
            page.append(name)
            used += size
    yield page


def _matching(compared: Sequence[Compared], query: WorkloadQuery) -> dict[_Name, tuple[int, int]]:
    """Worst first, and by name where nothing changed: how many pairs have each, and their points."""
    entries: list[tuple[int, int, _Name, int]] = []
    for ranking in (one.ranking for one in compared):
        places = ranking.ranks * (ranking.verdicts != NO_CHANGE)
        columns = ranking.verdicts.tolist(), places.tolist(), ranking.names, ranking.sizes.tolist()
        entries += (entry for entry in zip(*columns, strict=True) if query.matches(*entry[2]))
    rows: dict[_Name, tuple[int, int]] = {}
    for _, _, name, size in sorted(entries):
        count, points = rows.get(name, (0, 0))
        rows[name] = count + 1, points + size
    return rows


def _showing(compared: Compared, names: Iterable[_Name]) -> Pair:
    numbers = {name: number for number, name in enumerate(compared.ranking.names)}
    return compared.showing([numbers[name] for name in names if name in numbers])
