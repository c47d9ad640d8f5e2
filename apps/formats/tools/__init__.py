"""The output of benchmark tools, one module each."""

from apps.formats.tools import (
    db_bench,
    fio,
    go,
    google_benchmark,
    hammerdb,
    hyperfine,
    jmh,
    memtier,
    pgbench,
    pytest_benchmark,
    redis_benchmark,
    sysbench,
    wrk,
    ycsb,
)

TOOLS = (
    sysbench.FORMAT,
    pgbench.FORMAT,
    fio.FORMAT,
    db_bench.FORMAT,
    ycsb.FORMAT,
    hammerdb.FORMAT,
    wrk.FORMAT,
    redis_benchmark.FORMAT,
    memtier.FORMAT,
    go.FORMAT,
    google_benchmark.FORMAT,
    jmh.FORMAT,
    hyperfine.FORMAT,
    pytest_benchmark.FORMAT,
)
