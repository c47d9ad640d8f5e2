"""Converts the rows of an archive that an earlier release wrote."""

from datetime import datetime
from typing import Any

from apps.detection.order import own_place

Columns = dict[str, list[Any]]


def upgraded(version: int, table: str, columns: Columns) -> Columns:
    """The cells are as the archive has them."""
    return _from_version_1(table, columns) if version == 1 else columns


def _from_version_1(table: str, columns: Columns) -> Columns:
    gone = {"configuration": "parent_id", "judgement": "counted", "alert": "hold"}.get(table)
    columns = {name: cells for name, cells in columns.items() if name != gone}
    if table == "run":
        columns["place"] = [own_place(datetime.fromisoformat(at), None) for at in columns["started_at"]]
        columns["placed"] = [True] * len(columns["id"])
    elif table == "metric":
        columns["configured"] = [True] * len(columns["id"])
    elif table == "alert":
        onsets = zip(columns["onset"], columns["opened_by_id"], strict=True)
        columns["last_suspect_id"] = [run if onset == "drift" else None for onset, run in onsets]
    return columns
