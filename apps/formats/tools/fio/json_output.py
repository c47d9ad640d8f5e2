"""fio's --output-format=json and json+."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, pairwise
from typing import Any

from pydantic import AliasChoices, AliasPath, BaseModel, Field

from apps.formats.tools.documents import (
    Count,
    Document,
    Items,
    Moment,
    as_number,
    documents,
    has_keys,
)
from apps.formats.tools.figures import MIB_PER_KIB, MILLISECONDS, Figure, percentile_metric
from apps.formats.tools.fio.jobs import (
    ALL_HOSTS,
    BUCKET_WIDTH,
    DIRECTIONS,
    INTERRUPTED,
    MAX_JOBS,
    SYNCHRONOUS_PCT,
    Flow,
    Job,
    io_errors,
    outcomes,
    size_in_bytes,
)
from apps.formats.tools.log import Log
from apps.formats.tools.reading import Form
from apps.formats.tools.results import FailedRunError, Outcome, Result, failed

_KEYS = ("fio version", "jobs|client_stats")
# Options that the workload and the concurrency show, or that leave the work as it is.
_NO_SETUP = re.compile(
    r"name|description|rw|readwrite|bs|blocksize|numjobs|iodepth|runtime|time_based|ramp_time|loops|randseed"
    r"|stonewall|new_group|group_reporting|.*log.*|.*percentile.*"
)
# How far a measured figure may lie from what the options say, as a share of it.
_TOLERANCE = 0.1
_OTHER_GLOBALS = (
    "did other I/O than its options say, as the JSON shows only the last [global] section; "
    "put `rw`, `bs` and `numjobs` into each job's own section"
)
_SEVERAL_SECTIONS = (
    "sums up more jobs than its options show, so its concurrency is an estimate; "
    "use numjobs, or leave group_reporting out"
)


class _Latency(BaseModel):
    mean: float = 0
    percentile: dict[str, Any] = Field(default_factory=dict)


_NO_LATENCY = _Latency()


class _Direction(BaseModel):
    iops: float
    bw: float
    runtime: float = 0
    # Nanoseconds from version 3 on, and microseconds before.
    lat_ns: _Latency | None = None
    clat_ns: _Latency | None = None
    lat: _Latency | None = None
    clat: _Latency | None = None


class _Options(BaseModel, frozen=True, extra="allow"):
    rw: str = Field("", validation_alias=AliasChoices("rw", "readwrite"))
    bs: str = Field("", validation_alias=AliasChoices("bs", "blocksize"))
    numjobs: str = ""
    iodepth: str = ""


class _Job(BaseModel):
    jobname: str
    groupid: Count = 0
    error: int = 0
    eta: float = 0
    hostname: str = ""
    port: int = 0
    total_err: Count = 0
    # The sum over the block's processes, in milliseconds.
    job_runtime: float = 0
    options: _Options | None = Field(None, alias="job options")
    latency_depth: Count = 0
    at_depth_one_pct: float = Field(0, validation_alias=AliasPath("iodepth_level", "1"))
    read: _Direction | None = None
    write: _Direction | None = None
    trim: _Direction | None = None
    mixed: _Direction | None = None

    @property
    def directions(self) -> dict[str, _Direction]:
        """Those in which it did any I/O."""
        found = ((way, getattr(self, way)) for way in DIRECTIONS)
        return {way: one for way, one in found if one and (one.iops > 0 or one.bw > 0)}

    @property
    def block(self) -> tuple[str, int, str, int]:
        """The same for the clones of numjobs, where they are not grouped."""
        return self.jobname, self.groupid, self.hostname, self.port


class _Report(BaseModel):
    version: str = Field(alias="fio version")
    ended_at: Moment = Field(None, validation_alias=AliasChoices("timestamp_ms", "timestamp"))
    options: _Options = Field(_Options(), alias="global options")
    jobs: Items[_Job] = Field(validation_alias=AliasChoices("jobs", "client_stats"), max_length=MAX_JOBS)

    @property
    def runtime_s(self) -> float:
        return max((way.runtime for job in self.jobs for way in job.directions.values()), default=0) / 1000


def _split(log: Log) -> Iterator[Document]:
    for document, following in pairwise(chain(documents(log, *_KEYS), [None])):
        if document and not (following and _is_interim(document, following)):
            yield document


def _is_interim(document: Document, following: Document) -> bool:
    """--status-interval reports on a run while it lasts: the next report's run began before this one."""
    try:
        this = document.read(_Report)
        if not this.ended_at or not any(job.eta for job in this.jobs):
            return False
        later = following.read(_Report)
    except FailedRunError:
        return False
    return bool(later.ended_at and 0 < (later.ended_at - this.ended_at).total_seconds() < later.runtime_s)


def _read(document: Document) -> Iterator[Outcome]:
    report = document.read(_Report)
    if INTERRUPTED in document.notes:
        raise failed(INTERRUPTED)
    listed = [job for job in report.jobs if not (job.hostname and job.jobname == ALL_HOSTS)]
    blocks = Counter(job.block for job in listed)
    jobs = (_job(job, report.options, blocks[job.block] == 1) for job in listed)
    return outcomes(jobs, Result({}, version=report.version.removeprefix("fio-"), started_at=report.ended_at))


