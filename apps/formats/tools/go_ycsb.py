"""go-ycsb, in its plain output style."""

import re
from collections.abc import Iterator, Mapping

from apps.formats.tools.figures import (
    COUNT,
    MILLISECONDS,
    NUMBER,
    Figure,
    Figures,
    figure,
    is_count,
    is_number,
    number,
    without_zeros,
)
from apps.formats.tools.log import Section
from apps.formats.tools.reading import Form, tool
from apps.formats.tools.results import (
    Progress,
    Result,
    cut_off,
    error_caveat,
    failed,
    named,
    progress_of_counts,
)

_PROPERTIES = r"\* properties \*{5}"
_FINISHED = r"Run finished, takes \d"
_LINE = re.compile(
    rf"\n(?P<name>[A-Z_]{{1,40}}+) - Takes\(s\): \S++ Count: (?P<count>{COUNT}), OPS: (?P<rate>{NUMBER}), "
    r"(?P<latencies>[^\n]{0,500}+)"
)
_TOTAL = rf"\nTOTAL - Takes\(s\): {NUMBER}, Count: {COUNT},"
_LATENCIES = {"Avg": "avg", "50th": "p50", "95th": "p95", "99th": "p99"}
_OPERATIONS = ("read", "update", "insert", "scan", "readmodifywrite")
# The properties that change the work, with their defaults.
_OPTIONS = {"requestdistribution": "uniform", "recordcount": "0", "fieldcount": "10", "fieldlength": "100"}
_OPTIONS |= {"batch.size": "1", "target": "0"}
# Their operations are counted under other names too.
_SUMS = ("TOTAL", "READ_MODIFY_WRITE")
# Before it printed a median, its histogram had buckets of a millisecond.
_OLD_BUCKET_MS = 1.0


def _read(run: Section) -> Iterator[Result]:
    if complaint := run.word(r"(Got signal \[\w++\] to exit)"):
        raise failed(complaint)
    properties = {found[1]: found[2] for found in run.find_all(r'\n"([\w.]{1,60}+)"="([^\n"]{0,100}+)"')}
    is_load, lines = properties.get("dotransactions") == "false", _last_report(run)
    shares = {
        name: number(share)
        for name in _OPERATIONS
        if is_number(share := properties.get(f"{name}proportion", ""))
    }
    mix = {} if is_load else {name: share for name, share in shares.items() if share}
    # The report has no last line.
    if not all(any(name in line.replace("_", "").lower() for line in lines) for name in mix):
        raise cut_off()
    done = {name: line for name, line in lines.items() if name not in _SUMS and not name.endswith("_ERROR")}
    errors = sum(int(line["count"]) for name, line in lines.items() if name.endswith("_ERROR"))
    caveat = error_caveat(errors, errors + sum(int(line["count"]) for line in done.values()), "operations")
    rates = [figure(line["rate"]) for line in ([lines["TOTAL"]] if "TOTAL" in lines else done.values())]
    figures: Figures = {
        "ops_per_s": Figure(round(sum(rate.value for rate in rates), 1), rates[0].step if rates else None)
    }
    for name, line in lines.items():
        figures |= {} if name.endswith("_ERROR") else _latencies(name, line["latencies"])
    threads = properties.get("threadcount", "1" if properties else "")
    yield Result(
        figures,
        concurrency=int(threads) if is_count(threads) else None,
        work=_work("load" if is_load else " + ".join(sorted(done)).lower(), mix),
        options=[named(name, properties.get(name), default) for name, default in _OPTIONS.items()],
        progress=lambda: _progress(run),
        caveat=caveat,
    )


def _progress(run: Section) -> list[Progress]:
    """Versions that print no total have clocks for each operation, which cannot be added up."""
    reports = re.finditer(_TOTAL, run.text.partition("Run finished")[0])
    return progress_of_counts(((number(found[1]), int(found[2])) for found in reports), "ops_per_s")


def _last_report(run: Section) -> dict[str, re.Match[str]]:
    """By operation. Those before it are progress reports, and those after it the next run's."""
    finished = run.search(_FINISHED)
    lines: dict[str, re.Match[str]] = {}
    for line in _LINE.finditer(run.text, finished.end()) if finished else ():
        if line["name"] in lines:
            break
        if "99.99th(us): " not in line["latencies"] and line.end() == len(run.text):
            raise cut_off()
        lines[line["name"]] = line
    if not lines:
        raise cut_off()
    return lines


def _latencies(operation: str, text: str) -> Figures:
    prefix, latencies = "" if operation == "TOTAL" else f"{operation.lower()}_", {}
    for name, value in re.findall(rf"(?<![\d.,])(\w++)\(us\): {COUNT}", text):
        if name in _LATENCIES:
            found = figure(value, MILLISECONDS["us"])
            is_coarse = name != "Avg" and "50th" not in text and value.endswith("000")
            latencies[f"{prefix}latency_{_LATENCIES[name]}_ms"] = (
                Figure(found.value, _OLD_BUCKET_MS) if is_coarse else found
            )
    return without_zeros({**latencies})


def _work(operations: str, mix: Mapping[str, float]) -> str:
    return " + ".join(f"{share * 100:g}% {name}" for name, share in mix.items()) or operations


FORMAT = tool(
    "go-ycsb",
    Form(
        lambda log: log.has(r" - Takes\(s\): \S++ Count: \d++, OPS: ", _PROPERTIES),
        lambda log: log.sections(_PROPERTIES, _FINISHED),
        _read,
    ),
    work_lasts=True,
)
