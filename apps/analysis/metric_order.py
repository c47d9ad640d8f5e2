"""Which metric an answer is about until one is chosen."""

from collections.abc import Iterable

from apps.formats.metrics import Better, MetricSpec, spec_of

# What a report on a database leads with.
HEADLINE_METRICS = ("qps", "tps", "nopm")


def by_interest(names: Iterable[str]) -> list[str]:
    """The headline metrics, then other throughputs, then the rest."""

    def rank(name: str) -> tuple[int, bool, str]:
        headline = HEADLINE_METRICS.index(name) if name in HEADLINE_METRICS else len(HEADLINE_METRICS)
        return headline, (spec_of(name) or MetricSpec()).better != Better.HIGHER, name

    return sorted(set(names), key=rank)
