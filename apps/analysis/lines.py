"""A configuration's line, for the answers that follow one: its own runs, after its parent's line."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import islice

from django.db.models import OuterRef, Subquery

from apps.detection.family import Family, Member
from apps.detection.order import END, Position, Segment
from apps.projects.models import Project
from apps.results.models import IN_HISTORY, Configuration, Run
from apps.results.spans import LayoutSpan
from apps.results.tags import Tags


def line_of(
    configuration: Configuration, before: Position | None = None, branches: Collection[str] | None = None
) -> Iterator[Segment]:
    """Newest segment first, for `latest_values`. By default on the main branch."""
    branches = configuration.project.main_branches if branches is None else branches
    family = _families([configuration.track_id], branches)[configuration.track_id]
    return _line(family, configuration.id, configuration.tags, before)


def line_among(spans: Iterable[LayoutSpan], own: LayoutSpan, before: Position | None) -> Iterator[Segment]:
    """As `line_of`, from the `layout_spans` of its branches."""
    family = Family()
    for span in spans:
        if span.track_id == own.track_id and not family.member(span.id):
            family.add(Member(span.id, span.tags, span.first))
    return _line(family, own.id, own.tags, before)


def lines_of(
    project: Project, configurations: Sequence[Configuration], most_segments: int
) -> list[list[Segment]]:
    """The lines of several configurations on the main branch, in one query."""
    families = _families({one.track_id for one in configurations}, project.main_branches)
    return [
        list(islice(_line(families[one.track_id], one.id, one.tags), most_segments)) for one in configurations
    ]


def _line(family: Family, id_: int, tags: Tags, before: Position | None = None) -> Iterator[Segment]:
    """Parents are chosen as judging chooses them, so that this holds for runs that still wait for it."""
    member: Member | None = family.member(id_) or Member(id_, tags, END)
    while member:
        yield Segment(member.configuration, before)
        before = min(before or END, member.first)
        member = family.choose_parent(member.tags, before)


def _families(track_ids: Collection[int], branches: Collection[str]) -> dict[int, Family]:
    runs = Run.objects.filter(IN_HISTORY, configuration=OuterRef("pk"), excluded=False, branch__in=branches)
    first = [Subquery(runs.order_by("place", "id").values(name)[:1]) for name in ("place", "id")]
    rows = Configuration.objects.filter(track__in=track_ids).values_list("track", "id", "tags", *first)
    families = {track_id: Family() for track_id in track_ids}
    for track_id, id_, tags, place, run_id in sorted(
        (row for row in rows if row[4]), key=lambda row: row[3:]
    ):
        families[track_id].add(Member(id_, tags, Position(place, run_id)))
    return families
