from datetime import datetime, timedelta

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


def proposed(night, factor=1.0, **options):
    return nightly(night, factor, **options) | {"branch": "try", "commit": "abc"}


def by_workload(run):
    names = dict.fromkeys(result["workload"] for result in run["results"])
    return [
        run
        | {"results": [result for result in run["results"] if result["workload"] == name]}
        | {"started_at": (datetime.fromisoformat(run["started_at"]) + timedelta(hours=hour)).isoformat()}
        for hour, name in enumerate(names)
    ]


@pytest.fixture
def commit_gate(api):
    return lambda commit="abc", **query: api.call("GET", "gate/", query={"commit": commit, **query})


@pytest.mark.parametrize("form", ["text", "markdown", "json"])
def test_a_benchmark_that_was_cut_off_fails_the_gate_and_is_named(api, gate, form):
    whole = "scaling factor: 1\nnumber of clients: 4\ntps = 900.5 (without initial connection time)\n"
    log = f"transaction type: <builtin: select only>\n{whole}"
    log += "transaction type: <builtin: select only>\nscaling factor: 1\nnumber of clients: 64\n"
    (run,) = api.upload(log).json()["runs"]
    api.settle()
    response = gate(run["id"], format=form)
    assert response.status_code == 422
    assert "The pgbench run at line" in response.text


def test_missing_results_are_named_and_fail_only_a_strict_gate(api, gate, runs):
    partial = proposed(9, workloads=3)
    partial["results"] = [
        r for r in partial["results"] if (r["workload"], r["concurrency"]) != ("workload-1", 256)
    ]
    (run,) = api.post(partial)
    lenient, strict = gate(run["id"]), gate(run["id"], strict="true")
    assert (lenient.status_code, strict.status_code) == (200, 422)
    for response in (lenient, strict):
        assert "has them: workload-1 at concurrency 256 and workload-3." in response.text


def test_a_strict_gate_needs_a_baseline(gate, runs):
    assert [gate(run, strict="true").status_code for run in runs] == [422, 200, 412]


def test_a_retired_workload_is_not_missing_and_one_partial_night_hides_nothing(api, gate):
    api.post(*(nightly(n, workloads=w) for n, w in enumerate([4, 4, 4, 3, 3, 3, 1])))
    (whole,) = api.post(proposed(8, workloads=3))
    (partial,) = api.post(proposed(9, workloads=2) | {"commit": "def"})
    assert gate(whole["id"], strict="true").status_code == 200
    assert "has them: workload-2." in gate(partial["id"]).text


def test_one_upload_for_each_workload_lacks_nothing_until_the_commit_is_asked_about(api, gate, commit_gate):
    api.post(*(part for n in range(6) for part in by_workload(nightly(n))))
    *early, last = by_workload(proposed(7))
    assert {gate(run["id"], strict="true").status_code for run in api.post(*early)} == {200}
    assert commit_gate(strict="true").status_code == 422
    assert "has them: workload-3." in commit_gate().text
    api.post(last)
    assert commit_gate(strict="true").status_code == 200


def test_a_commit_has_the_worst_status_of_its_latest_runs(api, project, commit_gate):
    api.post(*(nightly(n, allocator=name) for n in range(6) for name in ("glibc", "jemalloc")))
    api.post(proposed(7, allocator="jemalloc"))
    assert [run["tags"]["allocator"] for run in commit_gate(format="json").json()["runs"]] == ["jemalloc"]
    api.post(proposed(7, 0.8, allocator="glibc"))
    assert commit_gate().status_code == 412
    assert commit_gate().text.startswith("Commit abc: regression in 1 run; ")
    api.post(proposed(8, allocator="jemalloc"), query={"failed": "It crashed."})
    assert commit_gate(format="markdown").status_code == 422
    store(project, proposed(9, allocator="tcmalloc"))
    assert (commit_gate().status_code, commit_gate()["Retry-After"]) == (503, "1")
    assert (commit_gate("def").status_code, commit_gate("").status_code) == (404, 400)


def test_a_whole_rerun_replaces_a_run_that_crashed(api, commit_gate, runs):
    api.post(proposed(9, workloads=2), query={"failed": "It crashed."})
    api.post(proposed(10))
    assert commit_gate(strict="true").status_code == 200
