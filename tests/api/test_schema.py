from itertools import pairwise

import pytest
import schemathesis
from django.core.management import call_command
from django.core.signals import request_finished, request_started
from django.core.wsgi import get_wsgi_application
from django.db import close_old_connections, transaction
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from apps.api.urls import urlpatterns
from tests.samples import nightly

CHECKS = [not_a_server_error, status_code_conformance, content_type_conformance, response_schema_conformance]
# Each half of the search: requests within the schema, and outside it. Raise it for a long search.
EXAMPLES = 8
ROUTES = sorted(
    str(p.pattern) for p in urlpatterns if p.name and str(p.pattern).startswith("api/v1/projects/")
)


def test_the_schema_is_valid_and_has_no_warnings(db, tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", "--file", tmp_path / "schema.yaml")
    assert (tmp_path / "schema.yaml").read_text().count("\n  /api/v1/projects/") == len(ROUTES)


@pytest.fixture
def things(api):
    """What each parameter of a path can name, by the route that it follows."""
    channel = api.call("POST", "channels/", {"kind": "webhook", "url": "https://hooks.example.com/"}).json()[
        "id"
    ]
    runs = api.post(
        *(nightly(night, workloads=1) for night in range(5)), nightly(5, 0.7, workloads=1, kernel="7")
    )
    series = {"good": "a", "commits": ["b", "c"], "workload": "workload-0", "metric": "qps"}
    return {
        "projects": api.project.slug,
        "runs": runs[-1]["id"],
        "metrics": "qps",
        "studies": api.call("POST", "studies/", {"name": "ticket-7"}).json()["name"],
        "bisections": api.call("POST", "bisections/", series).json()["id"],
        "channels": channel,
        "deliveries": api.get(f"channels/{channel}/deliveries/")["results"][0]["id"],
        "alerts": api.get("alerts/")["results"][0]["id"],
        "notes": api.call("POST", f"runs/{runs[-1]['id']}/notes/", {"text": "New disks"}).json()["id"],
        "attachments": api.call("PUT", f"runs/{runs[-1]['id']}/attachments/a.log", b"1").json()["name"],
        "baselines": api.call("POST", "baselines/", {"run": runs[0]["id"]}).json()["id"],
    }


@pytest.mark.parametrize("mode", GenerationMode)
def test_generated_requests_get_no_500_and_no_answer_outside_the_schema(api, things, mode, keep_connection):
    """No worker runs here, so nothing is sent to the channels that this invents."""
    api.settle()
    operations = [result.ok() for result in schemathesis.openapi.from_wsgi("/api/v1/schema/", get_wsgi_application()).get_all_operations()]  # fmt: skip
    assert len(operations) > len(ROUTES)
    for operation in operations:
        steps = operation.path.split("/")
        named = {step[1:-1]: things[before] for before, step in pairwise(steps) if "{" in step}
        if mode == GenerationMode.POSITIVE or operation.query or operation.body:
            search(operation, mode, named, api.token)


def search(operation, mode, path_parameters, token):
    @settings(max_examples=EXAMPLES, suppress_health_check=list(HealthCheck), phases=[Phase.generate])
    @given(st.data())
    def check(data):
        case = data.draw(operation.as_strategy(generation_mode=mode))
        case.path_parameters = path_parameters
        with transaction.atomic():
            case.call_and_validate(
                headers={"Authorization": f"Bearer {token}", "Accept-Encoding": "identity"}, checks=CHECKS
            )
            transaction.set_rollback(True)

    check()


@pytest.fixture
def keep_connection():
    """As Django's test client does: a request would otherwise close the connection of the test's transaction."""
    signals = (request_started, request_finished)
    for signal in signals:
        signal.disconnect(close_old_connections)
    yield
    for signal in signals:
        signal.connect(close_old_connections)
