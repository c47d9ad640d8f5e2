import re

import pytest
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.test import Client
from django.utils import timezone

from apps.projects.accounts.invitations import accept
from apps.projects.models import Invitation, Role
from tests.people import PASSWORD, browser_of, person, who

MEMBERS = "/p/mysql/settings/members/"


@pytest.fixture
def owner(project):
    return browser_of(person("owner", project, Role.ADMIN))


def link_from(client, role="editor"):
    return re.search(r"/invitations/[\w-]{43}/", client.post(MEMBERS, {"role": role}).text)[0]


def sign_up(client, link, name="Ada"):
    return client.post(link, {"username": name, "password1": PASSWORD, "password2": PASSWORD})


def roles(project):
    return dict(project.members.values_list("user__username", "role"))


def change(client, project, name, **fields):
    member = project.members.get(user__username=name)
    return client.post(f"{MEMBERS}{member.id}/", fields, follow=True)


def test_an_invitation_makes_one_account(owner, client, project):
    link = link_from(owner)
    assert link.split("/")[2] not in owner.get(MEMBERS).text + str(Invitation.objects.values().get())
    assert "invites you as editor" in client.get(link).text
    assert sign_up(client, link).url == "/p/mysql/"
    assert who(client) == "ada"
    assert sign_up(Client(), link, "eve").status_code == 404
    assert roles(project) == {"owner": "admin", "ada": "editor"}


def test_a_taken_name_leaves_the_invitation_open(owner, client):
    link = link_from(owner)
    assert "already exists" in sign_up(client, link, "OWNER").text
    assert sign_up(client, link).status_code == 302


def test_a_user_joins_or_rises_but_never_falls(owner, project):
    ada = browser_of(person("ada"))
    for offered, held in [("viewer", "viewer"), ("admin", "admin"), ("editor", "admin")]:
        ada.post(link_from(owner, offered))
        assert roles(project)["ada"] == held
    assert Invitation.objects.get().role == "editor"


def test_of_two_who_accept_at_once_one_gets_in(owner, project):
    link_from(owner)
    first, second = Invitation.objects.get(), Invitation.objects.get()
    accept(first, person("ada"))
    with pytest.raises(ValidationError):
        accept(second, person("eve"))
    assert "eve" not in roles(project)


@pytest.mark.parametrize("end", ["expired", "revoked", "maker demoted", "maker disabled"])
def test_an_invitation_ends(owner, client, project, end):
    link = link_from(owner)
    if end == "expired":
        Invitation.objects.update(expires_at=timezone.now())
    elif end == "revoked":
        owner.post(f"/p/mysql/settings/invitations/{Invitation.objects.get().id}/revoke/")
    elif end == "maker demoted":
        project.members.update(role=Role.EDITOR)
    else:
        User.objects.update(is_active=False)
    assert sign_up(client, link).status_code == 404
    assert User.objects.count() == 1


def test_a_link_has_the_site_s_public_address(owner, settings):
    settings.SITE_URL = "https://bench.example"
    assert "https://bench.example/invitations/" in owner.post(MEMBERS, {"role": "viewer"}).text


def test_a_removed_member_is_out_at_once(owner, project):
    ada = browser_of(person("ada", project, Role.VIEWER))
    assert ada.get("/p/mysql/").status_code == 200
    change(owner, project, "ada", remove="")
    assert ada.get("/p/mysql/").status_code == 404


@pytest.mark.parametrize("fields", [{"remove": ""}, {"role": "viewer"}])
def test_the_only_admin_stays_until_there_is_another(owner, project, fields):
    person("ada", project, Role.EDITOR)
    assert "only admin" in change(owner, project, "owner", **fields).text
    change(owner, project, "ada", role="admin")
    assert change(owner, project, "owner", **fields).status_code == 200
    assert roles(project).get("owner") == fields.get("role")


def test_a_site_admin_may_remove_the_only_admin(owner, admin, project):
    change(admin, project, "owner", remove="")
    assert roles(project) == {}


def test_an_unknown_role_is_refused(owner, project):
    assert "must be one of" in change(owner, project, "owner", role="root").text
    assert "valid choice" in owner.post(MEMBERS, {"role": "root"}).text


def test_saving_a_stale_row_unchanged_gives_no_role_back(owner, project):
    person("ada", project, Role.EDITOR)
    assert 'name="shown" value="editor"' in owner.get(MEMBERS).text
    for role in ("viewer", "editor"):
        change(owner, project, "ada", role=role, shown="editor")
    assert roles(project)["ada"] == "viewer"
