"""Spares a large file the searches that can't succeed, which are most of them.

`re` reads about a gigabyte a second, and a file is asked about a hundred patterns. Looking for a
pattern's literal text with vector instructions is seven times quicker.
"""

import re
from collections.abc import Iterable
from functools import cache
from itertools import chain, groupby
from re import _parser  # type: ignore[attr-defined]  # `re` has no public way to take a pattern apart.
from typing import Any

import stringzilla

_NEVER = re.compile(r"\A(?!)")
# Every text holds the empty one.
_NO_SIGN = ("",)


def may_match(pattern: re.Pattern[Any], text: str | bytes) -> bool:
    """False only if the pattern is nowhere in the text. A `str` must be ASCII; encode any other."""
    return any(not sign or stringzilla.contains(text, sign) for sign in _signs_of(pattern))


class Patterns(dict[str, re.Pattern[str]]):
    """Patterns, compiled for one text and its parts. One that is not in the text fails at once."""

    def __init__(self, text: str) -> None:
        self._text = text if text.isascii() else text.encode(errors="surrogatepass")

    def __missing__(self, pattern: str) -> re.Pattern[str]:
        compiled = _compiled(pattern)
        self[pattern] = compiled if may_match(compiled, self._text) else _NEVER
        return self[pattern]


# Patterns are constants, and there are more of them than the cache of `re` holds.
_compiled = cache(re.compile)


@cache
def _signs_of(pattern: re.Pattern[Any]) -> tuple[bytes, ...]:
    signs = (
        _NO_SIGN if pattern.flags & re.IGNORECASE else _signs(_parser.parse(pattern.pattern, pattern.flags))
    )
    return tuple(sign.encode("utf-8" if isinstance(pattern.pattern, str) else "latin-1") for sign in signs)


def _signs(parts: Iterable[tuple[object, Any]]) -> tuple[str, ...]:
    """Texts of which every match holds one: the longest such, as they are likely the rarest."""
    choices: list[tuple[str, ...]] = [_NO_SIGN]
    for kind, run in groupby(parts, lambda part: part[0]):
        contents = [content for _, content in run]
        if kind is _parser.LITERAL:
            choices.append(("".join(map(chr, contents)),))
        elif kind is _parser.SUBPATTERN:
            choices += (_signs(group) for _, flags, _, group in contents if not flags)
        elif kind is _parser.BRANCH:
            choices += (tuple(chain.from_iterable(map(_signs, branches))) for _, branches in contents)
    return max(choices, key=lambda signs: min(map(len, signs)))
