"""Removes the passwords that commands and tools echo, and leaves every other byte as it was."""

import codecs
import re
from collections.abc import Iterator
from functools import cache
from itertools import islice

from apps.formats.source import Source
from apps.formats.tools import TOOLS
from apps.inputs.errors import TooLargeError

MASK = b"***"
# Two for each of the most measurements that an upload holds by default. More would only be slow.
MAX_SECRETS = 200_000

# Patterns are matched against the file in lower case, and each starts with literal text, for speed.
# Their groups are what is removed. VALUE is a shell word, and CHAR one character of a bare one.
_NAMES = (
    # In a path, such as that of a Go sub-benchmark, it is a parameter's name.
    "password(?<!/password)",
    "passwd",
    "pwd(?<=[_;.]pwd)",
    "secret(?<!/secret)(?:_?(?:access_?)?key)?",
    "api[-_]?key",
    "authenticate",
    "rediscli_auth",
    "token(?:(?<=--token)|(?<=auth[-_]token)|(?<=access[-_]token)|(?<=api[-_]token)|(?<=hub_token)"
    "|(?<=benchsite_token)|(?<=[ ?&]token))",
    "pass(?:(?<=sql_pass)|(?<=sqls_pass)|(?<=maria_pass)|(?<=pg_pass)|(?<=db_pass)|(?<=db2_pass)"
    "|(?<=tpc[ch]_pass)|(?<=userpass)|(?<=requirepass)|(?<=redis_pass))",
)
_BLANK = r"[ \t]++"
# These mean a password only to these commands.
_SHORT_OPTIONS = {
    f"-a{_BLANK}": ("-benchmark", "_benchmark", "-cli"),
    "-p": ("mysql", "mysqladmin", "mysqldump", "mysqlslap", "mariadb", "mariadb-admin", "mariadb-dump"),
    rf"(?:-u|--user){_BLANK}[\w.@-]++:": ("curl",),
}
_BY_NAME = (
    *(rf"""{name}(?:=|[ \t]++=[ \t]*+|:[ \t]++|\\?["'][ \t]*+:[ \t]*+(?=\\?["']))VALUE""" for name in _NAMES),
    rf"--(?:[a-z0-9]++-){{0,3}}(?:password|passwd|pass|requirepass|authenticate|token){_BLANK}(?!-)VALUE",
    # HammerDB, as it is configured and as it prints its script.
    rf"pass(?:word)?{_BLANK}from{_BLANK}(\S*+){_BLANK}to{_BLANK}(\S++)",
    rf"value{_BLANK}(\S++){_BLANK}for{_BLANK}\S{{1,60}}pass(?:word)?{_BLANK}is the same as existing "
    r"value (\S+),",
    rf"diset{_BLANK}\w++{_BLANK}\w{{0,60}}pass(?:word)?{_BLANK}VALUE",
    rf"set{_BLANK}\w{{0,60}}password{_BLANK}VALUE",
    r"authorization:[ \t]*+(?:(?:bearer|basic|token)[ \t]++)?((?:(?!')CHAR)++)",
)
# The search for an option ends at the next such command, so that no text is read twice.
_BY_OPTION = tuple(
    rf"{command}(?:{_BLANK}[^\s|;&]++(?<!{command})){{0,60}}?{_BLANK}{option}VALUE"
    for option, commands in _SHORT_OPTIONS.items()
    for command in commands
)
# A port followed by a path is no password.
_IN_URL = (r"://[\w.%+@-]{0,200}+:(?!\d++/)(?=[^\s@]{0,200}+@)((?:CHAR){1,200})@",)
_PATTERNS = (*_BY_NAME, *_BY_OPTION, *_IN_URL)
# A double quote that closes a string of JSON or a cell of a table.
_CLOSING = r'"(?:[,;:}\]\s]|\Z)'


def scrub(source: Source) -> bytes:
    """The file to store and to parse. JSON stays JSON, and a table keeps its cells."""
    if source.is_zip:
        return source.data
    wide = codecs.lookup(source.encoding).name.startswith(("utf-16", "utf-32"))
    data = source.data.decode(source.encoding, "replace").encode() if wide else source.data
    # To MySQL, -P is the port and -p the password.
    lowered = data.replace(b" -P", b" -_").lower()
    suspects = [pattern for pattern in _PATTERNS if _compiled(pattern, cells=False).search(lowered)]
    if not suspects:
        return source.data
    cells = not any(tool.detects(source) for tool in TOOLS)
    masked = _masked(data, _secrets(lowered, [_compiled(pattern, cells) for pattern in suspects]))
    if masked == data:
        return source.data
    return masked.decode(errors="replace").encode(source.encoding) if wide else masked


@cache
def _compiled(pattern: str, cells: bool) -> re.Pattern[bytes]:
    """With `cells`, a comma or semicolon ends a value, unless it is within quotes."""
    separator = rf'[,;](?=[^"\n\r]{{0,200}}+{_CLOSING})' if cells else "[,;]"
    char = rf'(?:[^\s"\\,;]|\\\S|{separator}|""|(?!{_CLOSING})")'
    value = (
        rf"""(?:'((?:(?!')(?:{char}|[ \t])){{0,200}}+)'"""
        r'|\\"((?:[^"\\\n]|\\[^"\n]){0,200}+)\\"'
        r'|""([^"\n]{1,200}+)""'
        rf'|(?!{_CLOSING})"((?:[^"\\\n]|\\.){{0,2000}}+)"'
        rf"|({char}++))"
    )
    return re.compile(pattern.replace("VALUE", value).replace("CHAR", char).encode())


def _secrets(lowered: bytes, patterns: list[re.Pattern[bytes]]) -> Iterator[tuple[int, int]]:
    matches = (found for pattern in patterns for found in pattern.finditer(lowered))
    for found in islice(matches, MAX_SECRETS):
        yield from (found.span(group) for group, text in enumerate(found.groups(), 1) if text)
    if next(matches, None):
        raise TooLargeError(f"the file holds over {MAX_SECRETS:,} passwords; upload it in parts")


def _masked(data: bytes, spans: Iterator[tuple[int, int]]) -> bytes:
    kept, done = [], 0
    for start, end in sorted(spans):
        if start >= done:
            kept.append(data[done:start])
        done = max(done, end)
    return MASK.join([*kept, data[done:]])
