"""What judging costs on the production stack, beside the release of commit 9f387e2.

python -m benchmarks.judging [--only import,upload,configurations,rename,wide] [--alone] [--scale 0.1]
"""

import statistics
import threading
import time
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from benchmarks.figures import Figure, hourly, ratio, upload
from benchmarks.metered_sites import MeteredSite, metered_sites, upload_all
from benchmarks.side_by_side import Options, against_release, both, main
from tests.stack.site import Client, embedded_site

TAGS = {"hardware": "box"}
EARLIER_RUNS = 100
# Each of the worker's and the server's processes loads code and opens connections at its first runs.
WARM_UP_RUNS = 4


def imported_history(options: Options) -> Iterator[Figure]:
    """From the upload to the last verdict. After three fifths of the runs, one workload loses 10%."""
    runs = [hourly(hour, 40, TAGS) for hour in range(options.scaled(500))]
    for run in runs[len(runs) * 3 // 5 :]:
        for result in run["results"][:5]:
            result["metrics"]["qps"] *= 0.9
    cpu, elapsed = [], []
    with metered_sites(options.with_release) as sites:
        for site in sites:
            client, started = site.client("import"), time.monotonic()
            cpu.append(site.cpu_of(partial(upload_all, client, runs)))
            elapsed.append(time.monotonic() - started)
            if not client.get("alerts/")["results"]:
                raise RuntimeError("the loss opened no alert")
    yield against_release(f"An imported history of {len(runs)} runs × 40 series, CPU", cpu, 0.25)
    yield against_release("The same, time", elapsed, 0.25)


def upload_to_verdict(options: Options) -> Iterator[Figure]:
    with metered_sites(options.with_release) as sites:
        for results, most in ((1, 0.5), (options.scaled(1000), 0.7)):
            runs = [
                hourly(hour, results, TAGS) for hour in range(EARLIER_RUNS + WARM_UP_RUNS + options.repeats)
            ]
            cpu = _cpu_of_each_run(sites, f"upload-{results}", runs, EARLIER_RUNS)
            what = f"From upload to verdict, {results:,} series against {EARLIER_RUNS} runs, CPU"
            yield against_release(what, cpu, most)


def many_configurations(options: Options) -> Iterator[Figure]:
    few, many = options.scaled(300), options.scaled(3000)
    with metered_sites(options.with_release) as sites:
        small, large = (
            _cpu_of_each_run(sites, f"moving-{size}", _moving(size + WARM_UP_RUNS + options.repeats), size)
            for size in (few, many)
        )
    what = f"From upload to verdict at {many:,} ÷ at {few:,} configurations, CPU"
    yield ratio(what, large[0], small[0], 1.5)
    if options.with_release:
        yield ratio("The same in the release", large[1], small[1], None)


def renaming(options: Options) -> Iterator[Figure]:
    """The worker is stopped meanwhile, so that only the request's queries count."""
    few, many = options.scaled(300), options.scaled(3000)
    with metered_sites(options.with_release) as sites:
        small, large = zip(*(_queries_of_renaming(site, (few, many)) for site in sites), strict=True)
    for size, queries in ((few, small), (many, large)):
        yield both(f"Renaming a tag's value in {size:,} configurations", queries, None, " queries")
    yield _uploads_during_renaming(many)


def wide_run(options: Options) -> Iterator[Figure]:
    series = options.scaled(20_000)

    def judge(site: MeteredSite) -> None:
        client = site.client("wide")
        site.seed(client, (hourly(hour, series, TAGS) for hour in range(EARLIER_RUNS)))
        site.cpu_of(partial(upload, client, hourly(EARLIER_RUNS, series, TAGS)))

    with metered_sites(options.with_release) as sites:
        peaks = [site.memory_of(partial(judge, site), site.worker) for site in sites]
    yield both(f"Largest worker process, judging {series:,} series against 100 runs", peaks, 300, " MB")


def _cpu_of_each_run(
    sites: Sequence[MeteredSite], project: str, runs: Sequence[dict[str, Any]], seeded: int
) -> list[float]:
    """Each site's mean for the runs after the seeded ones. They take turns, as the machine's speed varies."""
    clients = {site: site.client(project) for site in sites}
    for site, client in clients.items():
        site.seed(client, runs[:seeded])
    costs = [
        [site.cpu_of(partial(upload, client, run)) for site, client in clients.items()]
        for run in runs[seeded:]
    ]
    for client in clients.values():
        if (verdict := client.get("runs/?limit=1")["results"][0]["verdict"]) in ("failed", "no_baseline"):
            raise RuntimeError(f"the last run's verdict is {verdict}")
    return [statistics.mean(of_site) for of_site in zip(*costs[WARM_UP_RUNS:], strict=True)]


def _moving(runs: int) -> list[dict[str, Any]]:
    """Two moving tags change at every run."""
    return [hourly(hour, 5, TAGS | {"kernel": f"6.{hour}", "version": f"1.{hour}"}) for hour in range(runs)]


def _rename(client: Client) -> None:
    reply = client.call("POST", "tags/rename/", {"tag": "hardware", "from": "box", "to": "crate"})
    if reply.status != 204:
        raise RuntimeError(f"the renaming got {reply.status}: {reply.body!r}")


def _queries_of_renaming(site: MeteredSite, sizes: Sequence[int]) -> list[int]:
    clients = [site.client(f"rename-{size}") for size in sizes]
    for client, size in zip(clients, sizes, strict=True):
        site.seed(client, _moving(size))
    site.worker.stop()
    return [site.queries_of(partial(_rename, client)) for client in clients]


def _uploads_during_renaming(configurations: int) -> Figure:
    """Embedded, since SQLite has one write lock for all projects."""
    with embedded_site() as site:
        client, other = site.client("rename"), site.client("other")
        upload_all(client, _moving(configurations))
        site.settle(3600)
        renamer = threading.Thread(target=_rename, args=[client])
        renamer.start()
        statuses: list[int] = []
        seconds = []
        while not statuses or renamer.is_alive():
            started = time.monotonic()
            statuses.append(other.call("POST", "runs/", hourly(len(statuses), 1, TAGS)).status)
            seconds.append(time.monotonic() - started)
    measured = f"of {len(statuses)}; the slowest took {max(seconds):.2f} s"
    failed = sum(status != 201 for status in statuses)
    return Figure("Another project's uploads that fail meanwhile, embedded", measured, failed, 0, "")


PARTS = {
    "import": imported_history,
    "upload": upload_to_verdict,
    "configurations": many_configurations,
    "rename": renaming,
    "wide": wide_run,
}

if __name__ == "__main__":
    main(__doc__, PARTS)
