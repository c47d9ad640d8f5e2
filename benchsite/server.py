"""Serves the site with gunicorn."""

import errno
import logging
import os
import shutil
import socket
import struct
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any
from wsgiref.types import WSGIApplication

from django.conf import settings
from django.urls import get_resolver
from gunicorn.app.base import BaseApplication
from gunicorn.glogging import Logger

from apps.worker.loops import Crew, Loop
from benchsite.database import disconnect
from benchsite.memory import Renewal, prepare_to_fork

# A client that sends nothing for this long loses its connection, and frees its thread.
STALL_SECONDS = 60
# Requests under way get this long to finish at shutdown.
GRACE_SECONDS = 20
# The processes of a server that was killed hold its port until they notice.
RELEASE_SECONDS = 3
# The longest that gunicorn allows: tags and filters travel in the query string.
REQUEST_LINE_BYTES = 8190
# Scratch files in memory go on working when the disk is full.
MEMORY_DIR = "/dev/shm" if Path("/dev/shm").is_dir() else None


def listen(host: str, port: int) -> socket.socket:
    listener = _bind(host, port)
    for direction in (socket.SO_RCVTIMEO, socket.SO_SNDTIMEO):  # Accepted connections inherit both.
        listener.setsockopt(socket.SOL_SOCKET, direction, struct.pack("ll", STALL_SECONDS, 0))
    return listener


def _bind(host: str, port: int) -> socket.socket:
    deadline = time.monotonic() + RELEASE_SECONDS
    while True:
        try:
            return socket.create_server(
                (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
            )
        except OSError as error:
            if error.errno != errno.EADDRINUSE or time.monotonic() > deadline:
                raise
            time.sleep(0.1)


class SiteLogger(Logger):  # type: ignore[misc]
    """Sends gunicorn's warnings to the site's log."""

    def setup(self, cfg: object) -> None:
        self.error_log.propagate = True
        self.loglevel = logging.WARNING


class Server(BaseApplication):  # type: ignore[misc]
    """Forks the web processes, each with `loops` running beside its requests."""

    def __init__(self, listener: socket.socket, loops: list[Loop], when_ready: Callable[[], None]) -> None:
        renewal = Renewal()
        crew, requests = Crew(*loops, Loop("Renewal", renewal.check)), renewal.requests_under_way
        self.options: dict[str, Any] = {
            "bind": f"fd://{listener.detach()}",
            "worker_class": "gthread",
            "workers": settings.WEB_PROCESSES,
            "threads": settings.WEB_THREADS,
            "preload_app": True,
            "graceful_timeout": GRACE_SECONDS,
            "limit_request_line": REQUEST_LINE_BYTES,
            "worker_tmp_dir": MEMORY_DIR,
            "control_socket_disable": True,
            "logger_class": SiteLogger,
            "when_ready": lambda arbiter: when_ready(),
            "pre_fork": lambda arbiter, worker: disconnect(),
            "post_worker_init": lambda worker: crew.start(),
            "pre_request": lambda worker, request: requests.add(request),
            "post_request": lambda worker, request, environ, response: requests.discard(request),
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

    def load(self) -> WSGIApplication:
        from benchsite.wsgi import application

        # Imports every view before the fork, so that the processes share them and answer at once.
        get_resolver().check()
        prepare_to_fork()
        return application
