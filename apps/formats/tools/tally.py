"""Gathers a file's results and failures, and stops as soon as they pass a limit."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from itertools import islice
from operator import countOf
from typing import Protocol, TypeVar

from apps.formats.model import Details, Hints, Parsed, ParsedRun, Reading, Timeline
from apps.formats.tools.results import FailedRunError, Outcome, Progress, Result, Skipped, named
from apps.formats.tools.warm_up import WarmUpError, after_warm_up
from apps.formats.workloads import fitted
from apps.inputs.errors import InputError, TooLargeError, quote
from apps.inputs.notices import Notice

# Further warnings of a kind, and values of a fact, would only bury the result.
MOST_SHOWN = 10
# Leaves room for the tool's or the workload's name, which it may be joined to.
WORK_CHARS = 100
# Twice a sweep of 16 workloads at 12 levels with 5 repeats. A run's page draws them all.
MAX_TIMELINES = 2000

_FAILED, _DOUBTFUL, _SKIPPED = "failed_run", "doubtful_run", "skipped_benchmark"


class Part(Protocol):
    """The piece of a file that holds one run."""

    @property
    def place(self) -> str: ...


P = TypeVar("P", bound=Part)


@dataclass(frozen=True)
class _Remark:
    part: Part
    host: str
    # Which run it is, in a few words.
    point: Callable[[], str]
    # Finishes the sentence "The run …".
    text: str

    def sentence(self, tool: str) -> str:
        point, host = (
            fitted(self.point(), WORK_CHARS),
            f" of the output of {quote(self.host)}" if self.host else "",
        )
        return f"The {tool} run at {self.part.place}{host}{point and f' ({point})'} {self.text}."


class Tally:
    def __init__(self, tool: str, hints: Hints) -> None:
        self._tool, self._limits, self._warmup_s = tool, hints.limits, hints.warmup_s
        self._results: list[Result] = []
        self._progress: list[tuple[Result, Progress]] = []
        self._remarks: dict[str, list[_Remark]] = {_FAILED: [], _DOUBTFUL: [], _SKIPPED: []}
        self._figures = 0
        self._host, self._before_host = "", 0

    def begin_host(self, host: str) -> None:
        """What follows was printed by this host, and is no repeat of another's results."""
        self._host, self._before_host = host, len(self._results)

    def counted(self, parts: Iterable[P]) -> list[P]:
        """Splitting a log is much quicker than reading it, so one of far too many runs is refused first."""
        listed = list(islice(parts, self._limits.measurements + 1))
        if len(listed) > self._limits.measurements:
            raise self._too_many()
        return listed

    def add_form(
        self, parts: Iterable[P], read: Callable[[P], Iterable[Outcome]], point: Callable[[P], str]
    ) -> None:
        """A point that an earlier form gave is only being told again, and is skipped."""
        told = {(result.workload, result.concurrency) for result in self._results[self._before_host :]}
        for part in parts:
            try:
                for outcome in read(part):
                    if isinstance(outcome, FailedRunError):
                        self._remark(_FAILED, part, partial(point, part), str(outcome))
                    elif isinstance(outcome, Skipped):
                        reason = outcome.reason and f": {quote(outcome.reason)}"
                        self._remark(_SKIPPED, part, str, f"skipped {quote(outcome.benchmark)}{reason}")
                    else:
                        self._add_result(part, outcome, (outcome.workload, outcome.concurrency) in told)
            except FailedRunError as failure:
                self._remark(_FAILED, part, partial(point, part), str(failure))

    def parsed(self) -> Parsed:
        warnings = [notice for code in self._remarks for notice in self._notices(code)]
        if not self._results:
            reason = warnings[0].message if warnings else f"Upload all that {self._tool} prints for a run."
            raise InputError(f"the file holds no complete {self._tool} result. {reason}")
        revisions = defaultdict(list)
        for result in self._results:
            revisions[result.commit, result.branch].append(result)
        progress = defaultdict(list)
        for result, reports in self._progress[:MAX_TIMELINES]:
            progress[result.commit, result.branch].append((result, reports))
        runs = [_run(revisions[key], progress[key], self._limits.name_chars) for key in revisions]
        if len(self._progress) > MAX_TIMELINES:
            message = f"Only the first {MAX_TIMELINES:,} timelines are kept. Every result is."
            warnings.append(Notice("timelines_left_out", message))
        return Parsed(runs, warnings=warnings)

    def _add_result(self, part: Part, result: Result, told: bool) -> None:
        figures = len(result.figures) - countOf(result.figures.values(), None)
        self._figures += figures
        if self._figures > self._limits.measurements:
            raise self._too_many()
        point = partial(_point, result)
        if not figures:
            self._remark(_FAILED, part, point, "holds no figure that can be read")
        elif not told:
            repeats = result.progress() if self._warmup_s or len(self._progress) <= MAX_TIMELINES else ()
            if self._warmup_s:
                try:
                    result = after_warm_up(result, repeats, self._warmup_s)
                except WarmUpError as error:
                    remark = _Remark(part, self._host, point, str(error))
                    raise WarmUpError(f"warmup_s: {remark.sentence(self._tool)}") from None
            # The upload's own `commit` would make one run of several commits.
            if self._host or result.commit:
                result = replace(result, setup=[self._host, named("commit", result.commit), *result.setup])
            self._progress += [(result, one) for one in repeats[: MAX_TIMELINES + 1 - len(self._progress)]]
            self._results.append(result)
            if result.caveat:
                self._remark(_DOUBTFUL, part, point, result.caveat)

    def _remark(self, code: str, part: Part, point: Callable[[], str], text: str) -> None:
        self._remarks[code].append(_Remark(part, self._host, point, text))
        if len(self._remarks[_FAILED]) > self._limits.runs:
            raise TooLargeError(f"the file holds over {self._limits.runs:,} failed {self._tool} runs")

    def _too_many(self) -> TooLargeError:
        return TooLargeError(
            f"the file holds over {self._limits.measurements:,} {self._tool} measurements; upload it in parts"
        )

    def _notices(self, code: str) -> Iterator[Notice]:
        remarks = self._remarks[code]
        for remark in remarks[:MOST_SHOWN]:
            yield Notice(code, remark.sentence(self._tool))
        if len(remarks) > MOST_SHOWN:
            yield Notice(code, f"There are {len(remarks) - MOST_SHOWN:,} more such runs.")


