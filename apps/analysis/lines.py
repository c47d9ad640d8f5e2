"""Which runs come before which: a configuration's parent, and its line."""

from bisect import bisect_left
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from django.db.models import OuterRef, Subquery

from apps.results.models import Configuration, Run
from apps.results.tags import Tags
from apps.results.values import Position, Segment

# Every ancestor has a run, so these hold the longest history that is ever read at once.
MAX_SEGMENTS = 1000


@dataclass(frozen=True)
class Member:
    """A configuration, with the place of its first run that may join a baseline."""

    id: int
    tags: Tags
    first: Position | None
    stored_parent_id: int | None


@dataclass(frozen=True)
class Family:
    """A track's configurations, by id."""

    members: Mapping[int, Member]

    @classmethod
    def of(cls, track_id: int, branches: Collection[str]) -> "Family":
        runs = Run.objects.filter(configuration=OuterRef("pk"), excluded=False, branch__in=branches)
        first = runs.order_by("started_at", "id")[:1]
        rows = Configuration.objects.filter(track_id=track_id).values_list(
            "id", "tags", "parent_id", Subquery(first.values("started_at")), Subquery(first.values("id"))
        )
        return cls(
            {
                id_: Member(id_, tags, Position(started_at, run_id) if run_id else None, parent_id)
                for id_, tags, parent_id, started_at, run_id in rows
            }
        )

    def line(self, configuration_id: int, before: Position | None = None) -> Iterator[Segment]:
        """Its own runs before a place, then its parent's line up to its first run: newest first."""
        member: Member | None = self.members[configuration_id]
        while member:
            yield Segment(member.id, before)
            before = min(filter(None, (before, member.first)), default=None)
            member = self.parent(member, before)

    def parent(self, member: Member, before: Position | None) -> Member | None:
        """The earlier one with the fewest differing tags; then the same mitigations; then the most recent."""
        places, members = self._by_first_run
        best, least = None, None
        for index in reversed(range(bisect_left(places, before) if before else len(places))):
            other = members[index]
            distance = (
                differing(member.tags, other.tags),
                member.tags.get("mitigations") != other.tags.get("mitigations"),
            )
            if least is None or distance < least:
                best, least = other, distance
            if least == (1, False):
                break
        return best

    def stale_parents(self, since: Position) -> dict[int, int | None]:
        """The right parent of each configuration that a run at that place may have given another."""
        affected = (member for member in self.members.values() if not member.first or member.first >= since)
        parents = ((member, self.parent(member, member.first)) for member in affected)
        right = {member.id: parent.id if parent else None for member, parent in parents}
        return {id_: parent for id_, parent in right.items() if parent != self.members[id_].stored_parent_id}

    @cached_property
    def _by_first_run(self) -> tuple[list[Position], list[Member]]:
        started = {member.first: member for member in self.members.values() if member.first}
        places = sorted(started)
        return places, [started[place] for place in places]


def line_of(configuration: Configuration, before: Position | None = None) -> list[Segment]:
    """A configuration's line, newest segment first, for `latest_values`."""
    family = Family.of(configuration.track_id, configuration.project.main_branches)
    return list(islice(family.line(configuration.id, before), MAX_SEGMENTS))


def differing(one: Tags, other: Tags) -> int:
    return len({name for name, _ in one.items() ^ other.items()})
