"""What a project offers to choose from."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from apps.analysis.inventory import Inventory
from apps.analysis.text.wording import tag_list
from apps.dashboard.charts.facets import shared_tags
from apps.dashboard.charts.model import joined
from apps.inputs.versions import version_key
from apps.results.models import Layout
from apps.results.spans import Span
from apps.results.tags import Tags, in_order
from apps.results.values import unpack
from apps.stats.samples import SeriesKey

# A branch with none of the latest so many runs is left out of the lists, though an address may name it.
RUNS_FOR_BRANCHES = 5000
# In a list to choose from. The overview's search finds the older ones.
MAX_LISTED_CONFIGURATIONS = 150


@dataclass(frozen=True)
class Option:
    value: str
    label: str


@dataclass(frozen=True)
class Catalogue(Inventory):
    def on(self, branch: str | None) -> Self:
        """Narrowed to a branch, unless that is the main one, for which others may stand in."""
        return (
            replace(self, branches=[branch]) if branch and branch not in self.project.main_branches else self
        )

    @property
    def branch(self) -> str:
        """The one that it is narrowed to, if any."""
        return next(iter(self.branches or ()), "")

    @cached_property
    def other_branches(self) -> list[str]:
        """Those that ran lately: the tracked ones in version order, and then the rest, newest first."""
        everywhere = replace(self, branches=None).scope
        runs = self.project.runs.filter(everywhere, excluded=False).order_by("-started_at", "-id")
        recent = dict.fromkeys(runs.values_list("branch", flat=True)[:RUNS_FOR_BRANCHES])
        others = [name for name in recent if name not in self.project.main_branches]
        tracked = sorted(filter(self.project.tracks_branch, others), key=version_key)
        return list(dict.fromkeys([*tracked, *others]))

    @cached_property
    def tags(self) -> list[Tags]:
        """Of each configuration, oldest first."""
        return [span.tags for span in self.configurations({})]

    @property
    def newest_tags(self) -> list[Tags]:
        """Of as many configurations as a list offers, oldest first."""
        return self.tags[-MAX_LISTED_CONFIGURATIONS:]

    @property
    def unlisted(self) -> int:
        return len(self.tags) - len(self.newest_tags)

    @property
    def moving(self) -> list[str]:
        return list(self.project.moving_tags)

    @cached_property
    def varying(self) -> list[str]:
        """The tags that tell the project's configurations apart."""
        shared = shared_tags(self.tags)
        return in_order(name for tags in self.tags for name in tags if name not in shared)

    def label(self, tags: Tags) -> str:
        if len(self.varying) == 1:
            return tag_list({name: tags.get(name) for name in self.varying})
        return joined(*(tags.get(name, "") for name in self.varying)) or tag_list(tags)

    def selector(self, tags: Tags) -> dict[str, str]:
        """The wanted tags that match this configuration and no other."""
        return {name: tags.get(name, "") for name in self.varying}

    def exact(self, tags: Tags) -> dict[str, str]:
        """A selector that goes on matching it when the project gains configurations."""
        return self.selector(tags) | dict(tags)

    def track_of(self, tags: Tags) -> list[Span]:
        """Each spans its runs on this branch, or else on the main one: a pull request moves no track."""
        fixed = {name: value for name, value in self.exact(tags).items() if name not in self.moving}
        return self.on_one_branch.configurations(fixed)

    @cached_property
    def on_one_branch(self) -> Self:
        """Narrowed to the main branch, unless it is to another."""
        return self if self.branches else replace(self, branches=self.project.main_branches)

    def holders(self, configurations: Iterable[Span]) -> dict[SeriesKey, int]:
        """How many of these configurations hold each series."""
        layouts = Layout.objects.filter(configuration__in=[span.id for span in configurations])
        held = defaultdict(set)
        for configuration, packed in layouts.values_list("configuration", "series_ids"):
            held[configuration].add(bytes(packed))
        counts: Counter[int] = Counter()
        for alike, count in Counter(map(frozenset, held.values())).items():
            counts.update(dict.fromkeys(unpack(b"".join(alike)).tolist(), count))
        return {
            key: counts[series] for series, key in sorted(self.series(None, None).items()) if series in counts
        }

    def measured(self, configurations: Iterable[Span]) -> list[SeriesKey]:
        """The series that any of these configurations holds, in the order of their first uploads."""
        return list(self.holders(configurations))
