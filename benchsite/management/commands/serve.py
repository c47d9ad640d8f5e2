"""`benchsite serve`."""

import os
import socket
from typing import Any

from django.core.management.base import CommandError, CommandParser

from apps.worker.loops import Crew
from benchsite.management.base import SiteCommand
from benchsite.server import Server, listen


class Command(SiteCommand):
    help = "Serve the site. Without REDIS_URL, also judge runs and send alerts."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--port", type=int, default=8000, help="0 takes a free one (default: 8000)")
        parser.add_argument("--host", default="127.0.0.1", help="0.0.0.0 for all (default: 127.0.0.1)")
        parser.add_argument("--demo", action="store_true", help="load public example projects")

    def handle(self, *args: Any, host: str, port: int, demo: bool, **options: Any) -> None:
        listener = _listen(host, port)
        origin = _origin(host, listener.getsockname()[1])
        Server(listener, Crew(), when_ready=lambda: print(origin, flush=True)).run()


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
