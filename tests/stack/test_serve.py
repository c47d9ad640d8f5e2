"""Starting and stopping."""

import json
import re
import signal
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.stack.load import Load, nightly
from tests.stack.services import free_port, wait_for
from tests.stack.site import BENCHSITE, embedded_site, new_site


@pytest.fixture(scope="module")
def site():
    with embedded_site() as site:
        yield site


def complaint(site, *arguments, **env):
    done = subprocess.run(
        [BENCHSITE, *arguments], env=site.env | env, capture_output=True, text=True, timeout=60
    )
    assert done.returncode == 1
    assert "Traceback" not in done.stderr
    return done.stderr


def begin_upload(client, framing):
    """A connection on which the server has asked for the body."""
    connection = socket.create_connection(("127.0.0.1", client.server.port), timeout=60)
    connection.sendall(
        f"POST /api/v1/projects/{client.project}/runs/ HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n"
        f"Authorization: Bearer {client.token}\r\n{framing}\r\nExpect: 100-continue\r\n\r\n".encode()
    )
    assert connection.recv(100) == b"HTTP/1.1 100 Continue\r\n\r\n"
    return connection


def test_the_curl_line_works_as_printed(site):
    line = re.search(r"curl .*", site.server.output())[0]
    answer = subprocess.run(line, shell=True, check=True, capture_output=True).stdout
    assert len(json.loads(answer)["runs"]) == 1


@pytest.mark.parametrize(
    ("framing", "start"), [("Content-Length: 100", b""), ("Transfer-Encoding: chunked", b"64\r\n")]
)
def test_an_upload_that_breaks_off_stores_nothing(site, framing, start):
    client = site.client("broken")
    with begin_upload(client, framing) as connection:
        connection.sendall(start + b"workload,concurrency,qps\nreads,1,1000\nreads,2,20")
        connection.shutdown(socket.SHUT_WR)
        assert connection.recv(100) == b""
    assert client.get("runs/")["results"] == []


def test_shutdown_lets_an_upload_finish(site):
    body = json.dumps(nightly(0)).encode()
    with begin_upload(site.client("shutdown"), f"Content-Length: {len(body)}") as connection:
        site.server.process.send_signal(signal.SIGTERM)
        with pytest.raises(subprocess.TimeoutExpired):
            site.server.process.wait(1)
        connection.sendall(body)
        assert connection.recv(100).startswith(b"HTTP/1.1 201")
    assert site.server.process.wait(60) == 0
    site.server.start()


def test_a_killed_embedded_server_loses_nothing(site):
    with Load(site, "killed") as load:
        site.server.kill()
        site.server.start()
    load.assert_nothing_lost_or_doubled()
    assert load.refusals == []


def test_what_keeps_it_from_starting_is_said_plainly(site):
    assert f"port {site.server.port}: Address already in use" in complaint(
        site, "serve", f"--port={site.server.port}"
    )
    assert "REDIS_URL" in complaint(site, "worker")
    assert "postgres://USER" in complaint(site, "serve", DATABASE_URL="localhost")
    nowhere = complaint(site, "serve", DATABASE_URL=f"postgres://me:hunter2@127.0.0.1:{free_port()}/db")
    assert "Connection refused" in nowhere
    assert "hunter2" not in nowhere


@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_processes_may_start_together_on_an_empty_database(database):
    with new_site() as site, ThreadPoolExecutor() as pool:
        if database == "postgresql":
            site.start_services()
        other = site.start_worker if database == "postgresql" else lambda: site.run("signin")
        for start in [pool.submit(site.start_server), pool.submit(other), pool.submit(site.run, "signin")]:
            start.result()
        client = site.client("first")
        assert client.call("POST", "runs/", nightly(0)).status == 201
        wait_for(lambda: client.get("runs/")["results"][0]["verdict"] == "no_baseline", "the verdict")
        assert [service.stop() for service in (*site.workers, site.server)] == [0] * (len(site.workers) + 1)
