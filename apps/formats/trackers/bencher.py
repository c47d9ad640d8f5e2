"""The Bencher Metric Format, versions 0 and 1: one run, as benchmarks with their measures."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from pydantic import BaseModel, Field, TypeAdapter

from apps.formats import json_text
from apps.formats.metrics import Better
from apps.formats.model import Format, Hints, Limits, Parsed, ParsedRun, Reading
from apps.formats.source import Source
from apps.formats.tools.documents import Items
from apps.formats.tools.figures import Figure, metric_name
from apps.formats.trackers.units import Directions, Scaled
from apps.formats.trackers.values import Number, check_count, checked, reading
from apps.inputs.errors import InputError, located, quote

_KEY = r'\{\s*+"(?:[^"\\]|\\.){1,2000}+"\s*+:\s*+'
# k6's summary may start in the same way, with `metrics`.
_START = re.compile(
    rf'\s*+(?!\{{\s*+"metrics"){_KEY}'
    rf'(?:{_KEY}\{{\s*+"(?:lower_|upper_)?value"'
    # hyperfine's results have `parameters` too.
    r'|\[\s*+\{\s*+"(?:parameters(?=(?s:.){0,20000}?"measures")|measures)")\s*+:'
)
# Its built-in measures, whose units the file does not state.
_MEASURES = {
    "latency": Scaled("time_ns"),
    "cpu_time": Scaled("cpu_time_ns"),
    "throughput": Scaled("ops_per_s"),
    "bytes_throughput": Scaled("throughput_mib_s", 1 / 2**20),
    "build_time": Scaled("build_time_s"),
    "file_size": Scaled("size_bytes"),
    "allocated": Scaled("allocated_bytes"),
}
_COSTS = re.compile(r"instructions|(estimated_)?cycles|allocations|(l1|l2|ram)_accesses|gen\d_collects")
# Version 1 may give several figures of a measure.
_STATISTICS = ("value", "typical", "mean", "median")
_BOUNDS = ("lower_value", "upper_value")

_Measures = dict[str, dict[str, Number]]


class _Variant(BaseModel):
    parameters: dict[str, Any] = Field(default_factory=dict)
    measures: _Measures


_BENCHMARKS, _VERSION_0, _VERSION_1 = (
    TypeAdapter(dict[str, Any]),
    TypeAdapter(_Measures),
    TypeAdapter(Items[_Variant]),
)


def _parse(source: Source, hints: Hints) -> Parsed:
    readings: list[Reading] = []
    directions = Directions()
    for name, given in checked(_BENCHMARKS, json_text.load(source.text, hints.limits)).items():
        with located(quote(name)):
            variants = (
                checked(_VERSION_1, given)
                if isinstance(given, list)
                else [_Variant(measures=checked(_VERSION_0, given))]
            )
            for variant in variants:
                readings += _readings(name, variant, directions, hints.limits)
        check_count(len(readings), hints.limits)
    if not readings:
        raise InputError("the file holds no benchmark result")
    return Parsed([ParsedRun(readings)], directions.specs)


def _readings(name: str, variant: _Variant, directions: Directions, limits: Limits) -> Iterator[Reading]:
    parameters = dict(variant.parameters)
    threads = parameters.pop("threads") if type(parameters.get("threads")) is int else None
    details = ", ".join(f"{key}={value}" for key, value in sorted(parameters.items()))
    workload = name.removesuffix("-bencher-ignore") + (details and f" ({details})")
    for measure, figures in variant.measures.items():
        slug = metric_name(measure[:100]) or measure
        metric, factor = _MEASURES.get(slug, Scaled(slug))
        directions.metric(metric, "", Better.LOWER if _COSTS.fullmatch(slug) else None)
        with located(quote(measure)):
            yield reading(workload, threads, metric, _figure(figures).times(factor), limits)


def _figure(figures: Mapping[str, float]) -> Figure:
    """Most of its adapters put the bounds one standard deviation from the value."""
    others = [name for name in figures if name not in _BOUNDS]
    chosen = next((name for name in _STATISTICS if name in figures), others[0] if len(others) == 1 else None)
    if chosen is None:
        raise InputError(f"there is no figure to store; name one {' or '.join(_STATISTICS)}")
    low, high = map(figures.get, _BOUNDS)
    return Figure(figures[chosen], stddev=None if low is None or high is None else abs(high - low) / 2)


FORMAT = Format("bencher", lambda source: bool(_START.match(source.text)), _parse)
