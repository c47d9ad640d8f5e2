import pytest
from playwright.sync_api import expect
from standardwebhooks import Webhook

from apps.alerts.delivery.sending import deliver
from apps.alerts.models import Channel
from tests.receivers import Receiver

CHANNELS = "/p/mysql/settings/channels/"


@pytest.fixture
def receiver(settings):
    settings.ALLOW_PRIVATE_TARGETS = True
    with Receiver() as server:
        yield server


def test_a_webhook_from_set_up_to_deletion(page, project, sign_in, check_page, receiver, press):
    sign_in()
    page.goto(CHANNELS)
    page.get_by_role("link", name="Add Webhook").click()
    page.get_by_label("URL").fill("ftp://nowhere")
    page.get_by_label("Only with these tags").fill("mitigations=pti=on")
    press("Add channel")
    expect(page.get_by_text("starts with https://")).to_be_visible()
    check_page()
    page.get_by_label("URL").fill(receiver.url)
    press("Add channel")
    secret = page.locator(".snippet pre").inner_text()
    channel = Channel.objects.get()
    assert channel.tags == {"mitigations": "pti=on"}

    receiver.answers = [410]
    press("Send a test")
    expect(page.get_by_text("Waiting")).to_be_visible()
    deliver(channel.id)
    expect(page.get_by_text("The receiver answered: HTTP 410 Gone.")).to_be_visible()
    check_page()
    press("Enable")
    press("Retry")
    expect(page.get_by_text("Waiting")).to_be_visible()
    deliver(channel.id)
    expect(page.get_by_text("Sent", exact=True)).to_be_visible()
    assert Webhook(secret).verify(receiver.requests[1].body, dict(receiver.requests[1].headers))

    page.get_by_role("link", name="Edit").click()
    page.get_by_label("Name", exact=True).fill("<b>Ops</b>")
    assert secret not in page.content()
    assert "path-is-secret" not in page.content()
    press("Save")
    expect(page.get_by_role("heading", name="<b>Ops</b>")).to_be_visible()
    assert Channel.objects.get().config == {"url": receiver.url, "secret": secret}

    page.goto(CHANNELS)
    check_page()
    page.get_by_role("link", name="<b>Ops</b>").click()
    press("Delete")
    expect(page.get_by_text("Nobody is told yet")).to_be_visible()
