"""A run's results as tables: a row for each point and a column for each metric."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from django.core.paginator import Page, Paginator

from apps.analysis.metric_order import by_interest
from apps.results.reads import Measured, Result
from apps.stats.samples import SeriesKey

# More metrics than this go on in a further table, so that a tool with hundreds stays readable.
COLUMNS = 6
# A page holds fewer points where they have many metrics.
POINTS_A_PAGE = 50
VALUES_A_PAGE = 600


@dataclass(frozen=True)
class ResultTable:
    metrics: list[str]
    rows: list[tuple[Result, list[Measured | None]]]


def page_of_points(series: Mapping[int, SeriesKey], number: str | None) -> tuple["Page[int]", list[int]]:
    """A page of a run's points, in the order of its results, and the ids of their series."""
    appearance: dict[str, int] = {}
    workloads = np.array(
        [appearance.setdefault(key[0], len(appearance)) for key in series.values()], np.int64
    )
    levels = np.array([0 if key[2] is None else key[2] + 1 for key in series.values()], np.int64)
    points = workloads << 32 | levels
    order = np.argsort(points, kind="stable")
    ordered = points[order]
    # A point with more values than a page holds counts as several.
    is_first = (np.arange(len(order)) - np.searchsorted(ordered, ordered)) % VALUES_A_PAGE == 0
    starts = np.append(np.flatnonzero(is_first), len(order))
    size = min(VALUES_A_PAGE // int(np.diff(starts).max(initial=1)), POINTS_A_PAGE)
    page = Paginator(range(len(starts) - 1), size).get_page(number)
    rows = order[starts[page[0]] : starts[page[-1] + 1]] if page else order
    return page, np.fromiter(series, np.int64)[rows].tolist()


def result_tables(results: Sequence[Result]) -> list[ResultTable]:
    metrics = by_interest(name for result in results for name in result.metrics)
    groups = (metrics[start : start + COLUMNS] for start in range(0, len(metrics), COLUMNS))
    return [_table(group, results) for group in groups]


def _table(metrics: list[str], results: Sequence[Result]) -> ResultTable:
    rows = ((result, [result.metrics.get(name) for name in metrics]) for result in results)
    return ResultTable(metrics, [(result, cells) for result, cells in rows if any(cells)])
