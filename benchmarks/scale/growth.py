"""Reading and judging with 100,000 measurements in a project, and with many more."""

import statistics
import time
from collections.abc import Iterator, Mapping
from itertools import product

import psycopg

from benchmarks.figures import Figure, hourly, ratio, upload
from tests.stack.site import Client, Site

CONFIGURATIONS = [
    {"hardware": f"box-{box}", "kernel": "6.1", "allocator": allocator}
    for box, allocator in product(range(5), ("glibc", "jemalloc"))
]
SERIES = 100
HOURS = 100
SEEDED = len(CONFIGURATIONS) * SERIES * HOURS
REPEATS = 21
READS = {
    "Overview": "/p/growth/",
    "Run list (page)": "/p/growth/runs/",
    "Run list (API)": "/api/v1/projects/growth/runs/",
    "Sweeps": "/api/v1/projects/growth/sweeps/",
    "Compare": "/api/v1/projects/growth/compare/?baseline.allocator=glibc&candidate.allocator=jemalloc",
    "History": "/api/v1/projects/growth/history/?workload=workload-3&metric=qps&concurrency=32&limit=100",
}
# How a copy of the seeded rows differs from them; `k` counts the copies.
_COPIES = {
    "results_upload": {"id": "id + k * {uploads}"},
    "results_run": {
        "id": "id + k * {runs}",
        "upload_id": "upload_id + k * {uploads}",
        "started_at": "started_at + k * {hours} * interval '1 hour'",
        "place": "repeat(lpad((left(place, 18)::bigint + k * {hours} * 3600000000)::text, 18, '0'), 3)",
        "content_hash": "md5(content_hash || k)",
        "commit": "lpad(to_hex(id + k * {runs}), 40, 'c')",
    },
    "results_measurement": {"run_id": "run_id + k * {runs}"},
    "judging_runvalues": {"run_id": "run_id + k * {runs}"},
    "analysis_judgement": {
        "run_id": "run_id + k * {runs}",
        "baseline_run_id": "baseline_run_id + k * {runs}",
    },
}


def measure(site: Site, measurements: int) -> Iterator[Figure]:
    client = site.client("growth")
    client.call("PATCH", "", {"public": True})
    for hour, tags in product(range(HOURS), CONFIGURATIONS):
        upload(client, hourly(hour, SERIES, tags))
    _judge_all()
    with psycopg.connect(site.postgres.url, autocommit=True) as database:
        small = _times(site, client, database, HOURS)
        hours = HOURS + REPEATS
        stored = _one(database, "SELECT count(*) FROM results_measurement")
        copies = -(-measurements // stored)
        _multiply(database, copies, hours)
        large = _times(site, client, database, hours * copies)
        for name in small:
            yield ratio(f"{name}, {measurements:,} ÷ {SEEDED:,} measurements", large[name], small[name], 2)
        yield _size(database)


def _judge_all() -> float:
    """The seconds that it took."""
    from apps.judging.judge import analyse
    from apps.results.models import Run

    tracks = set(Run.objects.filter(analysed_at=None).values_list("track_id", flat=True))
    started = time.perf_counter()
    for track_id in tracks:
        analyse(track_id)
    return time.perf_counter() - started


def _times(site: Site, client: Client, database: psycopg.Connection, next_hour: int) -> dict[str, float]:
    """The median seconds of each read, and of judging one new run."""
    database.execute("VACUUM ANALYZE")
    database.execute("CHECKPOINT")
    times: dict[str, list[float]] = {name: [] for name in [*READS, "Judging a new run"]}
    for _, (name, address) in product(range(REPEATS), READS.items()):
        started = time.perf_counter()
        reply = site.server.request("GET", address)
        times[name].append(time.perf_counter() - started)
        if reply.status != 200:
            raise RuntimeError(f"{address} got {reply.status}: {reply.body!r}")
    for repeat in range(REPEATS):
        upload(client, hourly(next_hour + repeat, SERIES, CONFIGURATIONS[0]))
        times["Judging a new run"].append(_judge_all())
    return {name: statistics.median(values) for name, values in times.items()}


def _multiply(database: psycopg.Connection, copies: int, hours: int) -> None:
    """Repeat the judged history, later and later, in SQL: judging it all again would take an hour."""
    last = {name: _one(database, f"SELECT max(id) FROM results_{name[:-1]}") for name in ("uploads", "runs")}
    database.execute("SET session_replication_role = replica")  # Skips the checks of foreign keys.
    for table, changes in _COPIES.items():
        columns = [
            column.name for column in database.execute(f"TABLE {table} LIMIT 0".encode()).description or ()
        ]
        cells = _cells(columns, changes).format(hours=hours, **last)
        database.execute(f"CREATE TEMPORARY TABLE seed AS TABLE {table} ORDER BY 1".encode())
        for copy in range(1, copies):
            database.execute(
                f"INSERT INTO {table} SELECT {cells} FROM seed, (SELECT {copy} AS k) copy".encode()
            )
        database.execute("DROP TABLE seed")
    for table in ("results_upload", "results_run"):
        _one(database, f"SELECT setval(pg_get_serial_sequence('{table}', 'id'), max(id)) FROM {table}")


def _cells(columns: list[str], changes: Mapping[str, str]) -> str:
    return ", ".join(changes.get(column, f'"{column}"') for column in columns)


def _size(database: psycopg.Connection) -> Figure:
    tables = _one(database, "SELECT sum(pg_total_relation_size(relid)) FROM pg_stat_user_tables")
    raw = _one(database, "SELECT sum(pg_column_size(content)) FROM results_upload")
    stored = _one(database, "SELECT count(*) FROM results_measurement")
    measured = f"{(tables - raw) / 1e6:,.0f} MB ÷ {stored:,}"
    return Figure(
        "A measurement: all tables and indexes, less raw files", measured, (tables - raw) / stored, 100, " B"
    )


def _one(database: psycopg.Connection, query: str) -> int:
    ((value,),) = database.execute(query.encode()).fetchall()
    return int(value)
