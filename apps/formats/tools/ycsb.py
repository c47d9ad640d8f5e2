"""YCSB, with any measurement type."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

from apps.formats.tools.figures import (
    COUNT,
    MILLISECONDS,
    NUMBER,
    Figures,
    figure,
    metric_name,
    without_zeros,
)
from apps.formats.tools.log import Log, Section
from apps.formats.tools.reading import Form, tool
from apps.formats.tools.results import FailedRunError, Result, cut_off, error_caveat, find_progress

_COMMAND = r"Command line: (-[^\n]{0,10000}+)"
_STATUS = r" sec: \d++ operations;"
_REPORT = rf"\s{COUNT}{_STATUS} {NUMBER} current ops/sec"
_RUN_TIME = r"\[OVERALL\], ?RunTime"
_VERSION = r"YCSB Client (\S{1,40}+)"
_LATENCIES = {"Average": "avg", "50thPercentile": "p50", "95thPercentile": "p95", "99thPercentile": "p99"}
_LINE = re.compile(
    rf"\n\[(?P<operation>[\w-]{{1,60}}+)\], ?(?:(?P<count>Operations)|Return=(?P<status>[\w-]{{1,60}}+)"
    rf"|(?P<latency>{'|'.join(_LATENCIES)})Latency\((?P<unit>us|ms)\)), ?(?P<value>{NUMBER})"
)
_SUCCESSES = ("OK", "0", "BATCHED_OK")
# The client's own steps, and blocks that tell again, or only in part, of the workload's operations.
_NOT_WORK = re.compile(r"CLEANUP|INIT|VERIFY|Intended-.*|.*-(?:FAILED|ERROR|NOT_FOUND)")
# It is timed as a whole, but its read and its update each report their own status.
_WITHOUT_STATUS = "READ-MODIFY-WRITE"
# A summary has a few lines for each of a few operations.
_MAX_LINES = 1000


@dataclass
class _Operation:
    count: int = 0
    answers: int = 0
    errors: int = 0
    latencies: Figures = field(default_factory=dict)


def _detects(log: Log) -> bool:
    return log.has(_RUN_TIME, r"YCSB Client \d", rf"{_STATUS} [\d.,]++ current ops/sec")


def _split(log: Log) -> Iterator[Section]:
    return log.sections("Command line: -", [_STATUS], _RUN_TIME)


def _read(run: Section) -> Iterator[Result]:
    rate, operations = run.figure(rf"\[OVERALL\], ?Throughput\(ops/sec\), ?{NUMBER}\n"), _operations(run)
    if rate and not rate.value:
        raise FailedRunError("completed no operations")
    if not rate or not _complete(run, operations):
        raise cut_off()
    latencies = {metric: found for one in operations.values() for metric, found in one.latencies.items()}
    errors, answers = (
        sum(o.errors for o in operations.values()),
        sum(o.answers for o in operations.values()),
    )
    command = run.word(_COMMAND)
    threads = re.findall(rf"(?:-threads |threadcount=){COUNT}", command)
    yield Result(
        {"ops_per_s": rate, **without_zeros(latencies)},
        concurrency=int(threads[-1]) if threads else None,
        work=_work(command) or " + ".join(sorted(operations)).lower(),
        version=run.word(_VERSION) or run.before(_VERSION),
        progress=lambda: find_progress(run, _REPORT, "ops_per_s"),
        caveat=error_caveat(errors, answers, "operations"),
    )


def _operations(run: Section) -> dict[str, _Operation]:
    operations: dict[str, _Operation] = {}
    for line in islice(_LINE.finditer(run.text), _MAX_LINES):
        if _NOT_WORK.fullmatch(line["operation"]):
            continue
        operation, found = operations.setdefault(line["operation"], _Operation()), figure(line["value"])
        if line["count"]:
            operation.count = int(found.value)
        elif line["status"]:
            operation.answers += int(found.value)
            operation.errors += 0 if line["status"] in _SUCCESSES else int(found.value)
        elif line.end() < len(run.text):  # Else it may have lost digits.
            metric = f"{metric_name(line['operation'])}_latency_{_LATENCIES[line['latency']]}_ms"
            operation.latencies[metric] = found.times(MILLISECONDS[line["unit"]])
    return operations


def _complete(run: Section, operations: dict[str, _Operation]) -> bool:
    """The summary has no last line, but each block ends with a status for each of its operations."""
    if not any(operation.answers for operation in operations.values()):
        return False
    name, last = list(operations.items())[-1]
    if not last.answers:
        return name == _WITHOUT_STATUS
    return last.answers >= last.count or run.text.endswith("\n")


def _work(command: str) -> str:
    if "-load" in command.split():
        return "load"
    properties = re.findall(r"-P (\S++)", command)
    return re.split(r"[/\\]", properties[0])[-1] if properties else ""


FORMAT = tool("ycsb", Form(_detects, _split, _read))
