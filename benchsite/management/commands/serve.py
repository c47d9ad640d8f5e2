"""`benchsite serve`."""

import logging
import os
import socket
import sys
from typing import Any

from django.conf import settings
from django.core.management.base import CommandError, CommandParser

import benchsite.celery  # noqa: F401
from apps.projects.origin import remember_origin
from apps.worker.locks import site_lock
from apps.worker.outages import is_outage
from apps.worker.threads import server_loops
from benchsite.demo import load_demo
from benchsite.management.base import SiteCommand
from benchsite.server.connections import listen
from benchsite.server.processes import Server
from benchsite.welcome import welcome


class Command(SiteCommand):
    help = "Serve the site. Without REDIS_URL, also judge runs and send alerts."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--port", type=int, default=8000, help="0 takes a free one (default: 8000)")
        parser.add_argument("--host", default="127.0.0.1", help="0.0.0.0 for all (default: 127.0.0.1)")
        parser.add_argument("--demo", action="store_true", help="load public example projects")

    def handle(self, *args: Any, host: str, port: int, demo: bool, **options: Any) -> None:
        listener = _listen(host, port)
        origin = settings.SITE_URL or _origin(host, listener.getsockname()[1])
        with site_lock("start"):
            if demo:
                load_demo()
                # Judging it logs some fifty lines, which would push the sign-in link off the screen.
                # Unlike a level, a filter outlasts the server's own set-up of logging.
                logging.getLogger("apps.worker.analysis").addFilter(lambda line: line.levelno > logging.INFO)
            greeting = _greet(origin)
        Server(listener, server_loops(), when_ready=lambda: print(greeting, flush=True)).run()


def _greet(origin: str) -> str:
    try:
        remember_origin(origin)
        return welcome(origin, on_terminal=sys.stdout.isatty())
    except Exception as error:
        if not is_outage(error):
            raise
        # With a full disk, what is stored can still be read.
        return f"Benchsite is running at {origin}/, but can't store anything: {error}"


def _listen(host: str, port: int) -> socket.socket:
    try:
        return listen(host, port)
    except (OSError, OverflowError) as error:
        reason = os.strerror(error.errno) if type(error) is OSError and error.errno else error
        raise CommandError(
            f"Can't listen on {host}, port {port}: {reason}. Choose another with --port or --host."
        ) from error


def _origin(host: str, port: int) -> str:
    reachable = "localhost" if host in ("", "0.0.0.0", "::") else host
    return f"http://[{reachable}]:{port}" if ":" in reachable else f"http://{reachable}:{port}"
