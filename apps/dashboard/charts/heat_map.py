"""A pair's changes, by workload and concurrency."""

from bisect import bisect
from dataclasses import dataclass
from urllib.parse import urlencode

from apps.analysis.answers.pair import Pair, PairPoint, PairWorkload
from apps.analysis.text.wording import interval, number, percent, verdict_name
from apps.dashboard.charts.catalogue import Catalogue
from apps.dashboard.charts.trend import series_query

# The changes, in percent, at which a cell's shade deepens.
SHADE_STEPS = (5, 10, 20)


@dataclass(frozen=True, slots=True)
class Cell:
    change: str
    verdict: str
    word: str
    # From 0 to len(SHADE_STEPS).
    shade: int
    detail: str
    # The query of the series' history. A study has none, so there it is the query of its sweep.
    history: str


@dataclass(frozen=True)
class HeatMap:
    levels: list[int | None]
    rows: list[tuple[PairWorkload, list[Cell | None]]]


def heat_map(pair: Pair, catalogue: Catalogue) -> HeatMap:
    found = {point.concurrency for result in pair.workloads for point in result.points}
    levels = sorted(found, key=lambda level: -1 if level is None else level)
    rows = []
    for result in pair.workloads:
        series = series_query(catalogue, pair.candidate.tags, result.workload, result.metric)
        cells = {point.concurrency: _cell(point, series, catalogue) for point in result.points}
        rows.append((result, [cells.get(level) for level in levels]))
    return HeatMap(levels, rows)


def _cell(point: PairPoint, series: str, catalogue: Catalogue) -> Cell:
    if catalogue.study:
        query = f"{series}&{urlencode({'study': catalogue.study.name})}"
    else:
        query = series if point.concurrency is None else f"{series}&concurrency={point.concurrency}"
    return Cell(
        change=percent(point.change_pct),
        verdict=point.verdict,
        word=verdict_name(point.verdict),
        # A change from zero has no percentage, and is as large as any.
        shade=len(SHADE_STEPS) if point.change_pct is None else bisect(SHADE_STEPS, abs(point.change_pct)),
        detail=f"{number(point.baseline)} → {number(point.candidate)}"
        + ("" if point.change_pct is None else f" ({interval(point.interval_pct)})"),
        history=query,
    )
