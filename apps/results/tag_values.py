"""The tags that a project uses."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from apps.projects.models import Project
from apps.results.tags import in_order


@dataclass(frozen=True)
class TagUse:
    name: str
    moving: bool
    # The number of configurations that have each value.
    values: dict[str, int]


def tags_in_use(project: Project) -> list[TagUse]:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for tags in project.configurations.order_by("id").values_list("tags", flat=True):
        for name, value in tags.items():
            counts[name][value] += 1
    return [TagUse(name, name in project.moving_tags, dict(counts[name])) for name in in_order(counts)]
