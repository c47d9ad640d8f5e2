"""Reads upload fields from a path."""

import re
import unicodedata
from collections.abc import Mapping, Sequence

from apps.formats.fields import NamedFields
from apps.formats.tags import FIRST_CLASS_TAGS
from apps.inputs.errors import InputError, quote
from apps.inputs.validation import MAX_TEXT_CHARS, unknown_field

# They say how to treat the upload as a whole.
_OF_THE_UPLOAD = ("pattern", "dry_run", "notify", "bisection", "failed", "queued_at")
_NAMED = (*FIRST_CLASS_TAGS, *(name for name in NamedFields.model_fields if name not in _OF_THE_UPLOAD))
_NUMBERS = ("concurrency", "round")
# Files that differ only in these are of one run.
_WITHIN_A_RUN = ("workload", "concurrency", "metric", "unit", "better", "format")
_TOKEN = re.compile(r"\{[^{}]*\}|\*+|[^{}*]+|[{}]")
_ANY_FOLDERS = "**"

Values = dict[str, str]


class Pattern:
    """Such as `*/{tag.database}/sysbench.{workload}.{concurrency}.log`. Raises InputError."""

    def __init__(self, text: str) -> None:
        if len(text) > MAX_TEXT_CHARS:
            raise InputError(f"pattern: it has over {MAX_TEXT_CHARS:,} characters")
        parts = [part for part in unicodedata.normalize("NFC", text).split("/") if part not in ("", ".")]
        self._at_any_depth = len(parts) > 1 and parts[0] == _ANY_FOLDERS
        self._parts = [_Part(part) for part in parts[self._at_any_depth :]]
        self.names = list(dict.fromkeys(name for part in self._parts for name in part.names))

    def match(self, path: str) -> Values | None:
        """A placeholder that stands twice must have one value."""
        parts = path.split("/")
        parts = parts[-len(self._parts) :] if self._at_any_depth else parts
        if len(parts) != len(self._parts):
            return None
        values: Values = {}
        for own, part in zip(self._parts, parts, strict=True):
            found = own.match(part)
            if found is None or any(values.setdefault(name, value) != value for name, value in found):
                return None
        return values


def run_key(values: Mapping[str, str]) -> tuple[str, ...]:
    """What the files of one run share."""
    return tuple(
        value for name, value in values.items() if name not in _WITHIN_A_RUN and not name.startswith("fact.")
    )


class _Part:
    """The pattern of one folder's or file's name. An earlier placeholder takes as much as it can.

    With greedy groups, `*a*a*a*a*b` would take years over a long name. So the name is matched from its end,
    where each wildcard takes as little as it can and is not tried again, as fnmatch does from the start.
    """

    def __init__(self, text: str) -> None:
        if text == _ANY_FOLDERS:
            raise InputError("pattern: ** stands for any folders only at its start, as in **/{workload}.log")
        tokens = _TOKEN.findall(text)
        self.names = [_field_name(token) for token in tokens if token[0] in "{}"]
        if any(self.names.count(name) > 1 for name in self.names):
            raise InputError(f"pattern: {quote(text)} has the same placeholder twice")
        self._backwards = re.compile(_backwards(tokens))

    def match(self, name: str) -> list[tuple[str, str]] | None:
        found = self._backwards.fullmatch(name[::-1])
        if not found:
            return None
        return list(zip(self.names, (value[::-1] for value in reversed(found.groups())), strict=True))


def _backwards(tokens: Sequence[str]) -> str:
    stretches = [""]
    for token in reversed(tokens):
        if token[0] == "*":
            stretches.append(".*?")
        elif token[0] != "{":
            stretches[-1] += re.escape(token[::-1])
        elif _field_name(token) in _NUMBERS:
            stretches[-1] += "([0-9]{1,10})"
        else:
            stretches.append("(.+?)")
    first, *middle, last = stretches if stretches[1:] else ["", *stretches]
    return first + "".join(f"(?>{stretch})" for stretch in middle) + last


def _field_name(token: str) -> str:
    if len(token) == 1:
        raise InputError(f"pattern: a {token} lacks its partner; a placeholder is written as {{workload}}")
    name = token[1:-1].strip()
    if name in _NAMED or re.fullmatch(r"(tag|fact)\..+", name):
        return name
    if name in _OF_THE_UPLOAD:
        raise InputError(f"pattern: {name} holds for the whole upload, so it can't be a placeholder")
    if name.lower() in ("threads", "clients"):
        raise InputError(f"pattern: {quote(name)} is not a known field. Did you mean concurrency?")
    raise InputError(f"pattern: {unknown_field(name, _NAMED)} For a tag, write {quote(f'{{tag.{name}}}')}.")
