"""What a tool's module makes of one run: results, or the reason why there are none."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache
from itertools import islice, pairwise

from apps.formats.tools.figures import Figures, number
from apps.formats.tools.log import Section
from apps.formats.workloads import fitted
from apps.inputs.errors import QUOTE_CHARS, InputError, quote

# Two days of reports a second. A longer timeline keeps its start.
MAX_REPORTS = 200_000
# Errors are quick to serve, so above this share of them a rate is noticeably too good.
NOTABLE_ERRORS = 0.001
# No run lasts this many seconds: such reports tell the time of day, as with pgbench --progress-timestamp.
_UNIX_TIME = 1e9
# Each result carries them, so this bounds what one long command can cost.
_MAX_OPTIONS = 30


class FailedRunError(InputError):
    """A run that gave no result. The message finishes the sentence "The run …"."""


def cut_off() -> FailedRunError:
    return FailedRunError("is cut off before the end of its results")


def failed(complaint: str, benchmark: str = "") -> FailedRunError:
    where = f" in {quote(benchmark)}" if benchmark else ""
    return FailedRunError(f"failed{where}: {quote(complaint)}")


def named(label: str, value: object, default: object = "") -> str:
    """An option or a part of a set-up, such as `rate 400`. Nothing if it is absent or has its default."""
    return f"{label} {value}" if value and value != default else ""


# One command stands above many runs, and may be long.
@lru_cache(maxsize=8)
def options_of(command: str, names: str) -> Mapping[str, str]:
    """The options of an echoed command whose names match the pattern, each with its last value."""
    pattern = rf"(?<!\S)({names})(?:(?:=|\s*+(?=\d)| (?![-\\|>]))(\S{{1,100}}+)|(?!\S))"
    return dict(sorted(dict(re.findall(pattern, command)).items()))


@lru_cache(maxsize=8)
def echoed(command: str, names: str) -> tuple[str, ...]:
    """Those options as parts of a set-up. Past the most that are named, the rest count as one."""
    words = [f"{name} {value}".strip() for name, value in options_of(command, names).items()]
    return (*words[:_MAX_OPTIONS], fitted(" ".join(words[_MAX_OPTIONS:]), QUOTE_CHARS))[: len(words)]


def error_caveat(errors: int, total: int, operations: str, notable: float = NOTABLE_ERRORS) -> str:
    """What to say of a run that had errors. One that had nothing else has failed."""
    if errors >= total:
        raise FailedRunError(f"failed: {errors:,} of its {total:,} {operations} were errors")
    if errors > total * notable:
        return f"had errors in {errors:,} of its {total:,} {operations} ({errors / total:.1%})"
    return ""


@dataclass(frozen=True, slots=True)
class Progress:
    """A run's progress reports: when each was made, and a value a report for each metric."""

    seconds: Sequence[float]
    metrics: Mapping[str, Sequence[float | None]]


def find_progress(run: Section, report: str, *metrics: str) -> list[Progress]:
    """The groups of the pattern `report` are NUMBERs: the second, then an optional one for each metric."""
    seconds: list[float] = []
    rows: list[tuple[str, ...]] = []
    for found in islice(run.find_all(report), MAX_REPORTS):
        second = number(found[1])
        # Reports before the clock went back are those of a warm-up or of an earlier repeat.
        if seconds and second < seconds[-1]:
            seconds, rows = [], []
        seconds.append(second)
        rows.append(found.groups(""))
    if not rows:
        return []
    if seconds[0] > _UNIX_TIME:
        origin = seconds[0] - (seconds[1] - seconds[0] if len(seconds) > 1 else 1)
        seconds = [round(second - origin, 3) for second in seconds]
    values = {}
    for column, metric in enumerate(metrics, 1):
        cells = [number(row[column]) if row[column] else None for row in rows]
        if cells.count(None) < len(cells):
            values[metric] = cells
    return [Progress(seconds, values)]


def progress_of_counts(counts: Iterable[tuple[float, int]], metric: str) -> list[Progress]:
    """For reports that tell the second, and the operations since the start."""
    reports = [(0.0, 0)]
    for second, count in islice(counts, MAX_REPORTS):
        if second > reports[-1][0]:
            reports.append((second, count))
    rates = [(done - before) / (end - start) for (start, before), (end, done) in pairwise(reports)]
    return [Progress([second for second, _ in reports[1:]], {metric: rates})] if rates else []


@dataclass(frozen=True, slots=True)
class Result:
    """What one run measured at one point."""

    figures: Figures
    workload: str | None = None
    concurrency: int | None = None
    # What else sets the work apart. Results that differ in it are never taken for repeats.
    work: str = ""
    version: str = ""
    # Settings that change the numbers, so that a comparison can point at them.
    facts: Mapping[str, str] = field(default_factory=dict)
    started_at: datetime | None = None
    commit: str = ""
    branch: str = ""
    # Reads the progress reports of each repeat behind the figures.
    progress: Callable[[], Sequence[Progress]] = tuple
    # A reason for doubt, finishing the sentence "The run …".
    caveat: str = ""
    # As in `Details`. Empty ones are dropped.
    options: Sequence[str] = ()
    setup: Sequence[str] = ()


@dataclass(frozen=True)
class Skipped:
    """A benchmark that chose not to run."""

    benchmark: str
    reason: str = ""


# A failure is yielded, not raised, where the benchmarks after it can still be read.
Outcome = Result | Skipped | FailedRunError
