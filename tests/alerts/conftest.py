import ssl

import pytest
import trustme
from django.utils import timezone

from apps.alerts.delivery import channel_setup, sending
from apps.alerts.delivery.channels.base import Message
from tests.receivers import Receiver


@pytest.fixture
def receiver(settings):
    settings.ALLOW_PRIVATE_TARGETS = True
    with Receiver() as server:
        yield server


@pytest.fixture
def tls(tmp_path, monkeypatch):
    """A server's context, with a certificate for 127.0.0.1 that this process trusts."""
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
    return context


@pytest.fixture
def message():
    """Makes a message to hand to a channel."""

    def make(**changes):
        fields = {
            "id": "msg_1",
            "type": "alert.opened",
            "timestamp": "2025-01-12T09:00:00Z",
            "project": "mysql",
            "title": "[mysql] Regression: oltp_read_only qps −20.0%",
            "lines": ["Changed: kernel 4.4.0-104 → 4.4.0-109."],
            "url": "https://bench.example/p/mysql/alerts/1/",
            "data": {"id": 1},
        }
        return Message(**fields | changes)

    return make


@pytest.fixture
def add_channel(project, receiver):
    """Adds a channel to the project, by default a webhook to the receiver."""

    def add(**given):
        return channel_setup.create(
            project, {"kind": "webhook", "url": receiver.url} | given, site_admin=True
        )

    return add


@pytest.fixture
def flush():
    """Sends whatever is due."""

    def flush():
        for channel_id in sending.due_channels():
            sending.deliver(channel_id)

    return flush


@pytest.fixture
def clock(monkeypatch):
    """`clock.go_to(moment)` stops the site's time there."""

    class Clock:
        def go_to(self, moment):
            monkeypatch.setattr(timezone, "now", lambda: moment)

    return Clock()
