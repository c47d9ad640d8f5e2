"""Refuses a table whose columns are not all understood, and names every such column."""

from collections.abc import Iterator, Sequence

from apps.formats.model import Hints
from apps.formats.tables.choices import column_keys
from apps.formats.tables.columns import Column
from apps.formats.tables.headers import Role
from apps.formats.tables.layout import Table
from apps.formats.tables.proposals import lacks_header, propose, twins
from apps.inputs.errors import DoubtError, quote

# A message lists no more than these. The proposal has them all.
SHOWN_COLUMNS = 40


def refuse_doubts(table: Table, columns: Sequence[Column], hints: Hints) -> None:
    if lacks_header(table, hints):
        raise DoubtError(
            "The table seems to have no header: its first row is like those below it. "
            "Send header=none and a field for each column, such as column.1=workload; or the number of the "
            "header's line, such as header=1.",
            {"header": "none"},
        )
    doubts = [*_unexplained(table, columns), *_contradictions(table, columns)] or list(_lacks(columns, hints))
    if doubts:
        raise DoubtError(" ".join(doubts[:SHOWN_COLUMNS]), propose(table, columns, hints))


def _unexplained(table: Table, columns: Sequence[Column]) -> Iterator[str]:
    doubtful = [column.index for column in columns if column.role is Role.DOUBTFUL]
    if not doubtful:
        return
    *names, last = (table.name(index).removeprefix("the column ") for index in doubtful[:SHOWN_COLUMNS])
    if len(doubtful) > SHOWN_COLUMNS:
        names, last = [*names, last], f"{len(doubtful) - SHOWN_COLUMNS:,} more"
    listed = f"the columns {', '.join(names)} and {last} hold" if names else f"the column {last} holds"
    field = quote(f"column.{column_keys(table.headers)[doubtful[0]]}")[1:-1]
    yield (
        f"It is not clear what {listed}. Say so in a field for each, such as {field}=metric.NAME, tag.NAME, "
        "workload, concurrency or ignore. For a wide table, send the fields metric and columns."
    )


def _contradictions(table: Table, columns: Sequence[Column]) -> Iterator[str]:
    for first, second in twins(columns):
        one, other = (table.name(column.index).removeprefix("the column ") for column in (first, second))
        yield f"The columns {one} and {other} mean the same: make one a tag, rename it or ignore it."
    in_rows = {f"tag.{column.name}" if column.role is Role.TAG else column.role for column in columns}
    in_rows.discard(Role.REPEATS)
    if column := next((column for column in columns if column.label and column.label[0] in in_rows), None):
        assert column.label
        yield (
            f"Both a column and the header {quote(table.headers[column.index])} give "
            f"{quote(column.label[0])}. The field columns names what the headers are values of, "
            "and a column's header what the cells below it are."
        )


def _lacks(columns: Sequence[Column], hints: Hints) -> Iterator[str]:
    values = [column for column in columns if column.role is Role.VALUE]
    named_in_rows = any(column.role is Role.METRIC for column in columns)
    if not values:
        yield (
            "No column of the table holds a metric's values. Name one like qps or load_time_s, or "
            "metric.NAME. For a wide table, send the fields metric and columns."
        )
    elif hints.metric and not any(column.in_block for column in values):
        yield "The field metric is for a wide table. Send columns with it, or leave it out."
    elif not hints.metric and not named_in_rows and not all(column.metric for column in values):
        yield "This is a wide table. Say what its cells are with the field metric: metric=qps."
