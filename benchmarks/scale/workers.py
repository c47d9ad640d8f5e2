"""Whether several workers share a backlog, and whether any waits for another's lock."""

import signal
from collections.abc import Iterator

from benchmarks.figures import Figure, cpu_seconds, hourly, upload
from tests.stack.site import new_site

WORKERS = 2
TRACKS = 8
HOURS = 60


def measure() -> Iterator[Figure]:
    with new_site(BENCHSITE_WORKER_PROCESSES="1") as site:
        # PostgreSQL logs every wait for a lock that lasts a millisecond.
        site.start_services("log_lock_waits=on", "deadlock_timeout=1ms")
        site.start_server()
        client = site.client("backlog")
        workers = [site.start_worker() for _ in range(WORKERS)]
        for worker in workers:
            worker.send(signal.SIGSTOP)
        for track in range(TRACKS):
            upload(
                client, {"runs": [hourly(hour, 100, {"hardware": f"box-{track}"}) for hour in range(HOURS)]}
            )
        waits = site.postgres.output().count("still waiting")
        before = [cpu_seconds(worker) for worker in workers]
        for worker in workers:
            worker.send(signal.SIGCONT)
        site.settle(600)
        spent = [cpu_seconds(worker) - start for worker, start in zip(workers, before, strict=True)]
        waits = site.postgres.output().count("still waiting") - waits
    backlog = f"{WORKERS} workers, {TRACKS * HOURS} runs on {TRACKS} tracks"
    yield Figure(
        "The busiest worker's share of the CPU spent", backlog, 100 * max(spent) / sum(spent), unit="%"
    )
    yield Figure("Waits for a lock meanwhile", "from PostgreSQL's log", waits, 0, "")
