"""Groups of workloads, for their geometric means."""

import re
from collections import Counter
from collections.abc import Collection
from enum import StrEnum
from fnmatch import fnmatchcase

from apps.inputs.errors import InputError, quote
from apps.inputs.versions import version_key
from apps.stats.samples import SeriesKey

OTHER = "other"
EXAMPLE = "reads: point*, range*; writes: update*"
_WORD = re.compile(r"[^\W_]+")


class Grouping(StrEnum):
    # By the first word in which the workloads' names differ; by workload where most have several rows.
    AUTO = "auto"
    WORKLOAD = "workload"
    CONCURRENCY = "concurrency"
    NONE = "none"


def read_groups(text: str) -> dict[str, list[str]]:
    """Each group's patterns, from a text like EXAMPLE."""
    groups: dict[str, list[str]] = {}
    for part in filter(str.strip, text.split(";")):
        name, _, listed = map(str.strip, part.partition(":"))
        if not (name and (patterns := list(filter(None, map(str.strip, listed.split(",")))))):
            raise InputError(f'groups: {quote(part.strip())} is no group; write them like "{EXAMPLE}"')
        groups.setdefault(name, []).extend(patterns)
    return groups


def grouped(
    keys: Collection[SeriesKey], grouping: Grouping, named: dict[str, list[str]]
) -> dict[str, list[SeriesKey]]:
    """Each group's series, in the order to show them. Where there are no groups, the one name is empty."""
    ordered = sorted(keys, key=lambda key: (version_key(key.workload), key.order))
    workloads = list(dict.fromkeys(key.workload for key in ordered))
    if named:
        of_workload = {workload: _first_match(workload, named) for workload in workloads}
    elif grouping == Grouping.CONCURRENCY:
        return _by_concurrency(ordered)
    elif grouping == Grouping.NONE:
        return {"": ordered}
    elif grouping == Grouping.WORKLOAD or len(keys) >= 2 * len(workloads):
        of_workload = {workload: workload for workload in workloads}
    else:
        of_workload = _by_first_word(workloads)
    names = [*named, *(name for name in of_workload.values() if name != OTHER), OTHER]
    groups: dict[str, list[SeriesKey]] = {name: [] for name in names}
    for key in ordered:
        groups[of_workload[key.workload]].append(key)
    return {name: members for name, members in groups.items() if members}


def _first_match(workload: str, named: dict[str, list[str]]) -> str:
    for name, patterns in named.items():
        # A bracket is part of many a benchmark's name.
        if any(fnmatchcase(workload, pattern.replace("[", "[[]")) for pattern in patterns):
            return name
    return OTHER


def _by_concurrency(keys: list[SeriesKey]) -> dict[str, list[SeriesKey]]:
    groups: dict[str, list[SeriesKey]] = {}
    for key in sorted(keys, key=lambda key: key.order[-1]):
        name = "no concurrency" if key.concurrency is None else f"concurrency {key.concurrency}"
        groups.setdefault(name, []).append(key)
    return groups


def _by_first_word(workloads: list[str]) -> dict[str, str]:
    """oltp_update_index goes with oltp_update_non_index. A workload alone with its word is `other`."""
    words = [_WORD.findall(workload) for workload in workloads]
    shared = next((at for at, column in enumerate(zip(*words, strict=False)) if len(set(column)) > 1), 0)
    firsts = [of_workload[shared] if of_workload else OTHER for of_workload in words]
    counts = Counter(firsts)
    names = [first if counts[first] > 1 else OTHER for first in firsts]
    return dict(zip(workloads, names if len(set(names)) > 1 else [""] * len(names), strict=True))
