"""PostgreSQL, Redis and other programs as processes on free ports. Benchmarks use them too."""

import contextlib
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Self, TypeVar

import psutil
import psycopg
import redis

T = TypeVar("T")

# Where scripts/test puts the programs that the system lacks.
OWN_PROGRAMS = Path(sys.prefix, "tools", "bin")
# Generous, since it is only ever used up by a failure.
PATIENCE_SECONDS = 90


def find_program(name: str) -> Path:
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    found = shutil.which(name, path=os.pathsep.join(map(str, [*os.get_exec_path(), *debian, OWN_PROGRAMS])))
    if not found:
        raise FileNotFoundError(f"{name} is not installed; scripts/test installs it")
    return Path(found)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def wait_for(condition: Callable[[], T | None], what: str, seconds: float = PATIENCE_SECONDS) -> T:
    """The first true value of `condition`. Failing to connect counts as false."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with contextlib.suppress(OSError, psycopg.OperationalError, redis.ConnectionError):
            if result := condition():
                return result
        time.sleep(0.05)
    raise TimeoutError(f"waited {seconds} s for {what}")


@contextlib.contextmanager
def scratch_directory() -> Iterator[Path]:
    """A temporary directory that PostgreSQL can enter when it runs as another user."""
    with tempfile.TemporaryDirectory(prefix="benchsite-", ignore_cleanup_errors=True) as name:
        Path(name).chmod(0o755)
        yield Path(name)


class Service:
    """A program that can be stopped, killed and started again. `with` starts it and ends it."""

    stop_signal = signal.SIGTERM

    def __init__(
        self, command: Sequence[object], log: Path, env: Mapping[str, str] | None = None, **options: Any
    ) -> None:
        self.command, self.log, self.env, self.options = list(map(str, command)), log, env, options

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def is_ready(self) -> bool:
        return True

    def start(self) -> None:
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                self.command, env=self.env, stdout=log, stderr=log, start_new_session=True, **self.options
            )
        try:
            wait_for(lambda: self.process.poll() is not None or self.is_ready(), self.log.stem)
            if self.process.poll() is not None:
                raise RuntimeError(f"{self.log.stem} stopped:\n{self.output()}")
        except BaseException:
            self.kill()
            raise

    def stop(self) -> int:
        """Ask it to shut down, and return its exit status."""
        self.process.send_signal(self.stop_signal)
        try:
            return self.process.wait(PATIENCE_SECONDS)
        finally:
            self.kill()

    def kill(self) -> None:
        self.send(signal.SIGKILL)
        self.process.wait()

    def send(self, number: signal.Signals) -> None:
        """Signal it and its children."""
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.process.pid, number)

    def processes(self) -> list[psutil.Process]:
        parent = psutil.Process(self.process.pid)
        return [parent, *parent.children(recursive=True)]

    def largest_process_bytes(self) -> int:
        sizes = []
        for process in self.processes():
            with contextlib.suppress(psutil.NoSuchProcess):
                sizes.append(process.memory_info().rss)
        return max(sizes)

    def output(self) -> str:
        return self.log.read_text(errors="replace")


class Postgres(Service):
    stop_signal = signal.SIGINT  # Does not wait for clients to leave.

    def __init__(self, directory: Path, *settings: str, data: Path | None = None) -> None:
        """`settings` are such as "fsync=off"."""
        programs = find_program("initdb").resolve().parent
        data, port = data or directory / "postgres", free_port()
        data.mkdir()
        options: dict[str, Any] = {"cwd": data}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            shutil.chown(data, "nobody")
            options["user"] = "nobody"
        flags = ["--username=bench", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync"]
        subprocess.run([programs / "initdb", *flags, data], check=True, stdout=subprocess.DEVNULL, **options)
        command = [programs / "postgres", "-D", data, "-h", "127.0.0.1", "-p", port, "-k", ""]
        super().__init__([*command, *(f"--{s}" for s in settings)], directory / "postgres.log", **options)
        self.url = f"postgres://bench@127.0.0.1:{port}/postgres"

    def is_ready(self) -> bool:
        with psycopg.connect(self.url):
            return True


class Redis(Service):
    def __init__(self, directory: Path) -> None:
        port = free_port()
        command = [find_program("redis-server"), "--bind", "127.0.0.1", "--port", port, "--save", ""]
        super().__init__(command, directory / "redis.log", cwd=directory)
        self.url = f"redis://127.0.0.1:{port}/0"

    def is_ready(self) -> bool:
        with redis.Redis.from_url(self.url) as client:
            return bool(client.ping())

    def flush(self) -> None:
        with redis.Redis.from_url(self.url) as client:
            client.flushall()
