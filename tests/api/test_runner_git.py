"""runner.sh --git, on real repositories."""

import pytest

from apps.projects.models import Project
from apps.results.models import Run
from tests.repositories import Repository
from tests.samples import day


@pytest.fixture
def origin(tmp_path):
    """`fix` left main at `fork`, and both went on."""
    origin = Repository(tmp_path / "origin")
    origin.first, origin.fork = origin.commit(1), origin.commit(2)
    origin.git("checkout", "-b", "fix")
    origin.commit(3)
    origin.head = origin.commit(4)
    origin.git("checkout", "main")
    origin.tip = origin.commit(5)
    return origin


@pytest.fixture
def upload(runner, origin, tmp_path):
    """The commit, branch, base and target that a checkout is stored with. It checks their dates."""
    (tmp_path / "results.csv").write_text("workload,qps\nreads,1000\n")

    def upload(checkout, *words, **variables):
        done = runner("upload", "--no-host", "--git", checkout.path, "results.csv", *words, **variables)
        assert done.returncode == 0, done.stderr
        run, upload.said = Run.objects.latest("id"), done.stderr
        assert run.committed_at == origin.date_of(run.commit)
        assert run.base_committed_at == (origin.date_of(run.base_commit) if run.base_commit else None)
        return run.commit, run.branch, run.base_commit, run.base_branch

    return upload


def test_main_has_no_base_and_a_branch_has_its_merge_base(origin, upload):
    assert upload(origin) == (origin.tip, "main", "", "")
    origin.git("checkout", "fix")
    assert upload(origin) == (origin.head, "fix", origin.fork, "")
    assert upload(origin, "-F", "branch=other", "-F", "commit=") == (origin.head, "other", origin.fork, "")


def test_a_tracked_branch_has_no_base_and_can_be_a_target(origin, upload):
    Project.objects.update(tracked_branches=["x", "f[a-z]*"])
    origin.git("checkout", "fix")
    assert upload(origin) == (origin.head, "fix", "", "")
    origin.git("checkout", "-b", "backport")
    assert upload(origin, "-F", "base_branch=fix")[1:] == ("backport", origin.head, "fix")


def test_the_only_branch_has_no_base_whatever_its_name(origin, upload):
    origin.git("branch", "-m", "trunk")
    assert upload(origin) == (origin.tip, "trunk", "", "")


def test_a_detached_checkout_is_filed_under_a_branch_that_holds_it(origin, upload):
    origin.git("checkout", origin.first)
    assert upload(origin) == (origin.first, "main", "", "")
    origin.git("checkout", origin.head)
    assert upload(origin) == (origin.head, "fix", origin.fork, "")
    loose = origin.commit(6)
    assert upload(origin) == (loose, "detached", origin.fork, "")
    assert "-F branch=NAME" in upload.said


def test_a_shallow_checkout_is_deepened_to_its_merge_base(origin, upload, tmp_path):
    checkout = origin.shallow_checkout(tmp_path / "job", "fix")
    variables = {"GITHUB_SHA": origin.head, "GITHUB_REF": "refs/heads/fix"}
    assert upload(checkout, **variables) == (origin.head, "fix", origin.fork, "")


def test_a_shallow_checkout_that_cannot_fetch_is_stored_with_a_warning(origin, upload, tmp_path):
    checkout = origin.shallow_checkout(tmp_path / "job", "fix")
    checkout.git("remote", "remove", "origin")
    variables = {"CI_COMMIT_SHA": origin.head, "CI_COMMIT_BRANCH": "fix", "CI_DEFAULT_BRANCH": "main"}
    assert upload(checkout, **variables) == (origin.head, "fix", "", "")
    assert "no merge base with main" in upload.said


@pytest.mark.parametrize(("source", "branch"), [("fix", "fix"), ("main", "pull/7/main")])
def test_a_trial_merge_belongs_to_its_head_and_is_based_on_its_target(
    origin, upload, tmp_path, source, branch
):
    merge = origin.trial_merge("refs/pull/7/merge", origin.head, 6)
    variables = {"GITHUB_SHA": merge, "GITHUB_REF": "refs/pull/7/merge", "GITHUB_REF_NAME": "7/merge"}
    variables |= {"GITHUB_HEAD_REF": source, "GITHUB_BASE_REF": "main"}
    checkout = origin.shallow_checkout(tmp_path / "job", "refs/pull/7/merge")
    assert upload(checkout, **variables)[:3] == (origin.head, branch, origin.tip)
    checkout = origin.shallow_checkout(tmp_path / "head", "fix")
    variables["GITHUB_WORKSPACE"] = str(checkout.path)
    assert upload(checkout, **variables)[:3] == (origin.head, branch, origin.fork)


