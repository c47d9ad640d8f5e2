"""Which configuration precedes which. A configuration's line is its own runs, after its parent's line."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, NamedTuple, Protocol

from apps.detection.order import Position, Segment
from apps.inputs.versions import version_key

# A parent is sought among this many of the latest configurations, and as many older ones that are alike.
CANDIDATES = 100
# "MariaDB 10" and ".6" of "MariaDB 10.6.25"; and ".25", which PostgreSQL's "16.3" lacks.
_VERSION = re.compile(r"(.*?\d)(\.\d+)(\.\d)?")
_V_PREFIX = re.compile(r"\bv(?=\d)")
# The hash of a build says nothing of its order. A date does.
_HASH = re.compile(r"[-+._~]g?(?!20\d{6,12}\b)[0-9a-f]{7,40}\b")


@dataclass(frozen=True)
class Member:
    """A configuration that has a run in the history."""

    configuration: int
    tags: Mapping[str, str]
    first: Position
    parent: int | None = None
    # Those of its ancestors that are too far back to give values, but whose alerts still matter.
    distant: Sequence[Segment] = ()

    @cached_property
    def traits(self) -> frozenset[str]:
        return traits_of(self.tags)


class StoredMembers(Protocol):
    """The configurations whose first run came before a replay began."""

    def member(self, configuration: int) -> Member | None: ...

    def latest_members(self, traits: Collection[str] | None = None) -> Sequence[Member]:
        """The last CANDIDATES of them, oldest first; or the last of those that have any of some traits."""


def traits_of(tags: Mapping[str, str]) -> frozenset[str]:
    """What can make another configuration a good parent: an equal tag, or a version of the same series."""
    series = {f"{name}~{found}" for name, value in tags.items() for found in _version(value).series}
    return frozenset({f"{name}={value}" for name, value in tags.items()} | series)


def differing(one: Mapping[str, str], other: Mapping[str, str]) -> set[str]:
    return {name for name, _ in one.items() ^ other.items()}


class Family:
    """One history's configurations. Add them in the order of their first runs."""

    def __init__(self, stored: StoredMembers | None = None) -> None:
        self.stored = stored
        self.added: list[Member] = []
        self._by_id: dict[int, Member] = {}
        self._by_trait: dict[str, list[int]] = defaultdict(list)

    def add(self, member: Member) -> None:
        for trait in member.traits:
            self._by_trait[trait].append(len(self.added))
        self.added.append(member)
        self._by_id[member.configuration] = member

    def member(self, configuration: int) -> Member | None:
        return self._by_id.get(configuration) or (self.stored.member(configuration) if self.stored else None)

    def ancestry(self, member: Member, before: Position | None = None) -> Iterator[Segment]:
        """The parts of its line, newest first."""
        next_one: Member | None = member
        while next_one:
            yield Segment(next_one.configuration, before)
            before = next_one.first
            next_one = None if next_one.parent is None else self.member(next_one.parent)

    def choose_parent(self, tags: Mapping[str, str], before: Position) -> Member | None:
        """Of those with the fewest differing tags, the closest kin, and of those the most recent."""
        candidates = [(differing(tags, one.tags), one) for one in self._candidates(tags, before)]
        fewest = min((len(names) for names, _ in candidates), default=0)
        nearest = [one for names, one in candidates if len(names) == fewest]
        return max(nearest, key=lambda one: (kinship(one.tags, tags), one.first), default=None)

    def _candidates(self, tags: Mapping[str, str], before: Position) -> list[Member]:
        end = bisect_left(self.added, before, key=lambda member: member.first)
        latest = self.added[max(end - CANDIDATES, 0) : end]
        if self.stored and len(latest) < CANDIDATES:
            latest = [*self.stored.latest_members(), *latest][-CANDIDATES:]
        if len(latest) < CANDIDATES:
            return latest
        rare = traits_of(tags).difference(*(member.traits for member in latest))
        indexes = {index for trait in rare for index in self._by_trait.get(trait, ()) if index < end}
        stored = self.stored.latest_members(rare) if self.stored and rare else ()
        return [*stored, *(self.added[index] for index in sorted(indexes))][-CANDIDATES:] + latest


def kinship(old: Mapping[str, str], new: Mapping[str, str]) -> tuple[Any, ...]:
    """Sorts the better parent higher: the nearest lower version of the same major.minor, else one with the
    same mitigations, else one of the same series at all."""
    names = sorted(differing(old, new))
    versions = [(name, _version(old.get(name, "")), _version(new.get(name, ""))) for name in names]
    kin = [(name, a, b) for name, a, b in versions if not set(a.series).isdisjoint(b.series)]
    lower = [(name, a.rank) for name, a, b in kin if a.series[0] == b.series[0] and a.rank <= b.rank]
    return len(lower), lower, "mitigations" not in names, len(kin)


class _Version(NamedTuple):
    # Its major.minor, and its major too if it has only two parts. Empty if it is no version.
    series: tuple[str, ...] = ()
    rank: tuple[Any, ...] = ()


@lru_cache(maxsize=4096)
def _version(value: str) -> _Version:
    if not (found := _VERSION.match(_V_PREFIX.sub("", value.casefold()))):
        return _Version()
    major, minor, patch = found.groups()
    return _Version((major + minor,) if patch else (major + minor, major), version_key(_HASH.sub("", value)))
