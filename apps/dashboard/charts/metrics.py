"""Which metric a chart shows until the visitor chooses one."""

from collections.abc import Iterable

from apps.formats.metrics import Better, MetricSpec, spec_of

# What a report on a database leads with.
HEADLINE_METRICS = ("qps", "tps", "nopm")
HEADLINE_LATENCY = "latency_p95_ms"
TIME_UNITS = ("ns", "µs", "ms", "s")


def by_interest(names: Iterable[str]) -> list[str]:
    """The headline metrics, then other throughputs, then the rest."""

    def rank(name: str) -> tuple[int, bool, str]:
        headline = HEADLINE_METRICS.index(name) if name in HEADLINE_METRICS else len(HEADLINE_METRICS)
        return headline, (spec_of(name) or MetricSpec()).better != Better.HIGHER, name

    return sorted(set(names), key=rank)


def latencies_among(names: Iterable[str]) -> list[str]:
    """The metrics that are times, led by the one that reports usually plot."""
    times = {name for name in names if (spec_of(name) or MetricSpec()).unit in TIME_UNITS}
    return sorted(times, key=lambda name: (name != HEADLINE_LATENCY, not name.startswith("latency"), name))
