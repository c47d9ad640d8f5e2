import pytest
from django.contrib.auth.models import User
from standardwebhooks import Webhook

from apps.alerts.delivery import channel_setup, sending
from apps.alerts.models import Channel, Delivery
from apps.projects.creation import ensure_project
from tests.receivers import Receiver

URL = "https://login:hush@hooks.example/hush?key=hush"
WEBHOOK = {"kind": "webhook", "url": URL}


@pytest.fixture(autouse=True)
def servers(settings):
    """Names that no test connects to."""
    settings.EMAIL_HOST, settings.GITHUB_API_URL = "mail.invalid", "https://github.invalid"


def create(api, body=WEBHOOK):
    response = api.call("POST", "channels/", body)
    assert response.status_code == 201, response.content
    return response.json()


@pytest.mark.parametrize(
    ("body", "target"),
    [
        (WEBHOOK, "https://hooks.example/…"),
        ({"kind": "slack", "url": URL}, "https://hooks.example/…"),
        ({"kind": "email", "to": "a@example.com"}, "a@example.com"),
        ({"kind": "email", "to": ["a@example.com", "b@example.com"]}, "a@example.com, b@example.com"),
        ({"kind": "github", "repository": "acme/db", "token": "hush"}, "acme/db"),
    ],
)
def test_no_later_answer_holds_a_secret(api, body, target):
    made = create(api, body)
    assert made["target"] == target
    route = f"channels/{made['id']}/"
    for method, address in [("GET", "channels/"), ("GET", route), ("PATCH", route), ("POST", f"{route}test/"), ("GET", f"{route}deliveries/")]:  # fmt: skip
        response = api.call(method, address, "{}")
        assert response.status_code in (200, 202)
        assert "hush" not in response.text
        assert "whsec_" not in response.text


def test_a_test_is_tried_once_logged_and_can_be_retried(api, settings):
    settings.ALLOW_PRIVATE_TARGETS = True
    with Receiver() as receiver:
        made, receiver.answers = create(api, WEBHOOK | {"url": receiver.url}), [500]
        route = f"channels/{made['id']}/"
        assert api.call("POST", f"{route}test/").json()["state"] == "pending"
        sending.deliver(made["id"])
        (failed,) = api.get(f"{route}deliveries/", {"state": "failed"})["results"]
        assert (failed["error"], failed["next_attempt_at"]) == ("HTTP 500 Internal Server Error.", None)
        retry = f"{route}deliveries/{failed['id']}/retry/"
        assert api.call("POST", retry).status_code == 202
        sending.deliver(made["id"])
    request = receiver.requests[1]
    assert Webhook(made["secret"]).verify(request.body, dict(request.headers))["type"] == "channel.test"
    assert request.headers["webhook-id"] == failed["message_id"]
    assert api.get(f"{route}deliveries/", {"state": "failed"})["results"] == []
    assert api.call("POST", retry).status_code == 400


def test_a_change_keeps_what_it_does_not_name(api):
    made = create(api, WEBHOOK | {"name": "ops", "tags": {"hardware": "box"}})
    route = f"channels/{made['id']}/"
    assert (
        api.call("PATCH", route, {"url": "https://new.example/", "min_severity": "major"}).status_code == 200
    )
    assert api.get(route) | {"secret": Channel.objects.get().config["secret"]} == made | {
        "target": "https://new.example/…",
        "min_severity": "major",
    }
    assert api.call("PATCH", route, {"kind": "slack"}).status_code == 400


def test_disabling_gives_up_waiting_messages_and_deleting_removes_them(api):
    route = f"channels/{create(api)['id']}/"
    api.call("POST", f"{route}test/")
    assert api.call("PATCH", route, {"enabled": False}).json()["enabled"] is False
    assert Delivery.objects.get().state == "failed"
    assert "disabled" in api.call("POST", f"{route}test/").json()["detail"]
    assert api.call("DELETE", route).status_code == 204
    assert (api.call("GET", route).status_code, Delivery.objects.count()) == (404, 0)


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ({}, "kind: give one of webhook"),
        ({"kind": ["webhook"]}, "kind: give one of"),
        ([], "object"),
        ({"kind": "webhook"}, "url: Field required"),
        (WEBHOOK | {"urls": "hush"}, "Did you mean url?"),
        *((WEBHOOK | {"url": url}, "url: give an address") for url in ("file:///hush", "hush", "http://", "http://a/hush\r\nX: y", "http://[hush", "http://a:99999/hush", "http://a/hush\0")),
        (WEBHOOK | {"url": "http://127.0.0.1/hush"}, "BENCHSITE_ALLOW_PRIVATE_TARGETS"),
        (WEBHOOK | {"secret": "hush"}, "secret: give whsec_"),
        (WEBHOOK | {"min_severity": "huge"}, "min_severity"),
        (WEBHOOK | {"tags": {"a": "\0"}}, "not plain text"),
        (WEBHOOK | {"name": None}, "name"),
        ({"kind": "email", "to": "nobody"}, "not an e-mail address"),
        ({"kind": "github", "repository": "acme/..", "token": "hush"}, "repository: give"),
        ({"kind": "github", "repository": "acme/db", "token": "hush\r\nX: y"}, "token: give"),
    ],
)  # fmt: skip
def test_bad_input_is_named_without_repeating_a_secret(api, body, words):
    response = api.call("POST", "channels/", body)
    assert response.status_code == 400
    assert words in response.json()["detail"]
    assert "hush" not in response.text
    assert not Channel.objects.exists()


def test_email_needs_a_mail_server(api, settings):
    settings.EMAIL_HOST = ""
    assert (
        "BENCHSITE_SMTP_URL" in api.call("POST", "channels/", {"kind": "email", "to": "a@example.com"}).text
    )


def test_the_number_of_channels_is_limited(api, monkeypatch):
    monkeypatch.setattr(channel_setup, "MAX_CHANNELS", 1)
    create(api)
    assert api.call("POST", "channels/", WEBHOOK).status_code == 400


def test_apprise_is_for_site_admins(api, client):
    body = {"kind": "apprise", "url": "json://hooks.example/hush"}
    assert api.call("POST", "channels/", body).status_code == 403
    client.force_login(User.objects.create_superuser("admin"))
    made = client.post(api.address("channels/"), body, "application/json").json()
    assert made["target"] == "json://…"
    assert api.call("PATCH", f"channels/{made['id']}/", {"url": "json://other.example/"}).status_code == 403
    assert api.call("PATCH", f"channels/{made['id']}/", {"enabled": False}).status_code == 200


def test_only_this_projects_admins_see_its_channels(api, api_for, project):
    project.public = True
    project.save()
    route = f"channels/{create(api)['id']}/"
    callers = [api_for(project, None), api_for(project, "upload"), api_for(ensure_project("other"))]
    for address in (route, f"{route}deliveries/"):
        assert [caller.call("GET", address).status_code for caller in callers] == [401, 403, 404]
