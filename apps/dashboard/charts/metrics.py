"""Which latency a chart shows until the visitor chooses one."""

from collections.abc import Iterable

from apps.formats.metrics import MetricSpec, spec_of

HEADLINE_LATENCY = "latency_p95_ms"
TIME_UNITS = ("ns", "µs", "ms", "s")


def latencies_among(names: Iterable[str]) -> list[str]:
    """The metrics that are times, led by the one that reports usually plot."""
    times = {name for name in names if (spec_of(name) or MetricSpec()).unit in TIME_UNITS}
    return sorted(times, key=lambda name: (name != HEADLINE_LATENCY, not name.startswith("latency"), name))
