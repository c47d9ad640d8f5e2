"""The cost of uploads whose series exist, with no worker running."""

import json
import statistics
import time
from collections.abc import Callable, Iterator, Mapping
from itertools import count

from benchmarks.figures import Figure, cpu_seconds, hourly, ratio, upload
from tests.stack.site import Client, Site

# Kinds of work take turns, so that a change in the machine's speed falls on all alike.
ROUNDS = 6
_hours = count()


def measure(site: Site) -> Iterator[Figure]:
    client = site.client("uploads")
    cost = _cpu_each(
        site, {"read": (150, lambda: lambda: client.get("")), "one": (150, lambda: _upload(client, 1))}
    )
    yield ratio("One-result upload ÷ trivial read, CPU", cost["one"], cost["read"], 4)
    times = [[_elapsed(_upload(client, size)) for size in (100_000, 10_000)] for _ in range(ROUNDS)]
    large, small = map(statistics.median, zip(*times[1:], strict=True))
    yield ratio("100,000-measurement upload ÷ 10,000, time", large, small, 12)


Job = Callable[[], object]


def _cpu_each(site: Site, kinds: Mapping[str, tuple[int, Callable[[], Job]]]) -> dict[str, float]:
    """Server plus database CPU for one job of each kind."""
    totals = dict.fromkeys(kinds, 0.0)
    for warm in [False] + [True] * ROUNDS:
        for name, (repeats, prepare) in kinds.items():
            jobs = [prepare() for _ in range(repeats)]
            before = cpu_seconds(site.server, site.postgres)
            for job in jobs:
                job()
            totals[name] += warm * (cpu_seconds(site.server, site.postgres) - before) / repeats / ROUNDS
    return totals


def _upload(client: Client, results: int) -> Job:
    body = json.dumps(hourly(next(_hours), results, {"hardware": f"box-{results}"}))
    return lambda: upload(client, body)


def _elapsed(job: Job) -> float:
    started = time.perf_counter()
    job()
    return time.perf_counter() - started
