import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from apps.alerts.delivery.messages import about_alert
from apps.alerts.models import Action
from tests.samples import nightly

CHANGE = "innodb_buffer_pool_size 32G → 8G"


@pytest.fixture
def runs(api):
    for night, (size, factor) in enumerate([("32G", 1)] * 4 + [("8G", 0.5)]):
        config = f"[mysqld]\ninnodb-buffer-pool-size = {size}\n[client]\npassword=hunter2\n"
        assert api.upload(json.dumps(nightly(night, factor, workloads=1)), settings=config).status_code == 201
    api.settle()
    return api.get("runs/")["results"]


def test_an_alert_names_the_setting_in_its_title_message_and_page(api, project, runs, admin_client):
    (alert,) = api.get("alerts/")["results"]
    assert alert["facts_changed"] == {"setting.innodb_buffer_pool_size": ["32G", "8G"]}
    assert alert["title"].endswith(f"with {CHANGE}")
    assert f"Changed: {CHANGE}." in about_alert(project.alerts.get(), Action.OPENED).lines
    assert "Settings that changed" in admin_client.get(alert["url"]).text


def test_a_comparison_names_the_setting_and_does_not_blame_the_host(api, runs, admin_client):
    (pair,) = api.get("compare/", {"baseline.run": runs[1]["id"], "candidate.run": runs[0]["id"]})["pairs"]
    assert pair["sentence"].startswith(f"With {CHANGE}, ")
    gate = api.call("GET", f"runs/{runs[0]['id']}/gate/").text
    assert CHANGE in gate
    assert "The host changed" not in gate
    assert "Server settings" in admin_client.get(runs[0]["url"]).text


def test_facts_and_several_files_of_settings_come_as_fields(api):
    files = [
        SimpleUploadedFile("a", b"[mysqld]\na=1\n[client]\n"),
        SimpleUploadedFile("b", b"vm.swappiness = 1"),
    ]
    fields = {"fact.tables": "16", "fact.api_key": "Zq7x0Kw9v", "fact.empty": ""}
    (run,) = api.upload("qps\n5\n", settings=files, **fields).json()["runs"]
    assert run["facts"] == {"setting.a": "1", "setting.vm.swappiness": "1", "tables": "16", "api_key": "***"}
