"""YCSB, with any measurement type, as text or from its JSON exporters."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

from apps.formats.tools.figures import (
    COUNT,
    MILLISECONDS,
    NUMBER,
    PERCENTILES,
    Figure,
    Figures,
    figure,
    is_count,
    metric_name,
    without_zeros,
)
from apps.formats.tools.log import Log, Section
from apps.formats.tools.reading import Form, tool
from apps.formats.tools.results import FailedRunError, Result, cut_off, error_caveat, find_progress, named

_COMMAND = r"Command line: (-[^\n]{0,10000}+)"
_STATUS = r" sec: \d++ operations;"
_REPORT = rf"\s{COUNT}{_STATUS} {NUMBER} current ops/sec"
_RUN_TIME = r"\[OVERALL\], ?RunTime"
# What the JSON exporters write for a line.
_EXPORTED = re.compile(
    r'"metric" ?: ?"([^"\n]++)",\s*+"measurement" ?: ?"([^"\n]++)",\s*+"value" ?: ?(\S++)\s*+\}'
)
_EXPORTED_RUN_TIME = r'"measurement" ?: ?"RunTime\(ms\)"'
_VERSION = r"YCSB Client (\S{1,40}+)"
# By label. Those with no unit are of measurementtype=raw, and in microseconds.
_LATENCIES = {"Average": "avg"} | {
    label: f"p{rank}" for rank in PERCENTILES for label in (f"{rank}thPercentile", f"p{rank}")
}
# Where two measurement types are joined, each puts its name before the operation's.
_LINE = re.compile(
    r"\n\[(?P<type>Hdr|Raw|Bucket|)(?P<operation>[\w-]{1,60}+)\], ?"
    r"(?:(?P<count>(?:Total )?Operations)|Return=(?P<status>[\w-]{1,60}+)"
    rf"|(?P<latency>{'|'.join(_LATENCIES)})(?:Latency\((?P<unit>us|ms)\))?), ?(?P<value>{NUMBER})(?!, )"
)
# Only measurementtype=histogram prints a variance, or a count for each millisecond.
_HISTOGRAM = r"\], ?(?:LatencyVariance|>\d++,)"
# An HdrHistogram keeps three significant digits.
_HDR_WIDTH = 1 / 1024
# The properties of the core workload that change the work. The others are of the client and its database.
_PROPERTIES = re.compile(
    r"\w++(?<=proportion)|\w*?distribution|field(?:count|length)|(?:read|write)allfields|(?:min|max)scanlength"
    r"|insertorder|hotspot\w++|recordcount|target|\w*?\.?batchsize"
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
    return log.has(_RUN_TIME, _EXPORTED_RUN_TIME, r"YCSB Client \d", rf"{_STATUS} [\d.,]++ current ops/sec")


def _split(log: Log) -> Iterator[Section]:
    if log.has(_EXPORTED_RUN_TIME):
        log = Log(_EXPORTED.sub(_as_line, log.text))
    return log.sections("Command line: -", [_STATUS], _RUN_TIME)


def _as_line(exported: re.Match[str]) -> str:
    """As the text exporter writes it, on as many lines as before."""
    return "\n" * (exported[0].count("\n") - 1) + "[{}], {}, {}\n".format(*exported.groups())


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
    properties = _properties(command)
    threads = properties.get("threadcount", "")
    yield Result(
        {"ops_per_s": rate, **without_zeros(latencies)},
        concurrency=int(threads) if is_count(threads) else None,
        work=_work(command) or " + ".join(sorted(operations)).lower(),
        version=run.word(_VERSION) or run.before(_VERSION),
        progress=lambda: find_progress(run, _REPORT, "ops_per_s"),
        caveat=error_caveat(errors, answers, "operations"),
        options=[
            named(name, value)
            for name, value in sorted(properties.items())
            if _PROPERTIES.fullmatch(name) and (name, value) != ("target", "0")
        ],
        setup=[run.word(r"Command line:[^\n]*? -db (\S++)").rpartition(".")[2], *_files(command)],
    )


def _point(run: Section) -> str:
    return named("concurrency", _properties(run.word(_COMMAND)).get("threadcount"))


def _properties(command: str) -> dict[str, str]:
    """A later one overrides an earlier one. Two options are short for a property."""
    spelled = command.replace("-threads ", "-p threadcount=").replace("-target ", "-p target=")
    return dict(re.findall(r"(?<!\S)-p ([^\s=]++)=(\S*+)", spelled))


def _operations(run: Section) -> dict[str, _Operation]:
    operations: dict[str, _Operation] = {}
    lines, by_ms = list(islice(_LINE.finditer(run.text), _MAX_LINES)), run.search(_HISTOGRAM)
    # Both types tell of the same operations, and the HdrHistogram has the finer percentiles.
    joined = any(line["type"] == "Hdr" for line in lines)
    for line in lines:
        if _NOT_WORK.fullmatch(line["operation"]) or (joined and line["type"] != "Hdr"):
            continue
        operation, found = operations.setdefault(line["operation"], _Operation()), figure(line["value"])
        if line["count"]:
            operation.count = int(found.value)
        elif line["status"]:
            operation.answers += int(found.value)
            operation.errors += 0 if line["status"] in _SUCCESSES else int(found.value)
        elif line.end() < len(run.text):  # Else it may have lost digits.
            metric = f"{metric_name(line['operation'])}_latency_{_LATENCIES[line['latency']]}_ms"
            operation.latencies[metric] = _latency(line, found, bool(by_ms) and not joined)
    return operations


def _latency(line: re.Match[str], printed: Figure, by_ms: bool) -> Figure:
    """A histogram of whole milliseconds prints its percentiles in microseconds all the same."""
    latency = printed.times(MILLISECONDS[line["unit"] or "us"])
    if line["latency"] == "Average":
        return latency
    return Figure(latency.value, step=1) if by_ms else latency.bucketed(_HDR_WIDTH)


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
    paths = re.findall(r"-P (\S++)", command)
    # The other files hold the database's settings, and may come first.
    likeliest = min(paths, key=_unlike_a_workload, default="")
    return _file_name(likeliest)


def _unlike_a_workload(path: str) -> tuple[bool, bool, bool]:
    name = _file_name(path).lower()
    return (
        "workload" not in name,
        name.endswith((".properties", ".props", ".conf", ".dat")),
        "workloads" not in path,
    )


def _files(command: str) -> list[str]:
    return [_file_name(path) for path in re.findall(r"-P (\S++)", command)]


def _file_name(path: str) -> str:
    return re.split(r"[/\\]", path)[-1]


FORMAT = tool("ycsb", Form(_detects, _split, _read, point=_point), work_lasts=True)
