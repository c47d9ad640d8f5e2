import pytest

from apps.projects.creation import ensure_project
from apps.projects.models import Scope


@pytest.fixture
def two(nights):
    """A critical alert on one machine, and a major one on another."""
    for hardware, factor in (("a", 0.5), ("b", 0.9)):
        nights.post(0, hardware=hardware).post(1, factor, hardware=hardware)
    return nights


def test_the_log_says_who_did_what(two):
    route = f"alerts/{two.alerts()[0]['id']}/"
    two.do("PATCH", route, {"state": "acknowledged", "note": "bisecting"})
    two.do("PATCH", route, {"state": "acknowledged"})
    events = two.do("PATCH", route, {"note": "found it"})["events"]
    assert [(event["action"], bool(event["actor"]), event["note"]) for event in events] == [
        ("opened", False, ""),
        ("acknowledged", True, "bisecting"),
        ("noted", True, "found it"),
    ]


@pytest.mark.parametrize(
    "body", [{"state": "fixed"}, {"state": "withdrawn"}, {}, {"stat": "open"}, {"note": "\0"}]
)
def test_people_cannot_set_what_the_runs_decide_or_send_nonsense(two, body):
    two.do("PATCH", f"alerts/{two.alerts()[0]['id']}/", body, 400)


def test_alerts_are_filtered_by_state_severity_tag_and_run(two):
    two.decide("accepted")
    first, second = (alert["id"] for alert in two.alerts())
    for query, expected in (
        ({"state": "accepted"}, [first]),
        ({"state": "active"}, [second]),
        ({"severity": "critical"}, [first]),
        ({"tag.hardware": "b"}, [second]),
        ({"run": two.ids[1]}, [second]),
        ({"kind": "silence"}, []),
    ):
        assert [alert["id"] for alert in two.alerts(**query)] == expected, query


def test_a_bulk_decision_changes_all_or_none(two):
    ids = [alert["id"] for alert in two.alerts()]
    two.do("PATCH", "alerts/", {"ids": [*ids, 99999], "state": "dismissed"}, 400)
    assert len(two.alerts(state="open")) == 2
    two.do("PATCH", "alerts/", {"ids": ids, "state": "dismissed"})
    assert len(two.alerts(state="dismissed")) == 2


def test_triage_needs_an_admin_of_the_alerts_own_project(two, api_for, project):
    alert_id, other = two.alerts()[0]["id"], api_for(ensure_project("other"))
    body = {"state": "accepted"}
    assert api_for(project, Scope.UPLOAD).call("PATCH", f"alerts/{alert_id}/", body).status_code == 403
    assert other.call("PATCH", f"alerts/{alert_id}/", body).status_code == 404
    assert other.call("PATCH", "alerts/", body | {"ids": [alert_id]}).status_code == 400
    assert len(two.alerts(state="open")) == 2
