"""`benchsite worker`."""

import gc
import logging
import os
import socket
from typing import Any

from celery import platforms, signals
from django.conf import settings
from django.core.management.base import CommandError, CommandParser
from django.db import connection
from kombu.exceptions import OperationalError

from apps.worker.threads import worker_crew
from benchsite.celery import app
from benchsite.management.base import SiteCommand

# How long a health check waits for a worker's answer.
PING_SECONDS = 5
# Python keeps much of the memory that a very wide run took, so a process that has reached this is replaced.
MAX_PROCESS_KIB = 400 * 1024


class Command(SiteCommand):
    help = "Judge runs and send alerts, for a site with REDIS_URL. Any number may run."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--concurrency",
            type=int,
            default=settings.WORKER_PROCESSES,
            metavar="N",
            help="how many tracks it judges at once (default: %(default)s)",
        )
        parser.add_argument(
            "--ping", action="store_true", help="only check that a worker on this host answers"
        )

    def handle(self, *args: Any, concurrency: int, ping: bool, **options: Any) -> None:
        if not settings.REDIS_URL:
            raise CommandError(
                "A worker needs REDIS_URL. Without it, `benchsite serve` does the work itself."
            )
        if concurrency < 1:
            raise CommandError("--concurrency must be at least 1.")
        if ping:
            _ping()
        else:
            _work(concurrency)


def _work(concurrency: int) -> None:
    crew = worker_crew()
    signals.worker_process_init.connect(lambda **_: crew.start(), weak=False)
    signals.worker_process_shutdown.connect(lambda **_: crew.stop(), weak=False)
    # Any receiver keeps Celery from replacing the logging that the settings set up.
    signals.setup_logging.connect(lambda **_: logging.captureWarnings(True), weak=False)
    # Like the pool's processes, beat must not outlive a worker that is killed.
    set_pdeathsig = platforms.set_pdeathsig  # type: ignore[attr-defined]
    signals.beat_embedded_init.connect(lambda **_: set_pdeathsig("SIGKILL"), weak=False)
    # A connection must not be shared with the forked processes.
    connection.close()
    # What is loaded by now stays for good, and the garbage collector need never walk it.
    gc.freeze()
    app.worker_main(
        [
            *("--quiet", "worker", "--beat", f"--concurrency={concurrency}"),
            f"--max-memory-per-child={MAX_PROCESS_KIB}",
            f"--hostname={os.getpid()}@{socket.gethostname()}",
            *("--without-gossip", "--without-mingle", "--without-heartbeat"),
        ]
    )


def _ping() -> None:
    here = f"*@{socket.gethostname()}"
    try:
        inspector = app.control.inspect(pattern=here, matcher="glob", limit=1, timeout=PING_SECONDS)  # type: ignore[arg-type]
        answers = inspector.ping()
    except OperationalError as error:
        raise CommandError(f"Redis can't be reached: {error}") from error
    if not answers:
        raise CommandError("No worker on this host answers.")
