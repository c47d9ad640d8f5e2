import re

import pytest

from apps.alerts.models import Alert, AlertKind
from tests.samples import nightly

INBOX = "/p/mysql/alerts/"


@pytest.fixture
def alerts(api, project):
    """A 30% loss on one machine, and a 7% loss on another."""
    for hardware, factor in (("big", 0.7), ("small", 0.93)):
        api.post(
            *(nightly(night, hardware=hardware) for night in range(8)), nightly(8, factor, hardware=hardware)
        )
    return list(project.alerts.order_by("id"))


def listed(client, query=""):
    return [alert.id for alert in client.get(f"/p/mysql/alerts/?{query}").context["alerts"]]


def test_the_inbox_is_filtered_by_tag_and_severity(admin, alerts):
    big, small = alerts
    assert listed(admin) == listed(admin, "state=active") == [small.id, big.id]
    assert listed(admin, "tag.hardware=small") == [small.id]
    assert listed(admin, f"severity={big.severity}") == [big.id]


def test_ticked_alerts_are_decided_together_and_the_filters_stay(admin, alerts):
    ids = [alert.id for alert in alerts]
    response = admin.post(
        "/p/mysql/alerts/triage/?kind=regression", {"alert": ids, "state": "accepted", "note": "Known"}
    )
    assert response.url == "/p/mysql/alerts/?kind=regression"
    assert listed(admin) == []
    assert listed(admin, "state=accepted") == ids[::-1]
    event = admin.get(alerts[0].get_absolute_url()).context["events"][-1]
    assert (event.action, event.actor, event.note) == ("accepted", "admin", "Known")


@pytest.mark.parametrize(
    ("fields", "cause"), [({"note": ""}, "Give a state"), ({"state": "fixed"}, "state: ")]
)
def test_a_bad_decision_is_explained_on_the_alerts_page(admin, alert, fields, cause):
    response = admin.post(f"{alert.get_absolute_url()}triage/", fields, follow=True)
    assert cause in response.text
    assert response.context["alert"].state == "open"


def test_one_alert_that_changed_since_its_page_was_loaded_stops_the_whole_decision(admin, project, alerts):
    first, second = sorted(alert.id for alert in alerts)
    project.alerts.filter(id=second).update(state="dismissed")
    form = {"alert": [first, second], f"shown-{first}": "open", f"shown-{second}": "open"}
    response = admin.post("/p/mysql/alerts/triage/", form | {"state": "accepted"}, follow=True)
    assert f"alert {second} has become dismissed" in response.text
    assert list(project.alerts.order_by("id").values_list("state", flat=True)) == ["open", "dismissed"]


def test_deciding_on_no_alert_is_refused(admin, project):
    assert admin.post("/p/mysql/alerts/triage/", {"state": "accepted"}).status_code == 400


def test_an_alert_names_the_run_that_tells_two_causes_apart(admin, api, project):
    steady = (nightly(night, mitigations="pti=off") for night in range(8))
    api.post(*steady, nightly(8, 0.7, kernel="6.2", mitigations="pti=on"))
    response = admin.get(project.alerts.get().get_absolute_url())
    assert response.context["alert"].next_run.sentence in response.text


def test_a_silence_has_a_page_and_a_row(admin, slow_run):
    owners = {name: getattr(slow_run, name) for name in ("project", "track", "configuration")}
    silence = Alert.objects.create(kind=AlertKind.SILENCE, run=slow_run, title="No run", **owners)
    assert "reported regularly" in admin.get(silence.get_absolute_url()).text
    assert listed(admin, "kind=silence") == [silence.id]


def offered(client, address):
    return re.findall(r'<button[^>]* name="state" value="(\w+)"', client.get(address).text)


def test_only_the_decisions_that_an_alert_can_take_are_offered(admin, api, alert):
    page = alert.get_absolute_url()
    assert offered(admin, page) == offered(admin, INBOX) == ["acknowledged", "accepted", "dismissed"]
    api.post(*(nightly(night, factor, kernel="6.2") for night, factor in ((9, 0.7), (10, 1), (11, 1))))
    assert offered(admin, page) == offered(admin, f"{INBOX}?state=fixed") == ["dismissed"]
    assert "marked as dismissed" in admin.post(f"{page}triage/", {"state": "dismissed"}, follow=True).text
    assert offered(admin, page) == offered(admin, f"{INBOX}?state=dismissed") == []


def test_a_withdrawn_alert_says_why_even_after_a_note(admin, api, alert):
    page = alert.get_absolute_url()
    api.call("PATCH", f"runs/{alert.run_id}/", {"excluded": True})
    api.settle()
    admin.post(f"{page}triage/", {"note": "A backup was running"})
    assert "<strong>Withdrawn.</strong> Its run was excluded." in admin.get(page).text
    assert "Its run was excluded." in admin.get(f"{INBOX}?state=withdrawn").text
    assert offered(admin, page) == []
