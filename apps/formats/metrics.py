"""What a metric's name says of its unit and of which way is better."""

import re
from dataclasses import dataclass
from enum import StrEnum


class Better(StrEnum):
    HIGHER = "higher"
    LOWER = "lower"


@dataclass(frozen=True)
class MetricSpec:
    """An empty unit, or a direction of None, is unknown."""

    unit: str = ""
    better: Better | None = None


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
}
_COSTS = {f"_{unit.lower()}": unit for unit in ("KiB", "MiB", "GiB", "kB", "MB", "GB", "ns", "ms", "s")} | {
    "_us": "µs",
    "_bytes": "B",
    "_per_op": "1/op",
}
# A rate of these is better low, unlike any other rate.
_FAULTS = re.compile(r"(^|_)(errors?|failures?|failed|timeouts?|reconnects?|retries|misses)(_|$)")


def spec_of(name: str) -> MetricSpec | None:
    """The unit and direction of a known metric name, or of one that ends in a unit; else None."""
    if name in _NAMED:
        return _NAMED[name]
    for suffix, unit in _RATES.items():
        if f"_{name}".endswith(suffix):
            return MetricSpec(unit, Better.LOWER if _FAULTS.search(name) else Better.HIGHER)
    for suffix, unit in _COSTS.items():
        if name.endswith(suffix):
            return MetricSpec(unit, Better.LOWER)
    return None
