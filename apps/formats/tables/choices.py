"""The upload fields that say how to read a table."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from apps.formats.model import Hints
from apps.formats.tables import headers
from apps.formats.tables.columns import Column
from apps.formats.tables.headers import Role, snake
from apps.formats.tables.metric_names import header_unit, name_metric
from apps.inputs.errors import InputError, located, quote

# Each is an attribute of Hints too.
TABLE_FIELDS = (
    "sheet",
    "header",
    "metric",
    "unit",
    "better",
    "columns",
    "ignore",
    "decimal",
    "date_order",
    "oldest",
)
# Each is followed by a column's header or number.
COLUMN_PREFIXES = ("column.", "unit.", "better.")

# The values of `column.NAME` that are not spelled like a header.
ROLE_WORDS = {
    "ignore": Role.IGNORED,
    "note": Role.NOTE,
    "time": Role.STARTED_AT,
    "value": Role.VALUE,
    "metric_name": Role.METRIC,
    "unit": Role.UNIT,
    "better": Role.BETTER,
    "stddev": Role.STDDEV,
    "repeats": Role.REPEATS,
}
_ROLES = (
    "workload, concurrency, tag, tag.NAME, metric, metric.NAME, started_at, commit, branch, note or ignore"
)
# What needs no quotation marks in a shell and no escape in an address.
_PLAIN_KEY = re.compile(r"[A-Za-z0-9_.-]{1,60}")


@dataclass(frozen=True)
class Choice:
    """What the fields `column.NAME`, `unit.NAME` and `better.NAME` say of one column."""

    column: str = ""
    unit: str = ""
    better: str = ""


def is_table_field(name: str) -> bool:
    return name in TABLE_FIELDS or name.startswith(COLUMN_PREFIXES)


def with_fields(hints: Hints, fields: Mapping[str, str]) -> Hints:
    """The hints, with these table fields in place of their own."""
    named: dict[str, Any] = {name: value for name, value in fields.items() if name in TABLE_FIELDS}
    if "ignore" in named:
        named["ignore"] = tuple(filter(None, map(str.strip, named["ignore"].split(","))))
    by_column = {name: value for name, value in fields.items() if name.startswith(COLUMN_PREFIXES)}
    return replace(hints, **named, by_column={**hints.by_column, **by_column})


def as_fields(hints: Hints) -> dict[str, str]:
    named = {name: getattr(hints, name) for name in TABLE_FIELDS} | {"ignore": ",".join(hints.ignore)}
    return {name: value for name, value in (named | dict(hints.by_column)).items() if value}


def column_keys(names: Sequence[str]) -> list[str]:
    """What to call each column in a field: by its header, or if it has none of its own by its number."""
    counts = Counter(map(snake, names))

    def key(number: int, header: str) -> str:
        if (name := snake(header)) and counts[name] == 1:
            return header if _PLAIN_KEY.fullmatch(header) else name
        return f"#{number}" if counts[str(number)] else str(number)

    return [key(number, header) for number, header in enumerate(names, 1)]


def read_choices(names: Sequence[str], hints: Hints) -> dict[int, Choice]:
    """By the columns' indexes. `ignore` may name columns that the table lacks."""
    indexes: dict[str, list[int]] = {}
    for index, header in enumerate(names):
        indexes.setdefault(snake(header) or header.strip(), []).append(index)
    indexes.pop("", None)

    def find(key: str) -> list[int]:
        number = re.fullmatch(r"#?([1-9]\d{0,3})", key)
        by_number = [int(number[1]) - 1] if number and int(number[1]) <= len(names) else []
        return (by_number if key.startswith("#") else []) or indexes.get(snake(key) or key, by_number)

    choices = {index: Choice("ignore") for key in hints.ignore for index in find(key)}
    for field, value in hints.by_column.items():
        aspect, _, key = field.partition(".")
        if not (found := find(key)):
            raise InputError(
                f"{quote(field)}: the table has no column {quote(key)}. Name a column by its header, "
                f"or by its number from 1 to {len(names)}."
            )
        for index in found:
            choices[index] = replace(choices.get(index, Choice()), **{aspect: value})
    return choices


def chosen_column(index: int, header: str, choice: Choice) -> Column:
    """A column whose role, unit or direction the uploader gave."""
    word, own_name = choice.column.lower(), snake(header) or f"column_{index + 1}"
    if role := ROLE_WORDS.get(word):
        return Column(index, role, chosen=True)
    if word == "tag":
        return Column(index, Role.TAG, headers.prefixed(header, "tag") or own_name, chosen=True)
    if role := headers.label_role(choice.column):
        name = (headers.prefixed(choice.column, "tag") or word) if role is Role.TAG else ""
        return Column(index, role, name, chosen=True)
    if "." in word and (detail := headers.detail(choice.column)) and not word.startswith("metric."):
        return Column(index, *detail, chosen=True)
    with located(f"column {quote(header) if header else index + 1}"):
        if word in ("", "metric"):
            name = header if headers.metric_named(header) else own_name
        elif headers.metric_named(choice.column):
            name = headers.prefixed(choice.column, "metric") or choice.column
        else:
            raise InputError(f"{quote(choice.column)} is not something that a column holds. Send {_ROLES}.")
        unit = choice.unit or ("" if name == header else header_unit(header, name))
        return Column(index, Role.VALUE, metric=name_metric(name, unit, choice.better), chosen=True)
