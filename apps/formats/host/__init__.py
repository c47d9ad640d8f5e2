"""What a runner says of its machine: facts, and the tags that follow from them."""

from apps.formats.host.facts import HOST_FIELDS, read_facts
from apps.formats.host.mitigations import normalise_mitigations
from apps.formats.host.tagging import complete_tags

__all__ = ["HOST_FIELDS", "complete_tags", "normalise_mitigations", "read_facts"]
