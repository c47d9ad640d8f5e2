"""Which of a server's settings differ between two runs."""

import re
from collections.abc import Collection

from apps.formats.settings import SETTING
from apps.results.tags import Changed, Tags

# With more on one side only, another file or listing was sent, and nobody added or removed them.
MOST_ADDED = 30
# With more, the server listed all that it has, so a new release brings and drops some by itself.
MOST_IN_A_FILE = 200

_SWITCHES = dict.fromkeys(("on", "yes", "true"), "1") | dict.fromkeys(("off", "no", "false"), "0")
_SIZE = re.compile(r"(\d{1,20}) ?(?:([kmgt])(b?))?")


def changed_settings(old: Tags, new: Tags, changed_tags: Collection[str]) -> Changed:
    """Those with another value come first, then those that only one side has, and paths last."""
    if old == new:
        return {}
    before, after = ({name for name in facts if name.startswith(SETTING)} for facts in (old, new))
    names = sorted(name for name in before & after if not _is_same(old[name], new[name]))
    added = sorted(before ^ after) if before and after else []
    if len(added) <= MOST_ADDED and not (changed_tags and len(after) > MOST_IN_A_FILE):
        names += added
    # A server in another folder changes many paths, which would crowd the rest out of a sentence.
    names.sort(key=lambda name: new.get(name, "").startswith("/"))
    # A server's version is what a tag that changed with it stands for.
    return {
        name: (old.get(name), new.get(name)) for name in names if not (changed_tags and "version" in name)
    }


def _is_same(old: str, new: str) -> bool:
    """As `1G` and `1024M` are, or `ON` and `1`."""
    old, new = (_SWITCHES.get(value.lower(), value.lower()) for value in (old, new))
    if old == new or not ((one := _SIZE.fullmatch(old)) and (other := _SIZE.fullmatch(new))):
        return old == new
    # To Redis, `1g` is less than `1gb`.
    return _bytes(one) == _bytes(other) and {one[3], other[3]} != {"", "b"}


def _bytes(size: re.Match[str]) -> int:
    return int(size[1]) << 10 * " kmgt".index(size[2] or " ")
