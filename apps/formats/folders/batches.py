"""Shares out a folder's files among uploads, so that each run stays whole if it can."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from typing import NamedTuple

from apps.formats.folders.archives import MAX_ENTRIES
from apps.formats.folders.patterns import Values, run_key
from apps.formats.model import Limits

# Runs are added to a batch up to so many files. It takes a second or two, so that progress shows.
USUAL_FILES = 500
# A .tar adds to each file a header, padding, and for a long path a second header.
_BYTES_A_FILE = 2560
# For the end of the .tar, and the upload's fields.
_SPARE_SHARE = 0.1


class _Load(NamedTuple):
    files: int
    size: int


def batches(
    matched: Mapping[str, Values], sizes: Mapping[str, int], limits: Limits, *, halve: bool
) -> list[list[str]]:
    """`halve` is for files that were too much for one upload though their size was not."""

    def load(paths: Sequence[str]) -> _Load:
        return _Load(len(paths), sum(sizes[path] + _BYTES_A_FILE for path in paths))

    most = _Load(MAX_ENTRIES, int(limits.body_bytes * (1 - _SPARE_SHARE)))
    keys: list[Callable[[str], Hashable]] = [
        lambda path: run_key(matched[path]),
        lambda path: matched[path].get("workload"),
        lambda path: tuple(matched[path].values()),
        lambda path: path,
    ]

    def pieces(paths: Sequence[str], level: int = 0) -> Iterator[tuple[int, list[str]]]:
        """Whole runs; of one that is too large, whole workloads; then points; then files."""
        for group in _grouped(paths, keys[level]):
            files, size = load(group)
            fits = files <= most.files and size <= most.size and not (halve and files == len(matched))
            if fits or level + 1 == len(keys):
                yield level, group
            else:
                yield from pieces(group, level + 1)

    found: list[list[str]] = []
    for study in _grouped(list(matched), lambda path: matched[path].get("study")):
        held = most
        for level, piece in pieces(study):
            added = load(piece)
            room = most.files if level else min(USUAL_FILES, limits.configurations, limits.runs)
            room = min(room, (len(matched) + 1) // 2) if halve else room
            if held.files + added.files > room or held.size + added.size > most.size:
                found.append([])
                held = _Load(0, 0)
            found[-1] += piece
            held = _Load(held.files + added.files, held.size + added.size)
    return found


def _grouped(paths: Sequence[str], key: Callable[[str], Hashable]) -> list[list[str]]:
    groups = defaultdict(list)
    for path in paths:
        groups[key(path)].append(path)
    return list(groups.values())
