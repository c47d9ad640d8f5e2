"""github-action-benchmark: the history in its data.js or external JSON, and one run in its custom JSON."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from pydantic import BaseModel, ConfigDict, TypeAdapter

from apps.formats import json_text
from apps.formats.metrics import Better
from apps.formats.model import Format, Hints, Limits, Parsed, ParsedRun, Reading
from apps.formats.source import Source
from apps.formats.tools.documents import Items, Moment
from apps.formats.tools.figures import NUMBER, Figure, figure, is_number, number
from apps.formats.trackers.units import Directions, metric_for
from apps.formats.trackers.values import Number, check_count, checked, reading
from apps.inputs.errors import InputError, located, quote

_SCRIPT = re.compile(r"\s*+(?://.*+\s*+)*+window\.BENCHMARK_DATA\s*+=")
_HISTORY = re.compile(r'\s*+\{\s*+"(?:lastUpdate|repoUrl|entries)"\s*+:')
_CUSTOM = re.compile(r'\s*+\[\s*+\{\s*+"(?:name|unit|value|range|extra)"\s*+:')
# For units that have no direction of their own. The action takes all other tools to be better low.
_BETTER_HIGH = ("benchmarkjs", "pytest", "customBiggerIsBetter")
# These tools print a few digits, which the action keeps as they are.
_ROUNDED = ("cargo", "go", "benchmarkjs", "catch2")
_RANGE = re.compile(rf"\s*+(?:±|\+/?-|(stddev:))?\s*+{NUMBER}\s*+(%)?\s*+")
_THREADS = re.compile(r"(\d{1,9}) procs$|^threads: (\d{1,9})$", re.MULTILINE)
_GO_PACKAGE = re.compile(r"(\S+) \((?:\S*/)?(?!v\d+\))([^\s/]+)(?:/v\d+)?\)")
_JMH_PARAMETER = re.compile(r'"([^"]{1,200})":"([^"]{0,500})"')
_GOOGLE_AGGREGATE = re.compile(r"(.*)_(mean|median|stddev|cv|BigO|RMS)")


class _Bench(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    name: str
    value: Number
    unit: str | None = None
    range: str | None = None
    extra: Any = None


class _Commit(BaseModel):
    id: str = ""
    timestamp: Moment = None
    url: str = ""


class _Entry(BaseModel):
    commit: _Commit = _Commit()
    date: Moment = None
    tool: str = ""
    benches: Items[_Bench]


class _History(BaseModel):
    entries: dict[str, list[Any]]


_BENCHES, _ENTRY, _DATA = TypeAdapter(Items[_Bench]), TypeAdapter(_Entry), TypeAdapter(_History)


def _detects(source: Source) -> bool:
    text = source.text
    is_custom = _CUSTOM.match(text) and all(f'"{key}"' in text for key in ("name", "value", "unit"))
    return bool(_SCRIPT.match(text) or is_custom or (_HISTORY.match(text) and '"benches"' in text))


def _parse(source: Source, hints: Hints) -> Parsed:
    # Blanks take the place of the assignment, so that a fault's line and column are the file's.
    script = _SCRIPT.match(source.text)
    text = re.sub(r"\S", " ", script[0]) + source.text[script.end() :] if script else source.text
    document, directions = json_text.load(text.rstrip().removesuffix(";"), hints.limits), Directions()
    if isinstance(document, list):
        check_count(len(document), hints.limits)
        runs = [_run(_Entry(benches=checked(_BENCHES, document)), directions, hints.limits)]
    else:
        runs = list(_history(checked(_DATA, document), directions, hints.limits))
    if not (runs := [run for run in runs if run.readings]):
        raise InputError("the file holds no benchmark result")
    return Parsed(runs, directions.specs, directions.warnings)


def _history(history: _History, directions: Directions, limits: Limits) -> Iterator[ParsedRun]:
    """Suites often run the same benchmarks on other machines, so each is a configuration."""
    count = 0
    for suite, entries in history.entries.items():
        for at, entry in enumerate(entries):
            with located(f"entries[{quote(suite)}][{at}]"):
                run = _run(checked(_ENTRY, entry), directions, limits)
            check_count(count := count + len(run.readings), limits)
            yield replace(run, tags={"suite": suite}) if len(history.entries) > 1 else run


def _run(entry: _Entry, directions: Directions, limits: Limits) -> ParsedRun:
    # For a pull request, the action records when the repository was last changed.
    committed_at = None if "/pull/" in entry.commit.url else entry.commit.timestamp
    return ParsedRun(
        list(_readings(entry, directions, limits)),
        started_at=entry.date or committed_at,
        commit=entry.commit.id,
        committed_at=committed_at,
    )


def _readings(entry: _Entry, directions: Directions, limits: Limits) -> Iterator[Reading]:
    better = (Better.HIGHER if entry.tool in _BETTER_HIGH else Better.LOWER) if entry.tool else None
    for bench in _AS_THE_TOOL_NAMES.get(entry.tool, iter)(entry.benches):
        unit = (bench.unit or "").strip()
        name, factor = metric_for(unit)
        metric = directions.metric(name, unit, better, is_stated=entry.tool.startswith("custom"))
        threads = _THREADS.search(bench.extra[:500]) if isinstance(bench.extra, str) else None
        level = int(threads[1] or threads[2]) if threads and entry.tool in _AS_THE_TOOL_NAMES else None
        found = _figure(bench, entry.tool).times(factor)
        yield reading(bench.name, level or (1 if entry.tool == "go" else None), metric, found, limits)


def _figure(bench: _Bench, tool: str) -> Figure:
    printed = f"{bench.value:.15g}"
    found = figure(printed) if tool in _ROUNDED and is_number(printed) else Figure(bench.value)
    if not (spread := _RANGE.fullmatch(bench.range or "")):
        return found
    size = number(spread[2])
    if spread[3]:
        size *= abs(bench.value) / 100
    elif spread[1] and tool == "pytest":
        # It is that of the seconds for one iteration, and the value is their inverse.
        size *= bench.value * bench.value
    return found.repeated(size, None)


def _go(benches: Sequence[_Bench]) -> Iterator[_Bench]:
    """A line's further figures stand in its first one's unit, and since 1.18 also as `Name - unit`."""
    names = {bench.name for bench in benches}
    for bench in benches:
        name = bench.name.removesuffix(f" - {bench.unit}")
        if name != bench.name and name in names:
            continue
        if package := _GO_PACKAGE.fullmatch(name[:500]):
            name = f"{package[2]}.{package[1]}"
        unit, *more = (bench.unit or "").split()[:201] or [""]
        yield bench.model_copy(update={"name": name, "unit": unit})
        for value, unit in zip(more[::2], more[1::2], strict=False):
            if is_number(value):
                yield bench.model_copy(update={"name": name, "unit": unit, "value": number(value)})


def _jmh(benches: Sequence[_Bench]) -> Iterator[_Bench]:
    """`org.a.Maps.get ( {"size":"100"} )` is `Maps.get (size=100)`, unless two packages have that class."""
    wholes = {bench.name.partition(" ( ")[0] for bench in benches}
    shorts = {whole: ".".join(whole.rsplit(".", 2)[-2:]) for whole in wholes}
    are_distinct = len(set(shorts.values())) == len(shorts)
    for bench in benches:
        whole, _, text = bench.name.partition(" ( ")
        details = ", ".join(f"{key}={value}" for key, value in sorted(_JMH_PARAMETER.findall(text)))
        name = f"{shorts[whole]} ({details})" if details else shorts[whole]
        yield (
            bench.model_copy(update={"name": name}) if are_distinct and bool(text) == bool(details) else bench
        )


def _google_benchmark(benches: Sequence[_Bench]) -> Iterator[_Bench]:
    """Of the aggregates, the mean stands in for repeats that were not reported. A spread is no result."""
    names = {bench.name for bench in benches}
    for bench in benches:
        aggregate = _GOOGLE_AGGREGATE.fullmatch(bench.name)
        if aggregate and not {f"{aggregate[1]}_stddev", f"{aggregate[1]}_RMS"} & names:
            aggregate = None
        if not aggregate or (aggregate[2] == "mean" and aggregate[1] not in names):
            name = re.sub(r"/threads:\d+", "", aggregate[1] if aggregate else bench.name)
            yield bench.model_copy(update={"name": name})


_AS_THE_TOOL_NAMES = {"go": _go, "jmh": _jmh, "googlecpp": _google_benchmark}

FORMAT = Format("github-action-benchmark", _detects, _parse)
