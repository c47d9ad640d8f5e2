"""Choosing configurations by their tags: any of the values ticked for a tag, and all of the tags."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from apps.analysis.text.wording import ABSENT
from apps.results.tags import Tags, in_order

# The values wanted of each tag. An empty one asks for the tag to be absent.
Wanted = Mapping[str, Collection[str]]

# Of all the tags together. A project that tags each night's build gains values without end.
MAX_VALUES = 200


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
    # How many older values are not listed.
    left_out: int = 0

    def newest(self, most: int) -> "Facet":
        """Those that some configuration has go before those that the other tags' choices leave to none."""
        ranked = sorted(self.values, key=lambda each: each.count > 0)
        kept = {*ranked[-most:], *(each for each in self.values if each.chosen)}
        return Facet(self.name, [each for each in self.values if each in kept], len(self.values) - len(kept))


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
    most = _fair_share([len(facet.values) for facet in found], MAX_VALUES)
    return [facet.newest(most) for facet in found]


def _fair_share(sizes: list[int], total: int) -> int:
    """What each of the long lists may keep of the total, after the short ones have kept all of theirs."""
    for at, size in enumerate(sorted(sizes)):
        if size > (share := total // (len(sizes) - at)):
            return max(share, 1)
        total -= size
    return max(sizes, default=0)


def shared_tags(configurations: Sequence[Tags]) -> dict[str, str]:
    first = configurations[0] if configurations else {}
    return {
        name: value
        for name, value in first.items()
        if all(tags.get(name) == value for tags in configurations)
    }
