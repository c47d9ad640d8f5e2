"""Numbers, changes and lists in words, the same in every page and message. All of it is plain text."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence

from apps.results.tags import Changed, Tags, ordered

ABSENT = "(not set)"
UNKNOWN = "n/a"
# A sentence that lists more is no longer read.
MAX_LISTED = 4
# Four digits tell apart values that differ by a tenth of the least noise.
DIGITS = 4


def percent(change_pct: float | None) -> str:
    """As in "−27.7%" and "+0.4%"."""
    if change_pct is None:
        return UNKNOWN
    size = size_of(change_pct)
    return size if size == "0.0%" else f"{'−' if change_pct < 0 else '+'}{size}"


def size_of(change_pct: float) -> str:
    """As in "27.7%", with no sign."""
    size = abs(change_pct)
    return f"{size:.1f}%" if size < 1000 else f"{number(size)}%"


def interval(interval_pct: Sequence[float] | None) -> str:
    """As in "−9.1% to −5.2%"."""
    return "noise unknown" if interval_pct is None else " to ".join(map(percent, interval_pct))


def number(value: float) -> str:
    """As in "227,077", "1.15" and "3e-07"."""
    if math.isfinite(value) and 10 ** (DIGITS - 1) <= abs(value) < 1e15:
        return f"{value:,.0f}"
    return f"{value:.{DIGITS}g}"


def counted(count: int, noun: str) -> str:
    """As in "1 run" and "1,200 runs"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(items: Iterable[str], most: int = MAX_LISTED) -> str:
    """As in "a, b and c", or "a, b, c and 9 more"."""
    names = list(items)
    if len(names) > most:
        names[most - 1 :] = [f"{len(names) - most + 1:,} more"]
    return " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))


def short_commit(commit: str) -> str:
    """A full hash is cut to 10 digits, which tell a large repository's commits apart. A name stays whole."""
    return commit[:10] if re.fullmatch("[0-9a-fA-F]{40,64}", commit) else commit


def tag_value(value: str | None) -> str:
    return ABSENT if value is None else value


def tag_list(tags: Mapping[str, str | None]) -> str:
    """As in "kernel 4.4.0-109, allocator glibc"."""
    shown = ordered({name: tag_value(value) for name, value in tags.items()})
    return ", ".join(f"{name} {value}" for name, value in shown.items()) or "no tags"


def change_list(changed: Changed, most: int = MAX_LISTED) -> str:
    """As in "kernel 4.4.0-104 → 4.4.0-109 and mitigations none → pti=on". Empty if nothing changed."""
    return listed(
        (f"{name} {tag_value(old)} → {tag_value(new)}" for name, (old, new) in changed.items()), most
    )


def distinguishing(all_tags: Sequence[Tags]) -> list[dict[str, str | None]]:
    """Each set of tags, without those that all the sets share."""
    names = {name for tags in all_tags for name in tags}
    differing = [name for name in names if len({tags.get(name) for tags in all_tags}) > 1]
    return [{name: tags.get(name) for name in differing} for tags in all_tags]


def place(workload: str, metric: str, concurrency: int | None = None) -> str:
    """As in "oltp_read_write qps at concurrency 256"."""
    return f"{workload} {metric}{at_level(concurrency)}"


def at_level(concurrency: int | None) -> str:
    return "" if concurrency is None else f" at concurrency {concurrency}"


def verdict_name(verdict: str) -> str:
    """As in "no change"."""
    return verdict.replace("_", " ")
