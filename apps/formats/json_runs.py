"""Benchsite's own JSON: one run, or {"runs": […]}."""

import math
import re
from datetime import datetime
from typing import Annotated, Any, Literal, NotRequired, Required

from pydantic import ConfigDict, Field, SkipValidation, Strict, TypeAdapter, ValidationError, with_config
from typing_extensions import TypedDict

from apps.formats import json_text
from apps.formats.dates import read_time
from apps.formats.metrics import Better, MetricSpec, merge_specs
from apps.formats.model import Format, Hints, Parsed, ParsedRun, Reading
from apps.formats.source import Source
from apps.inputs.errors import InputError, located, quote
from apps.inputs.validation import MAX_INT, MAX_MAGNITUDE, explain, unknown_field

_CLOSED = ConfigDict(extra="forbid", strict=True)
_DECIMAL = re.compile(r"\s*[-+]?([0-9]{1,99}(\.[0-9]{0,99})?|\.[0-9]{1,99})([eE][-+]?[0-9]{1,4})?\s*")
_NUMBER = Annotated[Any, Field(json_schema_extra={"type": "number"})]
_WHOLE = Annotated[Any, Field(json_schema_extra={"type": ["integer", "null"], "minimum": 0})]


@with_config(_CLOSED)
class MetricInput(TypedDict, total=False):
    value: Required[_NUMBER]
    stddev: _NUMBER
    n: _WHOLE
    unit: str | None
    better: Literal["higher", "lower"] | None


@with_config(_CLOSED)
class ResultInput(TypedDict, total=False):
    workload: str | None
    concurrency: _WHOLE
    # Checked by hand: a union's errors name every branch, not the fault.
    metrics: Required[
        dict[str, Annotated[Any, Field(description="A number, or {value, stddev, n, unit, better}.")]]
    ]


@with_config(_CLOSED)
class RunInput(TypedDict):
    # Each is validated as it is read, so that a fault names its result.
    results: Annotated[list[SkipValidation[ResultInput]], Field(min_length=1)]
    tags: NotRequired[dict[str, Annotated[str, Strict()]]]
    facts: NotRequired[dict[str, str]]
    started_at: NotRequired[str | None]
    commit: NotRequired[str | None]
    branch: NotRequired[str | None]
    round: NotRequired[_WHOLE]
    committed_at: NotRequired[str | None]
    base_commit: NotRequired[str | None]
    base_committed_at: NotRequired[str | None]
    base_branch: NotRequired[str | None]


@with_config(_CLOSED)
class RunsInput(TypedDict):
    runs: Annotated[list[RunInput], Field(min_length=1, fail_fast=True)]


_ADAPTERS = {kind: TypeAdapter[Any](kind) for kind in (MetricInput, ResultInput, RunInput, RunsInput)}


def _detects(source: Source) -> bool:
    return json_text.starts_as_json(source.text)


def _parse(source: Source, hints: Hints) -> Parsed:
    document = json_text.load(source.text, hints.limits)
    if isinstance(document, list):
        document = {"runs": document}
    several = isinstance(document, dict) and "runs" in document
    given = _validated(RunsInput, document)["runs"] if several else [_validated(RunInput, document)]
    specs: dict[str, MetricSpec] = {}
    runs = []
    for number, run in enumerate(given):
        with located(f"runs[{number}]" if several else ""):
            runs.append(_run(run, hints, specs))
    return Parsed(runs, specs)


def _validated(kind: Any, given: object) -> Any:
    try:
        return _ADAPTERS[kind].validate_python(given)
    except ValidationError as error:
        for fault in error.errors(include_url=False, include_input=False):
            if fault["type"] == "extra_forbidden":
                *path, name = fault["loc"]
                with located(f"runs[{path[1]}]" if path else ""):
                    raise unknown_field(
                        str(name), list((RunInput if path else kind).__annotations__)
                    ) from None
        raise explain(error) from None


def _run(run: RunInput, hints: Hints, specs: dict[str, MetricSpec]) -> ParsedRun:
    def time(name: Literal["started_at", "committed_at", "base_committed_at"]) -> datetime | None:
        with located(name):
            return read_time(stated, hints.date_order) if (stated := run.get(name)) else None

    with located("round"):
        round_ = _whole(run.get("round"))
    return ParsedRun(
        readings=_readings(run["results"], specs),
        tags=run.get("tags", {}),
        facts=run.get("facts", {}),
        started_at=time("started_at"),
        commit=run.get("commit") or "",
        branch=run.get("branch") or "",
        round=round_,
        committed_at=time("committed_at"),
        base_commit=run.get("base_commit") or "",
        base_committed_at=time("base_committed_at"),
        base_branch=run.get("base_branch") or "",
    )


def _readings(results: list[ResultInput], specs: dict[str, MetricSpec]) -> list[Reading]:
    readings = []
    for number, result in enumerate(results):
        step = name = ""
        try:
            _validated(ResultInput, result)
            step = ".concurrency"
            workload, concurrency = result.get("workload"), _whole(result.get("concurrency"))
            step = ".metrics."
            for name, given in result["metrics"].items():
                if isinstance(given, dict):
                    readings.append(Reading(workload, concurrency, name, *_with_spread(name, given, specs)))
                else:
                    readings.append(Reading(workload, concurrency, name, _number(given)))
        except InputError as error:
            raise InputError(f"results[{number}]{step}{quote(name)[1:-1]}: {error}") from None
    return readings


def _with_spread(
    name: str, given: object, specs: dict[str, MetricSpec]
) -> tuple[float, float | None, int | None]:
    metric: MetricInput = _validated(MetricInput, given)
    unit, better = metric.get("unit"), metric.get("better")
    if unit or better:
        merge_specs(specs, name, MetricSpec(unit or "", Better(better) if better else None))
    with located("n"):
        if (n := _whole(metric.get("n"))) == 0:
            raise InputError("a value has at least 1 repeat behind it")
    if metric.get("stddev") is None:
        return _number(metric["value"]), None, n or 1
    with located("stddev"):
        stddev = _number(metric["stddev"])
        if stddev < 0:
            raise InputError(f"{stddev:g} is negative, which no spread can be")
    return _number(metric["value"]), stddev, n


def _number(given: object) -> float:
    """Null is how JavaScript writes NaN; a number in quotes is how shell scripts write one."""
    if given is None:
        return math.nan
    if isinstance(given, str) and _DECIMAL.fullmatch(given):
        given = float(given)
    if isinstance(given, bool) or not isinstance(given, int | float):
        raise InputError(f"{quote(given)} is not a number")
    if abs(given) > MAX_MAGNITUDE:
        raise InputError(f"the number is out of range; the limit is {MAX_MAGNITUDE:g}")
    return float(given)


def _whole(given: object) -> int | None:
    if given is None or (type(given) is int and 0 <= given <= MAX_INT):
        return given
    number = _number(given)
    if not (number.is_integer() and 0 <= number <= MAX_INT):
        raise InputError(f"{quote(given)} is not a whole number from 0 to {MAX_INT:,}")
    return int(number)


JSON = Format("json", _detects, _parse)
