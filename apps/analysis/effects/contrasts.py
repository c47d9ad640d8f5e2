"""Finds the pairs of configurations that show what a tag does."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise

from apps.analysis.compare.causes import Meaning, meaning
from apps.results.tags import Tags, changed, in_order

# Up to this many values, such as allocators, each is set against every other. More are a succession, such
# as releases, and each is set against the one before.
MAX_PEERS = 4

# A change of one or more tags: (name, old, new) for each.
_Move = tuple[tuple[str, str | None, str | None], ...]


@dataclass(frozen=True)
class Contrast:
    """Pairs that all make the same change to `tag`, and to its confounders. No configuration is in two."""

    tag: str
    confounders: list[str]
    # Places in the list of configurations: the one with the earlier value, then the one with the later.
    pairs: list[tuple[int, int]]


def contrasts(oldest_first: Sequence[Tags]) -> list[Contrast]:
    """Every change of one tag alone; then joint changes, for the values that those do not link."""
    design = _Design([meaning(tags) for tags in oldest_first])
    found = []
    for move in dict.fromkeys([*design.lone_moves(), *design.joint_moves()]):
        names = [name for name, _, _ in move]
        linked = [name for name, old, new in move if design.link(name, old, new) or len(move) == 1]
        pairs = design.pairs_making(move) if linked else []
        found += [Contrast(tag, [name for name in names if name != tag], pairs) for tag in linked]
    return found


class _Design:
    """A set of configurations, and which values of each tag have been set against each other so far."""

    def __init__(self, meanings: list[Meaning]) -> None:
        # Of two that mean the same, the later one counts.
        self.places = {one: place for place, one in enumerate(meanings)}
        self.tags = {one: dict(one) for one in self.places}
        self.names = in_order(name for one in meanings for name, _ in one)
        # Each tag's values in order of appearance, each with the earliest value that it is linked to.
        self.links = {
            name: {tags.get(name): tags.get(name) for tags in self.tags.values()} for name in self.names
        }
        self.ranks = {
            name: {value: rank for rank, value in enumerate(self.links[name])} for name in self.names
        }

    def lone_moves(self) -> Iterator[_Move]:
        for name in self.names:
            peers = defaultdict(list)
            for one, tags in self.tags.items():
                peers[one.difference([(name, tags.get(name))])].append(tags.get(name))
            for values in peers.values():
                values.sort(key=self.ranks[name].__getitem__)
                steps = combinations(values, 2) if len(values) <= MAX_PEERS else pairwise(values)
                yield from (((name, old, new),) for old, new in steps)

    def joint_moves(self) -> list[_Move]:
        """From each configuration's nearest earlier one to it, the smallest moves first."""
        ones = list(self.tags)
        moves = []
        for place, one in enumerate(ones[1:], 1):
            nearest = min(reversed(ones[:place]), key=lambda other: len(dict(one ^ other)))
            move = tuple((name, *values) for name, values in changed(dict(nearest), dict(one)).items())
            if len(move) > 1:
                moves.append(move)
        return sorted(moves, key=len)

    def link(self, name: str, old: str | None, new: str | None) -> bool:
        """Join two values' groups. False if they were one already."""
        links = self.links[name]
        kept, dropped = links[old], links[new]
        links.update({value: kept for value, group in links.items() if group == dropped})
        return kept != dropped

    def pairs_making(self, move: _Move) -> list[tuple[int, int]]:
        gone = {(name, old) for name, old, _ in move}
        come = {(name, new) for name, _, new in move if new is not None}
        return [
            (self.places[one], self.places[other])
            for one, tags in self.tags.items()
            if all(tags.get(name) == old for name, old in gone)
            and (other := one.difference(gone) | come) in self.places
        ]
