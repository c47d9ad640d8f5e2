"""Which sweeps are on a page of all of them, from the layouts alone.

A layout lists its series by workload, so a page needs the names of only a stretch of each.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from apps.analysis.inventory import Inventory, keys_by_id
from apps.analysis.queries import PooledQuery
from apps.results.models import Series
from apps.results.spans import LayoutSpan, layout_spans
from apps.results.tags import matches
from apps.results.values import Ids
from apps.stats.samples import SeriesKey

# A cursor is a configuration's id times this, plus the id of a series of the page's first sweep.
_CURSOR_BASE = 2**32
# The series of a layout that are named at first: enough for 100 sweeps of ten levels.
_FIRST_STRETCH = 1024
# More ids than this do not fit into one query everywhere.
_MAX_IDS = 10_000


class Entry(NamedTuple):
    configuration: LayoutSpan
    # The workload and the metric.
    name: tuple[str, str]
    series: dict[int, SeriesKey]

    @property
    def cursor(self) -> int:
        return self.configuration.id * _CURSOR_BASE + min(self.series)


class SweepListing:
    def __init__(self, inventory: Inventory, query: PooledQuery) -> None:
        self._inventory, self._query = inventory, query
        self._rows = Series.objects.filter(metric__project=inventory.project)
        self._keys: dict[int, SeriesKey] = {}

    def entries(self, cursor: int | None) -> Iterator[Entry]:
        """Newest configuration first, then by workload and metric, as far as they are asked for."""
        first, series_id = divmod(cursor or 0, _CURSOR_BASE)
        start = keys_by_id(self._rows.filter(id=series_id)).get(series_id) if cursor else None
        on_main, anywhere = (
            self._layouts(branches) for branches in (self._inventory.project.main_branches, None)
        )
        for id_ in sorted((id_ for id_ in anywhere if not first or id_ <= first), reverse=True):
            layouts = on_main.get(id_) or anywhere[id_]
            yield from self._of_configuration(layouts, start if id_ == first else None)

    def _layouts(self, branches: Collection[str] | None) -> dict[int, list[tuple[LayoutSpan, Ids]]]:
        """By configuration: those that hold a chosen series, with those series."""
        found = defaultdict(list)
        for span in layout_spans(self._inventory.project.id, branches, self._inventory.study_id):
            ids = (
                span.series_ids
                if self._chosen is None
                else span.series_ids[np.isin(span.series_ids, self._chosen)]
            )
            if len(ids) and matches(span.tags, self._query.tag):
                found[span.id].append((span, ids))
        return found

    @cached_property
    def _chosen(self) -> Ids | None:
        wanted = {"workload": self._query.workload, "metric__name": self._query.metric}
        given = {name: value for name, value in wanted.items() if value is not None}
        return np.array(self._rows.filter(**given).values_list("id", flat=True), np.int32) if given else None

    def _of_configuration(
        self, layouts: Sequence[tuple[LayoutSpan, Ids]], start: SeriesKey | None
    ) -> Iterator[Entry]:
        rests = [ids for _, ids in layouts]
        if start:
            of_workload = list(self._rows.filter(workload=start.workload).values_list("id", flat=True))
            rests = [ids[np.isin(ids, of_workload).argmax() :] for ids in rests]
        sweeps: defaultdict[tuple[str, str], dict[int, SeriesKey]] = defaultdict(dict)
        size = _FIRST_STRETCH
        while rests:
            keys = self._named(np.concatenate([ids[:size] for ids in rests]).tolist())
            for id_, key in keys.items():
                sweeps[key[:2]][id_] = key
            last = (keys.get(ids[size - 1]) for ids in rests if len(ids) > size)
            # A sweep is whole once every layout has been read past its workload.
            reached = min((key.workload for key in last if key), default=None)
            for name in sorted(name for name in sweeps if reached is None or name[0] < reached):
                series = sweeps.pop(name)
                if not start or name >= start[:2]:
                    yield Entry(layouts[0][0], name, series)
            rests, size = [ids[size:] for ids in rests if len(ids) > size], 2 * size

    def _named(self, ids: Sequence[int]) -> dict[int, SeriesKey]:
        unknown = list(set(ids).difference(self._keys))
        for start in range(0, len(unknown), _MAX_IDS):
            self._keys |= keys_by_id(Series.objects.filter(id__in=unknown[start : start + _MAX_IDS]))
        return {id_: self._keys[id_] for id_ in ids if id_ in self._keys}
