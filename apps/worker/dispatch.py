"""Tells whoever does the work that there is some. The rows are the queue, so a lost call only delays it."""

from collections.abc import Iterable


def wake_analysis(track_ids: Iterable[int]) -> None:
    """These tracks have pending runs, once the current transaction commits."""


def wake_deliveries() -> None:
    """The outbox has messages, once the current transaction commits."""
