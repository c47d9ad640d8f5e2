"""Choosing configurations by their tags: any of the values ticked for a tag, and all of the tags."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from apps.analysis.text.wording import ABSENT
from apps.results.tags import Tags, in_order

# The values wanted of each tag. An empty one asks for the tag to be absent.
Wanted = Mapping[str, Collection[str]]


@dataclass(frozen=True)
class FacetValue:
    value: str
    label: str
    # The configurations that have it, among those that the other tags' choices leave.
    count: int
    chosen: bool


@dataclass(frozen=True)
class Facet:
    name: str
    values: list[FacetValue]


def unmet(tags: Tags, wanted: Wanted) -> set[str]:
    return {name for name, values in wanted.items() if tags.get(name, "") not in values}


def facets(configurations: Sequence[Tags], wanted: Wanted) -> list[Facet]:
    """The tags that leave a choice. A wanted value is always listed, so that it can be unticked."""
    misses = [unmet(tags, wanted) for tags in configurations]
    found = []
    for name in in_order({*wanted, *(name for tags in configurations for name in tags)}):
        chosen = wanted.get(name, ())
        values = [tags.get(name, "") for tags in configurations]
        counts = Counter(value for value, missed in zip(values, misses, strict=True) if missed <= {name})
        listed = dict.fromkeys([*values, *chosen])
        if chosen or len(listed) > 1:
            found.append(
                Facet(
                    name,
                    [FacetValue(value, value or ABSENT, counts[value], value in chosen) for value in listed],
                )
            )
    return found


def shared_tags(configurations: Sequence[Tags]) -> dict[str, str]:
    first = configurations[0] if configurations else {}
    return {
        name: value
        for name, value in first.items()
        if all(tags.get(name) == value for tags in configurations)
    }
