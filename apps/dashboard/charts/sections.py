"""A comparison's pairs as sections of its page, as many in full as a browser shows without delay."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

from django.http import QueryDict

from apps.analysis.answers.pair import Pair
from apps.analysis.wording import distinguishing, tag_value
from apps.dashboard.charts.catalogue import Catalogue
from apps.dashboard.charts.picks import family

# The first pair is always open. A point is a cell of a heat map.
OPEN_PAIRS = 4
OPEN_POINTS = 250
INCLUDED_POINTS = 1000


@dataclass(frozen=True)
class Section:
    pair: Pair
    # The tags that tell it from the page's other pairs.
    title: dict[str, str]
    open: bool
    # The query of this pair alone, if the page leaves out its heat map and table.
    alone: str


def sections(pairs: Sequence[Pair], catalogue: Catalogue, query: QueryDict) -> list[Section]:
    differing = distinguishing([pair.candidate.tags for pair in pairs])
    totals = accumulate(sum(len(result.points) for result in pair.workloads) for pair in pairs)
    return [
        Section(
            pair,
            {name: tag_value(value) for name, value in tags.items()},
            open=at == 0 or (at < OPEN_PAIRS and points <= OPEN_POINTS),
            alone=_alone(pair, catalogue, query) if at and points > INCLUDED_POINTS else "",
        )
        for at, (pair, tags, points) in enumerate(zip(pairs, differing, totals, strict=True))
    ]


def _alone(pair: Pair, catalogue: Catalogue, query: QueryDict) -> str:
    narrowed = query.copy()
    narrowed.pop("page", None)
    for side, tags in (("baseline", pair.baseline.tags), ("candidate", pair.candidate.tags)):
        for name, value in family(side, catalogue.selector(tags)).items():
            narrowed[name] = value
    return narrowed.urlencode()
