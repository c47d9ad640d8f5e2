"""The web processes: gunicorn forks and watches them, and each runs uvicorn."""

import asyncio
import gc
import logging
import os
import resource
import shutil
import socket
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import uvicorn
from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.db import connection
from django.urls import get_resolver
from gunicorn.app.base import BaseApplication
from gunicorn.glogging import Logger
from gunicorn.workers.base import Worker

from apps.worker.loops import Crew, Loop
from benchsite.server.connections import HEAD_BYTES, Connection
from benchsite.server.gateway import Gateway

# Requests under way get this long to finish at shutdown.
GRACE_SECONDS = 20
# Python keeps much of the memory that a large request took, so a process is replaced after this many.
REQUESTS_A_PROCESS = 10_000
# A thread gives up Python's lock for each row that SQLite reads or writes, and waits this long to get it back
# from a busy one. At the default of 5 ms, an upload beside readers of heavy pages takes many seconds.
SWITCH_SECONDS = 0.0002
# Scratch files in memory go on working when the disk is full.
MEMORY_DIR = "/dev/shm" if Path("/dev/shm").is_dir() else None


class SiteLogger(Logger):  # type: ignore[misc]
    """Sends gunicorn's warnings to the site's log."""

    def setup(self, cfg: object) -> None:
        self.error_log.propagate = True
        self.loglevel = logging.WARNING


class WebProcess(Worker):  # type: ignore[misc]
    def run(self) -> None:
        sys.setswitchinterval(SWITCH_SECONDS)
        # Each connection is an open file, and the usual soft limit is only 1,024.
        with suppress(ValueError):
            _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
            resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
        listener = self.sockets[0].sock
        max_body_bytes = max(settings.UPLOAD_LIMITS.body_bytes, settings.DATA_UPLOAD_MAX_MEMORY_SIZE)
        config = uvicorn.Config(
            Gateway(self.wsgi, listener.getsockname()[0], settings.WEB_THREADS, max_body_bytes),
            http=Connection,
            ws="none",
            lifespan="off",
            log_config=None,
            access_log=False,
            proxy_headers=False,
            server_header=False,
            h11_max_incomplete_event_size=HEAD_BYTES,
            limit_max_requests=self.max_requests,
            timeout_graceful_shutdown=GRACE_SECONDS,
            callback_notify=self._heartbeat,
            timeout_notify=0,
        )
        self._server = uvicorn.Server(config)
        asyncio.run(self._server.serve([listener]))

    async def _heartbeat(self) -> None:
        """Each second: tell the parent that this process lives, and end with the parent."""
        self.notify()
        if not self.alive or os.getppid() != self.ppid:
            self._server.should_exit = True


class Server(BaseApplication):  # type: ignore[misc]
    """Forks the web processes, each with `loops` running beside its requests."""

    def __init__(self, listener: socket.socket, loops: list[Loop], when_ready: Callable[[], None]) -> None:
        crew = Crew(*loops)
        self.options: dict[str, Any] = {
            "bind": f"fd://{listener.detach()}",
            "worker_class": WebProcess,
            "workers": settings.WEB_PROCESSES,
            # While a lone process finished its requests, nobody would take new ones.
            "max_requests": REQUESTS_A_PROCESS if settings.WEB_PROCESSES > 1 else 0,
            "max_requests_jitter": REQUESTS_A_PROCESS // 5,
            "preload_app": True,
            "graceful_timeout": GRACE_SECONDS,
            "worker_tmp_dir": MEMORY_DIR,
            "control_socket_disable": True,
            "logger_class": SiteLogger,
            "when_ready": lambda arbiter: when_ready(),
            "pre_fork": lambda arbiter, worker: connection.close(),
            "post_worker_init": lambda worker: crew.start(),
            "worker_exit": lambda arbiter, worker: crew.stop(),
        }
        super().__init__()

    def run(self) -> None:
        # The processes add up their metrics through files. This must precede the import of the views.
        counts = os.environ["PROMETHEUS_MULTIPROC_DIR"] = tempfile.mkdtemp(
            prefix="benchsite-", dir=MEMORY_DIR
        )
        self.cfg.set("on_exit", lambda arbiter: shutil.rmtree(counts, ignore_errors=True))
        super().run()

    def load_config(self) -> None:
        for name, value in self.options.items():
            self.cfg.set(name, value)

    def load(self) -> object:
        application = get_wsgi_application()
        # Imports every view before the fork, so that the processes share them and answer at once.
        get_resolver().check()
        # What is loaded by now stays for good, and the garbage collector need never walk it.
        gc.freeze()
        return application
