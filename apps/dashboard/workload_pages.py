"""Comparisons a page at a time: the workloads that a search matches, worst first, as many as fit."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Generic, Self, TypeVar

from apps.analysis.answers.pair import Pair
from apps.analysis.compare.pairing import Compared
from apps.dashboard.charts.addresses import ChartQuery
from apps.dashboard.charts.model import MAX_CHARTS
from apps.inputs.validation import Id, Text
from apps.stats.verdicts import NO_CHANGE

T = TypeVar("T", bound=Hashable)
# A workload and a metric.
_Name = tuple[str, str]

# The HTML of a page's charts, heat maps and tables, which leaves room for the rest within 500 kB.
PAGE_BYTES = 300_000
# As measured: a chart and each point on it; a row of the heat map with its row of the table, and each cell.
CHART_BYTES, CHART_POINT_BYTES = 2500, 480
ROW_BYTES, CELL_BYTES = 800, 260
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
class Page(Generic[T]):
    """Of items that differ in size. It has what the templates use of Django's page."""

    items: list[T]
    number: int
    pages: int
    # Counted from 1, among `total`.
    start_index: int
    total: int

    @classmethod
    def of(
        cls, groups: Iterable[tuple[int, Mapping[T, int]]], number: int, room: int, most: int
    ) -> "Page[T]":
        """Each group has a size of its own, and the sizes of its items. A page holds at most `most` groups.

        A group is divided only if it fills more than a page. A number past the end gives the last page.
        """
        pages: list[list[T]] = [[]]
        used = count = 0
        for own, items in groups:
            if pages[-1] and (count == most or used + own + sum(items.values()) > room):
                pages.append([])
                used = count = 0
            used, count = used + own, count + 1
            for item, size in items.items():
                if pages[-1] and used + size > room:
                    pages.append([])
                    used, count = own, 1
                pages[-1].append(item)
                used += size
        at = min(number, len(pages)) - 1
        return cls(pages[at], at + 1, len(pages), sum(map(len, pages[:at])) + 1, sum(map(len, pages)))

    @property
    def end_index(self) -> int:
        return self.start_index + len(self.items) - 1


@dataclass(frozen=True)
class Listing:
    """Some pairs, each with the workloads of one page."""

    pairs: list[Pair]
    page: Page[_Name]
    searchable: bool


def listing(compared: Sequence[Compared], query: WorkloadQuery) -> Listing:
    rows = _matching(compared, query)
    of_workload: defaultdict[str, dict[_Name, int]] = defaultdict(dict)
    charts: dict[str, int] = {}
    for name, (count, points) in rows.items():
        letters = len(name[0]) + len(name[1])
        of_workload[name[0]][name] = count * ROW_BYTES + points * (CELL_BYTES + letters)
        charts.setdefault(name[0], CHART_BYTES + CHART_NAMES * letters + points * CHART_POINT_BYTES)
    groups = ((charts[workload], sizes) for workload, sizes in of_workload.items())
    page = Page.of(groups, 1 if query.chart else query.workload_page, PAGE_BYTES, MAX_CHARTS)
    searchable = bool(query.q) or page.pages > 1 or len(rows) > SEARCHABLE_ROWS
    return Listing([_showing(one, page.items) for one in compared], page, searchable and not query.chart)


def all_matching(compared: Sequence[Compared], query: WorkloadQuery) -> list[Pair]:
    """What all the pages hold together."""
    names = _matching(compared, query)
    return [_showing(one, names) for one in compared]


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
