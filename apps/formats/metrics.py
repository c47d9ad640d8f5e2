"""What a metric's name says of its unit and of which way is better."""

import re
from dataclasses import dataclass
from enum import StrEnum

from apps.inputs.errors import InputError, quote


class Better(StrEnum):
    HIGHER = "higher"
    LOWER = "lower"


@dataclass(frozen=True)
class MetricSpec:
    """An empty unit, or a direction of None, is unknown."""

    unit: str = ""
    better: Better | None = None

    def contradiction(self, other: "MetricSpec") -> tuple[str, str] | None:
        """What this says and what the other says, in words, if both can't be so."""
        if self.unit and other.unit and self.unit.casefold() != other.unit.casefold():
            return f"the unit {quote(self.unit)}", f"the unit {quote(other.unit)}"
        if self.better and other.better and self.better != other.better:
            return f"better={self.better}", f"better={other.better}"
        return None

    def completed(self, other: "MetricSpec | None") -> "MetricSpec":
        """With what is unknown here taken from the other."""
        return MetricSpec(self.unit or other.unit, self.better or other.better) if other else self


_NAMED = {
    "qps": MetricSpec("queries/s", Better.HIGHER),
    "tps": MetricSpec("transactions/s", Better.HIGHER),
    "nopm": MetricSpec("new orders/min", Better.HIGHER),
    "tpm": MetricSpec("transactions/min", Better.HIGHER),
    "errors": MetricSpec("", Better.LOWER),
}

# Longest first, so that `_mb_s` is not taken for seconds.
_RATES = {f"_{unit.lower()}_s": f"{unit}/s" for unit in ("KiB", "MiB", "GiB", "kB", "MB", "GB")} | {
    "_per_s": "1/s",
    "_iops": "IOPS",
    "_per_ms": "1/ms",
    "_per_us": "1/µs",
    "_per_ns": "1/ns",
}
# Stored metrics may have these in any letter case, so `stored_name` leaves them as they are.
_SLOW_RATES = {"_per_min": "1/min", "_per_h": "1/h"}
_ALL_RATES = (_RATES | _SLOW_RATES).items()
_COSTS = {f"_{unit.lower()}": unit for unit in ("KiB", "MiB", "GiB", "kB", "MB", "GB", "ns", "ms", "s")} | {
    "_us": "µs",
    "_bytes": "B",
    "_per_op": "1/op",
}
# A rate of these is better low, unlike any other rate.
_FAULTS = re.compile(r"(^|_)(errors?|failures?|failed|timeouts?|reconnects?|retries|misses)(_|$)")
# So is time that is spent, as in `gc_ms_per_s`.
_TIME_SPENT = re.compile(r"(^|_)([num]s|sec|seconds)_per_")
# `ops_ms` and `rows_s` are rates that have lost their slash. `queries_ms` is likelier their time.
_COUNTED = re.compile(
    r"(?:^|_)(?:ops_(?=[num]?s$)|(?:reqs|requests|queries|rows|txns|msgs|events|tokens)_(?=s$))"
)


def spec_of(name: str) -> MetricSpec | None:
    """The unit and direction of a known metric name, or of one that ends in a unit; else None."""
    if name in _NAMED:
        return _NAMED[name]
    if counted := _COUNTED.search(name):
        return spec_of(f"{name[: counted.end()]}per_{name[counted.end() :]}")
    is_time = bool(_TIME_SPENT.search(name))
    for suffix, unit in _ALL_RATES:
        if f"_{name}".endswith(suffix):
            return MetricSpec(unit, Better.LOWER if is_time or _FAULTS.search(name) else Better.HIGHER)
    for suffix, unit in _COSTS.items():
        if name.endswith(f"_per{suffix}"):
            # More rows in a gigabyte are better, and more allocations for one are worse.
            return MetricSpec(f"1/{unit}", Better.LOWER if is_time else None)
        if name.endswith(suffix):
            return MetricSpec(unit, Better.LOWER)
    return None


def merge_specs(specs: dict[str, MetricSpec], name: str, spec: MetricSpec) -> None:
    """Add what one place in an upload says of a metric to what the others said."""
    known = specs.get(name, spec)
    if sides := known.contradiction(spec):
        raise InputError(f"metric {quote(name)} is given with {sides[0]} and with {sides[1]}")
    specs[name] = known.completed(spec)


def stored_name(name: str) -> str:
    """A name that says its unit is one metric in any letter case."""
    lowered = name.lower()
    return lowered if spec_of(lowered) and not lowered.endswith(tuple(_SLOW_RATES)) else name
