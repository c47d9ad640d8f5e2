"""A run's results as tables: a row for each point and a column for each metric."""

from collections.abc import Sequence
from dataclasses import dataclass

from apps.analysis.metric_order import by_interest
from apps.results.reads import Measured, Result

# More metrics than this go on in a further table, so that a tool with hundreds stays readable.
COLUMNS = 6


@dataclass(frozen=True)
class ResultTable:
    metrics: list[str]
    rows: list[tuple[Result, list[Measured | None]]]


def result_tables(results: Sequence[Result]) -> list[ResultTable]:
    metrics = by_interest(name for result in results for name in result.metrics)
    groups = (metrics[start : start + COLUMNS] for start in range(0, len(metrics), COLUMNS))
    return [_table(group, results) for group in groups]


def _table(metrics: list[str], results: Sequence[Result]) -> ResultTable:
    rows = ((result, [result.metrics.get(name) for name in metrics]) for result in results)
    return ResultTable(metrics, [(result, cells) for result, cells in rows if any(cells)])
