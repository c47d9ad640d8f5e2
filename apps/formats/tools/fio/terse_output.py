"""fio's terse form, versions 2 to 5: a line of fields for each job, with no options and no header."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product

from apps.formats.tools.figures import (
    MIB_PER_KIB,
    MILLISECONDS,
    Figures,
    figure,
    is_number,
    number,
    percentile_metric,
)
from apps.formats.tools.fio import json_output, normal_output
from apps.formats.tools.fio.jobs import BUCKET_WIDTH, INTERRUPTED, MAX_JOBS, Flow, Job, outcomes
from apps.formats.tools.log import Log, Section
from apps.formats.tools.reading import Form
from apps.formats.tools.results import FailedRunError, Outcome, Result, cut_off, failed
from apps.inputs.errors import TooLargeError

_LINE = (
    r"\n(?:2|([345]);fio-([^;\n]{1,60}+));([^;\n]{1,500}+);(\d{1,9}+);(\d{1,9}+);"
    r"((?:[\d.,]{1,30}+;){12}[\d.,]{1,30}+%=[^\n]{0,20000}+)"
)
_READ_WRITE, _ALL = ("read", "write"), ("read", "write", "trim")
# The directions of each version, and how many fields each has.
_LAYOUTS = {"2": (_ALL, 41), "3": (_READ_WRITE, 41), "4": (_ALL, 41), "5": (_ALL, 47)}
# Places among a direction's fields.
_KIB_S, _IOPS, _PERCENTILES, _LATENCY_US, _GROUP_SHARE = 1, 2, slice(12, 32), 34, 38
# fio prints its rates as whole numbers, so a mark in one was put between the thousands by a spreadsheet.
_GROUPED = re.compile(r"\d{1,3}(?:[.,]\d{3})+")
# After the directions come 5 fields on the processor, 7 on the queue and 22 on latency; then the disks.
_DEPTHS, _DISKS = slice(5, 12), 34
# With fewer, a whole number of I/Os a second does not tell their size.
_LEAST_IOPS = 10
# The shares come from samples, so those of a whole group may add up to as little as this.
_WHOLE_GROUP_PCT = 80
# A job that ends before its first sample has no share.
_UNSAMPLED_PCT = 1


@dataclass(frozen=True)
class _Line:
    job: Job
    version: str
    # The percentage of its group's bandwidth, by direction.
    shares: dict[str, float]
    # The same for all jobs of one report.
    disks: list[str]


def _detects(log: Log) -> bool:
    """Beside another form, it only tells less of the same."""
    return log.has(_LINE) and not json_output.FORM.detects(log) and not normal_output.FORM.detects(log)


def _read(lines: Section) -> Iterator[Outcome]:
    if lines.before(f"({INTERRUPTED})") or INTERRUPTED in lines.text:
        raise failed(INTERRUPTED)
    group: list[_Line] = []
    totals: dict[str, float] = {}
    for count, found in enumerate(lines.find_all(_LINE)):
        if count == MAX_JOBS:
            raise TooLargeError(f"the file holds over {MAX_JOBS:,} fio jobs; upload it in parts")
        if not (line := _line(found)):
            yield cut_off()
            continue
        if group and not _belongs(line, group[-1], totals):
            yield from _outcomes(group)
            group, totals = [], {}
        group.append(line)
        totals |= {way: totals.get(way, 0) + share for way, share in line.shares.items()}
    yield from _outcomes(group)


def _belongs(line: _Line, last: _Line, totals: dict[str, float]) -> bool:
    """Lines of one name are clones, which add up, until their shares make a whole. Then they are repeats."""
    has_room = all(totals.get(way, 0) + share / 2 <= 100 for way, share in line.shares.items())
    # A line's last field may be cut.
    same_disks = line.disks[:-1] == last.disks[: len(line.disks[:-1])]
    return (
        has_room and same_disks and (line.job.group, bool(line.shares)) == (last.job.group, bool(last.shares))
    )


def _outcomes(group: Sequence[_Line]) -> Iterator[Outcome]:
    if not group:
        return
    jobs = [line.job for line in group]
    total = max(sum(line.shares.get(way, 0) for line in group) for way in _ALL)
    if _UNSAMPLED_PCT < total < _WHOLE_GROUP_PCT:
        yield FailedRunError(f"is cut off: its jobs make up only {total:.0f}% of their group's bandwidth")
        return
    is_doubtful = group[0].shares and total <= _UNSAMPLED_PCT and not group[0].disks
    if is_doubtful and len({job.name for job in jobs}) < len(jobs):
        yield FailedRunError("has jobs of one name that may be clones or repeats; use --output-format=json")
        return
    for outcome in outcomes(jobs, Result({}, version=group[0].version)):
        if isinstance(outcome, Result):
            # It rounds the depth down to a power of two, and does not say how many jobs a line stands for.
            yield replace(outcome, concurrency=None, setup=[f"at least {outcome.concurrency} in flight"])
        else:
            yield outcome


def _line(found: re.Match[str]) -> _Line | None:
    version, release, name, group, error, text = found.groups("")
    (ways, width), fields = _LAYOUTS[version or "2"], text.split(";")
    parts = {way: fields[at * width : (at + 1) * width] for at, way in enumerate(ways)}
    rest = fields[len(ways) * width :]
    for part, at in product(parts.values(), (_KIB_S, _IOPS)):
        if _GROUPED.fullmatch("".join(part[at : at + 1])):
            part[at] = re.sub("[.,]", "", part[at])
    needed = (
        part[at].rstrip("%") for part in parts.values() for at in (_KIB_S, _IOPS, _LATENCY_US, _GROUP_SHARE)
    )
    if len(rest) < _DISKS or not rest[_DISKS - 1].endswith("%") or not all(map(is_number, needed)):
        return None
    parts = {way: part for way, part in parts.items() if number(part[_IOPS])}
    flows = {way: _flow(part) for way, part in parts.items()}
    depths = [number(share) if is_number(share := field.rstrip("%")) else 0 for field in rest[_DEPTHS]]
    job = Job(
        name=name + _block_size(list(flows.values())),
        group=int(group),
        pattern="",
        block_size="",
        processes=1,
        depth=2 ** depths.index(max(depths)),
        flows=flows,
        error=f"error {error}" if int(error) else "",
    )
    shares = {way: number(part[_GROUP_SHARE].rstrip("%")) for way, part in parts.items()}
    return _Line(job, release, shares, rest[_DISKS:])


def _flow(fields: Sequence[str]) -> Flow:
    percentiles: Figures = {}
    for rank, _, value in (field.partition("%=") for field in fields[_PERCENTILES]):
        if (metric := percentile_metric(rank)) and is_number(value):
            percentiles[metric] = figure(value, MILLISECONDS["us"]).bucketed(BUCKET_WIDTH)
    latency = figure(fields[_LATENCY_US], MILLISECONDS["us"])
    return Flow(figure(fields[_IOPS]), figure(fields[_KIB_S], MIB_PER_KIB), latency, percentiles)


def _block_size(flows: Sequence[Flow]) -> str:
    """As in " (4k)": to the nearest power of two, since it follows from two rounded rates."""
    if not flows or flows[0].iops.value < _LEAST_IOPS or not flows[0].mib_s.value:
        return ""
    kib = 2.0 ** round(math.log2(flows[0].mib_s.value / MIB_PER_KIB / flows[0].iops.value))
    return f" ({kib * MIB_PER_KIB:g}m)" if kib * MIB_PER_KIB >= 1 else f" ({kib:g}k)"


FORM = Form(_detects, lambda log: log.sections([_LINE]), _read)
