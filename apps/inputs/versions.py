"""The order of a tag's values: 5.7.9 before 5.7.10, 6.2-rc1 before 6.2, and 512M before 8G."""

import re
from typing import Any

from natsort import natsort_keygen

# The stages before a release, earliest first. A lone letter counts only before a number, as in 3.13.0b1:
# OpenSSL's 1.1.1b came after 1.1.1.
_STAGES = (
    r"dev(?:el)?|snapshot|nightly",
    r"alpha|a(?=[0-9]{1,2}\b)|dmr|milestone|m(?=[0-9]{1,2}\b)",
    r"beta|b(?=[0-9]{1,2}\b)",
    r"pre(?:view)?|gamma",
    r"rc",
)
_PRE_RELEASE = re.compile(rf"(?<=[0-9])[-._~ ]?(?:{'|'.join(f'({s})' for s in _STAGES)})(?![a-z])[-._ ]?")
# 6.2.0 is 6.2, and v6.2 is too.
_NO_MEANING = re.compile(r"(?<=[0-9])(?:\.0){1,9}(?![0-9]|\.[0-9])|\bv(?=[0-9])")
_SIZE = re.compile(r"([0-9]{1,15}(?:\.[0-9]{1,9})?) ?([kmgt])(?:i?b)?")
# Both sort before any character of a name, so a pre-release precedes its release, and that its patches.
_BEFORE_END, _END = "\0", "\1"
_natural = natsort_keygen()


def version_key(text: str) -> tuple[Any, ...]:
    """For `sorted`. Different texts have different keys."""
    name = text.casefold()
    if size := _SIZE.fullmatch(name):
        name = str(round(float(size[1]) * 1024 ** ("kmgt".index(size[2]) + 1)))
    name = _PRE_RELEASE.sub(lambda stage: f"{_BEFORE_END}{stage.lastindex}{_END}", _NO_MEANING.sub("", name))
    return _natural(name + _END if name[-1:].isdigit() else name), text
