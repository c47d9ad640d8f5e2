"""Gathers a file's results and failures, and stops as soon as they pass a limit."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from operator import countOf
from typing import Protocol, TypeVar

from apps.formats.model import Limits, Parsed, ParsedRun, Reading, Timeline
from apps.formats.tools.results import FailedRunError, Outcome, Progress, Result
from apps.inputs.errors import InputError, TooLargeError
from apps.inputs.notices import Notice
from apps.inputs.secrets import masked

# Further warnings of a kind, and values of a fact, would only bury the result.
MOST_SHOWN = 10
# Leaves room for the tool's or the workload's name, which it may be joined to.
WORK_CHARS = 100
# Twice a sweep of 16 workloads at 12 levels with 5 repeats. A run's page draws them all.
MAX_TIMELINES = 2000


class Part(Protocol):
    """The piece of a file that holds one run."""

    @property
    def place(self) -> str: ...


P = TypeVar("P", bound=Part)
# A workload and its work.
_Named = tuple[str | None, str]


class Tally:
    def __init__(self, tool: str, limits: Limits) -> None:
        self._tool, self._limits = tool, limits
        self._results: list[Result] = []
        self._progress: list[tuple[Result, Progress]] = []
        self._failures: list[tuple[Part, str]] = []
        self._caveats: list[tuple[Part, str]] = []
        self._figures = 0

    def counted(self, parts: Iterable[P]) -> list[P]:
        """Splitting a log is much quicker than reading it, so one of far too many runs is refused first."""
        listed = list(islice(parts, self._limits.measurements + 1))
        if len(listed) > self._limits.measurements:
            raise self._too_many()
        return listed

    def add_form(self, parts: Iterable[P], read: Callable[[P], Iterable[Outcome]]) -> None:
        """A point that an earlier form gave is only being told again, and is skipped."""
        told = {(result.workload, result.concurrency) for result in self._results}
        for part in parts:
            try:
                for outcome in read(part):
                    if isinstance(outcome, FailedRunError):
                        self._add_failure(part, str(outcome))
                    else:
                        self._add_result(part, outcome, (outcome.workload, outcome.concurrency) in told)
            except FailedRunError as failure:
                self._add_failure(part, str(failure))

    def parsed(self) -> Parsed:
        failures = list(self._notices("failed_run", self._failures))
        if not self._results:
            reason = failures[0].message if failures else f"Upload all that {self._tool} prints for a run."
            raise InputError(f"the file holds no complete {self._tool} result. {reason}")
        revisions = defaultdict(list)
        for result in self._results:
            revisions[result.commit, result.branch].append(result)
        progress = defaultdict(list)
        for result, reports in self._progress[:MAX_TIMELINES]:
            progress[result.commit, result.branch].append((result, reports))
        runs = [_run(revisions[key], progress[key], self._limits.name_chars) for key in revisions]
        warnings = [*failures, *self._notices("doubtful_run", self._caveats)]
        if len(self._progress) > MAX_TIMELINES:
            message = f"Only the first {MAX_TIMELINES:,} timelines are kept. Every result is."
            warnings.append(Notice("timelines_left_out", message))
        return Parsed(runs, warnings=warnings)

    def _add_result(self, part: Part, result: Result, told: bool) -> None:
        figures = len(result.figures) - countOf(result.figures.values(), None)
        self._figures += figures
        if self._figures > self._limits.measurements:
            raise self._too_many()
        if not figures:
            self._add_failure(part, "holds no figure that can be read")
        elif not told:
            if result.progress and len(self._progress) <= MAX_TIMELINES and (reports := result.progress()):
                self._progress.append((result, reports))
            self._results.append(result)
            if result.caveat:
                self._caveats.append((part, result.caveat))

    def _add_failure(self, part: Part, reason: str) -> None:
        self._failures.append((part, reason))
        if len(self._failures) > self._limits.runs:
            raise TooLargeError(f"the file holds over {self._limits.runs:,} failed {self._tool} runs")

    def _too_many(self) -> TooLargeError:
        return TooLargeError(
            f"the file holds over {self._limits.measurements:,} {self._tool} measurements; upload it in parts"
        )

    def _notices(self, code: str, remarks: Sequence[tuple[Part, str]]) -> Iterator[Notice]:
        for part, remark in remarks[:MOST_SHOWN]:
            yield Notice(code, f"The {self._tool} run at {part.place} {remark}.")
        if len(remarks) > MOST_SHOWN:
            yield Notice(code, f"There are {len(remarks) - MOST_SHOWN:,} more such runs.")


def _run(
    results: Sequence[Result], progress: Sequence[tuple[Result, Progress]], name_chars: int
) -> ParsedRun:
    names = _names(results, name_chars)
    readings: list[Reading] = []
    for result in results:
        (name, work), level = names[result.workload, result.work], result.concurrency
        for metric, found in result.figures.items():
            if found:
                readings.append(
                    Reading(name, level, metric, found.value, found.stddev, found.n, found.step, work)
                )
    timelines = []
    for result, reports in progress:
        name, work = names[result.workload, result.work]
        timelines.append(Timeline(name, result.concurrency, reports.seconds, reports.metrics, work))
    return ParsedRun(
        readings,
        facts=_facts(results, name_chars),
        started_at=min((result.started_at for result in results if result.started_at), default=None),
        commit=_fitted(results[0].commit, name_chars),
        branch=_fitted(results[0].branch, name_chars),
        timelines=timelines,
    )


def _names(results: Iterable[Result], chars: int) -> dict[_Named, _Named]:
    """Each workload and work as they are stored."""
    given = {(result.workload, result.work) for result in results}
    works = Counter(name for name, work in given if work)
    names = {}
    for name, work in given:
        short = _fitted(work, WORK_CHARS)
        # No field of the upload can tell apart what the file itself names, so that is done here.
        full = f"{name} ({short})" if name and short and works[name] > 1 else name
        names[name, work] = _fitted(full or "", chars) or None, short
    return names


def _facts(results: Iterable[Result], chars: int) -> dict[str, str]:
    """Where the runs of a file differ in a fact, it lists their values."""
    seen: defaultdict[str, dict[str, None]] = defaultdict(dict)
    for result in results:
        if result.version:
            seen["tool_version"][result.version] = None
        for name, value in result.facts.items():
            if value:
                seen[name][value] = None
    return {name: _fitted(", ".join(islice(values, MOST_SHOWN)), chars) for name, values in seen.items()}


def _fitted(name: str, chars: int) -> str:
    """As one line of plain text. One that is too long ends in a checksum, so that it stays distinct."""
    # A secret that was cut would not be known for one, and a checksum would give it away.
    if len(name) > chars and len(name := masked(name)) > chars:
        checksum = f"…{zlib.crc32(name.encode(errors='replace')):08x}"
        name = name[: chars - len(checksum)] + checksum
    if not name.isprintable():
        name = "".join(char if char.isprintable() else " " for char in name)
    return name.strip()
