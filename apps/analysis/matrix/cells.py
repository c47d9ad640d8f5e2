"""A lane's cells, each judged as a comparison would judge it."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set

import numpy as np

from apps.analysis.answers.matrix import MatrixCell, MatrixMean
from apps.analysis.answers.pair import Interval
from apps.analysis.compare import rounds
from apps.analysis.compare.pools import Pool
from apps.stats.comparison import outcome_of
from apps.stats.samples import Rule, SeriesKey
from apps.stats.verdicts import Verdict

_EMPTY = MatrixCell()
# The ratio, its verdict and its interval.
_Judged = tuple[float | None, Verdict | None, Interval | None]


def lane_cells(
    pools: Mapping[str, Pool],
    shown: Set[SeriesKey],
    columns: Sequence[str],
    baseline: str,
    rules: Mapping[str, Rule],
) -> dict[SeriesKey, list[MatrixCell]]:
    """`pools` has what the lane measured in each column."""
    points = {column: pool.only(shown).points() for column, pool in pools.items()}
    judged: dict[tuple[str, str], dict[SeriesKey, _Judged]] = {}

    def against(old: str | None, new: str, key: SeriesKey) -> _Judged:
        if old is None or key not in points.get(old, ()):
            return None, None, None
        if old == new:
            return _ratio(points[old][key].value, points[new][key].value), Verdict.NO_CHANGE, None
        if (old, new) not in judged:
            judged[old, new] = _judge(pools[old], pools[new], shown, rules)
        return judged[old, new][key]

    rows: defaultdict[SeriesKey, list[MatrixCell]] = defaultdict(lambda: [_EMPTY] * len(columns))
    previous: dict[SeriesKey, str] = {}
    for place, column in enumerate(columns):
        for key, point in points.get(column, {}).items():
            before, previous[key] = previous.get(key), column
            step_ratio, step_verdict, _ = against(before, column, key)
            rows[key][place] = MatrixCell(
                point.value, *against(baseline, column, key), before, step_ratio, step_verdict, point.run
            )
    return dict(rows)


def mean_of(cells: Sequence[MatrixCell]) -> MatrixMean:
    return MatrixMean(
        ratio=_geometric_mean(cell.ratio for cell in cells),
        step_ratio=_geometric_mean(cell.step_ratio for cell in cells),
        cells=sum(cell.ratio is not None for cell in cells),
        losses=sum(cell.step_verdict == Verdict.REGRESSION for cell in cells),
    )


def _judge(
    old: Pool, new: Pool, shown: Set[SeriesKey], rules: Mapping[str, Rule]
) -> dict[SeriesKey, _Judged]:
    whole = rounds.judged(rules, old, new).assessment
    chosen = whole.only(np.array([key in shown for key in whole.keys], bool))
    return {
        SeriesKey(sweep.workload, sweep.metric, point.concurrency): (
            _ratio(point.baseline, point.candidate),
            point.verdict,
            point.estimate.interval_pct,
        )
        for sweep in outcome_of(chosen, rules).sweeps
        for point in sweep.points
    }


def _ratio(old: float, new: float) -> float | None:
    return new / old if old > 0 and new >= 0 else None


def _geometric_mean(ratios: Iterable[float | None]) -> float | None:
    """A workload that fell to zero takes the mean with it: leaving it out would hide the worst loss."""
    known = [ratio for ratio in ratios if ratio is not None]
    if not known:
        return None
    return math.exp(math.fsum(map(math.log, known)) / len(known)) if min(known) else 0.0
