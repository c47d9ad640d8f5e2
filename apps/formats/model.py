"""What a format is given, and what it answers."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal, NamedTuple

from apps.formats.metrics import MetricSpec
from apps.formats.source import Source
from apps.inputs.notices import Notice


class Details(NamedTuple):
    """What sets a result apart from others of the same work, each in a few words such as `rate 400/s`."""

    # Settings that change the work, and that every form of the tool's output shows. Defaults are left out.
    options: tuple[str, ...] = ()
    # What tells two results of one run apart, but may change from run to run or not be shown at all:
    # a host, a state of the database, the options of an echoed command.
    setup: tuple[str, ...] = ()


class Reading(NamedTuple):
    """One metric's value at one point, before repeats are folded. A tuple, since there may be 100,000."""

    workload: str | None
    concurrency: int | None
    metric: str
    value: float
    stddev: float | None = None
    # The repeats behind `value`; None where a spread came without their number.
    n: int | None = 1
    # The smallest step the tool can show (its last printed digit, or a histogram bucket), in the
    # metric's unit. A difference of one step is never a change.
    resolution: float | None = None
    # What the tool can tell of the work where it prints no name, such as "read-only". Readings of
    # different work never fold.
    work: str = ""
    details: Details = Details()


@dataclass(frozen=True)
class Timeline:
    """A tool's progress reports during one repeat of one point. Each metric has a value a report."""

    workload: str | None
    concurrency: int | None
    seconds: Sequence[float]
    metrics: Mapping[str, Sequence[float | None]]
    # As in the readings of the same repeat.
    work: str = ""
    details: Details = field(default_factory=Details)
    # How much its rate varies, from `steadiness.py`.
    variation_pct: float | None = None


@dataclass(frozen=True)
class ParsedRun:
    """Readings that share tags, commit, branch and start time. What the file does not say is empty."""

    readings: Sequence[Reading]
    tags: Mapping[str, str] = field(default_factory=dict)
    facts: Mapping[str, str] = field(default_factory=dict)
    started_at: datetime | None = None
    commit: str = ""
    branch: str = ""
    timelines: Sequence[Timeline] = ()
    round: int | None = None
    committed_at: datetime | None = None
    base_commit: str = ""
    base_committed_at: datetime | None = None
    base_branch: str = ""
    notes: Sequence[str] = ()
    # Which of the upload's files it is from, if there are several.
    file: str = ""
    # That file's place among those of a folder.
    file_number: int | None = None


@dataclass(frozen=True)
class Parsed:
    """All that one file holds."""

    runs: Sequence[ParsedRun]
    # Units and directions that the file itself states. Others follow from a metric's name.
    metrics: Mapping[str, MetricSpec] = field(default_factory=dict)
    warnings: Sequence[Notice] = ()
    # Of a table.
    headers: Sequence[str] = ()


@dataclass(frozen=True)
class Limits:
    """The most that one upload may hold."""

    body_bytes: int = 32 * 2**20
    measurements: int = 100_000
    runs: int = 10_000
    configurations: int = 500
    tags: int = 64
    name_chars: int = 200
    json_depth: int = 32


@dataclass(frozen=True)
class Hints:
    """What the uploader said about how to read a file."""

    # For a wide table: what its cells are, and what its other headers are values of.
    metric: str = ""
    columns: str = ""
    ignore: tuple[str, ...] = ()
    # These settle `1,234` and `03/04/2018`, where the file itself does not.
    decimal: Literal["point", "comma"] | None = None
    date_order: Literal["dmy", "mdy"] | None = None
    sheet: str = ""
    # The number of the header's line, or "none".
    header: str = ""
    # Of `metric`.
    unit: str = ""
    better: str = ""
    # "last" where the table has its newest run first.
    oldest: str = ""
    # The fields `column.NAME`, `unit.NAME` and `better.NAME`.
    by_column: Mapping[str, str] = field(default_factory=dict)
    # With one given, a column such as `Query` is a tag.
    workload: str = ""
    # Rates come from the progress reports after so many seconds.
    warmup_s: float = 0
    limits: Limits = Limits()


@dataclass(frozen=True)
class Format:
    """A kind of file. `parse` raises InputError rather than answer with nothing."""

    name: str
    detects: Callable[[Source], bool]
    parse: Callable[[Source, Hints], Parsed]
    # Whether a reading's `work` was printed by the tool, and so completes the default workload name
    # ("pgbench select-only"), rather than inferred from its figures.
    prints_work: bool = True
    # Whether the same work is described alike from upload to upload, so that other work needs another name.
    work_lasts: bool = False
