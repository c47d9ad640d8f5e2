import json
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.conf import settings as site
from django.test import Client

from apps.projects.models import Role
from benchsite.settings.secret_key import stored_secret_key
from tests.people import browser_of, person, who
from tests.stack.site import BENCHSITE, clean_environment

TLS = {"BENCHSITE_URL": "https://bench.example.com"}
PRINT_SETTINGS = """
import json
from benchsite.settings import security
print(json.dumps({name: value for name, value in vars(security).items() if name.isupper()}, default=str))
"""


def run(command, directory, env):
    env = clean_environment() | {"BENCHSITE_DATA_DIR": str(directory)} | env
    return subprocess.run(command, env=env, capture_output=True, text=True)


def security_settings(directory, **env):
    return json.loads(run([sys.executable, "-c", PRINT_SETTINGS], directory, env).stdout)


def test_the_deployment_check_is_clean_behind_a_tls_proxy(tmp_path):
    done = run([BENCHSITE, "check", "--deploy", "--fail-level", "WARNING"], tmp_path, TLS)
    assert (done.returncode, done.stdout) == (0, "System check identified no issues (0 silenced).\n"), (
        done.stderr
    )


def test_behind_a_tls_proxy_pages_need_https_and_probes_do_not(tmp_path, settings, api):
    for name, value in security_settings(tmp_path, **TLS).items():
        setattr(settings, name, value)
    direct = Client(headers={"Host": "127.0.0.1:8000"})
    assert direct.get("/sign-in/").url == "https://bench.example.com/sign-in/"
    assert direct.get("/readyz").status_code == api.call("GET", "runs/").status_code == 200
    page = Client(headers={"Host": "bench.example.com", "X-Forwarded-Proto": "https"}).get("/sign-in/")
    assert page.headers["Strict-Transport-Security"].startswith("max-age=15552000")
    (cookie,) = page.cookies.values()
    assert cookie.key.startswith("__Host-")
    assert cookie["secure"]


def test_two_sites_on_one_host_have_different_cookies(tmp_path):
    other = security_settings(tmp_path)
    assert other["SESSION_COOKIE_NAME"] != site.SESSION_COOKIE_NAME
    assert other["CSRF_COOKIE_NAME"] != site.CSRF_COOKIE_NAME


@pytest.mark.parametrize(
    "env",
    [
        {"BENCHSITE_URL": "bench.example.com"},
        {"BENCHSITE_URL": "https://example.com/bench"},
        {"BENCHSITE_OIDC_ISSUER": "https://id.example.com"},
    ],
)
def test_a_setting_that_cannot_work_is_refused_by_name(tmp_path, env):
    done = run([sys.executable, "-c", PRINT_SETTINGS], tmp_path, env)
    assert f"ImproperlyConfigured: {next(iter(env))}" in done.stderr


@pytest.mark.parametrize(
    ("host", "bound", "named", "status"),
    [
        ("127.0.0.1:8000", "127.0.0.1", [], 200),
        ("[::1]:8000", "::1", [], 200),
        ("localhost:8000", "127.0.0.1", [], 200),
        ("rebound.example:8000", "127.0.0.1", [], 400),
        ("127.0.0.1.rebound.example", "::1", [], 400),
        ("box.lab.example:8000", "0.0.0.0", [], 200),
        ("rebound.example", "0.0.0.0", ["bench.example"], 400),
        ("Bench.Example", "127.0.0.1", ["bench.example"], 200),
        ("10.0.0.7:8000", "0.0.0.0", ["bench.example"], 200),
        ("web:8000", "0.0.0.0", ["bench.example"], 200),
        ("host.docker.internal", "0.0.0.0", ["bench.example"], 200),
    ],
)
def test_a_name_that_anyone_could_register_is_refused(client, db, settings, host, bound, named, status):
    settings.SITE_HOSTS = named
    response = client.get("/healthz", headers={"Host": host}, SERVER_NAME=bound)
    assert response.status_code == status
    assert ("BENCHSITE_ALLOWED_HOSTS" in response.text) == (status == 400)


def test_a_token_is_no_session(api, client):
    assert api.client.get("/p/mysql/").url.startswith("/sign-in/")
    assert not api.call("GET", "runs/").cookies
    client.cookies[site.SESSION_COOKIE_NAME] = api.token
    assert who(client) == ""


def test_a_session_changes_nothing_through_the_api_without_the_csrf_header(project):
    client = browser_of(person("ada", project, Role.ADMIN), enforce_csrf_checks=True)
    token = str(client.get("/account/").context["csrf_token"])

    def patch(**headers):
        return client.patch("/api/v1/projects/mysql/", {"public": True}, "application/json", headers=headers)

    assert patch().status_code == 403
    assert patch(x_csrftoken=token, origin="http://testserver:9000").status_code == 403
    assert patch(x_csrftoken=token).status_code == 200


def test_processes_that_start_together_agree_on_one_private_key(tmp_path):
    with ThreadPoolExecutor(8) as pool:
        (key,) = set(pool.map(stored_secret_key, [tmp_path / "data"] * 8))
    (file,) = (tmp_path / "data").iterdir()
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert len(key) >= 50
    assert key == stored_secret_key(tmp_path / "data") != stored_secret_key(tmp_path / "other")
