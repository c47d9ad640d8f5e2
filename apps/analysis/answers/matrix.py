"""One metric of every workload, across the values of a tag."""

from dataclasses import dataclass, field

from apps.analysis.answers.pair import Interval
from apps.inputs.notices import Notice
from apps.results.tags import Changed
from apps.stats.verdicts import Verdict


@dataclass(frozen=True, slots=True)
class MatrixCell:
    """All null where nothing was measured."""

    value: float | None = None
    # To the baseline column's value. Null where that is missing, or the two make no ratio.
    ratio: float | None = None
    verdict: Verdict | None = None
    interval_pct: Interval | None = None
    # The same against the row's previous value, which is in the column `step_from`.
    step_from: str | None = None
    step_ratio: float | None = None
    step_verdict: Verdict | None = None
    # The latest run behind the value.
    run: int | None = None


@dataclass(frozen=True)
class MatrixLoss:
    """A step from one column to the next that is judged a regression."""

    old: str
    new: str
    ratio: float | None


@dataclass(frozen=True)
class MatrixRow:
    workload: str
    concurrency: int | None
    # The other tags that tell rows of one workload apart.
    tags: dict[str, str]
    group: str
    cells: list[MatrixCell]
    # Largest first.
    losses: list[MatrixLoss]


@dataclass(frozen=True)
class MatrixMean:
    """Some rows' cells in one column. The ratios are geometric means."""

    ratio: float | None
    step_ratio: float | None
    # The cells that `ratio` covers.
    cells: int
    # The rows that regressed at the step to this column.
    losses: int


@dataclass(frozen=True)
class MatrixColumn(MatrixMean):
    value: str
    # The other tags that changed at the step to this column.
    also_changed: Changed


@dataclass(frozen=True)
class MatrixGroup:
    name: str
    tags: dict[str, str]
    rows: int
    cells: list[MatrixMean]


@dataclass(frozen=True)
class Matrix:
    """Columns are in version order. The rows of a group stand together, in the order of the groups."""

    by: str | None = None
    metric: str | None = None
    unit: str = ""
    better: str | None = None
    baseline: str | None = None
    # The tags that every cell shares.
    tags: dict[str, str] = field(default_factory=dict)
    sentence: str = ""
    columns: list[MatrixColumn] = field(default_factory=list)
    groups: list[MatrixGroup] = field(default_factory=list)
    rows: list[MatrixRow] = field(default_factory=list)
    warnings: list[Notice] = field(default_factory=list)
