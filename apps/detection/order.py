"""Where a run stands in its history: by the date of its commit if it has one, else by when it started."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import NamedTuple, Protocol

# A place is text that sorts as the runs do: three times, each as this many digits of microseconds. The first
# is where the run stands; the date of its commit and its own start break ties.
_DIGITS, _ID_DIGITS = 18, 10
_TICK = timedelta(microseconds=1)
_YEAR_ONE = datetime.min.replace(tzinfo=UTC)


class Placed(Protocol):
    @property
    def place(self) -> str: ...
    @property
    def id(self) -> int: ...


class Position(NamedTuple):
    """A point in the order of runs. Runs with one place are in the order of their arrival."""

    place: str
    run_id: int

    @classmethod
    def of(cls, run: Placed) -> "Position":
        return cls(run.place, run.id)

    @property
    def after(self) -> "Position":
        """The point just after, to read up to and including a run."""
        return Position(self.place, self.run_id + 1)

    @property
    def key(self) -> str:
        """Text that sorts as positions do."""
        return f"{self.place}{self.run_id:0{_ID_DIGITS}}"

    @classmethod
    def from_key(cls, key: str) -> "Position":
        return cls(key[:-_ID_DIGITS], int(key[-_ID_DIGITS:]))


START, END = Position("0" * 3 * _DIGITS, 0), Position("9" * 3 * _DIGITS, 0)


@dataclass(frozen=True)
class Segment:
    """A configuration's runs, or those strictly before one point and not before another."""

    configuration_id: int
    before: Position | None = None
    since: Position | None = None


@dataclass(frozen=True)
class Start:
    """What decides a run's place."""

    started_at: datetime
    committed_at: datetime | None
    commit: str
    configuration_id: int
    # Where that is settled already.
    place: str | None = None


def _digits(time: datetime) -> str:
    return f"{(time - _YEAR_ONE) // _TICK:0{_DIGITS}}"


def time_of(place: str) -> datetime:
    return _YEAR_ONE + min(int(place[:_DIGITS]) * _TICK, datetime.max.replace(tzinfo=UTC) - _YEAR_ONE)


def last_position_at(time: datetime) -> Position:
    """The point after all runs that stand at or before a time."""
    return Position(_digits(time) + END.place[_DIGITS:], 0)


def own_place(started_at: datetime, committed_at: datetime | None, undated: datetime | None = None) -> str:
    """`undated` is the start of the latest earlier run that has no commit date.

    A run never moves before that one, since a lab may begin to send the date of an old release.
    """
    if committed_at is None:
        return _digits(started_at) * 3
    stands_at = max(committed_at, undated + _TICK) if undated else committed_at
    return _digits(stands_at) + _digits(committed_at) + _digits(started_at)


def places(starts: Iterable[Start], undated: datetime | None = None) -> Iterator[str]:
    """Of one history's runs, given in the order in which they started. `undated` is as for `own_place`."""
    # Of each configuration's latest run of each commit: its place, and how often the commit had changed.
    measured: dict[tuple[int, str], tuple[str, int]] = {}
    commit, changes = "", 0
    for start in starts:
        if start.commit not in ("", commit):
            commit, changes = start.commit, changes + 1
        place = start.place or own_place(start.started_at, start.committed_at, undated)
        earlier, changes_then = measured.get((start.configuration_id, start.commit), ("", changes))
        # While one commit is all that is measured, its runs can stay in the order of their starts.
        if (
            earlier
            and not start.place
            and (changes_then != changes or earlier[:_DIGITS] != earlier[-_DIGITS:])
        ):
            place = earlier[: 2 * _DIGITS] + _digits(start.started_at)
        if start.commit:
            measured[start.configuration_id, start.commit] = place, changes
        if start.committed_at is None:
            undated = start.started_at
        yield place
