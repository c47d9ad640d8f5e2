"""A server's changed settings, short enough for a sentence."""

from collections.abc import Mapping
from typing import TypeVar

from apps.formats.settings import SETTING
from apps.results.tags import Changed

T = TypeVar("T")

EMPTY = "(empty)"
VALUE_CHARS = 60
_UNITS = {"T": 2**40, "G": 2**30, "M": 2**20}


def settings_among(facts: Changed) -> Changed:
    """By their own names, as in {"innodb_buffer_pool_size": ("32G", "8G")}."""
    return {
        name.removeprefix(SETTING): (_shown(old, new), _shown(new, old))
        for name, (old, new) in facts.items()
        if name.startswith(SETTING)
    }


def other_facts(facts: Mapping[str, T]) -> dict[str, T]:
    return {name: values for name, values in facts.items() if not name.startswith(SETTING)}


def with_settings(tags: Changed, facts: Changed) -> Changed:
    """The tags that changed, then the settings that no tag spells out."""
    settings = settings_among(facts).items()
    return tags | {
        name: values for name, values in settings if name not in tags and values not in tags.values()
    }


def _shown(value: str | None, other: str | None) -> str | None:
    if value is None:
        return None
    if len(value) > VALUE_CHARS:
        # Of a list such as optimizer_switch, the items that differ.
        shared = set((other or "").split(","))
        value = ",".join(item for item in value.split(",") if item not in shared) or "…"
        return value if len(value) <= VALUE_CHARS else f"{value[: VALUE_CHARS - 1]}…"
    if value.isdecimal() and int(value):
        return next(
            (f"{int(value) // size}{unit}" for unit, size in _UNITS.items() if not int(value) % size), value
        )
    return value or EMPTY
