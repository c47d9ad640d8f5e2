import json
import re

import pytest
from django.test import Client

from apps.projects.models import Project
from tests.samples import nightly

SETTINGS = "/p/mysql/settings/"


def test_a_site_admin_creates_a_project_once(admin):
    assert admin.post("/projects/new/", {"name": "pg", "description": "Nightly"}).url == "/p/pg/"
    assert "already a project" in admin.post("/projects/new/", {"name": "pg", "public": "on"}).text
    assert "part of its address" in admin.post("/projects/new/", {"name": "a b"}).text
    assert list(Project.objects.values_list("slug", "description", "public")) == [("pg", "Nightly", False)]


def test_general_settings_are_those_of_the_api(admin, api):
    api.post(nightly(0))
    given = {
        "description": "a\r\nb",
        "public": "on",
        "moving_tags": "kernel\r\n\r\n a,b ",
        "raw_retention_days": 9,
    }
    assert "judged again" in admin.post(SETTINGS, given, follow=True).text
    wanted = {
        "description": "a\nb",
        "public": True,
        "moving_tags": ["kernel", "a", "b"],
        "raw_retention_days": 9,
    }
    assert wanted.items() <= api.get("").items()
    admin.post(SETTINGS, {"description": ""})
    assert {"public": False, "raw_retention_days": None}.items() <= api.get("").items()


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("description", "a\0"),
        ("main_branch", "a\x1b"),
        ("moving_tags", "x" * 201),
        ("repository_url", "javascript:alert(1)"),
        ("raw_retention_days", "0"),
        ("raw_retention_days", "9" * 30),
    ],
)
def test_a_bad_setting_is_marked_and_nothing_is_saved(admin, project, field, value):
    assert list(admin.post(SETTINGS, {"public": "on", field: value}).context["form"].errors) == [field]
    assert not Project.objects.get().public


def test_renaming_a_value_merges_its_configurations(admin, api, project):
    api.post(nightly(0, hardware="xeon"), nightly(1, hardware="xoen"))
    renaming = {"value": json.dumps(["hardware", "xoen"]), "to": "xeon"}
    admin.post(f"{SETTINGS}rename/", renaming)
    assert project.configurations.get().tags["hardware"] == "xeon"
    assert "valid choice" in admin.post(f"{SETTINGS}rename/", renaming).text


def test_deleting_a_project_takes_its_name(admin, alert):
    assert "Nothing was deleted" in admin.post(f"{SETTINGS}delete/", {"confirm": "yes"}, follow=True).text
    assert admin.post(f"{SETTINGS}delete/", {"confirm": "mysql"}).url == "/"
    assert not Project.objects.exists()


def test_a_larger_minimum_effect_changes_the_verdict(admin, api, slow_run):
    for metric in api.project.metrics.all():
        page, given = f"{SETTINGS}metrics/{metric.id}/", {"better": metric.better, "alerts": "on"}
        assert "less than 100" in admin.post(page, given | {"min_effect_pct": 100}).text
        admin.post(page, given | {"min_effect_pct": 90, "at_risk": slow_run.alerts.get().id})
    api.settle()
    assert api.get(f"runs/{slow_run.id}/")["verdict"] == "no_change"


def test_a_token_is_shown_once_and_works_until_it_is_revoked(admin, project):
    page = admin.post(f"{SETTINGS}tokens/", {"name": "ci", "scope": "read"})
    (text,) = set(re.findall("bs_[0-9a-f]{40}", page.text))
    assert "no-store" in page.headers["Cache-Control"]
    assert text not in admin.get(f"{SETTINGS}tokens/").text
    script = Client(headers={"Authorization": f"Bearer {text}"})
    assert script.get("/api/v1/projects/mysql/runs/").status_code == 200
    admin.post(f"{SETTINGS}tokens/{project.tokens.get().id}/revoke/")
    assert script.get("/api/v1/projects/mysql/runs/").status_code == 401
