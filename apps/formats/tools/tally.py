"""Gathers a file's results and failures, and stops as soon as they pass a limit."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from operator import countOf
from typing import Protocol, TypeVar

from apps.formats.errors import InputError, TooLargeError
from apps.formats.model import Limits, Notice, Parsed, ParsedRun, Reading, Timeline
from apps.formats.tools.results import FailedRunError, Outcome, Result

# Further warnings of a kind, and values of a fact, would only bury the result.
MOST_SHOWN = 10
# Leaves room for the tool's or the workload's name, which it may be joined to.
WORK_CHARS = 100


class Part(Protocol):
    """The piece of a file that holds one run."""

    @property
    def place(self) -> str: ...


P = TypeVar("P", bound=Part)


class Tally:
    def __init__(self, tool: str, limits: Limits) -> None:
        self._tool, self._limits = tool, limits
        self._results: list[Result] = []
        self._failures: list[tuple[Part, str]] = []
        self._caveats: list[tuple[Part, str]] = []
        self._figures = 0

    def add_form(self, parts: Iterable[P], read: Callable[[P], Iterable[Outcome]]) -> None:
        """A point that an earlier form gave is only being told again, and is skipped."""
        told = {(result.workload, result.concurrency) for result in self._results}
        # Splitting is much quicker than reading, so a file of far too many runs is refused first.
        parts = list(islice(parts, self._limits.measurements + 1))
        self._check_limits(len(parts))
        for part in parts:
            for outcome in read(part):
                if isinstance(outcome, FailedRunError):
                    self._failures.append((part, str(outcome)))
                else:
                    self._add_result(part, outcome, (outcome.workload, outcome.concurrency) in told)
                self._check_limits(self._figures)

    def parsed(self) -> Parsed:
        failures = list(self._notices("failed_run", self._failures))
        if not self._results:
            reason = failures[0].message if failures else f"Upload all that {self._tool} prints for a run."
            raise InputError(f"the file holds no complete {self._tool} result. {reason}")
        revisions = defaultdict(list)
        for result in self._results:
            revisions[result.commit, result.branch].append(result)
        runs = [_run(results, self._limits.name_chars) for results in revisions.values()]
        return Parsed(runs, warnings=[*failures, *self._notices("doubtful_run", self._caveats)])

    def _add_result(self, part: Part, result: Result, told: bool) -> None:
        figures = len(result.figures) - countOf(result.figures.values(), None)
        self._figures += figures
        if not figures:
            self._failures.append((part, "holds no figure that can be read"))
        elif not told:
            self._results.append(result)
            if result.caveat:
                self._caveats.append((part, result.caveat))

    def _check_limits(self, measurements: int) -> None:
        if measurements > self._limits.measurements:
            raise TooLargeError(
                f"the file holds over {self._limits.measurements:,} {self._tool} measurements; "
                "upload it in parts"
            )
        if len(self._failures) > self._limits.runs:
            raise TooLargeError(f"the file holds over {self._limits.runs:,} failed {self._tool} runs")

    def _notices(self, code: str, remarks: Sequence[tuple[Part, str]]) -> Iterator[Notice]:
        for part, remark in remarks[:MOST_SHOWN]:
            yield Notice(code, f"The {self._tool} run at {part.place} {remark}.")
        if len(remarks) > MOST_SHOWN:
            yield Notice(code, f"There are {len(remarks) - MOST_SHOWN:,} more such runs.")


def _run(results: Sequence[Result], name_chars: int) -> ParsedRun:
    works = Counter(name for name, work in {(r.workload, r.work) for r in results if r.work})
    readings: list[Reading] = []
    timelines = []
    for result in results:
        name, work = result.workload, _fitted(result.work, WORK_CHARS)
        # No field of the upload can tell apart what the file itself names, so that is done here.
        if name and work and works[name] > 1:
            name = f"{name} ({work})"
        point = _fitted(name or "", name_chars) or None, result.concurrency
        readings += (
            Reading(*point, metric, found.value, found.stddev, found.n, found.step, work)
            for metric, found in result.figures.items()
            if found
        )
        if result.progress:
            timelines.append(Timeline(*point, result.progress.seconds, result.progress.metrics, work))
    return ParsedRun(
        readings,
        facts=_facts(results, name_chars),
        started_at=min((result.started_at for result in results if result.started_at), default=None),
        commit=_fitted(results[0].commit, name_chars),
        branch=_fitted(results[0].branch, name_chars),
        timelines=timelines,
    )


def _facts(results: Iterable[Result], chars: int) -> dict[str, str]:
    """Where the runs of a file differ in a fact, it lists their values."""
    seen: defaultdict[str, dict[str, None]] = defaultdict(dict)
    for result in results:
        for name, value in (("tool_version", result.version), *result.facts.items()):
            if value:
                seen[name][value] = None
    return {name: _fitted(", ".join(islice(values, MOST_SHOWN)), chars) for name, values in seen.items()}


def _fitted(name: str, chars: int) -> str:
    """As one line of plain text. One that is too long ends in a checksum, so that it stays distinct."""
    if len(name) > chars:
        checksum = f"…{zlib.crc32(name.encode(errors='replace')):08x}"
        name = name[: chars - len(checksum)] + checksum
    if not name.isprintable():
        name = "".join(char if char.isprintable() else " " for char in name)
    return name.strip()
