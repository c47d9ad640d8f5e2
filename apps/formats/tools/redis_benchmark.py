"""redis-benchmark and valkey-benchmark: the long report, -q and --csv."""

import csv
import re
from collections.abc import Iterator

from apps.formats.errors import quote
from apps.formats.tools.figures import COUNT, NUMBER, Figure, Figures, figure, without_zeros
from apps.formats.tools.log import Log, Section
from apps.formats.tools.reading import Form, tool
from apps.formats.tools.results import FailedRunError, Result, cut_off, failed

_TITLE = r"====== ([^\n]{1,300}?) ======(?=\n++\d++ requests completed|[\d\s]*+\Z)"
_RATE = rf"{NUMBER} requests per second"
_QUIET = rf"\n(?=.{{20}})(?!throughput summary)([^\n]{{1,300}}?): {_RATE}"
_UNFINISHED = r"\n[A-Z][A-Z_0-9]{1,30}+(?: \([^)\n]{1,60}+\))?: [\d.,]*+(?: r[a-z ]*+)?\n*+\Z"
_ERROR = r"Error from server|Could not connect to (?:Redis|Valkey|server)"
_SUMMARY = rf"\navg min p50 p95 p99 max\n++{NUMBER} \S++ {NUMBER} {NUMBER} {NUMBER} \d++[.,]\d{{3}}"
_CSV_HEADER = r'(test"?(?:,"?rps"?(?:,[\w"]++){0,20}+|;"?rps"?(?:;[\w"]++){0,20}+))'
# Before version 6.2 there is no header, so the file is known by the names of the tests.
_OLD_CSV = r'\A[^"]*+(?<=\n)"(?:PING_\w++|[SG]ET|INCR|[LR]P(?:USH|OP)|[SZ]ADD|HSET|SPOP|MSET)\b[^"\n]*+","\d'
# A quoted name and a second cell, or, as a spreadsheet saves it, all eight cells without quotes.
_CSV_ROW = r'\n(?!"?test"?[,;])(?:"[^"\n]*+(?:"[,;]|"?\Z)|[^\n,;"]++[,;](?![,;])(?:[^\n,;]*+[,;]){6})'
_LATENCIES = {f"{name}_latency_ms": f"latency_{name}_ms" for name in ("avg", "p50", "p95", "p99")}
_SETTING = rf"\n{COUNT} (parallel clients|bytes payload)"
_COMMAND = r"-benchmark ([^\n]{0,2000}+)"
# Its histogram starts at 10 µs, which makes the narrowest bucket 8 µs wide.
_BUCKET_MS = 0.008


def _detects_text(log: Log) -> bool:
    return log.has(r" requests completed in \S++ seconds\n++\d++ parallel clients", rf": {_RATE}", ": rps=")


def _split_text(log: Log) -> Iterator[Section]:
    return log.sections([": rps="], "|".join((_TITLE, _QUIET, _UNFINISHED, _ERROR)))


def _read_text(test: Section) -> Iterator[Result]:
    if complaint := test.word(rf"((?:{_ERROR})[^\n]*+)"):
        raise failed(complaint)
    if name := test.word(_TITLE):
        yield _result(test, name, _long_figures(test))
    elif quiet := test.search(rf"{_QUIET}(?:, p50={NUMBER} msec|(?!,))"):
        median = _percentile(quiet[3]) if quiet[3] else None
        yield _result(test, quiet[1], {"requests_per_s": figure(quiet[2]), "latency_p50_ms": median})
    else:
        raise cut_off()


def _long_figures(test: Section) -> Figures:
    if rate := test.figure(rf"\n{_RATE}"):  # Before version 6.2.
        return {"requests_per_s": rate}
    rate, summary = test.figure(rf"throughput summary: {_RATE}"), test.search(_SUMMARY)
    if not rate or not summary:
        raise cut_off()
    return {"requests_per_s": rate, **_latencies(dict(zip(_LATENCIES, summary.groups(), strict=True)))}


def _detects_csv(log: Log) -> bool:
    return log.has(r'test(?:(?<=\ntest)|(?<=\n"test))"?[,;]"?rps"?(?:\n"|[,;]"?avg_latency_ms)', _OLD_CSV)


def _split_csv(log: Log) -> Iterator[Section]:
    return log.sections(_CSV_ROW)


def _read_csv(test: Section) -> Iterator[Result]:
    header = test.before(_CSV_HEADER) or "test,rps"
    delimiter, line = ";" if ";" in header else ",", test.first_line
    columns = header.replace('"', "").split(delimiter)
    cells = next(csv.reader([line[: csv.field_size_limit()]], delimiter=delimiter))
    row = dict(zip(columns, cells, strict=False))
    if len(cells) != len(columns) or line.count('"') % 2:
        raise cut_off()
    for column in ("rps", *_LATENCIES):
        if column in row and not re.fullmatch(NUMBER, row[column]):
            raise FailedRunError(f"has {quote(row[column])} in column {column}, which is not a number")
    yield _result(test, cells[0], {"requests_per_s": figure(row["rps"]), **_latencies(row)})


def _latencies(row: dict[str, str]) -> Figures:
    return {
        metric: figure(row[column]) if column.startswith("avg") else _percentile(row[column])
        for column, metric in _LATENCIES.items()
        if column in row
    }


def _percentile(text: str) -> Figure:
    return figure(text)._replace(step=_BUCKET_MS)


def _result(test: Section, name: str, figures: Figures) -> Result:
    """-q and --csv print no settings, but a command echoed above them may."""
    options = dict(re.findall(rf"(?<!\S)-([cdP]) {COUNT}", test.before(_COMMAND)))
    settings = {name: value for value, name in re.findall(_SETTING, test.text)}
    clients = settings.get("parallel clients") or options.get("c")
    size = settings.get("bytes payload") or options.get("d")
    details = [size and f"{size} bytes", options.get("P") and f"pipeline {options['P']}"]
    work = ", ".join(filter(None, details))
    return Result(without_zeros(figures), name, int(clients) if clients else None, work)


FORMAT = tool(
    "redis-benchmark", Form(_detects_text, _split_text, _read_text), Form(_detects_csv, _split_csv, _read_csv)
)
