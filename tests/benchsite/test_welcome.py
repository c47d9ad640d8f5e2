import re

import pytest
from django.contrib.auth.models import User
from django.utils import timezone

from apps.projects.models import Token
from apps.projects.tokens import find_token
from benchsite.welcome import welcome

pytestmark = pytest.mark.django_db
ORIGIN = "https://bench.example.com"


def printed_token():
    return re.search(r"bs_\w+", welcome(ORIGIN, on_terminal=False))[0]


def test_each_start_prints_the_same_upload_token():
    token = printed_token()
    assert printed_token() == token
    assert [find_token(token)] == list(Token.objects.filter(scope="upload"))


def test_a_revoked_token_stays_revoked():
    revoked = printed_token()
    Token.objects.all().delete()
    assert find_token(printed_token())
    assert not find_token(revoked)


def test_a_new_secret_key_replaces_the_token(settings):
    printed_token()
    settings.SECRET_KEY = "another"
    assert find_token(printed_token()) == Token.objects.get()


def test_a_deployed_site_prints_secrets_only_to_a_terminal_once_someone_has_signed_in(settings):
    settings.SITE_URL = ORIGIN
    assert f"{ORIGIN}/sign-in/" in welcome(ORIGIN, on_terminal=False)
    User.objects.update(last_login=timezone.now())
    assert not re.search("bs_|/sign-in/", welcome(ORIGIN, on_terminal=False))
    assert f"{ORIGIN}/sign-in/" in welcome(ORIGIN, on_terminal=True)
