"""What a pattern makes of an archive's paths, for a person to check."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from apps.formats.folders.patterns import Pattern, Values
from apps.formats.folders.proposals import propose
from apps.formats.folders.selection import holds_results_in, listing_of, matches, spread
from apps.formats.model import Limits
from apps.formats.source import Source
from apps.inputs.errors import InputError
from apps.inputs.secrets import masked

SHOWN_MATCHED = 6
SHOWN_UNMATCHED = 3


@dataclass(frozen=True)
class PathSample:
    path: str
    # Null where it does not match.
    fields: Values | None


@dataclass(frozen=True)
class FolderOutline:
    # The one given, else the likeliest.
    pattern: str
    placeholders: list[str]
    file_count: int
    matched: int
    paths: list[PathSample]


def outline_folder(sources: Sequence[Source], text: str, limits: Limits) -> FolderOutline:
    """A faulty pattern matches nothing. The upload's own error says why."""
    listing = listing_of(sources)
    text = text.strip() or masked(propose(listing.files, holds_results_in(listing, limits)))
    names, matched = [], {}
    with suppress(InputError):
        pattern = Pattern(text)
        names, matched = pattern.names, matches(listing.files, pattern)
    left = spread(listing.files.keys() - matched.keys(), SHOWN_UNMATCHED if matched else SHOWN_MATCHED)
    samples = [
        PathSample(masked(path), {name: masked(value) for name, value in matched[path].items()})
        for path in spread(matched, SHOWN_MATCHED)
    ] + [PathSample(masked(path), None) for path in left]
    return FolderOutline(text, names, len(listing.files), len(matched), samples)
