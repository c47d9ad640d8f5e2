"""Lists, a page at a time."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Annotated, Generic, TypeVar

from django.db.models import Model, QuerySet
from pydantic import Field
from rest_framework.request import Request
from rest_framework.utils.urls import replace_query_param

from apps.results.queries import Query

T = TypeVar("T")
M = TypeVar("M", bound=Model)


@dataclass(frozen=True)
class Page(Generic[T]):
    results: list[T]
    next: str | None


class PageQuery(Query):
    limit: Annotated[int, Field(ge=1, le=1000)] = 100
    cursor: Annotated[int | None, Field(ge=0, lt=2**63, description="From the previous page's `next`.")] = (
        None
    )


def next_url(request: Request, cursor: object) -> str:
    return replace_query_param(request.build_absolute_uri(), "cursor", str(cursor))


def page_of_rows(request: Request, query: PageQuery, rows: QuerySet[M], show: Callable[[M], T]) -> Page[T]:
    """Newest first, by id."""
    older = rows if query.cursor is None else rows.filter(pk__lt=query.cursor)
    found = list(older.order_by("-pk")[: query.limit + 1])
    more = next_url(request, found[query.limit - 1].pk) if len(found) > query.limit else None
    return Page([show(row) for row in found[: query.limit]], more)


def page_of_list(request: Request, query: PageQuery, items: Sequence[T]) -> Page[T]:
    start = query.cursor or 0
    end = start + query.limit
    return Page(list(items[start:end]), next_url(request, end) if len(items) > end else None)
