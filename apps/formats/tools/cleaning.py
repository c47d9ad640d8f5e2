"""Takes from a log what terminals, CI systems and editors add to it."""

import re

import numpy as np

from apps.formats.searching import Patterns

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
_BUILD_TOOL = r"\n\[(?:info\]|INFO\]|java\]|exec\]) ?"
_CONTAINER = re.compile(r"\n\w[\w.-]{1,80}+(?<=\d) ++\|(?: |(?=\n))")
_OTHER_BLANKS = "\t\xa0\ufeff\x00"
_SPACE, _LINE_FEED = b" \n"
# A piece of this size stays in the processor's cache.
_PIECE_CHARS = 2**17


def as_printed(text: str) -> str:
    """With a line feed before the first line, as before every other."""
    if "\x1b" in text:
        text = _ESCAPE.sub("", text)
    return _without_labels(_without_timestamps("\n" + text))


def single_spaced(printed: str) -> str:
    """With each run of blanks as one space, and none at either end of a line."""
    for blank in _OTHER_BLANKS:
        printed = printed.replace(blank, " ")
    pieces, start = [], 0
    while start < len(printed):
        end = printed.find("\n", start + _PIECE_CHARS) + 1 or len(printed)
        pieces.append(_squeezed(printed[start:end]))
        start = end
    return "".join(pieces)


def _squeezed(lines: str) -> str:
    """NumPy does this in one pass, where `str.replace` needs one for each halving of a run."""
    codes = np.frombuffer(lines.lstrip(" ").encode(errors="surrogatepass"), np.uint8)
    needless = codes == _SPACE
    needless[1:] &= needless[:-1] | (codes[:-1] == _LINE_FEED)
    codes = codes[~needless]
    needless = np.append((codes[:-1] == _SPACE) & (codes[1:] == _LINE_FEED), False)
    return str((codes[~needless] if needless.any() else codes).data, "utf-8", "surrogatepass")


def _without_timestamps(text: str) -> str:
    """Most logs have none, which a search for their rarer characters shows far sooner."""
    if not re.search(r":\d\d:\d\d", text):
        return text
    if "\t" in text and re.search(r"\t\ufeff?\d{4}-", text):
        text = _JOB_AND_STEP.sub("\n", text)
    return _TIMESTAMP.sub("\n", text)


def _without_labels(text: str) -> str:
    if "|" in text and " | " in text:
        text = _CONTAINER.sub("\n", text)
    return Patterns(text)[_BUILD_TOOL].sub("\n", text)
