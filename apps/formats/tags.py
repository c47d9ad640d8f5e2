"""Tags as they are stored."""

from collections.abc import Collection

from apps.formats.model import Limits
from apps.inputs.errors import InputError, quote
from apps.inputs.validation import clean_name

FIRST_CLASS_TAGS = ("hardware", "kernel", "mitigations", "allocator")


def clean_tags(given: Collection[tuple[str, str]], limits: Limits) -> dict[str, str]:
    """Check names and values. A tag with an empty value is absent."""
    if len(given) > limits.tags:
        raise InputError(f"there are {len(given):,} tags; the limit is {limits.tags}")
    tags: dict[str, str] = {}
    for raw_name, raw_value in given:
        name = clean_name(raw_name, "the tag name", limits.name_chars)
        if not name:
            raise InputError(f"the tag with the value {quote(raw_value)} has no name")
        if name.lower() in FIRST_CLASS_TAGS:
            name = name.lower()
        value = clean_name(raw_value, f"tag {name}", limits.name_chars)
        if value and tags.setdefault(name, value) != value:
            raise InputError(f"tag {name} is given twice, as {quote(tags[name])} and as {quote(value)}")
    return tags
