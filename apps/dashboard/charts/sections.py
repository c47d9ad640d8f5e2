"""A comparison's pairs as sections of its page, as many in full as a browser shows without delay."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

from apps.analysis.answers.pair import Pair
from apps.analysis.compare.pairing import Compared
from apps.analysis.text.wording import distinguishing, tag_value
from apps.results.tags import fingerprint

# The first pair is always open. A point is a cell of a heat map.
OPEN_PAIRS = 4
OPEN_POINTS = 250
INCLUDED_POINTS = 1000
ID_CHARS = 12


@dataclass(frozen=True)
class Section:
    pair: Pair
    # The tags that tell it from the page's other pairs.
    title: dict[str, str]
    open: bool
    # The id that shows this pair alone, if the page leaves out its heat map and table.
    alone: str


def sections(pairs: Sequence[Pair]) -> list[Section]:
    differing = distinguishing([pair.candidate.tags for pair in pairs])
    totals = accumulate(sum(len(result.points) for result in pair.workloads) for pair in pairs)
    return [
        Section(
            pair,
            {name: tag_value(value) for name, value in tags.items()},
            open=at == 0 or (at < OPEN_PAIRS and points <= OPEN_POINTS),
            alone=pair_id(pair) if at and points > INCLUDED_POINTS else "",
        )
        for at, (pair, tags, points) in enumerate(zip(pairs, differing, totals, strict=True))
    ]


def pair_id(pair: Pair | Compared) -> str:
    """Naming its tags instead would ask another question, with other confounders."""
    return fingerprint(pair.baseline.tags, pair.candidate.tags)[:ID_CHARS]
