"""How long a folder of logs takes to go in: as one archive, and by `runner.sh import`.

python -m benchmarks.folders
"""

import argparse
import os
import random
import subprocess
import time
from collections.abc import Callable
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlencode

from benchmarks.figures import HEADING, Figure, cpu_seconds
from tests.folders import PATTERN, log, tarred
from tests.stack.site import Client, Site, embedded_site

SERVERS, WORKLOADS = 30, 10
THREADS = (1, 2, 4, 8, 16, 32, 64, 128, 256, 512)
TARGET_SECONDS = 60


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    short, long = _logs(progress_lines=0), _logs(progress_lines=300)
    with embedded_site() as site, TemporaryDirectory() as scratch:
        for name, data in long.items():
            Path(scratch, name).parent.mkdir(parents=True, exist_ok=True)
            Path(scratch, name).write_bytes(data)
        archive, one, other = tarred(short), site.client("archive"), site.client("folder")
        print(HEADING)
        print(_timed("One .tar.gz", short, site, one, lambda: _upload(one, archive)), flush=True)
        for what in ("`runner.sh import`", "The same import again"):
            print(_timed(what, long, site, other, lambda: _import(other, Path(scratch))), flush=True)


def _logs(progress_lines: int) -> dict[str, bytes]:
    draw, logs = random.Random(1), {}
    for server, workload, threads in product(range(SERVERS), range(WORKLOADS), THREADS):
        qps = 1000 * threads * draw.lognormvariate(0, 0.05)
        progress = "".join(
            f"[ {second}s ] thds: {threads} tps: {rate / 16:.2f} qps: {rate:.2f} "
            f"(r/w/o: {rate:.2f}/0.00/0.00) lat (ms,95%): 1.00 err/s: 0.00 reconn/s: 0.00\n"
            for second in range(1, progress_lines + 1)
            if (rate := qps * draw.lognormvariate(0, 0.02))
        )
        logs[f"ticket/mysql-8.0.{server}/sysbench.work{workload}.{threads}.log"] = log(qps, threads).replace(
            b"SQL statistics:", f"{progress}SQL statistics:".encode()
        )
    return logs


def _timed(what: str, logs: dict[str, bytes], site: Site, client: Client, job: Callable[[], None]) -> Figure:
    cpu, started = cpu_seconds(site.server), time.monotonic()
    job()
    site.settle()
    seconds, cpu = time.monotonic() - started, cpu_seconds(site.server) - cpu
    runs = client.get("runs/")["results"]
    points = sum(len(client.get(f"runs/{run['id']}/")["results"]) for run in runs)
    if (len(runs), points) != (SERVERS, len(logs)):
        raise RuntimeError(f"{len(logs):,} logs gave {len(runs)} runs with {points:,} points")
    size = sum(map(len, logs.values())) / 2**20
    measured = f"{len(logs):,} logs, {size:.0f} MiB; {cpu:.1f} s of the server's CPU"
    return Figure(what, measured, seconds, TARGET_SECONDS, " s")


def _upload(client: Client, archive: bytes) -> None:
    reply = client.call("POST", f"runs/?{urlencode({'pattern': PATTERN, 'study': 'ticket'})}", archive)
    if reply.status != 201:
        raise RuntimeError(f"the archive got {reply.status}: {reply.body!r}")


def _import(client: Client, scratch: Path) -> None:
    (scratch / "runner.sh").write_bytes(client.server.request("GET", "/runner.sh").body)
    site = {
        "BENCHSITE_URL": client.server.url,
        "BENCHSITE_PROJECT": client.project,
        "BENCHSITE_TOKEN": client.token,
    }
    command = [
        "sh",
        "runner.sh",
        "import",
        "ticket",
        "--pattern",
        PATTERN,
        "-F",
        "study=ticket",
        "--spool",
        "spool",
    ]
    subprocess.run(command, cwd=scratch, env=os.environ | site, check=True, stdout=subprocess.DEVNULL)


if __name__ == "__main__":
    main()
