"""A setting that may withdraw alerts names them first."""

import pytest

from tests.samples import nightly, single

SETTINGS = "/p/mysql/settings/"
QPS = {"better": "higher", "min_effect_pct": 2, "alerts": "on"}
GENERAL = {"moving_tags": "kernel", "main_branch": "", "tracked_branches": "10.*"}


def named(response):
    return [] if response.status_code == 302 else response.context["at_risk"]


def metric_page(project, name="qps"):
    return f"{SETTINGS}metrics/{project.metrics.get(name=name).id}/"


@pytest.mark.parametrize(
    "change", [{"min_effect_pct": 50}, {"better": "lower"}, {"better": ""}, {"alerts": ""}]
)
def test_a_metric_is_changed_only_once_its_alerts_have_been_named(admin, api, alert, change):
    page, before = metric_page(api.project), api.get("metrics/qps/")
    asked = admin.post(page, QPS | change)
    assert (named(asked), api.get("metrics/qps/")) == ([alert], before)
    assert alert.title in asked.text
    assert named(admin.post(page, QPS | change | {"at_risk": alert.id})) == []
    api.settle()
    assert api.get(f"alerts/{alert.id}/")["state"] == "withdrawn"


def test_a_change_that_endangers_no_active_alert_is_saved_at_once(admin, api, alert):
    api.post(single(0, tps=5))
    assert named(admin.post(metric_page(api.project, "tps"), QPS | {"alerts": ""})) == []
    assert named(admin.post(metric_page(api.project), QPS | {"min_effect_pct": 1, "unit": "q/s"})) == []
    assert named(admin.post(SETTINGS, GENERAL | {"description": "Nightly", "main_branch": "trunk"})) == []
    api.settle()
    assert api.get(f"alerts/{alert.id}/")["state"] == "open"
    api.call("PATCH", f"alerts/{alert.id}/", {"state": "accepted"})
    assert named(admin.post(metric_page(api.project), QPS | {"min_effect_pct": 50})) == []


def test_an_alert_that_opened_since_the_question_is_asked_about_too(admin, api, alert):
    api.post(*(nightly(night, hardware="new") for night in range(8)), nightly(8, 0.7, hardware="new"))
    asked = admin.post(metric_page(api.project), QPS | {"alerts": "", "at_risk": alert.id})
    assert named(asked) == list(api.project.alerts.order_by("id")) != [alert]


@pytest.mark.parametrize(
    ("change", "branch"),
    [({"moving_tags": "os"}, "main"), ({"main_branch": "trunk"}, "main"), ({"tracked_branches": ""}, "10.6")],
)
def test_a_project_setting_names_just_the_alert_that_it_then_withdraws(admin, api, change, branch):
    admin.post(SETTINGS, GENERAL)
    for name, kernel in (("main", "6.2"), ("10.6", "6.1")):
        runs = [
            *(nightly(night, hardware=name) for night in range(8)),
            nightly(8, 0.7, hardware=name, kernel=kernel),
        ]
        api.post(*(run | {"branch": name} for run in runs))
    (alert,) = named(admin.post(SETTINGS, GENERAL | change))
    assert (alert.run.branch, api.project.alerts.filter(state="open").count()) == (branch, 2)
    admin.post(SETTINGS, GENERAL | change | {"at_risk": alert.id})
    api.settle()
    assert list(api.project.alerts.filter(state="withdrawn")) == [alert]
