"""fio's --output-format=json and json+."""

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
    BUCKET_WIDTH,
    DIRECTIONS,
    INTERRUPTED,
    MAX_JOBS,
    SYNCHRONOUS_PCT,
    Flow,
    Job,
    outcomes,
)
from apps.formats.tools.log import Log
from apps.formats.tools.reading import Form
from apps.formats.tools.results import FailedRunError, Outcome, Result, failed

_KEYS = ("fio version", "jobs|client_stats")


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


class _Options(BaseModel, frozen=True):
    rw: str = Field("", validation_alias=AliasChoices("rw", "readwrite"))
    bs: str = Field("", validation_alias=AliasChoices("bs", "blocksize"))
    numjobs: str = ""
    iodepth: str = ""


class _Job(BaseModel):
    jobname: str
    groupid: Count = 0
    error: int = 0
    eta: float = 0
    options: _Options | None = Field(None, alias="job options")
    latency_depth: Count = 0
    at_depth_one_pct: float = Field(0, validation_alias=AliasPath("iodepth_level", "1"))
    read: _Direction | None = None
    write: _Direction | None = None
    trim: _Direction | None = None
    mixed: _Direction | None = None

    @property
    def directions(self) -> dict[str, _Direction]:
        return {way: found for way in DIRECTIONS if (found := getattr(self, way))}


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
    blocks = Counter((job.jobname, job.groupid) for job in report.jobs)
    jobs = (_job(job, report.options, blocks[job.jobname, job.groupid] == 1) for job in report.jobs)
    return outcomes(jobs, Result({}, version=report.version.removeprefix("fio-"), started_at=report.ended_at))


def _job(job: _Job, shared: _Options, grouped: bool) -> Job:
    own = job.options or _Options()
    depth = job.latency_depth or _count(own.iodepth or shared.iodepth)
    return Job(
        job.jobname,
        job.groupid,
        # Versions before 2.3 do not list the options, so the defaults cannot be assumed.
        pattern=(own.rw or shared.rw or ("read" if job.options else "")).partition(":")[0],
        block_size=own.bs or shared.bs or "4k",
        processes=_count(own.numjobs or shared.numjobs) if grouped else 1,
        depth=1 if job.at_depth_one_pct >= SYNCHRONOUS_PCT else depth,
        flows={way: _flow(found) for way, found in job.directions.items() if found.iops},
        error=f"error {job.error}" if job.error else "",
    )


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
    return Flow(Figure(way.iops), mib_s, Figure(total.mean).times(to_ms), {**percentiles})


FORM = Form(lambda log: has_keys(log, *_KEYS), _split, _read, streams=True)
