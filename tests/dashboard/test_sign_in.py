import re
from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session
from django.test import Client
from django.utils import timezone

from apps.projects.accounts.expiry import expire_sign_ins
from apps.projects.accounts.signin import one_time_link
from apps.projects.models import RateWindow, Role, SignInLink
from tests.people import PASSWORD, browser_of, person, who

NEW = {"new_password1": "quartz ferry onion", "new_password2": "quartz ferry onion"}


@pytest.fixture
def ada(db):
    return person("ada")


@pytest.fixture
def wait(monkeypatch):
    def wait(**time):
        later = timezone.now() + timedelta(**time)
        monkeypatch.setattr(timezone, "now", lambda: later)

    return wait


def attempt(name="ada", password=PASSWORD, **meta):
    return Client().post("/sign-in/", {"username": name, "password": password}, **meta).status_code


def test_the_one_time_link_signs_in_once(client, db):
    link = one_time_link("")
    assert link.split("/")[-2] not in str(SignInLink.objects.values().get())
    assert client.head(link).status_code == 405
    assert "set a password" in client.get(link, follow=True).text
    assert who(client) == "admin"
    assert Client().get(link).status_code == 404


def test_a_link_ends_with_time_or_with_the_next(client, db, wait):
    first, second = one_time_link(""), one_time_link("")
    assert client.get(first).status_code == 404
    wait(hours=25)
    assert client.get(second).status_code == 404


def test_the_link_is_not_for_someone_who_took_the_name_admin(client, db):
    person("admin")
    client.get(one_time_link(""))
    assert who(client).startswith("admin-")


def test_the_link_lets_the_admin_replace_a_forgotten_password_once(client, db):
    User.objects.create_superuser("admin", password="forgotten")
    client.get(one_time_link(""))
    assert client.post("/account/", NEW).status_code == 302
    assert attempt("admin", NEW["new_password1"]) == 302
    assert "old_password" in client.get("/account/").text


@pytest.mark.parametrize(
    ("wanted", "reached"), [("/p/mysql/?q=1", "/p/mysql/?q=1"), ("//evil.example/", "/")]
)
def test_signing_in_leads_on_within_the_site(client, ada, wanted, reached):
    assert client.post("/sign-in/", {"username": "Ada", "password": PASSWORD, "next": wanted}).url == reached
    assert client.get("/sign-out/").status_code == 405
    assert who(client) == "ada"
    client.post("/sign-out/")
    assert who(client) == ""


@pytest.mark.parametrize(
    "name", ["", "a\0b", "x" * 10_000, "nobody"], ids=["empty", "nul", "long", "unknown"]
)
def test_a_bad_name_gets_the_form_again(ada, name):
    assert attempt(name) == 200


def test_five_wrong_passwords_lock_one_address_out_for_a_while(ada, wait):
    assert [attempt(name, "wrong") for name in ("ada", "ADA", "ａda", " ada", "Ada")] == [200] * 5
    assert attempt() == 429
    assert attempt(REMOTE_ADDR="192.0.2.1") == 302
    wait(minutes=15)
    assert attempt() == 302


def test_right_passwords_do_not_count(ada):
    assert {attempt() for _ in range(7)} == {302}


def test_guesses_are_limited_across_names_and_across_addresses(ada):
    for number in range(50):
        attempt(f"user{number}", "wrong", REMOTE_ADDR=f"2001:db8::{number}")
    assert attempt(REMOTE_ADDR="2001:db8::ffff") == 429
    assert {attempt("ada", "wrong", REMOTE_ADDR=f"192.0.2.{number}") for number in range(50)} == {200}
    assert attempt() == 429


@pytest.mark.parametrize(("behind_proxy", "for_another"), [(True, 302), (False, 429)])
def test_only_a_proxy_is_believed_about_the_address(ada, settings, behind_proxy, for_another):
    settings.BEHIND_PROXY = behind_proxy
    statuses = [attempt("ada", "wrong", HTTP_X_FORWARDED_FOR=f"10.0.0.{n}, 192.0.2.1") for n in range(6)]
    assert statuses == [200] * 5 + [429]
    assert attempt(HTTP_X_FORWARDED_FOR="192.0.2.2") == for_another


