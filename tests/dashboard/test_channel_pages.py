import pytest
from django.contrib.auth.models import User

from apps.alerts.delivery import channel_setup, outbox
from apps.alerts.delivery.channels import KINDS
from apps.alerts.models import Channel

CHANNELS = "/p/mysql/settings/channels/"


@pytest.fixture
def admin(client, project, settings):
    settings.EMAIL_HOST, settings.GITHUB_API_URL = "mail.invalid", "https://github.invalid"
    client.force_login(User.objects.create_superuser("admin"))
    return client


FIELDS = {
    "webhook": {"url": "https://hooks.example/hush"},
    "slack": {"url": "https://hooks.example/hush"},
    "email": {"to": "a@example.com, b@example.com"},
    "github": {"repository": "acme/db", "token": "hush"},
    "apprise": {"url": "json://hooks.example/hush"},
}


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_is_added_and_saved_again_without_showing_its_secret(admin, kind):
    admin.post(f"{CHANNELS}new/{kind}/", FIELDS[kind] | {"min_severity": "minor"})
    channel = Channel.objects.get()
    address = channel.get_absolute_url()
    pages = [admin.get(url) for url in (CHANNELS, address, f"{address}edit/")]
    assert [(page.status_code, "hush" in page.text, "whsec_" in page.text) for page in pages] == [
        (200, False, False)
    ] * 3
    admin.post(f"{address}edit/", pages[-1].context["form"].initial | {"name": "ops"})
    assert Channel.objects.values_list("name", "config").get() == ("ops", channel.config)


def test_a_refused_form_names_the_fault_and_keeps_its_secret_out_of_caches(admin):
    page = admin.post(
        f"{CHANNELS}new/slack/", FIELDS["slack"] | {"min_severity": "minor", "tags": "hardware"}
    )
    assert "write name=value" in page.text
    assert "hush" in page.text
    assert "no-store" in page["Cache-Control"]


def test_a_reader_of_a_public_project_can_neither_see_nor_change_channels(client, project):
    project.public = True
    project.save()
    channel = channel_setup.create(project, {"kind": "slack", **FIELDS["slack"]}, site_admin=False)
    client.force_login(User.objects.create_user("reader"))
    actions = [
        "",
        "edit/",
        "switch/",
        "delete/",
        "test/",
        f"deliveries/{outbox.enqueue_test(channel).id}/retry/",
    ]
    addresses = [
        CHANNELS,
        f"{CHANNELS}new/slack/",
        *(channel.get_absolute_url() + action for action in actions),
    ]
    assert {client.post(address).status_code for address in addresses} == {403}
