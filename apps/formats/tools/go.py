"""`go test -bench`, with or without -v and -json."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice

from apps.formats.tools.figures import NUMBER, Figures, figure
from apps.formats.tools.log import Log, Noted
from apps.formats.tools.reading import Form, tool
from apps.formats.tools.results import FailedRunError, Outcome, Result, Skipped, failed, named
from apps.formats.tools.units import metric_of_unit
from apps.inputs.errors import quote

_NAME = r"Benchmark(?![a-z\s])\S{1,2000}+"
# The number of iterations, then pairs of a value and its unit.
_MEASURED = rf"\s\d++((?: (?:-?{NUMBER}|NaN|[-+]Inf) \S{{1,60}}+){{1,100}}+)(\n|\Z)"
_OUTPUT = re.compile(r'"Output": ?"((?:[^"\\\n]++|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*+)"')
# The benchmark format's configuration lines, which hold for the results below them.
_CONFIGURATION = re.compile(r"\n([a-z][^\sA-Z:]{0,40}+): ([^\n]{1,200}+)(?=\n)")
# Those that say when or how often, and what a crash prints.
_NO_SETUP = re.compile(
    r"pkg|commit|panic|signal|exit|.*(?:date|time|stamp|seed|run|round|iter|elapsed|load).*"
)
_MAX_KEYS = 20
_CRASH = r"((?:panic|fatal error|signal): [^\n]*+)"
_SUFFIX = re.compile(r"(.+)-([2-9]|[1-9][0-9]{1,3})")
_METRICS = {
    "ns/op": ("time_ns", 1),
    "MB/s": ("throughput_mib_s", 1e6 / 2**20),
    "B/op": ("allocated_bytes", 1),
}


class _Names:
    """Tells the suffix that is GOMAXPROCS from a sub-benchmark's own, as in `Join/size-16`.

    The doubt arises only in a log of runs with GOMAXPROCS=1, for which no suffix is added.
    """

    def __init__(self, log: Log) -> None:
        self._all = set(re.findall(rf"\n({_NAME}) \d++ ", log.text))
        suffixed = list(filter(None, map(_SUFFIX.fullmatch, self._all)))
        self._stems = {found[1] for found in suffixed}
        # A function's own name cannot hold a dash.
        self._certain = {found[2] for found in suffixed if "/" not in found[1]}
        self._ran_on_one = len(suffixed) < len(self._all) or bool(self._stems & self._all)

    def split(self, name: str) -> tuple[str, int]:
        found = _SUFFIX.fullmatch(name)
        if not found or name in self._stems:
            return name, 1
        if not self._ran_on_one or found[1] in self._all or found[2] in self._certain or "/" not in name:
            return found[1], int(found[2])
        return name, 1


def _detects(log: Log) -> bool:
    """A table's row can look like a line in custom units, so that needs another mark of Go."""
    line = rf"Benchmark(?<=\nBenchmark)\S{{1,2000}}+ \d++ {NUMBER} "
    if log.has(rf"{line}\S{{1,60}}/op", r"goos: \w++\n++goarch: "):
        return True
    return log.has(rf"{line}[^\s\d]") and (
        log.has(r"\ngoos: ", r"\npkg: ", r"\nPASS\n", r"\nok \S++ \d", rf"-\d++ \d++ {NUMBER} \w++/")
        or bool(re.search(r"\t {1,9}\d++\t ", log.printed))
    )


@dataclass(frozen=True)
class _Context:
    names: _Names
    configuration: Mapping[str, str]


def _split(log: Log) -> Iterator[Noted[_Context]]:
    context, done = _Context(_Names(log), {}), 0
    for lines in log.sections(rf"\n{_NAME}|--- FAIL: Benchmark|\nFAIL \S++ \[\w++ failed\]"):
        if given := dict(_CONFIGURATION.findall(log.text, done, lines.start + 1)):
            context = _Context(
                context.names, dict(islice({**context.configuration, **given}.items(), _MAX_KEYS))
            )
        yield Noted(lines, context)
        # What a benchmark itself prints comes before its figures, and is no configuration.
        measured = lines.search(_MEASURED)
        done = lines.start + (measured.end(1) if measured else len(lines.text) - 1)


def _split_events(log: Log) -> Iterator[Noted[_Context]]:
    """-json wraps the usual output in events, often with half a line in each."""
    escaped = "".join(_OUTPUT.findall(log.printed))
    return _split(Log.cleaned(json.loads(f'"{escaped}"', strict=False)))


def _read(benchmark: Noted[_Context]) -> Iterator[Outcome]:
    lines = benchmark.section
    if lines.text.startswith(("--- FAIL", "\nFAIL")):
        raise failed(lines.first_line)
    # What the benchmark itself prints comes between its name and its figures.
    name, measured = lines.word(rf"({_NAME})"), lines.search(_MEASURED)
    if not measured or not (measured[3] or measured[1].endswith(("/op", "/s", "/ms", "/us", "/ns"))):
        if complaint := lines.word(_CRASH):
            raise failed(complaint, name)
        # -v announces each benchmark by its name alone, and a failure has a section of its own.
        if lines.text.startswith(f"\n{name}\n") or "--- SKIP" in lines.text:
            if skipped := lines.word(r"--- SKIP: (Benchmark\S++)"):
                yield Skipped(skipped)
            return
        raise FailedRunError(f"is cut off in {quote(name)}")
    if not int(measured[0].split()[0]) or measured[1].startswith((" NaN ns/op", " +Inf ns/op")):
        raise failed("it ran no iterations", name)
    workload, procs = benchmark.note.names.split(name)
    configuration = benchmark.note.configuration
    package = lines.before(r"pkg: (\S{1,500}+)")
    prefix = package and re.sub(r"/v\d++$", "", package).rpartition("/")[2] + "."
    yield Result(
        _figures(measured[1].split()),
        prefix + workload,
        procs,
        work=package,
        commit=configuration.get("commit", "").partition(" ")[0],
        setup=[named(key, value) for key, value in configuration.items() if not _NO_SETUP.fullmatch(key)],
    )
    # A benchmark's first iteration runs before its name is printed.
    if crash := re.compile(rf"\n{_CRASH}").search(lines.text, measured.end(1)):
        yield FailedRunError(f"failed after {quote(name)}: {quote(crash[1])}")


def _figures(words: list[str]) -> Figures:
    figures: Figures = {}
    for value, unit in zip(words[::2], words[1::2], strict=True):
        metric, factor = _METRICS.get(unit) or (metric_of_unit(unit), 1)
        if metric:
            figures[metric] = figure(value, factor)
    return figures


FORMAT = tool(
    "go",
    Form(_detects, _split, _read),
    Form(lambda log: log.has(r'"Output": ?"Benchmark'), _split_events, _read),
)
