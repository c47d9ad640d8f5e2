from datetime import timedelta

import pytest
from django.utils import timezone

from apps.projects.creation import ensure_project
from apps.results.models import Run, Upload
from tests.samples import nightly, single, store


@pytest.fixture
def gate(api):
    return lambda run_id, headers=None, **query: api.call("GET", f"runs/{run_id}/gate/", b"", query, headers)


@pytest.fixture
def runs(api):
    """The first run, a usual one and a slow one from a branch."""
    *steady, slow = api.post(*(nightly(n) for n in range(8)), nightly(8, 0.8) | {"branch": "try"})
    return steady[0]["id"], steady[-1]["id"], slow["id"]


def test_a_regression_fails_with_a_summary_for_the_log(gate, runs):
    response = gate(runs[2], {"Accept": "*/*"})
    lines = response.text.splitlines()
    assert (response.status_code, response["Content-Type"]) == (412, "text/plain; charset=utf-8")
    assert lines[0] == f"Run {runs[2]}: regression."
    assert lines[1].startswith("All 4 workloads regressed")
    assert lines[-1].endswith(f"/p/mysql/runs/{runs[2]}/")


def test_no_change_and_no_baseline_pass_and_say_which(gate, runs):
    first, usual = gate(runs[0]), gate(runs[1])
    assert (first.status_code, usual.status_code) == (200, 200)
    assert "no baseline" in first.text
    assert "no change" in usual.text


def test_the_summary_also_comes_as_markdown_or_json(gate, runs):
    markdown = gate(runs[2], format="markdown")
    assert (markdown.status_code, markdown.text[:15]) == (412, "**Regression.**")
    problem = gate(runs[2], {"Accept": "application/json"})
    assert (problem.status_code, problem["Content-Type"]) == (412, "application/problem+json")
    assert "workload-" in problem.json()["detail"]
    assert gate(runs[1], format="json").json()["comparison"]["verdict"] == "no_change"


@pytest.mark.parametrize(("waited_s", "retry_after"), [(0, "1"), (40, "10"), (3600, "30")])
@pytest.mark.parametrize("form", ["text", "markdown", "json"])
def test_a_pending_run_asks_for_a_longer_wait_the_longer_it_has_waited(
    project, gate, form, waited_s, retry_after
):
    (run,) = store(project, nightly(0))
    Upload.objects.update(received_at=timezone.now() - timedelta(seconds=waited_s))
    response = gate(run.id, format=form)
    assert (response.status_code, response["Retry-After"]) == (503, retry_after)


def test_a_run_that_waits_to_be_judged_again_does_not_pass_on_its_old_verdict(gate, runs):
    Run.objects.filter(id=runs[1]).update(analysed_at=None)
    assert gate(runs[1]).status_code == 503


def test_a_failed_analysis_fails_the_job(project, gate):
    (run,) = store(project, nightly(0))
    Run.objects.update(verdict="failed", analysed_at=timezone.now())
    assert gate(run.id).status_code == 422


def test_another_projects_run_is_not_found(gate):
    (theirs,) = store(ensure_project("other"), nightly(0))
    assert gate(theirs.id).status_code == 404


def test_a_zero_baseline_has_no_percentage_but_its_noise_is_not_called_unknown(api):
    *_, run = api.post(*(single(n, latency_avg_ms=0 if n < 8 else 5) for n in range(9)))
    report = api.call("GET", f"runs/{run['id']}/gate/").content.decode()
    assert "0 → 5" in report
    assert "noise unknown" not in report


def test_runs_that_are_all_on_a_side_branch_are_told_to_name_the_main_one(api):
    *_, run = api.post(*(nightly(n) | {"branch": "develop"} for n in range(2)))
    assert "If develop is your main branch" in api.call("GET", f"runs/{run['id']}/gate/").content.decode()
