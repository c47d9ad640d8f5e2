"""What reading costs on the production stack: wide runs, and two answers beside commit 9f387e2.

python -m benchmarks.reading [--only wide,charts,history,compare] [--alone] [--scale 0.1]
"""

import random
import statistics
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from benchmarks import drawing
from benchmarks.figures import Figure, hourly, ratio, upload
from benchmarks.metered_sites import MeteredSite, metered_sites
from benchmarks.side_by_side import Options, against_release, main
from tests.stack.site import Client

# On each kernel: as many as a comparison reads.
RUNS = 20
KERNELS = "baseline.kernel=6.1&candidate.kernel=6.2"
# Each of the server's processes loads code and opens connections at its first requests.
WARM_UP_READS = 3

# {run} is the first run on the new kernel, and {first} the very first, which has no baseline.
PAGES = {
    "run": "{pages}/runs/{run}/",
    "first run": "{pages}/runs/{first}/",
    "run's charts": "{pages}/runs/{run}/charts/",
    "log": "{pages}/runs/{run}/log/",
    "alert": "{pages}/alerts/{alert}/",
    "compare": "{pages}/compare/?" + KERNELS,
    "overview": "{pages}/",
    "explore": "{pages}/explore/",
    "history": "{pages}/history/?workload=workload-0&metric=qps&concurrency=32",
    "matrix": "{pages}/matrix/?by=kernel",
}
ANSWERS = {
    "gate": "{api}/runs/{run}/gate/",
    "`sweeps/`": "{api}/sweeps/",
    "`runs/ID/`": "{api}/runs/{run}/",
    "`alerts/ID/`": "{api}/alerts/{alert}/",
    "`compare/`": "{api}/compare/?" + KERNELS,
    "`effects/`": "{api}/effects/",
    "`matrix/`": "{api}/matrix/?by=kernel",
    "compare's CSV": "{pages}/compare/csv/?" + KERNELS,
}
READS = PAGES | ANSWERS
# Of the projects of benchmarks.drawing.
CHART_PAGES = {
    "explore": "wide/explore/",
    **{view: f"wide/explore/?view={view}" for view in ("relative", "per_client", "scalability")},
    "along kernel": "wide/explore/?along=kernel",
    "in panels": "wide/explore/?panel=allocator",
    "history": f"long/history/?limit={drawing.HISTORY_RUNS}",
}


def wide_runs(options: Options) -> Iterator[Figure]:
    few, many = options.scaled(2000), options.scaled(20_000)
    with metered_sites(with_release=False) as (site,):
        narrow, wide = (_addresses(_project(site, series)) for series in (few, many))
        for what, name in (
            ("A run's page", "run"),
            ("Its gate", "gate"),
            ("A page of `sweeps/`", "`sweeps/`"),
        ):
            cpu = _cpu_each([(site, wide[name]), (site, narrow[name])], options.repeats)
            yield ratio(f"{what} at {many:,} ÷ at {few:,} series, CPU", cpu[0], cpu[1], 2)
        sizes, peaks = {}, {}

        def read(name: str) -> None:
            sizes[name] = len(_get(site, wide[name])) / 1000

        for name in READS:
            peaks[name] = site.memory_of(partial(read, name), site.server)
    yield _largest(f"Largest page at {many:,} series", {name: sizes[name] for name in PAGES}, 500, " kB")
    yield _largest("Largest server process during a read of them", peaks, 300, " MB")


def charts(options: Options) -> Iterator[Figure]:
    """With no worker, as judging 10,000 runs would take minutes. So the history has no alerts."""
    draw = random.Random(1)
    with metered_sites(with_release=False) as (site,):
        site.worker.stop()
        for name, runs in (("wide", drawing.wide_runs(draw)), ("long", drawing.long_runs(draw))):
            client = site.client(name)
            client.call("PATCH", "", {"public": True})
            upload(client, {"runs": runs})
        sizes = {name: len(_get(site, f"/p/{page}")) / 1000 for name, page in CHART_PAGES.items()}
    explored = f"{drawing.KERNELS * drawing.ALLOCATORS} configurations × {drawing.WORKLOADS} workloads"
    yield _largest(f"Largest page of {explored}, or of {drawing.HISTORY_RUNS:,} runs", sizes, 500, " kB")


def history(options: Options) -> Iterator[Figure]:
    """The loss lies within the page, so there is a change to find and to describe."""
    route = "history/?workload=workload-0&metric=qps&concurrency=32&limit=100"
    cpu = _beside_release(options, 40, 75, route)
    yield against_release("A history of 100 points by API, CPU", cpu, 0.5)


def comparison(options: Options) -> Iterator[Figure]:
    series = options.scaled(1000)
    cpu = _beside_release(options, series, RUNS, f"compare/?{KERNELS}")
    yield against_release(f"A comparison of {series:,} series by API, CPU", cpu, 0.67)


def _beside_release(options: Options, series: int, runs: int, route: str) -> list[float]:
    with metered_sites(options.with_release) as sites:
        reads = [(site, f"/api/v1/projects/{_project(site, series, runs).project}/{route}") for site in sites]
        return _cpu_each(reads, options.repeats)


def _project(site: MeteredSite, series: int, runs: int = RUNS) -> Client:
    """Public, with so many runs on each of two kernels. On the second, a tenth of the series lose 10%."""

    def run(hour: int) -> dict[str, Any]:
        body = hourly(hour, series, {"hardware": "box", "kernel": "6.1" if hour < runs else "6.2"})
        for result in body["results"][: series // 10 if hour >= runs else 0]:
            result["metrics"]["qps"] *= 0.9
        return body

    client = site.client(f"series-{series}")
    client.call("PATCH", "", {"public": True})
    site.seed(client, map(run, range(2 * runs)))
    return client


def _addresses(client: Client) -> dict[str, str]:
    client.call("PATCH", "", {"public_files": True})
    runs = client.get("runs/")["results"][::-1]
    alert = client.get(f"alerts/?run={runs[RUNS]['id']}")["results"][0]
    places = {"pages": f"/p/{client.project}", "api": f"/api/v1/projects/{client.project}"}
    ids = {"first": runs[0]["id"], "run": runs[RUNS]["id"], "alert": alert["id"]}
    return {name: address.format(**places, **ids) for name, address in READS.items()}


def _cpu_each(reads: Sequence[tuple[MeteredSite, str]], repeats: int) -> list[float]:
    """The median of each. They take turns, as the machine's speed varies."""
    rounds = [
        [site.cpu_of_read(partial(_get, site, address)) for site, address in reads]
        for _ in range(WARM_UP_READS + repeats)
    ]
    return [statistics.median(of_read) for of_read in zip(*rounds[WARM_UP_READS:], strict=True)]


def _get(site: MeteredSite, address: str) -> bytes:
    reply = site.server.request("GET", address)
    if reply.status != (412 if address.endswith("/gate/") else 200):
        raise RuntimeError(f"{address} got {reply.status}: {reply.body[:500]!r}")
    return reply.body


def _largest(what: str, values: Mapping[str, float], most: float, unit: str) -> Figure:
    measured = ", ".join(f"{name} {value:,.0f}" for name, value in values.items())
    return Figure(what, measured, max(values.values()), most, unit)


if __name__ == "__main__":
    main(__doc__, {"wide": wide_runs, "charts": charts, "history": history, "compare": comparison})