def _run(
    results: Sequence[Result], progress: Sequence[tuple[Result, Progress]], name_chars: int
) -> ParsedRun:
    readings: list[Reading] = []
    for result in results:
        name, work, details = _names(result, name_chars)
        readings += [
            Reading(name, result.concurrency, metric, one.value, one.stddev, one.n, one.step, work, details)
            for metric, one in result.figures.items()
            if one
        ]
    timelines = []
    for result, reports in progress:
        name, work, details = _names(result, name_chars)
        timelines.append(Timeline(name, result.concurrency, reports.seconds, reports.metrics, work, details))
    return ParsedRun(
        readings,
        facts=_facts(results, name_chars),
        started_at=min((result.started_at for result in results if result.started_at), default=None),
        commit=fitted(results[0].commit, name_chars),
        branch=fitted(results[0].branch, name_chars),
        timelines=timelines,
    )


def _names(result: Result, chars: int) -> tuple[str | None, str, Details]:
    """Its workload, work and details, as they can be stored."""
    details = _details(tuple(result.options), tuple(result.setup))
    return fitted(result.workload or "", chars) or None, fitted(result.work, WORK_CHARS), details


# A file's results mostly share theirs.
@lru_cache(maxsize=8)
def _details(*groups: tuple[str, ...]) -> Details:
    return Details(*(tuple(fitted(one, WORK_CHARS) for one in group if one) for group in groups))


def _point(result: Result) -> str:
    name = result.workload or result.work
    return ", ".join(filter(None, [name, named("concurrency", result.concurrency)]))


def _facts(results: Iterable[Result], chars: int) -> dict[str, str]:
    """Where the runs of a file differ in a fact, it lists their values."""
    seen: defaultdict[str, dict[str, None]] = defaultdict(dict)
    for result in results:
        if result.version:
            seen["tool_version"][result.version] = None
        for name, value in result.facts.items():
            if value:
                seen[name][value] = None
    return {name: fitted(", ".join(islice(values, MOST_SHOWN)), chars) for name, values in seen.items()}