def test_gitlab_names_the_base_of_a_merge_request(origin, upload, tmp_path):
    request = {
        "IID": "7",
        "SOURCE_BRANCH_NAME": "fix",
        "TARGET_BRANCH_NAME": "main",
        "DIFF_BASE_SHA": origin.fork,
    }

    def job(name, commit, **more):
        variables = {f"CI_MERGE_REQUEST_{name}": value for name, value in (request | more).items()}
        checkout = origin.shallow_checkout(tmp_path / name, commit)
        return upload(checkout, CI_COMMIT_SHA=commit, CI_DEFAULT_BRANCH="main", **variables)

    assert job("plain", origin.head) == (origin.head, "fix", origin.fork, "")
    merge = origin.trial_merge("refs/merge-requests/7/merge", origin.head, 6)
    merged = job("merged", merge, SOURCE_BRANCH_SHA=origin.head, TARGET_BRANCH_SHA=origin.tip)
    assert merged == (origin.head, "fix", origin.tip, "")


def test_the_variables_of_a_job_say_nothing_of_another_repository(origin, upload):
    variables = {"GITHUB_SHA": "a" * 40, "GITHUB_HEAD_REF": "tune", "GITHUB_REPOSITORY": "lab/scripts"}
    assert upload(origin, **variables) == (origin.tip, "main", "", "")


def test_a_bisection_of_a_named_series_points_into_a_merge(runner, tmp_path):
    server = Repository(tmp_path / "server")
    good = server.commit(1, speed="1000")
    server.git("checkout", "-b", "feature")
    slow = server.commit(2, speed="500")
    server.git("checkout", "main")
    server.commit(3)
    server.git("merge", "--no-ff", "-m", "Merge", "feature", on_day=4)
    server.commit(5)
    for machine in ("a", 'b "2"'):
        (tmp_path / "old.csv").write_text(f"qps,commit\n1000,{good}\n")
        assert (
            runner(
                "upload", "old.csv", "--no-host", "-F", "workload=w", "-F", f"tag.rack={machine}"
            ).returncode
            == 0
        )
    series = ["--workload", "w", "--metric", "qps", "-F", 'tag.rack=b "2"']
    done = runner(
        "bisect",
        "--no-host",
        "--git",
        "server",
        "--good",
        good,
        *series,
        "--",
        "sh",
        "-c",
        "echo qps; cat speed",
    )
    assert done.returncode == 0, done.stderr
    assert f"add --good {good} --bad {slow}" in done.stdout


def test_a_folder_that_is_no_checkout_is_named(runner, tmp_path):
    (tmp_path / "results.csv").write_text("workload,qps\nreads,1000\n")
    done = runner("upload", "--git", "results.csv", GIT_CEILING_DIRECTORIES=str(tmp_path.parent))
    assert done.returncode == 2
    assert "is not a git checkout" in done.stderr


def test_a_bisection_takes_its_workload_from_the_alert_whatever_the_tags_are_named(runner, api_for, tmp_path):
    server = Repository(tmp_path / "server")
    commits = [server.commit(n, speed="500" if n >= 3 else "1000") for n in range(6)]
    tags = dict.fromkeys(("state", "next", "good", "bad", "url", "workload_mix"), 'a "}" \\')
    api = api_for(Project.objects.get())
    api.post(
        *(
            {"started_at": day(n), "commit": commit, "tags": tags}
            | {"results": [{"workload": "reads", "metrics": {"qps": qps}}]}
            for n, (commit, qps) in enumerate([(commits[0], 1000), (commits[0], 1001), (commits[-1], 500)])
        )
    )
    (alert,) = api.get("alerts/")["results"]
    command = ["sh", "-c", "echo qps; cat speed"]
    done = runner("bisect", "--no-host", "--git", "server", "--alert", str(alert["id"]), "--", *command)
    assert done.returncode == 0, done.stderr
    assert f"{commits[3]} Day 3" in done.stdout


def test_main_is_a_side_branch_where_the_project_names_another(origin, upload):
    origin.git("branch", "develop", origin.head)
    Project.objects.update(main_branch="develop")
    assert upload(origin) == (origin.tip, "main", origin.fork, "")
