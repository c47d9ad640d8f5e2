"""Names workloads so that different work is never one series.

A tool's results come under a plain name: `SET`, or just `sysbench` where the tool names nothing. The
work that was first stored under that name keeps it. Other work gets a name of its own, such as
`sysbench (cpu 20000)`. A set-up that differs, such as `readrandom (after compact)`, is named only where one
run holds the same point twice.
"""

import zlib
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import NamedTuple

from apps.formats.model import Details, Format, ParsedRun, Reading, Timeline
from apps.inputs.secrets import masked


class Work(NamedTuple):
    kind: str
    options: tuple[str, ...]

    def __str__(self) -> str:
        return ", ".join(filter(None, [self.kind, *self.options]))


class Claim(NamedTuple):
    """Some work's wish for a plain name, with the name that it gets otherwise. All as it would be stored."""

    tags: Mapping[str, str]
    name: str
    own_name: str
    work: Work
    # The tool's name says nothing of the work, so it must mean the same in every track.
    project_wide: bool


# Whether stored runs did that work under the plain name. None if none has either name.
WorkHistory = Callable[[Claim], bool | None]
# A workload as the file has it, its work, and the details.
_Key = tuple[str, str, Details]


def no_history(claim: Claim) -> None:
    return None


@dataclass(frozen=True)
class Named:
    runs: list[ParsedRun]
    # The work under each plain name, for later uploads to be held against.
    works: dict[str, Work]


@dataclass(frozen=True)
class WorkloadNamer:
    # The upload's own `workload`, or those that its paths give.
    given: Collection[str]
    history: WorkHistory
    # Makes a name or a work as it is stored.
    clean: Callable[[str], str]
    name_chars: int

    def named(self, parts: Sequence[tuple[Format, ParsedRun]]) -> Named:
        """The parts of one run, with their final workloads."""
        by_name: dict[str, list[Reading]] = defaultdict(list)
        formats = {}
        for format, run in parts:
            for reading in run.readings if any(r.work or any(r.details) for r in run.readings) else ():
                by_name[reading.workload or ""].append(reading)
                formats[reading.workload or ""] = format
        names: dict[_Key, str] = {}
        works: dict[str, Work] = {}
        for name, readings in by_name.items():
            by_work = self._by_work(name, _works(readings), formats[name], parts[0][1].tags, works)
            alike = defaultdict(list)
            for reading in readings:
                alike[by_work[Work(reading.work, reading.details.options)]].append(reading)
            for shared, group in alike.items():
                names |= self._by_setup(shared, group)
        return Named([_renamed(run, names) if names else run for _, run in parts], works)

    def _by_work(
        self,
        name: str,
        stated: Mapping[Work, Work],
        format: Format,
        tags: Mapping[str, str],
        stored: dict[str, Work],
    ) -> dict[Work, str]:
        """Adds to `stored` the work that keeps the plain name."""
        if name in self.given:
            return dict.fromkeys(stated, name)
        works = {work for work in stated.values() if str(work)}
        # Such as `pgbench select-only`.
        labels = {w: ", ".join(w.options) if name == f"{format.name} {w.kind}" else str(w) for w in works}
        own = {work: self._with_label(name, labels[work] or "defaults") for work in works}
        held: dict[Work, bool | None] = dict.fromkeys(works)
        if format.work_lasts:
            everywhere = name == format.name
            for work in works:
                claim = Claim(tags, self.clean(name), self.clean(own[work]), self._stored(work), everywhere)
                held[work] = self.history(claim)
        keepers = [work for work in works if held[work]] or [work for work in works if held[work] is None]
        if len(keepers) > 1:
            keepers = [work for work in keepers if not labels[work]]
        for work in keepers:
            del own[work]
            if format.work_lasts:
                stored[self.clean(name)] = self._stored(work)
        return {given: own.get(work, name) for given, work in stated.items()}

    def _by_setup(self, name: str, readings: Collection[Reading]) -> dict[_Key, str]:
        """Named by what differs between two results of one point."""
        at_point = defaultdict(set)
        for reading in readings:
            at_point[reading.concurrency].add(reading.details)
        telling: set[str] = set()
        for details in at_point.values():
            sets = [{*one.options, *one.setup} for one in details]
            telling |= sets[0].union(*sets) - sets[0].intersection(*sets)
        return {
            key: self._with_label(name, ", ".join(filter(telling.__contains__, chain(*key[2]))))
            for key in set(map(_key, readings))
        }

    def _with_label(self, name: str, label: str) -> str:
        return fitted(f"{name} ({label})", self.name_chars) if label else name

    def _stored(self, work: Work) -> Work:
        return Work(masked(work.kind), tuple(map(masked, work.options)))


def fitted(name: str, chars: int) -> str:
    """As one line of plain text. One that is too long ends in a checksum, so that it stays distinct."""
    # A secret that was cut would not be known for one, and a checksum would give it away.
    if len(name) > chars and len(name := masked(name)) > chars:
        checksum = f"…{zlib.crc32(name.encode(errors='replace')):08x}"
        name = name[: chars - len(checksum)] + checksum
    if not name.isprintable():
        name = "".join(char if char.isprintable() else " " for char in name)
    return name.strip()


def _works(readings: Collection[Reading]) -> dict[Work, Work]:
    """Each work as stated, and as understood: one that does not tell its kind has that of all the others."""
    stated = {Work(reading.work, reading.details.options) for reading in readings}
    kinds = {work.kind for work in stated} - {""}
    only = kinds.pop() if len(kinds) == 1 else ""
    return {work: work._replace(kind=work.kind or only) for work in stated}


def _key(item: Reading | Timeline) -> _Key:
    return item.workload or "", item.work, item.details


def _renamed(run: ParsedRun, names: Mapping[_Key, str]) -> ParsedRun:
    return replace(
        run,
        readings=[one._replace(workload=names.get(_key(one), one.workload)) for one in run.readings],
        timelines=[replace(one, workload=names.get(_key(one), one.workload)) for one in run.timelines],
    )
