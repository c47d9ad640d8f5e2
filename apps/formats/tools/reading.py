"""What all tools share: a file is split into runs, and each gives results or fails on its own."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, Generic, Protocol, TypeVar

from apps.formats.errors import InputError, TooLargeError, quote
from apps.formats.metrics import MetricSpec
from apps.formats.model import Format, Hints, Limits, Notice, Parsed, ParsedRun, Reading, Timeline
from apps.formats.source import Source
from apps.formats.tools.figures import Figures, number
from apps.formats.tools.log import Log

# Further warnings of a kind are only counted, so that they do not bury the result.
WARNINGS_SHOWN = 10
# Two days of reports a second. A longer timeline keeps its start.
MAX_REPORTS = 200_000
# Errors are quick to serve, so above this share of them a rate is noticeably too good.
NOTABLE_ERRORS = 0.001


class FailedRunError(InputError):
    """A run that gave no result. The message finishes the sentence "The run …"."""


def cut_off() -> FailedRunError:
    return FailedRunError("is cut off before the end of its results")


def failed(complaint: str) -> FailedRunError:
    return FailedRunError(f"failed: {quote(complaint)}")


def error_caveat(errors: int, total: int, operations: str) -> str:
    """What to say of a run whose rate includes errors. One with nothing else has failed."""
    if errors >= total:
        raise FailedRunError(f"failed: none of its {total:,} {operations} succeeded")
    if errors > total * NOTABLE_ERRORS:
        return f"had errors in {errors:,} of its {total:,} {operations} ({errors / total:.1%})"
    return ""


@dataclass(frozen=True)
class Progress:
    """A run's progress reports. Each row has the second, then a NUMBER or nothing for each metric."""

    metrics: Sequence[str]
    rows: Sequence[Sequence[str]]

    @staticmethod
    def find(text: str, pattern: str, *metrics: str) -> "Progress | None":
        reports = islice(re.finditer(pattern, text), MAX_REPORTS)
        rows = [report.groups("") for report in reports]
        return Progress(metrics, rows) if rows else None


@dataclass(frozen=True)
class Result:
    """What one run measured at one point."""

    figures: Figures
    workload: str | None = None
    concurrency: int | None = None
    # See Reading.work.
    work: str = ""
    version: str = ""
    # Settings that change the numbers, so that a comparison can point at them.
    facts: Mapping[str, str] = field(default_factory=dict)
    # For metrics whose names do not give their unit and direction.
    specs: Mapping[str, MetricSpec] = field(default_factory=dict)
    progress: Progress | None = None
    # A reason for doubt, finishing the sentence "The run …".
    caveat: str = ""


class Part(Protocol):
    @property
    def place(self) -> str: ...


P = TypeVar("P", bound=Part)


@dataclass(frozen=True)
class Form(Generic[P]):
    """One of the ways in which a tool reports: how to know it, split it into runs, and read one."""

    detects: Callable[[Log], bool]
    split: Callable[[Log], Iterable[P]]
    read: Callable[[P], Iterable[Result]]


def tool(name: str, *forms: Form[Any]) -> Format:
    """A tool's format. Of several forms in one file the first serves, as the rest repeat its results."""

    def form_of(source: Source) -> Form[Any] | None:
        return next((form for form in forms if form.detects(Log.of(source))), None)

    def parse(source: Source, hints: Hints) -> Parsed:
        form = form_of(source) or forms[-1]
        tally = _Tally(name, hints.limits)
        for part in form.split(Log.of(source)):
            tally.read(part, form.read)
        return tally.parsed()

    return Format(name, lambda source: form_of(source) is not None, parse)


class _Tally:
    """Gathers a file's results, and stops as soon as they pass a limit."""

    def __init__(self, name: str, limits: Limits) -> None:
        self.name, self.limits = name, limits
        self.readings: list[Reading] = []
        self.timelines: list[Timeline] = []
        self.specs: dict[str, MetricSpec] = {}
        # The values seen of each fact, in order.
        self.facts: dict[str, dict[str, None]] = {}
        self.failures: list[tuple[Part, str]] = []
        self.caveats: list[tuple[Part, str]] = []
        self.parts = 0

    def read(self, part: P, read: Callable[[P], Iterable[Result]]) -> None:
        self.parts += 1
        try:
            for result in read(part):
                self._add(part, result)
        except FailedRunError as error:
            self.failures.append((part, str(error)))
        if len(self.failures) > self.limits.runs:
            raise TooLargeError(f"the file holds over {self.limits.runs:,} failed {self.name} runs")
        self._check_size(self.parts)

    def parsed(self) -> Parsed:
        failures = list(self._notices("failed_run", self.failures))
        if not self.readings:
            reason = failures[0].message if failures else f"Upload all that {self.name} prints for a run."
            raise InputError(f"the file holds no complete {self.name} result. {reason}")
        facts = {name: ", ".join(islice(seen, WARNINGS_SHOWN)) for name, seen in self.facts.items()}
        run = ParsedRun(self.readings, facts=facts, timelines=self.timelines)
        return Parsed([run], self.specs, [*failures, *self._notices("doubtful_run", self.caveats)])

    def _add(self, part: Part, result: Result) -> None:
        point = result.workload, result.concurrency
        self.readings += (
            Reading(*point, metric, found.value, found.stddev, found.n, found.step, result.work)
            for metric, found in result.figures.items()
            if found
        )
        self._check_size(len(self.readings))
        self.specs.update(result.specs)
        for name, value in {"tool_version": result.version, **result.facts}.items():
            if value and value.isprintable():
                self.facts.setdefault(name, {})[value[: self.limits.name_chars]] = None
        if result.progress:
            self.timelines.append(Timeline(*point, *_columns(result.progress)))
        if result.caveat:
            self.caveats.append((part, result.caveat))

    def _check_size(self, size: int) -> None:
        if size > self.limits.measurements:
            raise TooLargeError(
                f"the file holds over {self.limits.measurements:,} {self.name} measurements; "
                "upload it in parts"
            )

    def _notices(self, code: str, remarks: Sequence[tuple[Part, str]]) -> Iterator[Notice]:
        for part, remark in remarks[:WARNINGS_SHOWN]:
            yield Notice(code, f"The {self.name} run at {part.place} {remark}.")
        if len(remarks) > WARNINGS_SHOWN:
            yield Notice(code, f"There are {len(remarks) - WARNINGS_SHOWN:,} more such runs.")


def _columns(progress: Progress) -> tuple[list[float], dict[str, list[float | None]]]:
    times, *columns = zip(*progress.rows, strict=True)
    seconds = [number(time) for time in times]
    # Reports before the clock last went back are those of a warm-up or of an interrupted run.
    start = max((i for i in range(1, len(seconds)) if seconds[i] < seconds[i - 1]), default=0)
    return seconds[start:], {
        metric: [number(cell) if cell else None for cell in column[start:]]
        for metric, column in zip(progress.metrics, columns, strict=True)
        if any(column)
    }
