"""`cargo bench` with Rust's own harness, and Criterion's `--output-format bencher`."""

from collections.abc import Iterator

from apps.formats.tools.figures import COUNT, Figure, figure
from apps.formats.tools.log import Log, Section
from apps.formats.tools.reading import Form, tool
from apps.formats.tools.results import Result, cut_off, failed

# Cargo names each program that it runs on the error stream.
TARGET = r"Running [^\n]{0,300}?deps[/\\](\w{1,100}+)-[0-9a-f]{16}"

_TEST = r"\ntest (?!result: )([^\n]{1,500}?) \.\.\.(?=\s|\Z)"
# Thousands are grouped, and there are two decimals or none.
_TIME = r"(\d{1,3}+(?:,\d{3}){1,5}+|\d{1,20}+)(?:[.,](\d\d))?"
_MEASURED = rf"bench: {_TIME} ns/iter \(\+/- {_TIME}\)"


def _detects(log: Log) -> bool:
    return log.has(_MEASURED) or (log.has("test result: FAILED") and log.has("error: bench failed"))


def _read(test: Section) -> Iterator[Result]:
    name, found = test.word(_TEST), test.search(_MEASURED)
    if not found:
        if test.search(r"\sFAILED\n"):
            raise failed(test.word(r"panicked at [^\n]*+\n++([^\n]*+)") or "FAILED", name)
        # A plain test, which is listed too.
        if test.search(r"\.\.\. (?:ignored|ok)\b"):
            return
        raise cut_off()
    # It does not say how many samples the spread is of.
    time = _time(found[1], found[2]).repeated(_time(found[3], found[4]).value, None)
    rate = test.figure(rf"\) = {COUNT} MB/s", 1e6 / 2**20)
    yield Result({"time_ns": time, "throughput_mib_s": rate}, name, setup=[test.before(TARGET)])


def _time(whole: str, decimals: str | None) -> Figure:
    return figure(whole.replace(",", "") + (f".{decimals}" if decimals else ""))


FORMAT = tool("cargo", Form(_detects, lambda log: log.sections(_TEST), _read))
