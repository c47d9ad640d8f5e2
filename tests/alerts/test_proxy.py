import select
import socket

import pytest

from apps.alerts.delivery import outbound
from apps.alerts.delivery.failures import DeliveryError, RejectedError
from tests.receivers import Handler, Received, Receiver


class Tunnel(Handler):
    """Whatever it is asked for, it connects to the test's receiver."""

    def do_CONNECT(self):  # noqa: N802
        self.server.requests.append(Received(self.command, self.path, self.headers, b""))
        if self.server.answers:
            return self.reply(self.server.answers.pop(0))
        with socket.create_connection(self.server.leads_to) as far:
            self.reply(200)
            other = {far: self.connection, self.connection: far}
            while data := (ready := select.select(list(other), [], [])[0][0]).recv(4096):
                other[ready].sendall(data)
        return None


@pytest.fixture
def receiver(tls):
    with Receiver(tls) as receiver:
        yield receiver


@pytest.fixture
def proxy(settings, receiver):
    with Receiver() as proxy:
        proxy.RequestHandlerClass, proxy.leads_to = Tunnel, receiver.server_address
        settings.OUTBOUND_PROXY = proxy.origin.replace("//", "//me:p%40ss@")
        settings.ALLOW_PRIVATE_TARGETS = True
        yield proxy


def post(url):
    return outbound.request("POST", url, {}, b"{}")


def test_tls_passes_through_the_proxy_which_alone_gets_its_login(proxy, receiver):
    assert post(receiver.url).ok
    assert proxy.requests[0].path == f"127.0.0.1:{receiver.server_port}"
    assert proxy.requests[0].headers["Proxy-Authorization"] == "Basic bWU6cEBzcw=="
    assert "Proxy-Authorization" not in receiver.requests[0].headers


def test_the_proxy_is_given_only_an_address_that_passed_the_check(proxy, receiver, settings, monkeypatch):
    settings.ALLOW_PRIVATE_TARGETS, url = False, f"https://localhost:{receiver.server_port}/"
    with pytest.raises(RejectedError, match="private"):
        post(url)
    assert proxy.connections == 0
    monkeypatch.setattr(outbound, "is_public", lambda address: True)
    proxy.answers = [403] * 9
    with pytest.raises(DeliveryError, match="proxy refused the connection with HTTP 403"):
        post(url)
    assert {request.path.rpartition(":")[0] for request in proxy.requests} - {"[::1]"} == {"127.0.0.1"}


def test_a_listed_host_is_reached_directly(proxy, receiver, settings):
    settings.UNPROXIED_HOSTS = ["127.0.0.1"]
    assert post(receiver.url).ok
    assert proxy.connections == 0
