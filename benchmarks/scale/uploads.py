"""The cost of uploads whose series exist, with no worker running."""

import json
import statistics
import time
from collections.abc import Callable, Iterator, Mapping
from itertools import count

import psycopg

from benchmarks.figures import Figure, cpu_seconds, hourly, ratio, upload
from tests.stack.site import Client, Site

# Kinds of work take turns, so that a change in the machine's speed falls on all alike.
ROUNDS = 6
# A process that a large upload has swollen is replaced once it has been idle for a while.
IDLE_SECONDS = 15
_hours = count()


def measure(site: Site) -> Iterator[Figure]:
    client = site.client("uploads")
    with psycopg.connect(site.postgres.url, autocommit=True) as database:
        cost = _cpu_each(
            site,
            {
                "read": (150, lambda: lambda: client.get("")),
                "one": (150, lambda: _upload(client, 1)),
                "thousand": (40, lambda: _upload(client, 1000)),
                "copy": (40, _copier(database, "keyed", foreign_key=True)),
                "copy with no key": (40, _copier(database, "unkeyed", foreign_key=False)),
            },
        )
    yield ratio("1,000-result upload ÷ bare `COPY`, CPU", cost["thousand"], cost["copy"], 2.5)
    yield ratio(
        "The same, with no foreign key on the `COPY`", cost["thousand"], cost["copy with no key"], None
    )
    yield ratio("One-result upload ÷ trivial read, CPU", cost["one"], cost["read"], 4)
    times = [[_elapsed(_upload(client, size)) for size in (100_000, 10_000)] for _ in range(ROUNDS)]
    large, small = map(statistics.median, zip(*times[1:], strict=True))
    yield ratio("100,000-measurement upload ÷ 10,000, time", large, small, 12)
    time.sleep(IDLE_SECONDS)
    resident = site.server.largest_process_bytes() / 1e6
    yield Figure("Largest server process, idle after those uploads", "resident", resident, 150, " MB")


Job = Callable[[], object]


def _cpu_each(site: Site, kinds: Mapping[str, tuple[int, Callable[[], Job]]]) -> dict[str, float]:
    """Server plus database CPU for one job of each kind. A job returns its own CPU where it is the client."""
    totals = dict.fromkeys(kinds, 0.0)
    for warm in [False] + [True] * ROUNDS:
        for name, (repeats, prepare) in kinds.items():
            jobs = [prepare() for _ in range(repeats)]
            before = cpu_seconds(site.server, site.postgres)
            own = sum(result for job in jobs if isinstance(result := job(), float))
            totals[name] += warm * (cpu_seconds(site.server, site.postgres) - before + own) / repeats / ROUNDS
    return totals


def _upload(client: Client, results: int) -> Job:
    body = json.dumps(hourly(next(_hours), results, {"hardware": f"box-{results}"}))
    return lambda: upload(client, body)


def _copier(database: psycopg.Connection, table: str, foreign_key: bool) -> Callable[[], Job]:
    """Copies 1,000 rows into a twin of the measurements' table."""
    database.execute(f"CREATE TABLE {table} (LIKE results_measurement INCLUDING ALL)".encode())
    if foreign_key:
        database.execute("CREATE TABLE parent AS SELECT generate_series(0, 9999) AS id")
        database.execute("ALTER TABLE parent ADD PRIMARY KEY (id)")
        key = "FOREIGN KEY (run_id) REFERENCES parent DEFERRABLE INITIALLY DEFERRED"
        database.execute(f"ALTER TABLE {table} ADD {key}".encode())
    statement = f"COPY {table} (run_id, series_id, value, stddev, resolution, n) FROM STDIN".encode()
    run_ids = count()

    def prepare() -> Job:
        run_id, results = next(run_ids), hourly(0, 1000, {})["results"]
        rows = [
            (run_id, series, result["metrics"]["qps"], None, None, 1) for series, result in enumerate(results)
        ]

        def job() -> float:
            before = time.process_time()
            with database.cursor().copy(statement) as copy:
                for row in rows:
                    copy.write_row(row)
            return time.process_time() - before

        return job

    return prepare


def _elapsed(job: Job) -> float:
    started = time.perf_counter()
    job()
    return time.perf_counter() - started
