import time
from importlib import import_module

import pytest
import requests
from django.apps import apps
from django.contrib.auth.models import User
from django.test import Client

from apps.projects.accounts.invitations import invite
from apps.projects.models import Role
from tests.people import person, who
from tests.provider import CLIENT_ID, CLIENT_SECRET, new_key, running_provider


@pytest.fixture
def provider(settings, db):
    with running_provider() as provider:
        settings.OIDC_ISSUER = provider.issuer
        settings.OIDC_RP_CLIENT_ID, settings.OIDC_RP_CLIENT_SECRET = CLIENT_ID, CLIENT_SECRET
        yield provider


def way_back(client, then="/"):
    """Where the provider sends a browser that has signed in there."""
    there = client.get("/sign-in/oidc/", {"next": then}).url
    return requests.get(there, allow_redirects=False, timeout=30).headers["Location"]


def signs_in_as():
    client = Client()
    assert client.get(way_back(client)).status_code == 302
    return who(client)


def test_a_newcomer_signs_in_and_accepts_an_invitation(provider, client, project):
    link = f"/invitations/{invite(project, Role.EDITOR, by=person('owner', project, Role.ADMIN))}/"
    assert "Sign in with single sign-on" in client.get(link).text
    assert client.get(way_back(client, link)).url == link
    assert client.get("/p/mysql/").status_code == 404
    assert "joined mysql" in client.post(link, follow=True).text
    assert who(client) == "ada"


def test_a_user_is_known_by_subject_whatever_their_name_becomes(provider):
    assert signs_in_as() == "ada"
    provider.claims = {"sub": "1", "preferred_username": "lovelace", "iat": int(time.time()) + 20}
    assert signs_in_as() == "ada"
    provider.claims = {"sub": "2"}
    assert signs_in_as() == "from-userinfo@example.com"


def test_the_same_subject_of_another_issuer_is_someone_else(provider, settings):
    assert signs_in_as() == "ada"
    settings.OIDC_ISSUER = provider.issuer = f"{provider.issuer}-next"
    assert signs_in_as().startswith("ada-")


def test_a_name_or_an_address_takes_over_no_account(provider):
    User.objects.create_superuser("admin", "admin@example.com")
    provider.claims |= {"preferred_username": "Admin", "email": "admin@example.com", "email_verified": True}
    assert not User.objects.get(username=signs_in_as()).is_superuser


@pytest.mark.parametrize(
    "claims", [{"aud": "another"}, {"iss": "https://id.example"}, {"exp": 1}, {"nonce": "old"}, {"sub": None}]
)
def test_a_token_that_is_not_for_this_sign_in_is_refused(provider, claims):
    provider.claims |= claims
    assert signs_in_as() == ""
    assert not User.objects.exists()


def test_a_token_with_another_signature_is_refused(provider):
    provider.signing_key = new_key()
    assert signs_in_as() == ""


def test_the_way_back_works_only_in_the_browser_that_set_out(provider, client):
    way_back(client)
    client.get(way_back(Client()))
    assert who(client) == ""


def test_a_disabled_user_stays_out(provider):
    signs_in_as()
    User.objects.update(is_active=False)
    assert signs_in_as() == ""


def test_a_provider_s_user_cannot_give_themselves_a_password(provider, client):
    client.get(way_back(client))
    client.post("/account/", {"new_password1": "quartz ferry onion", "new_password2": "quartz ferry onion"})
    assert not User.objects.get().has_usable_password()


def test_a_provider_that_is_down_gets_a_message_and_a_line_in_the_log(provider, client, caplog):
    provider.is_down = True
    assert "did not work" in client.get("/sign-in/oidc/", follow=True).text
    assert "503" in caplog.text
    provider.is_down = False
    assert signs_in_as() == "ada"


def test_without_a_provider_there_is_no_trace_of_one(client, db):
    assert "Sign in with" not in client.get("/sign-in/").text
    assert client.get("/sign-in/oidc/").status_code == 404


def test_a_session_of_the_first_release_stays_signed_in(db, client):
    client.force_login(person("ada"), "apps.projects.oidc.ProviderBackend")
    import_module("apps.projects.migrations.0003_reset_links_and_sent_forms").follow_backend(apps, None)
    assert who(client) == "ada"
