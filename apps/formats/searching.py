"""Spares a large file the searches that can't succeed, which are most of them.

`re` reads about a gigabyte a second, and a file is asked about a hundred patterns. Looking for a
pattern's literal text with vector instructions is seven times quicker.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain, groupby
from re import _parser  # type: ignore[attr-defined]  # `re` has no public way to take a pattern apart.
from typing import Any

import stringzilla

_NEVER = re.compile(r"\A(?!)")


def may_match(pattern: re.Pattern[Any], text: str | bytes) -> bool:
    """False only if the pattern is nowhere in the text. A `str` must be ASCII; encode any other."""
    return all(any(stringzilla.contains(text, sign) for sign in signs) for signs in _signs_of(pattern))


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
def _signs_of(pattern: re.Pattern[Any]) -> list[list[bytes]]:
    """The longest first, as they are likely the rarest."""
    if pattern.flags & re.IGNORECASE:
        return []
    encoding = "utf-8" if isinstance(pattern.pattern, str) else "latin-1"
    needs = sorted(_needs(_parser.parse(pattern.pattern, pattern.flags)), key=_shortest, reverse=True)
    return [[sign.encode(encoding) for sign in signs] for signs in needs]


def _needs(parts: Iterable[tuple[object, Any]]) -> Iterator[list[str]]:
    """Lists of texts. Every match holds one from each list."""
    for kind, run in groupby(parts, lambda part: part[0]):
        contents = [content for _, content in run]
        if kind is _parser.LITERAL:
            yield ["".join(map(chr, contents))]
        elif kind is _parser.SUBPATTERN:
            yield from chain.from_iterable(_needs(group) for _, flags, _, group in contents if not flags)
        elif kind is _parser.BRANCH:
            for _, branches in contents:
                best = [max(_needs(branch), key=_shortest, default=[]) for branch in branches]
                if all(best):
                    yield list(chain.from_iterable(best))


def _shortest(signs: list[str]) -> int:
    return min(map(len, signs))
