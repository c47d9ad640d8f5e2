"""my.cnf, postgresql.conf, redis.conf and the output of `sysctl -a`: a name and its value on each line."""

import re
from collections.abc import Sequence

from apps.inputs.errors import InputError

NAME = r"[A-Za-z_][\w./-]{0,150}+"

_SETTING = re.compile(rf"({NAME})(?:\s*+=\s*+|\s++)(.*)")
# As sysctl prints on BSD. An indented one is YAML's, whose name alone means nothing.
_WITH_COLON = re.compile(rf"({NAME}):\s++(\S.*)")
_SWITCH = re.compile(r"([A-Za-z][\w-]{0,150}+)\s*+(?:#.*)?")
_QUOTED = re.compile(r"""(?:'((?:[^'\\]|\\.|'')*+)'|"((?:[^"\\]|\\.)*+)")\s*+(?:#.*)?""")
_SECTION = re.compile(r"\[([^\]]*+)\]\s*+(?:#.*)?")
# The sections of my.cnf that other programs than the server read.
_CLIENTS = re.compile(
    r"client(?!-server).*|mysql(?!d(?!ump)).*|mariadb-[a-z].*|(my)?isamchk|xtrabackup|mariabackup|embedded"
)
_INCLUDE = re.compile(r"!?include(dir|_dir|_if_exists)?[\s=]")
_COMMENT_OR_COMPLAINT = ("#", ";", "sysctl: ", "$ ")


def read_conf(lines: Sequence[str], doubts: list[str]) -> list[tuple[str, str]]:
    """Adds to `doubts`, which never quote a line: it may hold a secret."""
    pairs, unread, for_server = [], [], True
    # Outside my.cnf, a word alone on its line may be a value from some listing, even a password.
    has_switches = any("=" in line or line.lstrip().startswith("[") for line in lines)
    for number, whole in enumerate(lines, 1):
        line = whole.strip()
        if section := _SECTION.fullmatch(line):
            for_server = not _CLIENTS.fullmatch(section[1].strip().lower())
        elif not line or line.startswith(_COMMENT_OR_COMPLAINT):
            continue
        elif _INCLUDE.match(line):
            doubts.append(f"line {number} includes other files, whose settings are not known")
        elif not for_server:
            continue
        elif has_switches and (switch := _SWITCH.fullmatch(line)):
            pairs.append((switch[1], "ON"))
        elif setting := _SETTING.fullmatch(line) or _WITH_COLON.fullmatch(whole):
            pairs.append((setting[1], _value(setting[2])))
        else:
            unread.append(f"line {number} is not a name and a value")
    if unread and not pairs:
        raise InputError(
            f"{unread[0]}. Send a server's configuration, as in -F settings=@my.cnf, or the output of "
            "SHOW VARIABLES, SHOW ALL or sysctl -a"
        )
    doubts += unread
    return pairs


def _value(text: str) -> str:
    if quoted := _QUOTED.fullmatch(text):
        return quoted[2] if quoted[1] is None else quoted[1].replace("''", "'")
    return text.partition("#")[0]
