import gzip
import re

import pytest
from django.contrib.auth.models import User
from django.test import Client

from apps.projects.creation import ensure_project

PAGES = [
    "",
    "runs/",
    "runs/1/",
    "runs/1/log/",
    "runs/1/pending/",
    "pending/",
    "alerts/",
    "alerts/1/",
    "upload/",
    "badge.svg",
    "compare/ticked/",
]
RUN_ACTIONS = ["exclude", "include", "pin", "unpin", "add-note", "remove-note", "delete"]


@pytest.fixture
def outsider(db):
    client = Client()
    client.force_login(User.objects.create_user("outsider"))
    return client


@pytest.fixture
def public(project):
    project.public = True
    project.save()


def test_a_stranger_cannot_tell_a_private_project_from_none(client, project):
    for page in PAGES:
        for slug in ("mysql", "absent"):
            assert client.get(f"/p/{slug}/{page}").url == f"/sign-in/?next=/p/{slug}/{page}"
    assert "mysql" not in client.get("/").text


def test_an_outsider_cannot_tell_a_private_project_from_none(outsider, project):
    for page in PAGES:
        private, absent = (outsider.get(f"/p/{slug}/{page}") for slug in ("mysql", "absent"))
        assert private.status_code == absent.status_code == 404
        assert len(private.text) == len(absent.text)
        assert "mysql" not in private.text


def test_a_reader_changes_nothing(client, outsider, public, alert):
    actions = [f"{alert.run.get_absolute_url()}{action}/" for action in RUN_ACTIONS]
    for address in [*actions, f"{alert.get_absolute_url()}triage/", "/p/mysql/alerts/triage/"]:
        assert client.post(address).url.startswith("/sign-in/")
        assert outsider.post(address).status_code == 403
    for page in (alert.get_absolute_url(), alert.run.get_absolute_url(), "/p/mysql/alerts/"):
        assert "csrfmiddlewaretoken" not in client.get(page).text


def test_an_editor_excludes_a_run_but_does_not_delete_it(outsider, project, slow_run):
    project.members.create(user=User.objects.get(username="outsider"), role="editor")
    address = slow_run.get_absolute_url()
    assert "/delete/" not in outsider.get(address).text
    assert outsider.post(f"{address}delete/").status_code == 403
    assert outsider.post(f"{address}exclude/", follow=True).context["run"].excluded


def test_a_link_cannot_change_a_run(admin, slow_run):
    for action in RUN_ACTIONS:
        assert admin.get(f"{slow_run.get_absolute_url()}{action}/").status_code == 405


def test_another_projects_runs_and_alerts_are_not_found(admin, alert):
    ensure_project("other")
    for page in (f"runs/{alert.run_id}/", f"runs/{alert.run_id}/log/", f"alerts/{alert.id}/"):
        assert admin.get(f"/p/other/{page}").status_code == 404
    admin.post("/p/other/alerts/triage/", {"alert": alert.id, "state": "dismissed"})
    alert.refresh_from_db()
    assert alert.state == "open"


@pytest.mark.parametrize(
    ("page", "cause"),
    [
        ("runs/?verdict=slow", "verdict"),
        ("runs/?verdit=regression", "Did you mean verdict?"),
        ("runs/?q=%00", "U+0000"),
        ("runs/?q=a+b+c+d+e+f+g+h+i+j+k", "at most 10 words"),
        ("runs/?cursor=1", "cursor"),
        ("alerts/?state=closed", "state"),
        ("alerts/?page=x", "page"),
        ("?q=%00", "U+0000"),
        ("compare/ticked/?run=1", "Tick two runs"),
        ("compare/ticked/?run=x&run=99999999999999999999", "run[0]"),
    ],
)
def test_a_bad_query_gets_a_page_that_names_the_cause(admin, project, page, cause):
    response = admin.get(f"/p/mysql/{page}")
    assert response.status_code == 400
    assert cause in response.text


def test_a_form_without_its_token_gets_a_page_that_says_what_to_do(project):
    response = Client(enforce_csrf_checks=True).post("/p/mysql/alerts/triage/")
    assert response.status_code == 403
    assert "reload the page" in response.text


def test_a_fault_of_ours_gets_a_page_without_its_details(db, monkeypatch):
    monkeypatch.setattr("apps.dashboard.views.projects.visible_projects", lambda user: 1 / 0)
    response = Client(raise_request_exception=False).get("/")
    assert response.status_code == 500
    assert "Something went wrong" in response.text
    assert "division" not in response.text


def test_pages_allow_nothing_inline(client, db):
    policy = client.get("/").headers["Content-Security-Policy"]
    assert "default-src 'self'" in policy
    assert "unsafe" not in policy


def test_static_files_are_compressed_and_kept_until_they_change(client, db):
    (address,) = re.findall(r'"(/static/dashboard/site\.css\?v=[0-9a-f]{12})"', client.get("/").text)
    response = client.get(address, headers={"Accept-Encoding": "gzip"})
    assert "max-age=31536000" in response.headers["Cache-Control"]
    assert b"--accent" in gzip.decompress(response.getvalue())


def test_the_font_that_is_preloaded_is_the_one_that_the_styles_use(client, db):
    (font,) = re.findall(r'rel="preload" href="/static/dashboard/([^"]+)"', client.get("/").text)
    assert f'url("./{font}")' in client.get("/static/dashboard/site.css").getvalue().decode()
