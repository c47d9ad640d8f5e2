"""A cleaned log, in sections of one run each.

Patterns for a log see single spaces, none at either end of a line, and a line feed before every
line. One that starts with literal text is searched for many times faster than one that does not.
"""

import heapq
import re
from collections import deque
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import chain, pairwise, repeat
from typing import Generic, TypeVar
from weakref import WeakKeyDictionary

from apps.formats.source import Source
from apps.formats.tools.cleaning import as_printed, single_spaced
from apps.formats.tools.figures import Figure, figure

# A group for the rest of an echoed command, with the lines that backslashes join to it.
ARGUMENTS = r"((?:[^\n]{0,2000}+(?<=\\)\n){0,100}+[^\n]{0,4000}+)"

# The pattern of a line that a run prints once, or a list of those that it may print many times.
Landmark = str | list[str]

T = TypeVar("T")

# Patterns are constants, and there are more of them than the cache of `re` holds.
_compiled = cache(re.compile)
_logs: WeakKeyDictionary[Source, "Log"] = WeakKeyDictionary()


class Log:
    def __init__(self, printed: str, hosts: Mapping[str, "Log"] | None = None) -> None:
        # With its indentation, which tells where a JSON document starts.
        self.printed = printed
        # Where the lines were labelled with several hosts, the part of each.
        self.hosts = hosts or {}

    @staticmethod
    def cleaned(text: str) -> "Log":
        sources = as_printed(text)
        hosts = {name: Log(printed) for name, printed in sources.items()} if len(sources) > 1 else None
        return Log("".join(sources.values()), hosts)

    @staticmethod
    def of(source: Source) -> "Log":
        """Every tool looks at every upload, so the file is cleaned once and shared."""
        if source not in _logs:
            _logs[source] = Log.cleaned(source.text)
        return _logs[source]

    @cached_property
    def text(self) -> str:
        return single_spaced(self.printed)

    @cached_property
    def lowered(self) -> str:
        return self.printed.lower()

    def has(self, *patterns: str) -> bool:
        """Whether any of the patterns is found."""
        return any(_compiled(pattern).search(self.text) for pattern in patterns)

    def find_all(self, pattern: str) -> Iterator[re.Match[str]]:
        return _compiled(pattern).finditer(self.text)

    def sections(self, *landmarks: Landmark, whole_lines: bool = False) -> Iterator["Section"]:
        """One section a run, given the lines that a run prints, in their order.

        Any of them may be missing: a run starts wherever the order does not go forward. With
        `whole_lines`, a run starts where its line does; a landmark within a line must take the rest of it.
        """
        text = self.text
        earlier = Earlier(text)
        starts = self._starts(landmarks)
        if whole_lines:
            starts = (text.rfind("\n", 0, start + 1) for start in starts)
        for start, end in pairwise(chain(starts, [len(text)])):
            # A landmark may start with the line feed that ends this section's last line.
            yield Section(text[start : end + text.startswith("\n", end)], start, earlier)

    def _starts(self, landmarks: tuple[Landmark, ...]) -> Iterator[int]:
        found = (
            zip(map(re.Match.start, self.find_all(pattern)), repeat(rank))
            for rank, landmark in enumerate(landmarks)
            for pattern in ([landmark] if isinstance(landmark, str) else landmark)
        )
        # The rank that follows each: a landmark that may be printed many times follows itself.
        following = [rank + isinstance(landmark, str) for rank, landmark in enumerate(landmarks)]
        expected = len(landmarks)
        for position, rank in heapq.merge(*found):
            if rank < expected:
                yield position
            expected = following[rank]


def line_at(text: str, position: int) -> str:
    line = text.count("\n", 0, position + 1)
    return f"line {line}"


class Earlier:
    """Looks back from positions that only grow, reading the text once for each pattern."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._seen: dict[str, tuple[int, str]] = {}

    def latest(self, pattern: str, end: int) -> str:
        """The first group of the last match, or nothing."""
        start, latest = self._seen.get(pattern, (0, ""))
        if later := deque(_compiled(pattern).finditer(self.text, start, end), maxlen=1):
            latest = later[0][1] or ""
        self._seen[pattern] = end, latest
        return latest


@dataclass(frozen=True, slots=True)
class Section:
    """The part of a log that one run printed, and whatever follows it up to the next."""

    text: str
    start: int
    _earlier: Earlier

    @property
    def place(self) -> str:
        return line_at(self._earlier.text, self.start)

    @property
    def first_line(self) -> str:
        return self.text.lstrip("\n").partition("\n")[0]

    def search(self, pattern: str) -> re.Match[str] | None:
        return _compiled(pattern).search(self.text)

    def find_all(self, pattern: str) -> Iterator[re.Match[str]]:
        return _compiled(pattern).finditer(self.text)

    def word(self, pattern: str) -> str:
        """The first group of the first match, or nothing."""
        found = _compiled(pattern).search(self.text)
        return found[1] if found else ""

    def count(self, pattern: str) -> int | None:
        found = _compiled(pattern).search(self.text)
        return int(found[1]) if found else None

    def figure(self, pattern: str, factor: float = 1) -> Figure | None:
        found = _compiled(pattern).search(self.text)
        return figure(found[1], factor) if found else None

    def before(self, pattern: str) -> str:
        """The first group of the last match above this section, such as a header's or a command's."""
        return self._earlier.latest(pattern, self.start)


@dataclass(frozen=True)
class Noted(Generic[T]):
    """A section, with what only the log as a whole can tell about it."""

    section: Section
    note: T

    @property
    def place(self) -> str:
        return self.section.place
