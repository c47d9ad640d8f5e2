import threading

import pytest

from tests.receivers import Receiver
from tests.samples import nightly
from tests.stack.services import wait_for
from tests.stack.site import embedded_site

pytestmark = pytest.mark.stack


def test_a_message_in_flight_outlives_kill_9_and_keeps_its_id():
    killed = threading.Event()
    with embedded_site(BENCHSITE_ALLOW_PRIVATE_TARGETS="1") as site, Receiver() as receiver:
        client, receiver.answers = site.client("mysql"), [lambda _: killed.wait(60) and None]
        channel = client.call("POST", "channels/", {"kind": "webhook", "url": receiver.url}).json()
        client.call("POST", "runs/", {"runs": [nightly(n, 0.8 if n == 6 else 1) for n in range(7)]})
        wait_for(lambda: receiver.requests, "the message")
        site.server.kill()
        killed.set()
        site.server.start()
        log = f"channels/{channel['id']}/deliveries/?state=sent"
        (sent,) = wait_for(lambda: client.get(log)["results"], "its second attempt")
    assert [request.headers["webhook-id"] for request in receiver.requests] == [sent["message_id"]] * 2
