"""Passes: the runs that measure a suite once, whether it comes in one upload, by workload or by point."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cache
from typing import NamedTuple

from django.db.models import QuerySet

from apps.results.models import Layout, Run
from apps.results.values import unpack

# Equal runs that follow each other within this long are repeats of one point, not the next pass.
REPEAT_WITHIN = timedelta(minutes=30)


class RunSeries(NamedTuple):
    """Which series a run measured."""

    id: int
    started_at: datetime
    commit: str
    series: frozenset[int]


@dataclass
class Pass:
    runs: list[RunSeries] = field(default_factory=list)
    series: set[int] = field(default_factory=set)


def series_of_layouts(layout_ids: Iterable[int]) -> dict[int, frozenset[int]]:
    """Layouts of different configurations that list the same series share one set."""
    as_set = cache(lambda packed: frozenset(unpack(packed).tolist()))
    rows = Layout.objects.filter(id__in=set(layout_ids)).values_list("id", "series_ids")
    return {id_: as_set(bytes(packed)) for id_, packed in rows}


def series_of_runs(runs: QuerySet[Run]) -> list[RunSeries]:
    rows = list(runs.values_list("id", "started_at", "commit", "layout"))
    layouts = series_of_layouts(row[3] for row in rows)
    return [RunSeries(id_, started_at, commit, layouts[layout]) for id_, started_at, commit, layout in rows]


def passes_of(runs: Iterable[RunSeries]) -> Iterator[Pass]:
    """A new pass begins where a series comes round again. `runs` are in order, from either end."""
    current = Pass()
    for run in runs:
        if not run.series.isdisjoint(current.series) and not _repeats(run, current.runs[-1]):
            yield current
            current = Pass()
        current.runs.append(run)
        current.series |= run.series
    if current.runs:
        yield current


def _repeats(run: RunSeries, other: RunSeries) -> bool:
    close = abs(run.started_at - other.started_at) < REPEAT_WITHIN
    return close and (run.commit, run.series) == (other.commit, other.series)
