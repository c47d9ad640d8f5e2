"""Criterion.rs, as `cargo bench` prints it."""

import math
from collections.abc import Iterator

from apps.formats.tools.cargo import TARGET
from apps.formats.tools.figures import COUNT, NANOSECONDS, NUMBER, Figures, figure
from apps.formats.tools.log import Log, Section
from apps.formats.tools.reading import Form, tool
from apps.formats.tools.results import FailedRunError, Result, cut_off, failed

_WARMING = r"\nBenchmarking ([^\n]{1,500}?): Warming up for "
# An estimate between the ends of its confidence interval, each in a unit of its own.
_ESTIMATE = rf"\[{NUMBER} (\S{{1,12}}+) {NUMBER} (\S{{1,12}}+) {NUMBER} ([^\s\]]{{1,12}}+)\]"
# A long name has a line to itself.
_TIME = rf"\n([^\n]{{1,500}}?)\s++time: {_ESTIMATE}"
_TIMES = NANOSECONDS | {"ps": 1e-3}
_RATES = {
    **{
        f"{prefix}B/s": ("throughput_mib_s", 1024.0 ** (n - 2))
        for n, prefix in enumerate(("", "Ki", "Mi", "Gi"))
    },
    **{f"{prefix}B/s": ("throughput_mib_s", 1e3**n / 2**20) for n, prefix in enumerate("KMG", 1)},
    **{f"{prefix}elem/s": ("items_per_s", 1e3**n) for n, prefix in enumerate(("", "K", "M", "G"))},
}
# Its defaults: 100 samples, and a 95% interval, which is this many standard errors wide.
_SAMPLES = 100
_INTERVAL_ERRORS = 3.92


def _detects(log: Log) -> bool:
    return log.has(rf"time: {_ESTIMATE}", r": Warming up for \d")


def _read(benchmark: Section) -> Iterator[Result]:
    found = benchmark.search(_TIME)
    if not found:
        if complaint := benchmark.word(r"panicked at [^\n]*+\n++([^\n]*+)"):
            raise failed(complaint, benchmark.word(_WARMING))
        raise cut_off()
    name, *words = found.groups()
    if not _TIMES.keys() >= set(words[1::2]):
        raise FailedRunError("measures something other than time")
    low, time, high = (
        figure(value, _TIMES[unit]) for value, unit in zip(words[::2], words[1::2], strict=True)
    )
    n = benchmark.count(rf"(?:: Collecting|outliers among) {COUNT} (?:samples|measurements)") or _SAMPLES
    stddev = abs(high.value - low.value) / _INTERVAL_ERRORS * math.sqrt(n)
    figures: Figures = {"time_ns": time.repeated(stddev, n)}
    if (rate := benchmark.search(rf"thrpt: {_ESTIMATE}")) and rate[4] in _RATES:
        metric, factor = _RATES[rate[4]]
        per_second = figure(rate[3], factor)
        figures[metric] = per_second.repeated(per_second.value * stddev / (time.value or math.inf), n)
    yield Result(figures, name, setup=[benchmark.before(TARGET)])


FORMAT = tool("criterion", Form(_detects, lambda log: log.sections(_WARMING, _TIME), _read))
