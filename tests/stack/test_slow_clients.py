"""Clients that are slow, greedy or many, against a server with views made for the purpose."""

import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from http.client import HTTPResponse, IncompleteRead
from pathlib import Path

import pytest

from tests.stack.load import nightly
from tests.stack.services import wait_for
from tests.stack.site import new_site

ROOT = Path(__file__).parents[2]
IMPATIENT = [sys.executable, "-m", "tests.stack.impatient", "serve"]
LIMIT_BYTES = 4 * 2**20


@pytest.fixture(scope="module")
def site():
    with new_site(BENCHSITE_MAX_BODY_BYTES=str(LIMIT_BYTES)) as site:
        site.start_server(IMPATIENT, cwd=ROOT)
        yield site


@pytest.fixture(scope="module")
def client(site):
    return site.client("slow")


@pytest.fixture
def connect(site):
    with ExitStack() as stack:

        def connect(start):
            connection = stack.enter_context(socket.create_connection(("127.0.0.1", site.server.port), 30))
            connection.sendall(start.encode())
            return connection

        yield connect


def head(line, *headers):
    return "\r\n".join([f"{line} HTTP/1.1", "Host: localhost", *headers, "", ""])


def answer(connection):
    response = HTTPResponse(connection)
    response.begin()
    return response


def test_clients_that_stall_hold_no_thread_and_are_dropped(site, client, connect):
    silent = [connect(""), *(connect("GET / HTTP/1.1\r\nX-Slow: ") for _ in range(20))]
    stalled = [
        connect(head("POST /api/v1/projects/slow/runs/", "Content-Length: 9") + "{") for _ in range(20)
    ]
    assert client.call("POST", "runs/", nightly(0)).status == 201
    assert {connection.recv(1) for connection in silent} == {b""}
    assert {answer(connection).status for connection in stalled} == {408}


def test_a_download_that_nobody_reads_holds_neither_a_thread_nor_memory(site, connect):
    before = site.server.largest_process_bytes()
    unread = [connect(head("GET /p/rows/?megabytes=10")) for _ in range(12)]
    wait_for(lambda: site.server.output().count("rows ended at 10 ") == 12, "the threads to finish")
    assert site.server.largest_process_bytes() - before < 40_000_000
    assert answer(unread[0]).read() == b"".join(b"%09999d\n" % row for row in range(1000))


def test_a_download_ends_when_its_client_leaves(site, connect):
    connection = connect(head("GET /p/rows/?megabytes=1000000"))
    assert connection.recv(12) == b"HTTP/1.1 200"
    connection.close()
    wait_for(lambda: "rows ended at 1000000 " in site.server.output(), "the iterator to be closed")


def test_a_download_that_fails_does_not_look_whole(connect):
    with pytest.raises(IncompleteRead):
        answer(connect(head("GET /p/rows/?megabytes=1&fail"))).read()


def test_a_body_past_the_limit_is_refused_before_it_ends(client, connect):
    stated = connect(head("POST /api/v1/projects/slow/runs/", f"Content-Length: {10**12}"))
    endless = connect(head("PUT /api/v1/projects/slow/", "Transfer-Encoding: chunked") + "ffffffff\r\n")
    endless.sendall(bytes(LIMIT_BYTES + 1))
    assert [answer(connection).status for connection in (stated, endless)] == [413, 413]
    reply = client.call("POST", "runs/", bytes(4 * LIMIT_BYTES), Connection="close")
    assert "4 MiB" in reply.json()["detail"]


def test_strangers_past_the_capacity_get_a_503_and_keep_nobody_else_out(site, client):
    release = site.directory / "data/release"
    with ThreadPoolExecutor(16) as pool:
        reads = [pool.submit(site.server.request, "GET", "/p/heavy/") for _ in range(16)]
        try:
            wait_for(lambda: sum(read.done() for read in reads) == 14, "the refusals")
            assert client.call("POST", "runs/", nightly(1)).status == 201
            assert client.get("runs/")["results"]
            assert [site.server.request("GET", path).status for path in ("/healthz", "/sign-in/")] == [
                200
            ] * 2
        finally:
            release.touch()
    replies = sorted((read.result().status, read.result().headers["Retry-After"]) for read in reads)
    assert replies == [(200, None)] * 2 + [(503, "5")] * 14


def test_reports_take_one_thread_and_leave_the_other_to_strangers(site):
    release = site.directory / "data/release"
    release.unlink(missing_ok=True)
    with ThreadPoolExecutor(3) as pool:
        reads = [pool.submit(site.server.request, "GET", "/p/studies/a/report/") for _ in range(3)]
        try:
            wait_for(lambda: sum(read.done() for read in reads) == 2, "the refusals")
            assert site.server.request("GET", "/p/rows/?megabytes=0").status == 200
        finally:
            release.touch()
    assert sorted(read.result().status for read in reads) == [200, 503, 503]
    assert site.server.request("GET", "/p/studies/a/report/").status == 200
    release.unlink()


def test_an_address_may_hold_letters_that_curl_does_not_escape(client, connect):
    body = "workload,concurrency,qps\nreads,1,5\n"
    start = head(
        "POST /api/v1/projects/slow/runs/?hardware=größe",
        f"Authorization: Bearer {client.token}",
        f"Content-Length: {len(body)}",
    )
    assert answer(connect(start + body)).status == 201
    assert client.get("runs/?tag.hardware=gr%C3%B6%C3%9Fe")["results"]


def test_processes_are_replaced_with_no_request_lost():
    with new_site(BENCHSITE_WEB_PROCESSES="2") as site, ThreadPoolExecutor(4) as pool:
        server = site.start_server(IMPATIENT, cwd=ROOT)
        first = set(server.processes())

        def replaced_under_load():
            replies = [pool.submit(server.request, "GET", "/healthz") for _ in range(20)]
            assert [reply.exception() or reply.result().status for reply in replies] == [200] * 20
            return len(first & set(server.processes())) == 1

        wait_for(replaced_under_load, "both processes to be replaced")
