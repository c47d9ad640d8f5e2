"""Lines configurations up across the values of a tag."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from apps.inputs.versions import version_key
from apps.results.spans import Span
from apps.results.tags import in_order

_HARDWARE = "hardware"


@dataclass(frozen=True)
class Lane:
    """The configurations that fill a row for each of their workloads."""

    # What sets it apart from the other lanes.
    tags: dict[str, str]
    # By the value of the tag, in version order.
    spans: dict[str, Span]


def varying_tags(spans: Sequence[Span]) -> list[str]:
    """The tags that have several values, led by the one with the most."""
    names = in_order(name for span in spans for name in span.tags)
    counts = {name: len({span.tags[name] for span in spans if name in span.tags}) for name in names}
    return sorted((name for name in names if counts[name] > 1), key=lambda name: -counts[name])


def lanes_of(spans: Sequence[Span], by: str, moving: Collection[str]) -> list[Lane]:
    """Two configurations never share a cell, so a second allocator or machine gets a lane of its own."""
    names = _separating(spans, by, moving)
    found: defaultdict[tuple[str, ...], dict[str, Span]] = defaultdict(dict)
    for span in sorted(spans, key=lambda span: version_key(span.tags[by])):
        found[_values(span, names)][span.tags[by]] = span
    return [
        Lane(dict(zip(names, values, strict=True)), found[values])
        for values in sorted(found, key=lambda values: list(map(version_key, values)))
    ]


def _separating(spans: Sequence[Span], by: str, moving: Collection[str]) -> list[str]:
    """The tags that lanes differ in: not those that change only along with `by`, like a release's compiler.

    Two machines stay in two lanes even if they ran different releases, unless each ran only one.
    """

    def distinct(names: Sequence[str]) -> int:
        return len({_values(span, names) for span in spans})

    others = in_order(name for span in spans for name in span.tags if name != by)
    kept = [name for name in others if distinct([name]) > 1]
    for name in sorted(kept, key=lambda name: (name == _HARDWARE, name not in moving)):
        rest = [other for other in kept if other != name]
        if distinct([by, *rest]) == len(spans) and (name != _HARDWARE or distinct(kept) == len(spans)):
            kept = rest
    return kept


def _values(span: Span, names: Sequence[str]) -> tuple[str, ...]:
    return tuple(span.tags.get(name, "") for name in names)
