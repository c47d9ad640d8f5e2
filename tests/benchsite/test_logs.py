import json
import logging
from io import StringIO

import pytest
from django.http import HttpResponse
from django.urls import path

from benchsite.logs import JsonLines, RequestContext


def broken(request, secret):
    raise ValueError(
        f"bs_{'a' * 40} at redis://:hunter2@cache/0, {request.path}, /sign-in/reset/MQ/let-me-in/"
    )


urlpatterns = [path("invitations/<secret>/", broken), path("fine/", lambda request: HttpResponse())]
pytestmark = [pytest.mark.urls(__name__), pytest.mark.django_db]


@pytest.fixture
def log():
    handler = logging.StreamHandler(StringIO())
    handler.setFormatter(JsonLines())
    handler.addFilter(RequestContext())
    logging.root.addHandler(handler)
    yield handler.stream
    logging.root.removeHandler(handler)


def test_a_fault_is_logged_with_its_request_and_without_secrets(client, log):
    client.raise_request_exception = False
    response = client.get("/invitations/open-sesame-0123456789/")
    fault, request = map(json.loads, log.getvalue().splitlines())
    assert fault["request_id"] == request["request_id"] == response["X-Request-ID"]
    assert "ValueError" in fault["traceback"]
    assert (request["route"], request["status"]) == ("invitations/<secret>", 500)
    for secret in ("open-sesame", "a" * 40, "hunter2", "let-me-in"):
        assert secret not in log.getvalue()


@pytest.mark.parametrize(("given", "kept"), [("proxy-17", True), ("two words", False), ("x" * 101, False)])
def test_a_plain_request_id_from_a_proxy_is_kept(client, given, kept):
    assert (client.get("/fine/", headers={"X-Request-ID": given})["X-Request-ID"] == given) is kept
