"""CPU time and context switches per operation, from vmstat's output beside a result.

Throughput that falls while CPU time per operation rises was lost to CPU overhead, not to waiting.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from statistics import fmean
from typing import NamedTuple

from apps.formats.model import ParsedRun, Reading
from apps.formats.source import Source
from apps.formats.tools.log import Log
from apps.inputs.errors import InputError
from apps.inputs.notices import Notice

_HEADER = r"\nr b ((?:[a-z]{2,6} ){0,20}cs us sy id)\b"
# The columns before `cs` differ with the options. Those read are `cs`, `us` and `sy`.
_ROW = r"\n(?:[0-9]{{1,20}}+ ){{{skipped}}}([0-9]{{1,12}}+) ([0-9]{{1,3}}+) ([0-9]{{1,3}}+) [0-9]++(?=\s)"
# Two days of samples a second; more would not move a mean.
MAX_SAMPLES = 200_000
# What an operation is, by preference, and the seconds that the rate is counted over.
_RATES = {"qps": 1, "tps": 1, "ops_per_s": 1, "requests_per_s": 1, "events_per_s": 1, "tpm": 60}
_IO_RATES = ("read_iops", "write_iops", "trim_iops")
# Samples at either end with less than this share of the usual load are from before or after the run.
IDLE_SHARE = 0.5


class _Sample(NamedTuple):
    switches_per_s: int
    busy_pct: int


def detects(source: Source) -> bool:
    return Log.of(source).has(_HEADER)


def add_costs(runs: Sequence[ParsedRun], source: Source) -> tuple[list[ParsedRun], list[Notice]]:
    """The upload's runs with their costs per operation, or as they were with a warning that says why."""
    try:
        return [_with_costs(runs, _under_load(list(_samples(Log.of(source)))))], _lacking(runs[0])
    except InputError as error:
        return list(runs), [Notice("vmstat_unused", f"The vmstat output was not used: {error}.")]


def _samples(log: Log) -> Iterator[_Sample]:
    header = re.search(_HEADER, log.text)
    if not header:
        raise InputError("it has no header line")
    row = re.compile(_ROW.format(skipped=2 + header[1].split().index("cs")))
    # The first row is the average since boot.
    for found in islice(row.finditer(log.text, header.end()), 1, MAX_SAMPLES):
        yield _Sample(int(found[1]), int(found[2]) + int(found[3]))


def _under_load(samples: Sequence[_Sample]) -> Sequence[_Sample]:
    if not any(sample.busy_pct for sample in samples):
        raise InputError("it shows no load after its first row; run `vmstat 1` for as long as the benchmark")
    # Weighted by load, so that no length of idle time around the run lowers it.
    loads = [sample.busy_pct for sample in samples]
    usual = fmean(loads, weights=loads)
    busy = [i for i, load in enumerate(loads) if load >= IDLE_SHARE * usual]
    run = samples[busy[0] : busy[-1] + 1]
    # The run covers only part of its first and last sample.
    return run[1:-1] or run


def _with_costs(runs: Sequence[ParsedRun], samples: Sequence[_Sample]) -> ParsedRun:
    points = {(r.workload, r.concurrency, r.work, r.details) for run in runs for r in run.readings}
    if len(runs) != 1 or len(points) != 1:
        raise InputError("it cannot be shared out among several results; upload each with its own")
    run = runs[0]
    rate = _operations_per_s(run.readings)
    like = run.readings[0]._replace(stddev=None, n=1)
    switches = fmean(sample.switches_per_s for sample in samples) / rate
    costs = [like._replace(metric="context_switches_per_op", value=switches, resolution=1 / rate)]
    if cpus := _cpu_count(run):
        one_pct = cpus * 1e6 / 100 / rate
        busy_pct = fmean(sample.busy_pct for sample in samples)
        costs.append(like._replace(metric="cpu_per_op_us", value=busy_pct * one_pct, resolution=one_pct))
    return replace(run, readings=[*run.readings, *costs])


def _operations_per_s(readings: Sequence[Reading]) -> float:
    def mean(metric: str) -> float:
        return fmean([reading.value for reading in readings if reading.metric == metric] or [0])

    rates = [*(mean(metric) / seconds for metric, seconds in _RATES.items()), sum(map(mean, _IO_RATES))]
    if rate := next((rate for rate in rates if rate > 0), None):
        return rate
    raise InputError("the result has no rate of operations to divide by")


def _cpu_count(run: ParsedRun) -> int:
    count = run.facts.get("cpu_count", "")
    return int(count) if re.fullmatch("[0-9]{1,6}", count) else 0


def _lacking(run: ParsedRun) -> list[Notice]:
    if _cpu_count(run):
        return []
    return [
        Notice("cpu_count_unknown", "CPU time per operation needs the number of CPUs: send host.cpuinfo.")
    ]
