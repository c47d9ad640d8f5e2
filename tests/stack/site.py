"""The product as processes, spoken to over HTTP. Benchmarks use it too."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPMessage
from pathlib import Path
from typing import Any

from tests.stack.services import (
    PATIENCE_SECONDS,
    Postgres,
    Redis,
    Service,
    free_port,
    scratch_directory,
    wait_for,
)

BENCHSITE = Path(sys.executable).with_name("benchsite")


def clean_environment() -> dict[str, str]:
    """This process's environment, without anything that configures a site."""
    ours = ("BENCHSITE_", "DATABASE_URL", "REDIS_URL", "DJANGO_", "PROMETHEUS_")
    return {name: value for name, value in os.environ.items() if not name.startswith(ours)}


@dataclass(frozen=True)
class Reply:
    status: int
    headers: HTTPMessage
    body: bytes

    def json(self) -> Any:
        return json.loads(self.body)


class Server(Service):
    """`benchsite serve`."""

    def __init__(self, command: Sequence[object], log: Path, env: Mapping[str, str], **options: Any) -> None:
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        super().__init__([*command, "--port", self.port], log, env, **options)

    def is_ready(self) -> bool:
        return self.request("GET", "/healthz").status == 200

    def request(
        self, method: str, path: str, body: Any = None, headers: Mapping[str, str] | None = None
    ) -> Reply:
        """A dict as `body` is sent as JSON."""
        if isinstance(body, dict):
            body, headers = json.dumps(body), {"Content-Type": "application/json", **(headers or {})}
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE_SECONDS)) as connection:
            connection.request(method, path, body, dict(headers or {}))
            response = connection.getresponse()
            return Reply(response.status, response.headers, response.read())


class Worker(Service):
    """`benchsite worker`."""

    def start(self) -> None:
        self._starts = self._times_ready() if self.log.exists() else 0
        super().start()

    def is_ready(self) -> bool:
        return self._times_ready() > self._starts

    def _times_ready(self) -> int:
        return self.output().count(" ready.")


@dataclass(frozen=True)
class Client:
    """Calls the API of one project with an admin token."""

    server: Server
    project: str
    token: str

    def call(self, method: str, route: str, body: Any = None, **headers: str) -> Reply:
        path = f"/api/v1/projects/{self.project}/{route}"
        return self.server.request(method, path, body, {"Authorization": f"Bearer {self.token}", **headers})

    def get(self, route: str) -> Any:
        reply = self.call("GET", route)
        assert reply.status == 200, reply.body
        return reply.json()


class Site:
    """One installation. What it starts ends with `stack`."""

    postgres: Postgres
    redis: Redis
    server: Server

    def __init__(self, stack: ExitStack, env: Mapping[str, str]) -> None:
        self._stack = stack
        self.directory = stack.enter_context(scratch_directory())
        self.env = {**clean_environment(), "BENCHSITE_DATA_DIR": str(self.directory / "data"), **env}
        self.workers: list[Worker] = []

    def start_services(self, *postgres_settings: str, postgres_data: Path | None = None) -> None:
        postgres = Postgres(self.directory, *postgres_settings, data=postgres_data)
        self.postgres = self._stack.enter_context(postgres)
        self.redis = self._stack.enter_context(Redis(self.directory))
        self.env.update(DATABASE_URL=self.postgres.url, REDIS_URL=self.redis.url)

    def start_server(self, command: Sequence[object] = (BENCHSITE, "serve"), **options: Any) -> Server:
        server = Server(command, self.directory / "server.log", self.env, **options)
        self.server = self._stack.enter_context(server)
        return server

    def start_worker(self, command: Sequence[object] = (BENCHSITE, "worker")) -> Worker:
        worker = Worker(command, self.directory / f"worker-{len(self.workers)}.log", self.env)
        self.workers.append(self._stack.enter_context(worker))
        return worker

    def run(self, *arguments: object) -> str:
        """What `benchsite ARGUMENTS` prints."""
        command = [str(part) for part in (BENCHSITE, *arguments)]
        return subprocess.run(command, env=self.env, check=True, stdout=subprocess.PIPE, text=True).stdout

    def client(self, project: str) -> Client:
        return Client(self.server, project, self.run("token", "create", project, "--scope", "admin").strip())

    def settle(self, seconds: float = PATIENCE_SECONDS) -> None:
        """Wait until every run is judged."""
        wait_for(
            lambda: self.server.request("GET", "/healthz").json().get("pending") == 0, "verdicts", seconds
        )


@contextmanager
def new_site(**env: str) -> Iterator[Site]:
    """A site of which nothing runs yet."""
    with ExitStack() as stack:
        yield Site(stack, env)


@contextmanager
def embedded_site(**env: str) -> Iterator[Site]:
    with new_site(**env) as site:
        site.start_server()
        yield site


@contextmanager
def production_site(workers: int = 1, **env: str) -> Iterator[Site]:
    with new_site(**env) as site:
        site.start_services()
        site.start_server()
        for _ in range(workers):
            site.start_worker()
        yield site
