"""What a tool's module makes of one run: results, or the reason why there are none."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import islice

from apps.formats.errors import InputError, quote
from apps.formats.tools.figures import Figures, number

# Two days of reports a second. A longer timeline keeps its start.
MAX_REPORTS = 200_000
# Errors are quick to serve, so above this share of them a rate is noticeably too good.
NOTABLE_ERRORS = 0.001
# No run lasts this many seconds: such reports tell the time of day, as with pgbench --progress-timestamp.
_UNIX_TIME = 1e9


class FailedRunError(InputError):
    """A run that gave no result. The message finishes the sentence "The run …"."""


def cut_off() -> FailedRunError:
    return FailedRunError("is cut off before the end of its results")


def failed(complaint: str, benchmark: str = "") -> FailedRunError:
    where = f" in {quote(benchmark)}" if benchmark else ""
    return FailedRunError(f"failed{where}: {quote(complaint)}")


def error_caveat(errors: int, total: int, operations: str) -> str:
    """What to say of a run that had errors. One that had nothing else has failed."""
    if errors >= total:
        raise FailedRunError(f"failed: {errors:,} of its {total:,} {operations} were errors")
    if errors > total * NOTABLE_ERRORS:
        return f"had errors in {errors:,} of its {total:,} {operations} ({errors / total:.1%})"
    return ""


@dataclass(frozen=True, slots=True)
class Progress:
    """A run's progress reports: when each was made, and a value a report for each metric."""

    seconds: Sequence[float]
    metrics: Mapping[str, Sequence[float | None]]


def find_progress(text: str, report: str, *metrics: str) -> Progress | None:
    """The groups of the pattern `report` are NUMBERs: the second, then an optional one for each metric."""
    rows = [found.groups("") for found in islice(re.finditer(report, text), MAX_REPORTS)]
    if not rows:
        return None
    times, *columns = zip(*rows, strict=True)
    seconds = [number(time) for time in times]
    # Reports before the clock last went back are those of a warm-up or of an earlier repeat.
    start = max((i for i in range(1, len(seconds)) if seconds[i] < seconds[i - 1]), default=0)
    if seconds[start] > _UNIX_TIME:
        interval = seconds[start + 1] - seconds[start] if len(seconds) > start + 1 else 1
        origin = seconds[start] - interval
        seconds = [round(second - origin, 3) for second in seconds]
    values = {
        metric: [number(cell) if cell else None for cell in column[start:]]
        for metric, column in zip(metrics, columns, strict=True)
        if any(column)
    }
    return Progress(seconds[start:], values)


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
    progress: Progress | None = None
    # A reason for doubt, finishing the sentence "The run …".
    caveat: str = ""


# A failure is yielded, not raised, where the benchmarks after it can still be read.
Outcome = Result | FailedRunError
