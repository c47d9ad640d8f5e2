"""What a column of a table holds."""

from dataclasses import dataclass

from apps.formats.tables.headers import Metric, Role, snake
from apps.inputs.errors import InputError, quote

LABELS = (Role.WORKLOAD, Role.CONCURRENCY, Role.COMMIT, Role.BRANCH, Role.STARTED_AT, Role.TAG, Role.METRIC)
DETAILS = (Role.STDDEV, Role.REPEATS)


@dataclass(frozen=True)
class Column:
    index: int
    role: Role
    # A tag's name; for spreads and repeats, the words that name their metric.
    name: str = ""
    # Of a column of values; None where each row names its own.
    metric: Metric | None = None
    # In a wide table, what the header says of the column's values: ("concurrency", "64").
    label: tuple[str, str] | None = None
    # Where the spreads and repeats of its values are.
    stddev: int | None = None
    repeats: int | None = None


def unexplained(header: str) -> InputError:
    name = quote(snake(header))[1:-1]
    others = " If it is the load, call it concurrency. For a wide table, send the fields metric and columns."
    return InputError(
        f"The column {quote(header)} holds numbers, but its name does not say what they are. Call it "
        f"metric.{name} or tag.{name}, end it in a unit such as _ms, or send ignore={name}.{others}"
    )
