"""Sites of this checkout and of the release, with meters for CPU, memory and queries. Linux only.

Whatever is measured is done by commands and HTTP, and counted from outside the product's processes.
"""

import contextlib
import re
import subprocess
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

import psutil
import psycopg

from benchmarks.figures import upload
from benchmarks.release import CHECKOUT, install_release
from tests.stack.services import Service
from tests.stack.site import BENCHSITE, Client, Site

LOOK_SECONDS = 0.1
# A site that uses less CPU than this between two looks has nothing to do.
IDLE_CPU_SECONDS = 0.002
PATIENCE_SECONDS = 3600
# Within the limits of one upload.
BATCH_RUNS, BATCH_RESULTS = 500, 50_000


class MeteredSite(Site):
    """PostgreSQL, Redis, a server and a worker, all with their default settings."""

    def __init__(self, stack: ExitStack, source: Path, program: Path) -> None:
        super().__init__(stack, {"PYTHONPATH": str(source)})
        self.program = program
        self.start_services()
        self.start_server([program, "serve"])
        self.worker = self.start_worker([program, "worker"])

    def run(self, *arguments: object) -> str:
        command = [str(part) for part in (self.program, *arguments)]
        return subprocess.run(command, env=self.env, check=True, stdout=subprocess.PIPE, text=True).stdout

    def seed(self, client: Client, runs: Iterable[Mapping[str, Any]]) -> None:
        """Store and judge the history that a measurement starts from."""
        self.cpu_of(lambda: upload_all(client, runs))

    def cpu_of(self, job: Callable[[], object]) -> float:
        """The CPU seconds of all the site's processes, from the job's start until no run waits.

        Asking whether runs wait costs CPU too, so the site is asked only while idle, and off the meter.
        """
        spent, deadline = -self._cpu_seconds(), time.monotonic() + PATIENCE_SECONDS
        job()
        while time.monotonic() < deadline:
            spent += self._cpu_seconds_once_idle()
            if self.server.request("GET", "/healthz").json()["pending"] == 0:
                return spent
            spent -= self._cpu_seconds()
        raise TimeoutError(f"runs still wait after {PATIENCE_SECONDS} s:\n{self.worker.output()}")

    def cpu_of_read(self, job: Callable[[], object]) -> float:
        """The CPU seconds of the server and the database during a job that leaves no work behind."""
        before = _cpu_seconds(self.server, self.postgres)
        job()
        return _cpu_seconds(self.server, self.postgres) - before

    def memory_of(self, job: Callable[[], object], service: Service) -> float:
        """The most megabytes that one of a service's processes held during the job."""
        for process in service.processes():
            with contextlib.suppress(OSError):
                Path(f"/proc/{process.pid}/clear_refs").write_text("5")  # Resets the recorded peak.
        peaks, done = [], threading.Event()

        def watch() -> None:
            """A process that has grown may be replaced, and takes its recorded peak along."""
            while not done.wait(LOOK_SECONDS):
                with contextlib.suppress(psutil.NoSuchProcess):  # The job may restart the service.
                    peaks.append(_peak_bytes(service))

        watcher = threading.Thread(target=watch)
        watcher.start()
        try:
            job()
        finally:
            done.set()
            watcher.join()
        return max([*peaks, _peak_bytes(service)]) / 1e6

    def queries_of(self, job: Callable[[], object]) -> int:
        """The statements that PostgreSQL logs during the job."""
        self._log_statements("all")
        before = len(self.postgres.output())
        job()
        logged = self.postgres.output()[before:]
        self._log_statements("none")
        return len(re.findall(r" LOG:  (?:statement|execute [^:]*): ", logged))

    def _log_statements(self, which: str) -> None:
        with psycopg.connect(self.postgres.url, autocommit=True) as database:
            database.execute(f"ALTER SYSTEM SET log_statement = '{which}'".encode())
            database.execute("SELECT pg_reload_conf()")
        time.sleep(1)  # For the signal to reach every connection.

    def _cpu_seconds(self) -> float:
        return _cpu_seconds(self.server, self.worker, self.postgres, self.redis)

    def _cpu_seconds_once_idle(self) -> float:
        before, now = -1.0, self._cpu_seconds()
        while now - before > IDLE_CPU_SECONDS:
            time.sleep(LOOK_SECONDS)
            before, now = now, self._cpu_seconds()
        return now


class ReleaseSite(MeteredSite):
    def seed(self, client: Client, runs: Iterable[Mapping[str, Any]]) -> None:
        """The release would take hours over the larger histories, so they are only marked as judged.

        It judges a new run from the earlier measurements, and needs none of the earlier verdicts.
        """
        self.worker.stop()
        upload_all(client, runs)
        with psycopg.connect(self.postgres.url, autocommit=True) as database:
            database.execute(
                "UPDATE results_run SET analysed_at = now(), verdict = 'no_change' WHERE analysed_at IS NULL"
            )
        self.worker.start()


@contextmanager
def metered_sites(with_release: bool) -> Iterator[list[MeteredSite]]:
    """This checkout's site, and then the release's."""
    with ExitStack() as stack:
        sites = [MeteredSite(stack, CHECKOUT, BENCHSITE)]
        if with_release:
            folder = install_release()
            sites.append(ReleaseSite(stack, folder, folder / ".venv/bin/benchsite"))
        yield sites


def upload_all(client: Client, runs: Iterable[Mapping[str, Any]]) -> None:
    """Runs of equal width, in few uploads."""
    remaining = iter(runs)
    for first in remaining:
        size = max(1, min(BATCH_RUNS, BATCH_RESULTS // len(first["results"])))
        upload(client, {"runs": [first, *islice(remaining, size - 1)]})


def _cpu_seconds(*services: Service) -> float:
    """Of their processes, with those that have ended."""
    total = 0.0
    for process in (process for service in services for process in service.processes()):
        with contextlib.suppress(psutil.NoSuchProcess, OSError):
            times = process.cpu_times()
            # Linux's id for the process's CPU clock, which counts nanoseconds where /proc counts 10 ms.
            clock = ~process.pid << 3 | 2
            total += time.clock_gettime(clock) + times.children_user + times.children_system
    return total


def _peak_bytes(service: Service) -> int:
    peaks = [0]
    for process in service.processes():
        with contextlib.suppress(OSError):
            status = Path(f"/proc/{process.pid}/status").read_text()
            peaks += [1024 * int(size) for size in re.findall(r"VmHWM:\s*(\d+) kB", status)]
    return max(peaks)
