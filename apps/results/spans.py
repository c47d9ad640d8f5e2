"""When each configuration, or each layout, was first and last measured. Nearly every answer starts here."""

import json
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from apps import sql
from apps.detection.order import Position
from apps.results.tags import ordered
from apps.results.values import Ids, runs_that_count, unpack

_END = "SELECT r.id FROM results_run r WHERE {owned} AND NOT r.excluded AND {only}"
_SPANS = f"""
    SELECT c.id, CAST(c.tags AS text), oldest.place, oldest.id, newest.place, newest.id {{columns}}
    FROM results_configuration c {{join}}
    JOIN results_run oldest ON oldest.id = ({_END} ORDER BY r.place, r.id LIMIT 1)
    JOIN results_run newest ON newest.id = ({_END} ORDER BY r.place DESC, r.id DESC LIMIT 1)
    WHERE c.project_id = %(project)s ORDER BY oldest.place, oldest.id
"""
_OF_CONFIGURATIONS = {"columns": "", "join": "", "owned": "r.configuration_id = c.id"}
_OF_LAYOUTS = {
    "columns": ", l.id, c.track_id, l.series_ids",
    "join": "JOIN results_layout l ON l.configuration_id = c.id",
    "owned": "r.layout_id = l.id",
}


@dataclass(frozen=True)
class Span:
    """A configuration, with the first and the latest of some of its runs."""

    id: int
    tags: dict[str, str]
    first: Position
    latest: Position


@dataclass(frozen=True)
class LayoutSpan(Span):
    """Of the runs that measured these series."""

    layout_id: int
    track_id: int
    series_ids: Ids


def configuration_spans(
    project_id: int, branches: Collection[str] | None, study_id: int | None
) -> list[Span]:
    """In the order of their first runs. The runs that count are as for `latest_values`."""
    return [Span(*row) for row in _rows(_OF_CONFIGURATIONS, project_id, study_id, branches)]


def layout_spans(
    project_id: int, branches: Collection[str] | None, study_id: int | None = None
) -> list[LayoutSpan]:
    """In the order of their first runs, among those of some branches or of all."""
    return [
        LayoutSpan(id_, tags, first, latest, layout_id, track_id, unpack(packed))
        for id_, tags, first, latest, layout_id, track_id, packed in _rows(
            _OF_LAYOUTS, project_id, study_id, branches
        )
    ]


def _rows(
    parts: dict[str, str], project_id: int, study_id: int | None, branches: Collection[str] | None
) -> list[tuple[Any, ...]]:
    query = _SPANS.format(only=runs_that_count(study_id, branches), **parts)
    return [
        (row[0], ordered(json.loads(row[1])), Position(*row[2:4]), Position(*row[4:6]), *row[6:])
        for row in sql.rows(query, project=project_id, study=study_id, branches=branches)
    ]