def test_changing_a_password_needs_the_old_one_and_ends_other_sessions(ada):
    here, elsewhere = browser_of(ada), browser_of(ada)
    assert "entered incorrectly" in here.post("/account/", NEW | {"old_password": "wrong"}).text
    weak = {"old_password": PASSWORD, "new_password1": "short", "new_password2": "short"}
    assert "too short" in here.post("/account/", weak).text
    here.post("/account/", NEW | {"old_password": PASSWORD})
    assert (who(here), who(elsewhere)) == ("ada", "")


def test_a_session_is_no_way_round_the_limit_on_guesses(ada):
    client = browser_of(ada)
    answers = [client.post("/account/", NEW | {"old_password": "wrong"}).text for _ in range(6)]
    assert ["Too many" in answer for answer in answers] == [False] * 5 + [True]


def test_a_site_admin_gets_a_locked_out_user_back_in(admin, client, ada):
    (link,) = re.findall(
        r"http://testserver(/sign-in/reset/[^<]+)", admin.post(f"/people/{ada.id}/reset/").text
    )
    Client().get(link, follow=True)  # A chat program's preview.
    client.post(client.get(link).url, NEW)
    assert who(client) == "ada"
    assert "no longer works" in Client().get(link, follow=True).text


def test_a_disabled_user_is_out_at_once(admin, project):
    user = person("ada", project, Role.ADMIN)
    client = browser_of(user)
    admin.post(f"/people/{user.id}/standing/", {"standing": "disabled"})
    assert (who(client), attempt()) == ("", 200)
    admin.post(f"/people/{user.id}/standing/", {"standing": "site-admin"})
    assert browser_of(user).get("/people/").status_code == 200


def test_a_site_admin_cannot_lock_themselves_out(admin):
    page = admin.post(f"/people/{User.objects.get().id}/standing/", {"standing": "user"}, follow=True)
    assert "Ask another site admin" in page.text
    assert User.objects.get().is_superuser


def test_what_has_expired_is_cleared(ada, wait):
    def counts():
        expire_sign_ins()
        return [model.objects.count() for model in (Session, SignInLink, RateWindow)]

    attempt()
    one_time_link("")
    assert counts() == [1, 1, 3]
    wait(days=15)
    assert counts() == [0, 0, 0]


def reset_link_for(user, admin):
    return admin.post(f"/people/{user.id}/reset/").context["link"]


def opens(link):
    return Client().get(link, follow=True).context["validlink"]


def test_a_new_reset_link_voids_the_old(admin):
    user = person("ada")
    old, new = reset_link_for(user, admin), reset_link_for(user, admin)
    assert (opens(old), opens(new)) == (False, True)


def test_enabling_a_user_again_revives_no_session_or_link(admin):
    user, other = User.objects.create_superuser("ada"), person("bob")
    stolen, bystander = browser_of(user), browser_of(other)
    links = [reset_link_for(user, admin), reset_link_for(other, stolen)]
    assert all(map(opens, links))
    for standing in ("disabled", "site-admin"):
        admin.post(f"/people/{user.id}/standing/", {"standing": standing})
    assert (who(stolen), who(bystander)) == ("", "bob")
    assert not any(map(opens, links))


def test_a_demoted_site_admins_reset_links_end(admin):
    user = User.objects.create_superuser("ada")
    link = reset_link_for(person("bob"), browser_of(user))
    admin.post(f"/people/{user.id}/standing/", {"standing": "user"})
    assert not opens(link)


def test_saving_a_stale_row_unchanged_enables_nobody(admin):
    user = person("ada")
    assert 'name="shown" value="user"' in admin.get("/people/").text
    for standing in ("disabled", "user"):
        admin.post(f"/people/{user.id}/standing/", {"standing": standing, "shown": "user"})
    user.refresh_from_db()
    assert not user.is_active
