"""The ids of imported rows.

Ids are in links, and they order runs that started together. So a table keeps its ids where they are free,
and otherwise all of them move up by one amount.
"""

from bisect import bisect_right
from collections.abc import Iterable, Sequence

from django.db import connection, models

# Each is [first, last], and they rise.
Ranges = Sequence[Sequence[int]]


def as_ranges(rising_ids: Iterable[int]) -> Ranges:
    ranges: list[list[int]] = []
    for id_ in rising_ids:
        if ranges and ranges[-1][1] == id_ - 1:
            ranges[-1][1] = id_
        else:
            ranges.append([id_, id_])
    return ranges


def reserve(model: type[models.Model], ranges: Ranges) -> int:
    """Make room for rows with these ids, and return what to add to each."""
    if not ranges:
        return 0
    first, last = ranges[0][0], ranges[-1][1]
    taken = model._default_manager.filter(pk__range=(first, last)).values_list("pk", flat=True)
    clash = any(
        id_ <= ranges[bisect_right(ranges, id_, key=lambda r: r[0]) - 1][1] for id_ in taken.iterator()
    )
    shift = _highest(model) + 1 - first if clash else 0
    if connection.vendor == "postgresql":
        # Before any row is written, so that uploads meanwhile are numbered after them.
        with connection.cursor() as cursor:
            cursor.execute(
                "SELECT setval(name, greatest(nextval(name), %s)) FROM pg_get_serial_sequence(%s, 'id') name",
                [last + shift, model._meta.db_table],
            )
    return shift


def _highest(model: type[models.Model]) -> int:
    if connection.vendor != "postgresql":
        return int(model._default_manager.aggregate(id=models.Max("pk"))["id"])
    with connection.cursor() as cursor:
        cursor.execute("SELECT nextval(pg_get_serial_sequence(%s, 'id'))", [model._meta.db_table])
        return int(cursor.fetchone()[0])
