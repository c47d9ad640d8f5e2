"""Serves the site with gunicorn."""

import socket
import struct
from collections.abc import Callable
from pathlib import Path
from typing import Any
from wsgiref.types import WSGIApplication

from django.conf import settings
from django.urls import get_resolver
from gunicorn.app.base import BaseApplication

from apps.worker.loops import Crew
from benchsite.database import disconnect

# A client that sends nothing for this long loses its connection, and frees its thread.
STALL_SECONDS = 60
# Requests under way get this long to finish at shutdown.
GRACE_SECONDS = 20
# The longest that gunicorn allows: tags and filters travel in the query string.
REQUEST_LINE_BYTES = 8190
# Scratch files in memory go on working when the disk is full.
MEMORY_DIR = "/dev/shm" if Path("/dev/shm").is_dir() else None


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    listener = socket.create_server((host, port), family=family)
    for direction in (socket.SO_RCVTIMEO, socket.SO_SNDTIMEO):  # Accepted connections inherit both.
        listener.setsockopt(socket.SOL_SOCKET, direction, struct.pack("ll", STALL_SECONDS, 0))
    return listener


class Server(BaseApplication):  # type: ignore[misc]
    """Forks the web processes, each with `crew` working beside its requests."""

    def __init__(self, listener: socket.socket, crew: Crew, when_ready: Callable[[], None]) -> None:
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
            "loglevel": "warning",
            "when_ready": lambda arbiter: when_ready(),
            "pre_fork": lambda arbiter, worker: disconnect(),
            "post_worker_init": lambda worker: crew.start(),
            "worker_exit": lambda arbiter, worker: crew.stop(),
        }
        super().__init__()

    def load_config(self) -> None:
        for name, value in self.options.items():
            self.cfg.set(name, value)

    def load(self) -> WSGIApplication:
        from benchsite.wsgi import application

        # Imports every view before the fork, so that the processes share them and answer at once.
        get_resolver().check()
        return application
