"""Which runs come before which: a configuration's parent, and its line."""

from bisect import bisect_left
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from django.db.models import OuterRef, Subquery

from apps.projects.models import Project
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
        return _families([track_id], branches)[track_id]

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

    def stale_parents(self, since: Position | None = None) -> list[tuple[int, int | None]]:
        """(configuration, right parent) where another is stored, among those that began since a place."""
        affected = (one for one in self.members.values() if not (since and one.first) or one.first >= since)
        parents = ((one, self.parent(one, one.first)) for one in affected)
        right = ((one, parent.id if parent else None) for one, parent in parents)
        return [(one.id, parent_id) for one, parent_id in right if parent_id != one.stored_parent_id]

    @cached_property
    def _by_first_run(self) -> tuple[list[Position], list[Member]]:
        started = {member.first: member for member in self.members.values() if member.first}
        places = sorted(started)
        return places, [started[place] for place in places]


def line_of(configuration: Configuration, before: Position | None = None) -> list[Segment]:
    """A configuration's line, newest segment first, for `latest_values`."""
    family = Family.of(configuration.track_id, configuration.project.main_branches)
    return list(islice(family.line(configuration.id, before), MAX_SEGMENTS))


def lines_of(
    project: Project, configurations: Sequence[Configuration], most_segments: int
) -> list[list[Segment]]:
    """The lines of several configurations, in one query."""
    families = _families({one.track_id for one in configurations}, project.main_branches)
    return [list(islice(families[one.track_id].line(one.id), most_segments)) for one in configurations]


def save_parents(parents: Iterable[tuple[int, int | None]]) -> None:
    changed = [Configuration(id=id_, parent_id=parent_id) for id_, parent_id in parents]
    Configuration.objects.bulk_update(changed, ["parent"])


def differing(one: Tags, other: Tags) -> int:
    return len({name for name, _ in one.items() ^ other.items()})


def _families(track_ids: Collection[int], branches: Collection[str]) -> dict[int, Family]:
    runs = Run.objects.filter(configuration=OuterRef("pk"), excluded=False, branch__in=branches)
    first = [Subquery(runs.order_by("started_at", "id").values(name)[:1]) for name in ("started_at", "id")]
    rows = Configuration.objects.filter(track__in=track_ids).values_list(
        "track", "id", "tags", "parent", *first
    )
    members: dict[int, dict[int, Member]] = {track_id: {} for track_id in track_ids}
    for track_id, id_, tags, parent_id, started_at, run_id in rows:
        members[track_id][id_] = Member(
            id_, tags, Position(started_at, run_id) if run_id else None, parent_id
        )
    return {track_id: Family(of_track) for track_id, of_track in members.items()}
