"""What a project offers to choose from."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from apps.analysis.inventory import Inventory, Span
from apps.analysis.text.wording import tag_list
from apps.dashboard.charts.facets import shared_tags
from apps.dashboard.charts.model import joined
from apps.results.models import Layout
from apps.results.tags import Tags, in_order
from apps.results.values import unpack
from apps.stats.samples import SeriesKey


@dataclass(frozen=True)
class Option:
    value: str
    label: str


class Catalogue(Inventory):
    @cached_property
    def tags(self) -> list[Tags]:
        """Of each configuration, oldest first."""
        return [span.tags for span in self.configurations({})]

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
        fixed = {name: value for name, value in self.exact(tags).items() if name not in self.moving}
        return self.configurations(fixed)

    def measured(self, configurations: Iterable[Span]) -> list[SeriesKey]:
        """The series that any of these configurations holds, in the order of their first uploads."""
        layouts = Layout.objects.filter(configuration__in=[span.id for span in configurations])
        distinct = {bytes(packed) for packed in layouts.values_list("series_ids", flat=True)}
        ids = {series for packed in distinct for series in unpack(packed).tolist()}
        return [key for series, key in sorted(self.series(None, None).items()) if series in ids]
