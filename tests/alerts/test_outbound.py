import base64
import socket
import time
from email.utils import formatdate

import pytest

from apps.alerts.delivery import outbound
from apps.alerts.delivery.failures import DeliveryError, RejectedError
from tests.receivers import Receiver


def post(url, **options):
    return outbound.request("POST", url, {}, b"{}", **options)


def resolve_to(monkeypatch, receiver):
    """Every name leads to the receiver. Returns the names that were looked up."""
    asked = []

    def look_up(host, *_, **__):
        asked.append(host)
        return [(socket.AF_INET, socket.SOCK_STREAM, 0, "", receiver.server_address)]

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    return asked


def endless(start, piece, pause_s):
    def write(connection):
        connection.write(start)
        while True:
            connection.write(piece)
            time.sleep(pause_s)

    return write


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "2130706433", "0x7f.1", "[::ffff:127.0.0.1]"])
def test_loopback_is_refused_before_connecting_however_it_is_spelled(receiver, settings, host):
    settings.ALLOW_PRIVATE_TARGETS = False
    with pytest.raises(RejectedError, match="BENCHSITE_ALLOW_PRIVATE_TARGETS"):
        post(f"http://{host}:{receiver.server_port}/")
    assert receiver.connections == 0


def test_a_name_is_judged_by_its_address(receiver, settings, monkeypatch):
    settings.ALLOW_PRIVATE_TARGETS = False
    resolve_to(monkeypatch, receiver)
    with pytest.raises(RejectedError):
        post("http://hooks.example/")
    assert receiver.connections == 0


def test_a_name_is_resolved_once_so_it_cannot_change_after_the_check(receiver, monkeypatch):
    asked = resolve_to(monkeypatch, receiver)
    assert post("http://bücher.example/ä?x=1").ok
    (request,) = receiver.requests
    assert asked == [request.headers["Host"]] == ["xn--bcher-kva.example"]
    assert request.path == "/%C3%A4?x=1"


def test_a_proxy_in_the_environment_is_not_used(receiver, monkeypatch):
    with Receiver() as proxy:
        for name in ("http_proxy", "HTTP_PROXY", "ALL_PROXY"):
            monkeypatch.setenv(name, proxy.origin)
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        post(receiver.url)
    assert (proxy.connections, receiver.connections) == (0, 1)


def test_a_redirect_is_not_followed(receiver):
    receiver.answers = [(307, b"", {"Location": f"{receiver.origin}/elsewhere"})]
    assert "Redirects are not followed" in str(post(receiver.url).failure())
    assert len(receiver.requests) == 1


@pytest.mark.parametrize("secure", [False, True])
@pytest.mark.parametrize(
    ("start", "piece"),
    [
        (b"HTTP/1.1 200 OK\r\nX-Slow: ", b"a"),
        (b"HTTP/1.1 200 OK\r\n\r\n", b"a"),
        (b"", b"HTTP/1.1 100 Continue\r\n\r\n"),
    ],
)
def test_a_dripping_answer_is_cut_off(settings, monkeypatch, tls, secure, start, piece):
    settings.ALLOW_PRIVATE_TARGETS = True
    monkeypatch.setattr(outbound, "DEADLINE_S", 0.3)
    with Receiver(tls if secure else None) as receiver:
        receiver.answers = [endless(start, piece, 0.02)]
        with pytest.raises(DeliveryError, match="in time"):
            post(receiver.url, read_bytes=2**20)


def test_an_endless_body_is_read_only_up_to_the_limit(receiver):
    receiver.answers = [endless(b"HTTP/1.1 200 OK\r\n\r\n", b"a" * 4096, 0)]
    assert post(receiver.url, read_bytes=10_000).body == b"a" * 10_000


def test_tls_checks_the_certificate_and_its_name(settings, monkeypatch, tls):
    settings.ALLOW_PRIVATE_TARGETS = True
    with Receiver(tls) as receiver:
        assert post(receiver.url).ok
        resolve_to(monkeypatch, receiver)
        with pytest.raises(DeliveryError, match="certificate"):
            post("https://hooks.example/")
        monkeypatch.delenv("SSL_CERT_FILE")
        with pytest.raises(DeliveryError, match="certificate"):
            post(receiver.url)
    assert len(receiver.requests) == 1


def test_a_login_in_the_url_becomes_basic_authentication(receiver):
    post(receiver.url.replace("//", "//ci:p%40ss@"))
    assert receiver.requests[0].headers["Authorization"] == f"Basic {base64.b64encode(b'ci:p@ss').decode()}"


def test_an_answer_that_is_not_http_is_not_repeated(receiver):
    receiver.answers = [lambda connection: connection.write(b"path-is-secret\r\n") and None]
    with pytest.raises(DeliveryError, match=r"^The receiver's answer is not valid HTTP\.$"):
        post(receiver.url)


def test_retry_after_is_seconds_or_a_date_and_nonsense_is_ignored(receiver):
    given = ["120", formatdate(time.time() + 600, usegmt=True), "soon", "-5", "9" * 5000]
    receiver.answers = [(429, b"", {"Retry-After": value}) for value in given]
    assert [post(receiver.url).retry_after_s for _ in given] == [120, pytest.approx(600, abs=60), 0, 0, 0]
