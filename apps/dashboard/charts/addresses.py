"""A view's address. The browser keeps no part of a view, not even the zoom, anywhere else."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self
from urllib.parse import urlencode

from django.http import QueryDict

from apps.results.queries import Family, Query

# `chart.NAME` picks among a page's charts. Unlike `workload` and `metric` it leaves what is analysed alone,
# so that a chart keeps its verdict outside its page.
CHART = "chart."


class ChartQuery(Query):
    chart: Family


@dataclass(frozen=True)
class Address:
    path: str = ""
    query: tuple[tuple[str, str], ...] = ()

    @classmethod
    def of(cls, path: str, parameters: QueryDict) -> Self:
        return cls(path, tuple((name, value) for name, values in parameters.lists() for value in values))

    def __str__(self) -> str:
        return self.under("")

    def under(self, part: str) -> str:
        """The same view as `csv/`, `markdown/` or `embed/`."""
        return f"{self.path}{part}?{urlencode(self.query)}".removesuffix("?")

    def changed(self, changes: Mapping[str, str | None]) -> "Address":
        """None removes a parameter."""
        kept = ((name, value) for name, value in self.query if name not in changes)
        return Address(self.path, (*kept, *((n, value) for n, value in changes.items() if value is not None)))

    @property
    def picked(self) -> dict[str, str]:
        return {name: value for name, value in self.query if name.startswith(CHART)}

    @property
    def unpicked(self) -> "Address":
        return self.changed(dict.fromkeys(self.picked))
