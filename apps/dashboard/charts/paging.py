"""Pages of charts that each hold about as much, however many lines and points the charts have."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

from django.core.paginator import Page, Paginator

from apps.dashboard.charts.curves import View
from apps.dashboard.charts.model import MAX_CHARTS, Figure

# A workload and a panel.
Place = tuple[str, str]

# The HTML of a page's charts, which leaves room for its controls and its legend within 500 kB.
PAGE_BYTES = 400_000
# As measured, each with its part of the table and of the Markdown.
CHART_BYTES, LINE_BYTES, POINT_BYTES = 3000, 200, 175
# These views give a point a second value.
VIEW_POINT_BYTES = {View.PER_CLIENT: 25, View.LATENCY: 60}
# The curve that is fitted to a line.
FIT_BYTES = 3000
# How often a line repeats its label and its baseline's. Each point has the baseline's once.
LINE_LABELS = 5


def chart_bytes(lines: int, points: int, label_bytes: int, view: View) -> int:
    line = LINE_BYTES + LINE_LABELS * label_bytes + (FIT_BYTES if view == View.SCALABILITY else 0)
    return lines * line + points * (POINT_BYTES + VIEW_POINT_BYTES.get(view, 0) + label_bytes)


def figure_bytes(figure: Figure) -> int:
    lines = figure.plot.lines
    label = max((len(line.look.label.encode()) for line in lines), default=0)
    points = sum(len(line.points) for line in lines)
    return CHART_BYTES + chart_bytes(len(lines), points, label, View.ABSOLUTE)


class ChartPages(Paginator):  # type: ignore[type-arg]
    """A workload's panels stay on one page, if they fit. `sizes` has `chart_bytes` of all its panels."""

    def __init__(self, sizes: Mapping[str, int], panels: Sequence[str]) -> None:
        super().__init__([(workload, panel) for workload in sizes for panel in panels], MAX_CHARTS)
        self.starts, used = [0], 0.0
        for at, (workload, panel) in enumerate(self.object_list):
            each = CHART_BYTES + sizes[workload] / len(panels)
            coming = len(panels) if panel == panels[0] else 1
            held = at - self.starts[-1]
            if held and (held + coming > MAX_CHARTS or used + coming * each > PAGE_BYTES):
                self.starts.append(at)
                used = 0
            used += each

    @cached_property
    def num_pages(self) -> int:
        return len(self.starts)

    def page(self, number: Any) -> "Page[Place]":
        number = self.validate_number(number)
        start, end = [*self.starts, self.count][number - 1 : number + 1]
        return _Page(self.object_list[start:end], number, self)


class _Page(Page):  # type: ignore[type-arg]
    paginator: ChartPages

    def start_index(self) -> int:
        return self.paginator.starts[self.number - 1] + 1

    def end_index(self) -> int:
        return self.start_index() + len(self) - 1
