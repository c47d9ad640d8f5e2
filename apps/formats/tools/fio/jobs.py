"""fio's jobs, from either form of its output, and the results that they add up to."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from apps.formats.tools.figures import Figure, Figures, without_zeros
from apps.formats.tools.results import Outcome, Result, failed, named

DIRECTIONS = ("read", "write", "trim", "mixed")
# With several hosts, the title of their sum. Its counts of jobs and its rates are not to be trusted.
ALL_HOSTS = "All clients"
INTERRUPTED = "fio: terminating on signal"
# Fio itself starts at most 4,096; this leaves room for several machines and for interim reports.
MAX_JOBS = 20_000
# Its histogram has 64 buckets for each power of two.
BUCKET_WIDTH = 1 / 64
# A job that spent this percentage of its time with one I/O in flight has a synchronous engine.
SYNCHRONOUS_PCT = 99.95
# Its own, whatever an option's spelling: `4k` and `4KB` are 4,096 bytes.
_BYTES = {"": 1, "k": 2**10, "m": 2**20, "g": 2**30}
# The last bucket of versions 2 and 3, in whole milliseconds. Anything slower is counted in it.
_CEILINGS_MS = (16_711, 16_712, 17_112, 17_113)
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
    caveat: str = ""
    # Options that tell it from another job of its name.
    setup: Sequence[str] = ()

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
    groups: Counter[str] = Counter()
    for (workload, _), group in clones.items():
        groups[workload] += 1
        error = next((job.error for job in group if job.error), "")
        figures = {name: found for way in DIRECTIONS for name, found in _total(way, group).items()}
        if error or not figures:
            yield failed(error or "no I/O was done", group[0].name)
        else:
            processes = named("jobs", sum(job.processes for job in group))
            yield replace(
                report,
                figures=figures,
                workload=workload,
                concurrency=sum(job.processes * job.depth for job in group),
                caveat=next((job.caveat for job in group if job.caveat), ""),
                # Two sections of one name differ in something, if only in what is not shown.
                setup=[*group[0].setup, processes, named("section", groups[workload])],
            )


def io_errors(errors: int) -> str:
    """With continue_on_error, a failed I/O counts as done."""
    return f"had {errors:,} I/O errors" if errors else ""


def _total(way: str, jobs: Sequence[Job]) -> Figures:
    flows = [job.flows[way] for job in jobs if way in job.flows]
    # Version 2 prints whole IOPS, which may be 0.
    flows = [flow for flow in flows if flow.iops.value > 0 or flow.mib_s.value > 0]
    if not flows:
        return {}
    counted = all(flow.iops.value > 0 for flow in flows)
    weights = [(flow.iops if counted else flow.mib_s).value for flow in flows]
    total = sum(weights) or 1
    shares = [
        one.latency_ms.times(w / total) for one, w in zip(flows, weights, strict=True) if one.latency_ms
    ]
    # The percentiles of several jobs cannot be worked out from each one's.
    percentiles = flows[0].percentiles if len(flows) == 1 else {}
    shown = {name: one for name, one in percentiles.items() if one and one.value // 1 not in _CEILINGS_MS}
    figures: Figures = {"iops": _sum([flow.iops for flow in flows])} if counted else {}
    figures["mib_s"] = _sum([flow.mib_s for flow in flows])
    figures |= without_zeros({"latency_avg_ms": _sum(shares), **shown})
    return {f"{way}_{metric}": found for metric, found in figures.items()}


def _sum(figures: Sequence[Figure]) -> Figure:
    return Figure(sum(found.value for found in figures), sum(found.step or 0 for found in figures) or None)


def size_in_bytes(option: str) -> float:
    """Of a size for each direction, the first. 0 if it is none."""
    found = re.match(r"([0-9]{1,12}(?:\.[0-9]{1,3})?)([kmg]?)", option.lower())
    return float(found[1]) * _BYTES[found[2]] if found else 0


def _size(option: str) -> str:
    """`4k`, `4096B` and `4096` alike as `4k`."""
    if not (size := size_in_bytes(option)):
        return ""
    unit = max(
        (unit for unit, factor in _BYTES.items() if size >= factor), key=_BYTES.__getitem__, default=""
    )
    return f"{size / _BYTES[unit]:g}{unit or 'B'}"
