"""A tracker's units as metrics: those that the tools' own output gives, so that a history goes on."""

import re
from functools import lru_cache
from typing import NamedTuple

from apps.formats.metrics import Better, MetricSpec, spec_of
from apps.formats.tools.units import metric_of_unit
from apps.inputs.errors import quote
from apps.inputs.notices import Notice

_SPELLINGS = {
    1e-3: "ps",
    1: "ns nsec nanos nanosecond nanoseconds",
    1e3: "us usec micros microsecond microseconds",
    1e6: "ms msec millis millisecond milliseconds",
    1e9: "s sec secs second seconds",
    60e9: "min mins minute minutes",
    3600e9: "h hr hour hours",
}
_NANOSECONDS = {name: size for size, names in _SPELLINGS.items() for name in names.split()}
_BYTES = {"b": 1, "byte": 1, "bytes": 1, "kilobytes": 1e3, "megabytes": 1e6, "gigabytes": 1e9}
_BYTES |= {f"{prefix}b": 1e3**power for power, prefix in enumerate("kmg", 1)}
_BYTES |= {f"{prefix}ib": 1024**power for power, prefix in enumerate("kmg", 1)}
_OPERATION = re.compile("ops?|operations?|iters?|iterations?")
_RATES = {"req": "requests", "reqs": "requests", "request": "requests"}
_NAMED = {"hz": "ops_per_s", "rps": "requests_per_s", "": "value"}
# Far more than any unit needs, and within the limit on a metric's name.
_UNIT_CHARS = 60


class Scaled(NamedTuple):
    metric: str
    # What turns a value into the metric's unit.
    factor: float = 1


@lru_cache(maxsize=256)
def metric_for(unit: str) -> Scaled:
    """`µs/iter` is time_ns in thousands, and `ops/ms` is ops_per_s in thousands."""
    name = metric_of_unit(unit[:_UNIT_CHARS].replace("%", " percent "))
    what, _, per = name.partition("_per_")
    is_each = not per or bool(_OPERATION.fullmatch(per))
    if what in _NANOSECONDS and is_each:
        return Scaled("time_ns", _NANOSECONDS[what])
    # `Mb` is megabits.
    size = None if re.match(r"\s*[KMGkmg]i?b\b", unit) and not unit.islower() else _BYTES.get(what)
    if size and is_each:
        return Scaled("allocated_bytes" if per else "size_bytes", size)
    if per in _NANOSECONDS and what not in _NANOSECONDS:
        per_second = 1e9 / _NANOSECONDS[per]
        if size:
            return Scaled("throughput_mib_s", size / 2**20 * per_second)
        return Scaled(f"{'ops' if _OPERATION.fullmatch(what) else _RATES.get(what, what)}_per_s", per_second)
    return Scaled(_NAMED.get(name, name))


class Directions:
    """The units and directions that one file states for its metrics."""

    def __init__(self) -> None:
        self.specs: dict[str, MetricSpec] = {}
        self._turned: dict[str, Notice] = {}

    def metric(self, name: str, unit: str, better: Better | None, *, is_stated: bool = False) -> str:
        """A metric has one direction, so values that are stated to have the other get their own."""
        known = spec_of(name) or self.specs.setdefault(name, MetricSpec(unit[:_UNIT_CHARS], better))
        if not is_stated or known.better in (None, better):
            return name
        turned = f"{name}_{better}"
        self.specs.setdefault(turned, MetricSpec(known.unit, better))
        remark = f"Values in {quote(unit)} that are better {better}, unlike {name}, are stored as {turned}."
        self._turned.setdefault(turned, Notice("direction_differs", remark))
        return turned

    @property
    def warnings(self) -> list[Notice]:
        return list(self._turned.values())
