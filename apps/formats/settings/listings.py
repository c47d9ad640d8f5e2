"""SHOW VARIABLES, SHOW ALL and CONFIG GET, in each form that mysql, psql and redis-cli print them."""

import csv
import re
from collections.abc import Sequence
from contextlib import suppress

from apps.formats.settings.conf import NAME

Pairs = list[tuple[str, str]]

_HEADERS = ("name", "variable_name")
_ROWS = (
    # mysql's box, psql's aligned and unaligned table, and mysql's batch mode.
    re.compile(rf"\| ({NAME}) ++\|(.*)\|"),
    re.compile(rf"({NAME}) ++\|(.*?)(?: \|.*)?"),
    re.compile(rf"({NAME})\|(.*)\|[^|]*+"),
    re.compile(rf"({NAME})\|([^|]*+)"),
)
# mysql's \G and psql's \x.
_RECORD = re.compile(
    rf"^ *+(?:Variable_name:|name ++\|) ({NAME}) *+\n *+(?:Value:|setting ++\|)(.*)", re.MULTILINE
)
_NUMBERED = re.compile(r' *+\d++\) "(.*)"\s*+')
# Any Redis has it, and a configuration file gives it a value on the same line.
_REDIS_NAME = "maxmemory"


def read_listing(lines: Sequence[str]) -> Pairs:
    """Nothing, if the text is in none of these forms."""
    for read in (_records, _redis, _rows, _delimited):
        if pairs := read(lines):
            return [(name, value) for name, value in pairs if name.lower() not in _HEADERS]
    return []


def _records(lines: Sequence[str]) -> Pairs:
    return _RECORD.findall("\n".join(lines))


def _redis(lines: Sequence[str]) -> Pairs:
    """Names and values take turns."""
    words = [found[1] for found in map(_NUMBERED.fullmatch, lines) if found]
    if not words and _REDIS_NAME in lines:
        # A warning may come before them.
        words = list(lines[lines.index(_REDIS_NAME) % 2 :])
    return _named(list(zip(words[::2], words[1::2], strict=False)))


def _rows(lines: Sequence[str]) -> Pairs:
    rows = [line.strip() for line in lines if "|" in line]
    pairs = ([(row[1], row[2]) for row in map(form.fullmatch, rows) if row] for form in _ROWS)
    return max(pairs, key=len)


def _delimited(lines: Sequence[str]) -> Pairs:
    """It has a header, or else is known by one of MySQL's variables."""
    starts = [line[:20].lower().replace('"', "") for line in lines]
    if any(start.startswith(("variable_name\t", "name\tsetting", "version_comment\t")) for start in starts):
        return _named([(name, value) for name, value, *_ in (f"{line}\t".split("\t") for line in lines)])
    if any(start.startswith(("variable_name,", "name,setting")) for start in starts):
        with suppress(csv.Error):
            return _named([(row[0], row[1]) for row in csv.reader(lines) if len(row) > 1])
    return []


def _named(pairs: Pairs) -> Pairs:
    return [(name, value) for name, value in pairs if re.fullmatch(NAME, name)]
