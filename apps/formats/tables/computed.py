"""Columns that are worked out from others, such as `Slowdown` and `Average`."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import permutations
from statistics import median

from apps.formats.tables.columns import COMPUTED, Column
from apps.formats.tables.headers import Role, snake
from apps.formats.tables.layout import Table
from apps.formats.tables.numbers import estimate

# These rows are enough to see how one column follows from others.
SAMPLE_ROWS = 50
# Results of one benchmark lie within this factor of each other. A ratio or a difference seldom does.
ALIKE_FACTOR = 3
# A column must fit a formula in this many digits to rule out chance, or in the second if it has other marks.
SURE_DIGITS, LIKELY_DIGITS = 6, 2

_COMPARISON = (
    "ratio|change|diff|difference|delta|δ|speed_?up|slow_?down|loss|gain|improvement|overhead|regression|drop"
    "|degradation|reduction|increase|decrease|penalty|impact|relative|normali[sz]ed|efficiency|factor"
    "|winner|faster|slower|pct|percent|percentage|rel"
)
_STATISTIC = (
    "total|sum|average|avg|mean|median|min|max|minimum|maximum|best|worst|geomean|geo_mean|geometric_mean"
    "|range|spread|variance|cv|stddev|std_dev|stdev|std|sd|standard_deviation"
)
_FILLER = r"x|in|of|rel|abs|perf|performance|qps|tps|time|throughput|runs?"
_ONLY_COMPARISON = re.compile(
    rf"(({_FILLER}|{_STATISTIC})_)*({_COMPARISON})(_({_COMPARISON}|{_FILLER}))*(_(vs|over|from|to)_.+)?"
)
_ONLY_STATISTIC = re.compile(rf"(({_FILLER})_)*({_STATISTIC})(_({_FILLER}|pct|\d+))*")
_SOME_COMPARISON = re.compile(rf"(^|_)({_COMPARISON}|{_STATISTIC}|scaling)(_|$)")
_VERSUS = re.compile(r"(^|_)(vs|versus)(_|$)")
_PROPORTION = re.compile(r"[-+−~]? ?[\d.,]+ ?[%x×]( .*)?|[x×][\d.,]+")
_FORMULAS: Sequence[Callable[[float, float], float]] = (
    lambda a, b: a / b,
    lambda a, b: a / b * 100,
    lambda a, b: a / b - 1,
    lambda a, b: 1 - a / b,
    lambda a, b: (a / b - 1) * 100,
    lambda a, b: (1 - a / b) * 100,
    lambda a, b: a - b,
    lambda a, b: (a + b) / 2,
)


def names_comparison(header: str, cells: Sequence[str]) -> bool:
    """`Slowdown %` does. So does `Change`, unless its cells say what was changed."""
    name = snake(header)
    if name in ("winner", "faster", "slower"):
        return True
    is_figure = any(estimate(cell) is not None or _PROPORTION.fullmatch(cell) for cell in cells[:SAMPLE_ROWS])
    return is_figure and bool(_ONLY_COMPARISON.fullmatch(name) or _VERSUS.search(name))


def names_statistic(header: str) -> bool:
    """`Avg 4.4` does not: it holds the results of 4.4."""
    return bool(_ONLY_STATISTIC.fullmatch(snake(header))) and not re.search(r"\d\.\d", header)


def all_proportions(cells: Sequence[str]) -> bool:
    """As `6.6%` and `1.9x` are."""
    return all(map(_PROPORTION.fullmatch, cells))


def without_computed(table: Table, columns: Sequence[Column]) -> list[Column]:
    """Leaves out the columns of a wide table's block that their cells show to be computed."""
    kept: list[list[float | None]] = []
    result = []
    for column in columns:
        if column.role is Role.VALUE and column.label and column.label[0] != Role.CONCURRENCY:
            cells = [row.cells[column.index] for row in table.rows[:SAMPLE_ROWS]]
            if not column.chosen and _follows_from(table.headers[column.index], cells, kept):
                column = replace(column, role=Role.IGNORED, label=None, metric=None, reason=COMPUTED)
            else:
                kept.append(list(map(estimate, cells)))
        result.append(column)
    return result


def _follows_from(header: str, cells: Sequence[str], earlier: Sequence[Sequence[float | None]]) -> bool:
    """`Before change` may be a configuration and `Verlust` a loss, so the numbers decide."""
    numbers = list(map(estimate, cells))
    if len(earlier) < 2:
        return False
    sounds_computed, unlike = _SOME_COMPARISON.search(snake(header)), not _alike(numbers, earlier[0])
    if sounds_computed and unlike:
        return True
    # Round figures such as 10, 20 and 30 fit a formula by chance, so a version's name counts for more.
    if re.search(r"\d", header) and not re.search(r"/| - ", header):
        return False
    sources = earlier if len(earlier) <= 3 else [earlier[0], *earlier[-2:]]
    fit = max(_digits_that_fit(one, cells, a, b) for a, b in permutations(sources, 2) for one in _FORMULAS)
    return fit >= (LIKELY_DIGITS if sounds_computed or unlike else SURE_DIGITS)


def _alike(numbers: Sequence[float | None], others: Sequence[float | None]) -> bool:
    ratios = [a / b for a, b in zip(numbers, others, strict=True) if a is not None and b]
    return not ratios or 1 / ALIKE_FACTOR <= median(ratios) <= ALIKE_FACTOR


def _digits_that_fit(
    formula: Callable[[float, float], float],
    cells: Sequence[str],
    first: Sequence[float | None],
    second: Sequence[float | None],
) -> int:
    """None do unless each cell fits to its last digit."""
    digits = 0
    for cell, a, b in zip(cells, first, second, strict=True):
        if (number := estimate(cell)) is None or a is None or not b:
            continue
        decimals = len(fraction[1]) if (fraction := re.search(r"[.,](\d+)", cell)) else 0
        if abs(formula(a, b) - number) > max(0.51 * 10.0**-decimals, 1e-9 * abs(number)):
            return 0
        digits += min(len(re.sub(r"\D", "", cell).strip("0")), 3)
    return digits