def _job(job: _Job, shared: _Options, grouped: bool) -> Job:
    """Of several [global] sections the JSON shows only the last, so what the job did comes first."""
    own = job.options or _Options()
    options = (shared.model_extra or {}) | (own.model_extra or {})
    # Versions before 2.3 do not list the options, so the defaults cannot be assumed.
    pattern = (own.rw or shared.rw or ("read" if job.options else "")).partition(":")[0]
    size, stated = own.bs or shared.bs or "4k", _count(own.numjobs or shared.numjobs)
    doubt = ""
    if shared.rw and not own.rw and not _fits(pattern, job):
        pattern, doubt = " and ".join(f"{way}s" for way in job.directions), _OTHER_GLOBALS
    if shared.bs and not own.bs and (measured := _other_size(size, job, options)):
        size, doubt = measured, _OTHER_GLOBALS
    depth = job.latency_depth or _count(own.iodepth or shared.iodepth)
    depth = 1 if job.at_depth_one_pct >= SYNCHRONOUS_PCT else depth
    processes = 1
    if grouped and "verify" not in options:
        processes, unsure = _processes(
            job, 1 if doubt and not own.numjobs else stated, depth, not own.numjobs
        )
        doubt = doubt or unsure
    elif grouped:
        processes = stated
    return Job(
        job.jobname,
        job.groupid,
        pattern,
        size,
        processes,
        depth,
        flows={way: _flow(found) for way, found in job.directions.items()},
        error=f"error {job.error}" if job.error and not job.total_err else "",
        caveat=io_errors(job.total_err) or doubt,
        setup=[f"{name}={value}" for name, value in sorted(options.items()) if not _NO_SETUP.fullmatch(name)],
    )


def _fits(pattern: str, job: _Job) -> bool:
    """Whether the job did what the pattern asks for. One that verifies its writes also reads."""
    asked = [way for way in DIRECTIONS if way in pattern]
    return not job.directions or job.mixed is not None or len(asked) != 1 or asked[0] in job.directions


def _other_size(option: str, job: _Job, options: dict[str, Any]) -> str:
    """The block size that the job's rates show, if it is clearly not the option's."""
    ways = [way for way in job.directions.values() if way.iops >= 1 / _TOLERANCE and way.bw > 0]
    if not ways or "," in option or not {"bsrange", "bssplit", "blocksize_range"}.isdisjoint(options):
        return ""
    size, stated = 1024 * ways[0].bw / ways[0].iops, size_in_bytes(option)
    if not 1 <= size < 2**40 or not stated or 2 / 3 < size / stated < 3 / 2:
        return ""
    return str(2 ** round(math.log2(size)))


def _processes(job: _Job, stated: int, depth: int, inherited: bool) -> tuple[int, str]:
    """How many are behind a block, and any doubt. Of a group's sections only the first one's options show."""
    ways = job.directions.values()
    runtime = max((way.runtime for way in ways), default=0)
    ran = job.job_runtime / runtime if runtime > 0 else 0
    # Processes that end at different times give less than their number.
    is_whole = 0 < ran < MAX_JOBS and abs(ran - round(ran)) < _TOLERANCE / 2
    if is_whole and (round(ran) > stated or (round(ran) == 1 and inherited)):
        return round(ran), ""
    # By Little's law, the rate times the latency is the I/O in flight.
    busy = sum(way.iops * _mean_seconds(way) for way in ways) / (depth or 1)
    if (1 + _TOLERANCE) * stated + _TOLERANCE < busy < MAX_JOBS and not is_whole:
        return math.ceil(busy - _TOLERANCE), _SEVERAL_SECTIONS
    return stated, ""


def _mean_seconds(way: _Direction) -> float:
    return way.lat_ns.mean / 1e9 if way.lat_ns else (way.lat or _NO_LATENCY).mean / 1e6


def _count(option: str) -> int:
    return int(option) if option.isdecimal() and len(option) < 10 else 1


def _flow(way: _Direction) -> Flow:
    total, completion = way.lat_ns or way.lat or _NO_LATENCY, way.clat_ns or way.clat or _NO_LATENCY
    to_ms = MILLISECONDS["ns" if way.lat_ns or way.clat_ns else "us"]
    percentiles = {
        metric: Figure(as_number(value), step=1).times(to_ms).bucketed(BUCKET_WIDTH)
        for rank, value in (completion.percentile or total.percentile).items()
        if (metric := percentile_metric(rank))
    }
    mib_s = Figure(way.bw, step=1).times(MIB_PER_KIB)
    return Flow(
        Figure(way.iops, 1 if way.lat and not way.lat_ns else None),
        mib_s,
        Figure(total.mean).times(to_ms),
        {**percentiles},
    )


FORM = Form(lambda log: has_keys(log, *_KEYS), _split, _read, streams=True)
