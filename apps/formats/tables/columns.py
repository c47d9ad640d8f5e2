"""What a column of a table holds."""

from collections.abc import Iterable
from dataclasses import dataclass

from apps.formats.tables.headers import Metric, Role
from apps.formats.tables.layout import Table

LABELS = (
    Role.WORKLOAD,
    Role.CONCURRENCY,
    Role.COMMIT,
    Role.BRANCH,
    Role.STARTED_AT,
    Role.COMMITTED_AT,
    Role.TAG,
    Role.METRIC,
)
DETAILS = (Role.STDDEV, Role.REPEATS)

# Why a column is left out.
COMPUTED = "computed from other columns"
SERIAL = "numbers the rows"
NO_CELLS = "empty"


@dataclass(frozen=True)
class Column:
    index: int
    role: Role
    # A tag's name; for spreads and repeats, the words that name their metric; in a block, which repeat.
    name: str = ""
    # Of a column of values; None where each row, or the field `metric`, names it.
    metric: Metric | None = None
    # The unit that a header of a wide table gives its cells.
    unit: str = ""
    # In a wide table, what the header says of the column's values: ("concurrency", "64").
    label: tuple[str, str] | None = None
    # Where the spreads and repeats of its values are.
    stddev: int | None = None
    repeats: int | None = None
    # Why it is left out, unless the uploader said so.
    reason: str = ""
    # Whether a field of the upload gave its role.
    chosen: bool = False

    @property
    def in_block(self) -> bool:
        """Whether it is one of the columns that make a table wide."""
        return self.role is Role.VALUE and (self.label is not None or self.metric is None)


def labels(columns: Iterable[Column]) -> list[Column]:
    """Those that say which measurement a row is, or which repeat of it."""
    return [column for column in columns if column.role in LABELS or column.reason == SERIAL]


def tells_rows_apart(table: Table, index: int, others: Iterable[Column]) -> bool:
    """Whether without this column, rows that differ in it would be taken for repeats."""
    groups = table.groups(tuple(column.index for column in others if column.index != index))
    return len(set(zip(groups, table.cells(index), strict=True))) > len(set(groups))
