"""Sets of tags: their order, their differences and their fingerprints."""

import hashlib
import json
from collections.abc import Iterable, Mapping

from apps.formats.tags import FIRST_CLASS_TAGS
from apps.results.models import FINGERPRINT_CHARS

Tags = Mapping[str, str]
# {name: (old, new)}, with None for an absent tag.
Changed = dict[str, tuple[str | None, str | None]]


def in_order(names: Iterable[str]) -> list[str]:
    """The first-class tags, then the others by name."""
    names = set(names)
    return [name for name in FIRST_CLASS_TAGS if name in names] + sorted(names.difference(FIRST_CLASS_TAGS))


def ordered(tags: Tags) -> dict[str, str]:
    return {name: tags[name] for name in in_order(tags)}


def changed(old: Tags, new: Tags) -> Changed:
    return {
        name: (old.get(name), new.get(name))
        for name in in_order({*old, *new})
        if old.get(name) != new.get(name)
    }


def matches(tags: Tags, wanted: Tags) -> bool:
    """Whether `tags` has every wanted value. An empty value asks for the tag to be absent."""
    return all(tags.get(name, "") == value for name, value in wanted.items())


def fingerprint(*parts: object) -> str:
    """A hash of JSON values. It is stored, so its recipe must not change."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:FINGERPRINT_CHARS]
