"""Units as people write them, in headers and beside numbers."""

import re
from typing import NamedTuple


class Unit(NamedTuple):
    # How a metric's name ends in this unit.
    suffix: str
    quantity: str
    # In nanoseconds, bytes or bytes a second.
    size: float

    @property
    def text(self) -> str:
        return self.suffix.replace("_", "/")


_TIMES = {
    Unit("ns", "time", 1): ("ns", "nsec", "nanoseconds"),
    Unit("us", "time", 1e3): ("us", "μs", "µs", "usec", "μsec", "microseconds"),
    Unit("ms", "time", 1e6): ("ms", "msec", "millis", "milliseconds"),
    Unit("s", "time", 1e9): ("s", "sec", "secs", "seconds"),
    Unit("min", "time", 60e9): ("min", "mins", "minutes"),
    Unit("h", "time", 3600e9): ("h", "hours"),
}
_SIZES = {"kb": 1e3, "mb": 1e6, "gb": 1e9, "kib": 2**10, "mib": 2**20, "gib": 2**30}
_UNITS = {
    **{spelling: unit for unit, spellings in _TIMES.items() for spelling in spellings},
    **dict.fromkeys(("b", "bytes"), Unit("bytes", "size", 1)),
    **{name: Unit(name, "size", size) for name, size in _SIZES.items()},
    **{f"{name}/s": Unit(f"{name}_s", "bandwidth", size) for name, size in _SIZES.items()},
}
_TIME_EACH = {
    f"{name}/{each}": unit for unit, names in _TIMES.items() for name in names for each in ("op", "iter")
}
PER_SECOND = re.compile(r"(?:/ ?|\bper )(?:s|sec|second)\b")


def unit_named(text: str) -> Unit | None:
    spelling = PER_SECOND.sub("/s", text.lower()).replace(" ", "")
    return _UNITS.get(spelling) or _TIME_EACH.get(spelling)


def unit_of(metric: str) -> Unit | None:
    """The unit that a metric's name ends in."""
    *_, before, last = f"__{metric}".split("_")
    if last == "s" and before == "per":
        return None
    return _UNITS.get(f"{before}/{last}") or _UNITS.get(last)
