import pytest
from pydantic import ValidationError
from standardwebhooks import Webhook, WebhookVerificationError

from apps.alerts.delivery.channels.webhook import WebhookTarget
from apps.alerts.delivery.failures import DeliveryError, GoneError


def test_the_standard_webhooks_library_verifies_it(receiver, message):
    target = WebhookTarget(url=receiver.url)
    target.send(message(data={"title": "−20% on ядро"}))
    (request,) = receiver.requests
    assert Webhook(target.secret).verify(request.body, dict(request.headers)) == {
        "type": "alert.opened",
        "timestamp": "2025-01-12T09:00:00Z",
        "data": {"title": "−20% on ядро"},
    }
    with pytest.raises(WebhookVerificationError):
        Webhook(WebhookTarget(url=receiver.url).secret).verify(request.body, dict(request.headers))


@pytest.mark.parametrize(
    ("status", "error"), [(301, DeliveryError), (404, DeliveryError), (500, DeliveryError), (410, GoneError)]
)
def test_every_failure_but_gone_may_be_retried(receiver, message, status, error):
    receiver.answers = [(status, b"no handler for /hook/path-is-secret")]
    with pytest.raises(DeliveryError, match=f"HTTP {status}") as raised:
        WebhookTarget(url=receiver.url).send(message())
    assert raised.type is error
    assert "secret" not in str(raised.value)


def test_a_success_does_not_wait_for_its_body(receiver, message):
    receiver.answers = [(200, b"", {"Content-Length": 10**9})]
    WebhookTarget(url=receiver.url).send(message())
    assert len(receiver.requests) == 1


@pytest.mark.parametrize("secret", ["hunter2", "whsec_c2hvcnQ=", "whsec_" + "A" * 33, "whsec_" + "A" * 400])
def test_a_weak_or_malformed_secret_is_refused(secret):
    with pytest.raises(ValidationError, match="24 to 64 random bytes"):
        WebhookTarget(url="https://hooks.example/", secret=secret)
