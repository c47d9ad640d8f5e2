"""The drop-down lists above a list of runs or alerts."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from urllib.parse import urlencode

from apps.dashboard.charts.facets import facets
from apps.results.tags import Tags

# More would push the list off the screen; the search box and the address reach the others.
MAX_TAG_FILTERS = 6


@dataclass(frozen=True)
class FilterOption:
    # A piece of the page's query, for `unpacking_picks`.
    query: str
    label: str
    chosen: bool


@dataclass(frozen=True)
class Filter:
    label: str
    options: list[FilterOption]
    # How many older options are not listed.
    left_out: int = 0


def choice_filter(name: str, choices: Iterable[tuple[str, object]], chosen: str | None) -> Filter:
    options = [
        FilterOption(urlencode({name: value}), str(label).capitalize(), value == chosen)
        for value, label in choices
    ]
    return Filter(name, options)


def state_filter(excluded: bool | None, pinned: bool | None) -> Filter:
    options = [
        FilterOption("pinned=true", "Pinned as baseline", pinned is True),
        FilterOption("excluded=true", "Excluded", excluded is True),
        FilterOption("excluded=false", "Not excluded", excluded is False),
    ]
    return Filter("state", options)


def name_filter(name: str, names: Iterable[str], chosen: str | None) -> Filter:
    return Filter(name, [FilterOption(urlencode({name: each}), each, each == chosen) for each in names])


def tag_filters(configurations: Sequence[Tags], wanted: Tags) -> list[Filter]:
    """Each offers the values that the other tags' choices leave."""
    offered = facets(configurations, {name: [value] for name, value in wanted.items()})
    return [
        Filter(
            facet.name,
            [
                FilterOption(urlencode({f"tag.{facet.name}": each.value}), each.label, each.chosen)
                for each in facet.values
                if each.count or each.chosen
            ],
            facet.left_out,
        )
        for place, facet in enumerate(offered)
        if place < MAX_TAG_FILTERS or facet.name in wanted
    ]
