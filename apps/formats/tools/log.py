"""A log without what terminals, CI systems and editors add to it, in sections of one run each.

Patterns for a log see single spaces, none at either end of a line, and a line feed before every
line. One that starts with literal text is searched for at the speed of `str.find`.
"""

import heapq
import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import chain, pairwise, repeat
from typing import Generic, TypeVar
from weakref import WeakKeyDictionary

from apps.formats.source import Source
from apps.formats.tools.figures import Figure, figure

# Colours and cursor moves, window titles, and character set switches.
_ESCAPE = re.compile(r"\x1b(?:\[[0-?]*+[ -/]*+[@-~]|\][^\x07\x1b\n]*+(?:\x07|\x1b\\)?|\(B)")
_CLOCK = r"\d\d:\d\d:\d\d(?:[.,:]\d{1,9})?"
_STAMP = rf"(?:\d{{4}}[-/]\d\d[-/]\d\d[T ]|[A-Z][a-z]{{2}} [ \d]\d )?{_CLOCK}(?:Z|[-+]\d\d:?\d\d| UTC)?"
# GitLab puts a stream's number after the time.
_TIMESTAMP = re.compile(
    rf"\n(?=[\[\dA-Z].{{7}})(?:\[{_STAMP}\]:?|{_STAMP}(?: \d\d[OE]\+?| \||:)?(?=\s))[ \t]?"
)
# GitHub's downloaded logs put these before it.
_JOB_AND_STEP = re.compile(r"\n(?=.{8})[^\t\n]{1,200}+\t[^\t\n]{1,200}+\t\ufeff?(?=\d{4}-\d\d-\d\dT)")
# What sbt, Maven and Ant put before the lines of a program that they run, and what Compose does.
_BUILD_TOOL = re.compile(r"\n\[(?:info|INFO|java|exec)\] ?")
_CONTAINER = re.compile(r"\n\w[\w.-]{1,80}+(?<=\d) ++\|(?: |(?=\n))")
_OTHER_BLANKS = "\t\xa0\ufeff\x00"

# A group for the rest of an echoed command, with the lines that backslashes join to it.
ARGUMENTS = r"((?:[^\n]{0,2000}+(?<=\\)\n){0,100}+[^\n]{0,4000}+)"

# The pattern of a line that a run prints once, or a list of those that it may print many times.
Landmark = str | list[str]

T = TypeVar("T")

# Patterns are constants, and this is quicker to ask than the cache of `re`.
_compiled = cache(re.compile)
_logs: WeakKeyDictionary[Source, "Log"] = WeakKeyDictionary()


class Log:
    def __init__(self, text: str) -> None:
        # With its indentation, which tells where a JSON document starts.
        self.printed = _without_labels(_without_timestamps("\n" + _ESCAPE.sub("", text)))

    @staticmethod
    def of(source: Source) -> "Log":
        """Every tool looks at every upload, so the file is cleaned once and shared."""
        if source not in _logs:
            _logs[source] = Log(source.text)
        return _logs[source]

    @cached_property
    def text(self) -> str:
        text = self.printed
        for blank in _OTHER_BLANKS:
            text = text.replace(blank, " ")
        # Each pass halves every run of spaces, many times faster than a pattern would.
        while "  " in text:
            text = text.replace("  ", " ")
        return text.replace(" \n", "\n").replace("\n ", "\n")

    def has(self, *patterns: str) -> bool:
        """Whether any of the patterns is found."""
        return any(re.search(pattern, self.text) for pattern in patterns)

    def sections(self, *landmarks: Landmark) -> Iterator["Section"]:
        """One section a run, given the lines that a run prints, in their order.

        Any of them may be missing: a run starts wherever the order does not go forward.
        """
        earlier = Earlier(self.text)
        for start, end in pairwise(chain(self._starts(landmarks), [len(self.text)])):
            # A landmark may start with the line feed that ends this section's last line.
            yield Section(self.text[start : end + self.text.startswith("\n", end)], start, earlier)

    def _starts(self, landmarks: tuple[Landmark, ...]) -> Iterator[int]:
        found = (
            zip(map(re.Match.start, re.finditer(pattern, self.text)), repeat(rank))
            for rank, landmark in enumerate(landmarks)
            for pattern in ([landmark] if isinstance(landmark, str) else landmark)
        )
        reached = len(landmarks)
        for position, rank in heapq.merge(*found):
            if rank < reached or (rank == reached and isinstance(landmarks[rank], str)):
                yield position
            reached = rank


def _without_timestamps(text: str) -> str:
    """Most logs have none, which a search for their rarer characters shows far sooner."""
    if not re.search(r":\d\d:\d\d", text):
        return text
    if re.search(r"\t\ufeff?\d{4}-", text):
        text = _JOB_AND_STEP.sub("\n", text)
    return _TIMESTAMP.sub("\n", text)


def _without_labels(text: str) -> str:
    if " | " in text:
        text = _CONTAINER.sub("\n", text)
    return _BUILD_TOOL.sub("\n", text) if "[" in text else text


def line_at(text: str, position: int) -> str:
    line = text.count("\n", 0, position + 1)
    return f"line {line}"


class Earlier:
    """Looks back from positions that only grow, reading the text once for each pattern."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._seen: dict[str, tuple[int, re.Match[str] | None]] = {}

    def latest(self, pattern: str, end: int) -> re.Match[str] | None:
        start, latest = self._seen.get(pattern, (0, None))
        if later := deque(_compiled(pattern).finditer(self.text, start, end), maxlen=1):
            latest = later[0]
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

    def word(self, pattern: str) -> str:
        """The first group of the first match, or nothing."""
        found = _compiled(pattern).search(self.text)
        return found[1] if found else ""

    def count(self, pattern: str) -> int | None:
        word = self.word(pattern)
        return int(word) if word else None

    def figure(self, pattern: str, factor: float = 1) -> Figure | None:
        word = self.word(pattern)
        return figure(word, factor) if word else None

    def before(self, pattern: str) -> str:
        """The first group of the last match above this section, such as a header's or a command's."""
        found = self._earlier.latest(pattern, self.start)
        return (found[1] or "") if found else ""


@dataclass(frozen=True)
class Noted(Generic[T]):
    """A section, with what only the log as a whole can tell about it."""

    section: Section
    note: T

    @property
    def place(self) -> str:
        return self.section.place
