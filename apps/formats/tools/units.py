"""Units that benchmarks choose themselves, such as `hits/op` or `ops/msec`, as the names of metrics."""

import re
from functools import lru_cache

from apps.formats.tools.figures import metric_name

_TIMES = {
    "s": "sec(ond)?",
    "ms": "msec|millisecond",
    "us": "usec|microsecond",
    "ns": "nsec|nanosecond",
    "min": "minute",
    "h": "hr|hour",
}


@lru_cache(maxsize=256)
def metric_of_unit(unit: str) -> str:
    name = metric_name(unit)
    for short, spellings in _TIMES.items():
        name = re.sub(f"_per_({spellings})$", f"_per_{short}", name)
    return name
