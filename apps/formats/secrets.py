"""Keeps secrets out of what is stored.

A file is parsed as it came, so masking changes no value. Then the file and the names read from it are
masked, each on its own.
"""

from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import cache
from itertools import islice

from apps.formats.source import Source
from apps.formats.tools import TOOLS
from apps.inputs.errors import InputError, TooLargeError, quote
from apps.inputs.secrets import MASK, Kind, Shape, find_secrets, kind_of, masked, shape_of, without

# Two for each of the most measurements that an upload holds by default. More would only be slow.
MAX_SECRETS = 200_000


def scrub(source: Source, known: Collection[str] = ()) -> Source:
    """The file to store, also without the `known` secrets. JSON stays JSON, and a table keeps its cells."""
    if source.is_binary:
        return replace(source, name=masked(source.name))
    wide = source.encoding.startswith("utf-16")
    data = source.data.decode(source.encoding, "replace").encode() if wide else source.data
    places = find_secrets(data, cells=not any(tool.detects(source) for tool in TOOLS))
    clean = without(data, islice(places, MAX_SECRETS))
    if any(True for _ in places):
        raise TooLargeError(f"the file holds over {MAX_SECRETS:,} passwords; upload it in parts")
    for secret in known:
        clean = clean.replace(secret.encode(), MASK.encode())
    if clean == data:
        return replace(source, name=masked(source.name))
    clean = clean.decode(errors="replace").encode(source.encoding) if wide else clean
    return replace(source, data=clean, name=masked(source.name))


class NameMasker:
    """Masks the names of one upload, and refuses to make one name of two."""

    # Each is a pass over the files.
    _MOST_KNOWN = 20

    def __init__(self) -> None:
        self._originals: dict[tuple[str, str], str] = {}
        self.masked = cache(masked)
        # Values that only their tag or fact shows to be secret, as in a table's column.
        self.known: set[str] = set()

    def name(self, text: str, kind: str) -> str:
        return self._distinct(text, self.masked(text), kind)

    def tags(self, tags: Mapping[str, str]) -> dict[str, str]:
        return {self.name(name, "tag name"): self._tag(name, value) for name, value in tags.items()}

    def fact(self, name: str, value: str) -> str:
        return self._whole(value) if _is_secret(name, value) else self.masked(value)

    def _tag(self, name: str, value: str) -> str:
        if not _is_secret(name, value):
            return self.name(value, f"tag {name}")
        if value != MASK and shape_of(value) is not Shape.RANDOM:
            # Masked, it would be one configuration with the next upload's variant. Kept, it might leak.
            raise InputError(
                f"tag {quote(name)} may hold a secret. Leave it out, or if its value only names a variant, "
                f"call it {quote(f'{name}_kind')}"
            )
        return self._distinct(value, self._whole(value), f"tag {name}")

    def _whole(self, value: str) -> str:
        if shape_of(value) is Shape.RANDOM and len(self.known) < self._MOST_KNOWN:
            self.known.add(value)
        return MASK

    def _distinct(self, text: str, name: str, kind: str) -> str:
        if MASK in name and self._originals.setdefault((kind, name), text) != text:
            raise InputError(
                f"{kind} {quote(name)} stands for two that differ only in what looks like a secret, which is "
                "not stored. Give them names that differ elsewhere, or take the secret out"
            )
        return name


def _is_secret(name: str, value: str) -> bool:
    if not value or not (kind := kind_of(name)):
        return False
    shape = shape_of(value)
    return shape is not Shape.LABEL and not (kind is Kind.KEY and shape in (Shape.NUMBER, Shape.WORD))
