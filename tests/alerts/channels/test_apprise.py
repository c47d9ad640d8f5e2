import logging
import subprocess
import sys

import pytest

from apps.alerts.delivery.channels.apprise import AppriseTarget
from apps.alerts.delivery.failures import DeliveryError
from apps.inputs.errors import InputError


@pytest.fixture
def target(receiver, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    return AppriseTarget(url=receiver.url.replace("http", "json"))


def test_the_message_reaches_the_service_and_mentions_nobody(receiver, target, message):
    target.send(message(lines=["kernel <!channel> @everyone"]))
    sent = receiver.requests[0].json
    assert sent["title"] == message().title
    assert sent["message"].splitlines() == ["kernel ‹!channel> @\u200beveryone", message().url]


def test_a_failure_keeps_the_url_out_of_the_log(receiver, target, message, caplog):
    receiver.answers = [(500, b"path-is-secret")]
    with caplog.at_level(logging.DEBUG), pytest.raises(DeliveryError) as raised:
        target.send(message())
    assert "secret" not in f"{caplog.text} {raised.value} {target!r} {target.summary()}"


@pytest.mark.parametrize("url", ["nosuchservice://token", "json://", "json://[/"])
def test_an_unknown_service_or_a_broken_url_is_refused(url):
    with pytest.raises(InputError, match="does not know"):
        AppriseTarget(url=url).check()


def test_the_library_is_not_loaded_until_it_is_needed():
    script = "import django, sys; django.setup(); import benchsite.urls, apps.alerts.delivery.sending; print('apprise' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "False"
