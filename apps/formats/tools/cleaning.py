"""Takes from a log what terminals, CI systems and editors add to it."""

import json
import re

from apps.formats.tools.labels import by_source

# Colours and cursor moves, window titles, character set switches, and Buildkite's timestamps.
_ESCAPE = re.compile(r"\x1b(?:\[[0-?]*+[ -/]*+[@-~]|[\]_][^\x07\x1b\n]*+(?:\x07|\x1b\\)?|\(B)")
_CLOCK = r"\d\d:\d\d:\d\d(?:[.,:]\d{1,9})?"
_STAMP = rf"(?:\d{{4}}[-/]\d\d[-/]\d\d[T ]|[A-Z][a-z]{{2}} [ \d]\d )?{_CLOCK}(?:Z|[-+]\d\d:?\d\d| UTC)?"
# GitLab puts a stream's number after the time.
_TIMESTAMP = re.compile(
    rf"\n(?=[\[\dA-Z].{{7}})(?:\[{_STAMP}\]:?|{_STAMP}(?: \d\d[OE]\+?| \||:)?(?=\s))[ \t]?"
)
# GitHub's downloaded logs put these before it.
_JOB_AND_STEP = re.compile(r"\n(?=.{8})[^\t\n]{1,200}+\t[^\t\n]{1,200}+\t\ufeff?(?=\d{4}-\d\d-\d\dT)")
# What containerd and CRI-O put after the time, and sbt, Maven and Ant before a program's lines.
_STREAM_OR_BUILD_TOOL = re.compile(r"\n(?:std(?:out|err) [FP](?: |(?=\n))|\[(?:info|INFO|java|exec)\] ?)")
# Google Cloud Build names a step in quotes, which no label that is learnt may hold.
_BUILD_STEP = re.compile(r'\nStep #\d{1,4}+ - "[^"\n]{1,200}+": ?')
# What Compose does.
_CONTAINER = re.compile(r"\n\w[\w.-]{1,80}+(?<=\d) ++\|(?: |(?=\n))")
# A line of Docker's own log file.
_DOCKER_LINE = re.compile(r'\n\{"log":("(?:[^"\\\n]++|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*+"),"stream":[^\n]*+')
_OTHER_BLANKS = "\t\xa0\ufeff\x00"


def as_printed(text: str) -> dict[str, str]:
    """What each host printed, with a line feed before the first line as before every other."""
    text = _ESCAPE.sub("", _DOCKER_LINE.sub(_unwrapped, "\n" + text))
    text = _without(text, _JOB_AND_STEP, _TIMESTAMP, _BUILD_STEP, _STREAM_OR_BUILD_TOOL)
    sources = by_source(text)
    # Behind a label there may be a time, and the other containers of Compose still have theirs.
    rest = (_CONTAINER,) if sources == {"": text} else (_CONTAINER, _TIMESTAMP, _STREAM_OR_BUILD_TOOL)
    return {name: _without(lines, *rest) for name, lines in sources.items()}


def _unwrapped(line: re.Match[str]) -> str:
    printed: str = json.loads(line[1], strict=False)
    return "\n" + printed.replace("\r\n", "\n").removesuffix("\n").replace("\r", "\n")


def _without(text: str, *labels: re.Pattern[str]) -> str:
    for label in labels:
        text = label.sub("\n", text)
    return text


def single_spaced(printed: str) -> str:
    """With each run of blanks as one space, and none at either end of a line."""
    for blank in _OTHER_BLANKS:
        printed = printed.replace(blank, " ")
    return re.sub("  +", " ", printed).replace(" \n", "\n").replace("\n ", "\n")
