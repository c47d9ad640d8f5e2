"""The upload field `settings`, read into facts."""

import re
import zlib

from apps.formats.settings.conf import read_conf
from apps.formats.settings.listings import read_listing
from apps.formats.settings.omitted import is_omitted
from apps.inputs.errors import TooLargeError
from apps.inputs.notices import Notice
from apps.inputs.validation import MAX_TEXT_CHARS

SETTING = "setting."
# Stands between the files of a field that was sent several times.
NEXT_FILE = "\f"
# `sysctl -a` on a host with a thousand containers.
MAX_CHARS = 8 * 2**20
# MySQL has about 700, and Linux 800 without those of each network device.
MAX_SETTINGS = 3000
_COLOUR = re.compile(r"\x1b\[[\d;]*+[mK]")
# Each line of these adds to the earlier ones. Otherwise the last one wins.
_CUMULATIVE = (
    "save", "client_output_buffer_limit", "loadmodule", "plugin_load_add", "optimizer_switch",
    "performance_schema_instrument",
)  # fmt: skip


def read_settings(text: str) -> tuple[dict[str, str], list[Notice]]:
    if len(text) > MAX_CHARS:
        raise TooLargeError(f"it is longer than {MAX_CHARS:,} characters")
    facts: dict[str, str] = {}
    doubts: list[str] = []
    for file in text.removesuffix(NEXT_FILE).split(NEXT_FILE) if text.strip(" \r\n") else ():
        facts |= _read_file(file, doubts)
        if len(facts) > MAX_SETTINGS:
            raise TooLargeError(f"there are over {MAX_SETTINGS:,} settings; send only those that matter")
    more = f" The same goes for {len(doubts) - 1:,} more." if len(doubts) > 1 else ""
    return facts, [Notice("settings_left_out", f"settings: {doubt}.{more}") for doubt in doubts[:1]]


def _read_file(text: str, doubts: list[str]) -> dict[str, str]:
    plain = _COLOUR.sub("", text.removeprefix("\ufeff")).replace("\N{NO-BREAK SPACE}", " ")
    lines = [line.rstrip() for line in re.split(r"\r\n?|\n", plain)]
    pairs = read_listing(lines) or read_conf(lines, doubts)
    if not pairs:
        doubts.append("a file holds no setting of a server")
    values: dict[str, list[str]] = {}
    for spelling, value in pairs:
        name = spelling.lower().replace("-", "_").removeprefix("loose_")
        if name not in _CUMULATIVE or not value:
            values.pop(name, None)
        values.setdefault(name, []).append(value)
    joined = {name: _one_line(" ".join(parts)) for name, parts in values.items()}
    return {SETTING + name: _fitted(value) for name, value in joined.items() if not is_omitted(name, value)}


def _one_line(value: str) -> str:
    plain = value if value.isprintable() else "".join(c if c.isprintable() else " " for c in value)
    return " ".join(plain.split())


def _fitted(value: str) -> str:
    """A checksum stands for the end of a long value, so that a change there shows too."""
    if len(value) <= MAX_TEXT_CHARS:
        return value
    return f"{value[: MAX_TEXT_CHARS - 9]}…{zlib.crc32(value.encode()):08x}"
