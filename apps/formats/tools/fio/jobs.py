"""fio's jobs, from either form of its output, and the results that they add up to."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from apps.formats.tools.figures import Figure, Figures, without_zeros
from apps.formats.tools.results import Outcome, Result, failed

DIRECTIONS = ("read", "write", "trim", "mixed")
INTERRUPTED = "fio: terminating on signal"
# Fio itself starts at most 4,096; this leaves room for several machines and for interim reports.
MAX_JOBS = 20_000
# Its histogram has 64 buckets for each power of two.
BUCKET_WIDTH = 1 / 64
# A job that spent this percentage of its time with one I/O in flight has a synchronous engine.
SYNCHRONOUS_PCT = 99.95
# Its own, whatever an option's spelling: `4k` and `4KB` are 4,096 bytes.
_BYTES = {"": 1, "k": 2**10, "m": 2**20, "g": 2**30}
_ALIASES = {"readwrite": "rw"}


@dataclass(frozen=True, slots=True)
class Flow:
    """A job's I/O in one direction."""

    iops: Figure
    mib_s: Figure
    latency_ms: Figure | None
    # By metric, without the direction.
    percentiles: Figures


@dataclass(frozen=True, slots=True)
class Job:
    """One block of the report: a process, or with group_reporting all those of a group."""

    name: str
    group: int
    # The options `rw` and `bs`, where known.
    pattern: str
    block_size: str
    processes: int
    depth: int
    flows: Mapping[str, Flow]
    error: str = ""

    @property
    def workload(self) -> str:
        """Job names such as `test` are reused for any work, so what the job does is part of its name."""
        details = filter(None, [_ALIASES.get(self.pattern, self.pattern), _size(self.block_size)])
        return f"{self.name} ({', '.join(details)})" if self.pattern else self.name


def outcomes(jobs: Iterable[Job], report: Result) -> Iterator[Outcome]:
    """The clones that numjobs makes run side by side, so they add up. `report` has what all share."""
    clones = defaultdict(list)
    for job in jobs:
        clones[job.workload, job.group].append(job)
    for (workload, _), group in clones.items():
        error = next((job.error for job in group if job.error), "")
        figures = {name: found for way in DIRECTIONS for name, found in _total(way, group).items()}
        if error or not figures:
            yield failed(error or "no I/O was done", group[0].name)
        else:
            in_flight = sum(job.processes * job.depth for job in group)
            yield replace(report, figures=figures, workload=workload, concurrency=in_flight)


def _total(way: str, jobs: Sequence[Job]) -> Figures:
    flows = [job.flows[way] for job in jobs if way in job.flows and job.flows[way].iops.value > 0]
    if not flows:
        return {}
    iops = _sum([flow.iops for flow in flows])
    shares = [flow.latency_ms.times(flow.iops.value / iops.value) for flow in flows if flow.latency_ms]
    # The percentiles of several jobs cannot be worked out from each one's.
    latencies = {"latency_avg_ms": _sum(shares), **(flows[0].percentiles if len(flows) == 1 else {})}
    figures = {"iops": iops, "mib_s": _sum([flow.mib_s for flow in flows]), **without_zeros(latencies)}
    return {f"{way}_{metric}": found for metric, found in figures.items()}


def _sum(figures: Sequence[Figure]) -> Figure:
    return Figure(sum(found.value for found in figures), sum(found.step or 0 for found in figures) or None)


def _size(option: str) -> str:
    """`4k`, `4096B` and `4096` alike as `4k`. Of a size for each direction, the first."""
    found = re.match(r"([0-9]{1,12}(?:\.[0-9]{1,3})?)([kmg]?)", option.lower())
    if not found:
        return ""
    size = float(found[1]) * _BYTES[found[2]]
    unit = max(
        (unit for unit, factor in _BYTES.items() if size >= factor), key=_BYTES.__getitem__, default=""
    )
    return f"{size / _BYTES[unit]:g}{unit or 'B'}"
