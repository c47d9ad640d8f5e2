"""The runner script on real git repositories: the recipes of docs/ci.md, and a bisection."""

import re
import subprocess
from pathlib import Path

import pytest
import yaml

from tests.repositories import ENVIRONMENT, Repository
from tests.samples import day
from tests.stack.site import embedded_site

RECIPES = dict(
    re.findall(
        r"\n## ([^\n]+)\n(?:(?!\n## ).)*?```\w+\n(.*?)```",
        (Path(__file__).parents[2] / "docs/ci.md").read_text(),
        re.DOTALL,
    )
)
# Like YCSB, it names its threads on the error stream alone.
BENCHMARK = """#!/bin/sh
echo 'Command line: -db basic -P workloads/workloada -threads 8 -t' >&2
echo 'YCSB Client 0.17.0' >&2
echo '[OVERALL], RunTime(ms), 1000'
echo "[OVERALL], Throughput(ops/sec), $(cat speed).0"
printf '[READ], %s\\n' 'Operations, 1000' 'AverageLatency(us), 500.0' '95thPercentileLatency(us), 700' 'Return=OK, 1000'
"""
# It leaves a file behind, as a build does, and stops the runner once if asked to.
BUILD_AND_BENCH = """#!/bin/sh
cd "$(dirname "$0")" || exit
[ "$(cat builds)" = yes ] || { echo 'error: it does not compile' >&2; exit 1; }
[ -e binary ] || cp speed binary
echo 'compiling' >&2
if [ -s "$COUNT" ] && rm "$STOP" 2>/dev/null; then kill -TERM "$(cat "$COUNT.pid")"; fi
echo run >>"$COUNT"
printf 'workload,qps\\nreads,%s\\n' $(($(cat binary) + $(wc -l <"$COUNT") % 5))
"""


@pytest.fixture(scope="module")
def site():
    with embedded_site() as site:
        yield site


@pytest.fixture
def job(site, tmp_path, request):
    """Runs shell steps as a CI job of a new project does."""
    client = site.client(re.sub(r"\W", "-", request.node.name)[-60:].strip("-_"))
    environment = ENVIRONMENT | {
        "HOME": str(tmp_path),
        "BENCHSITE_URL": site.server.url,
        "BENCHSITE_PROJECT": client.project,
        "BENCHSITE_TOKEN": client.token,
    }

    def job(steps, checkout, **variables):
        command = ["sh", "-ec", "\n".join(steps)]
        return subprocess.run(
            command, cwd=checkout.path, env=environment | variables, capture_output=True, text=True
        )

    job.client = client
    return job


def github(commit, pull):
    steps = [
        step["run"]
        for step in yaml.safe_load(RECIPES["GitHub Actions"])["jobs"]["benchmark"]["steps"]
        if "run" in step
    ]
    of_pull = {"GITHUB_REF": "refs/pull/7/merge", "GITHUB_HEAD_REF": "main", "GITHUB_BASE_REF": "main"}
    return steps, {"GITHUB_SHA": commit} | (of_pull if pull else {"GITHUB_REF": "refs/heads/main"})


def gitlab(commit, pull):
    request = {"IID": "7", "SOURCE_BRANCH_NAME": "main", "TARGET_BRANCH_NAME": "main"}
    of_pull = {f"CI_MERGE_REQUEST_{name}": value for name, value in request.items()}
    variables = {"CI_COMMIT_SHA": commit, "CI_DEFAULT_BRANCH": "main"}
    return yaml.safe_load(RECIPES["GitLab CI"])["benchmark"]["script"], variables | (
        of_pull if pull else {"CI_COMMIT_BRANCH": "main"}
    )


@pytest.fixture
def origin(tmp_path):
    """A slow pull request, from the `main` of a fork."""
    origin = Repository(tmp_path / "origin")
    origin.base = origin.commit(1, speed="1000", **{"benchmark.sh": BENCHMARK})
    origin.git("checkout", "--detach")
    origin.head = origin.commit(2, speed="600")
    origin.merge = origin.trial_merge("refs/pull/7/merge", origin.head, 3)
    return origin


@pytest.mark.parametrize("service", [github, gitlab])
def test_a_recipe_passes_main_and_fails_a_slow_pull_request_from_another_main(job, origin, tmp_path, service):
    statuses = []
    for commit, pull in ((origin.base, False), (origin.merge if service is github else origin.head, True)):
        steps, variables = service(commit, pull)
        done = job(steps, origin.shallow_checkout(tmp_path / commit, commit), **variables)
        statuses.append(done.returncode)
    assert statuses == [0, 1], done.stderr
    pull, main = job.client.get("runs/")["results"]
    assert (main["branch"], main["commit"]) == ("main", origin.base)
    assert (pull["branch"], pull["commit"], pull["base_commit"]) == ("pull/7/main", origin.head, origin.base)
    assert job.client.get(f"runs/{main['id']}/")["results"][0]["concurrency"] == 8
    assert job.client.get("alerts/")["results"] == []


def test_the_recipes_for_cron_and_for_curl_alone_work(job, origin, tmp_path):
    (tmp_path / "bench").symlink_to(origin.path)
    (origin.path / "token").write_text(job.client.token)
    nightly = RECIPES["cron"].splitlines()[-1].split(maxsplit=5)[-1]
    assert job(['curl -fsSO "$BENCHSITE_URL/runner.sh"', nightly], origin).returncode == 0
    (run,) = job.client.get("runs/")["results"]
    origin.git("checkout", "-b", "fix", origin.head)
    origin.git("update-ref", "refs/remotes/origin/main", "main")
    same_tags = " ".join(f"-F '{name}={value}'" for name, value in run["tags"].items())
    done = job([RECIPES["With curl alone"].replace("-F hardware=bench-1", same_tags)], origin)
    assert done.returncode == 22, done.stderr
    assert "regression" in done.stdout


def test_a_bisection_skips_what_does_not_build_and_goes_on_after_a_stop(site, job, tmp_path):
    repository = Repository(tmp_path / "server")
    commits = [
        repository.commit(n, speed="900" if n >= 12 else "1000", builds="no" if 7 <= n <= 9 else "yes")
        for n in range(17)
    ]
    history = [(commits[0], 1000 + n % 5) for n in range(8)] + [(commits[-1], 900)]
    runs = [
        {
            "started_at": day(20 + n),
            "commit": commit[:8],
            "results": [{"workload": "reads", "metrics": {"qps": qps}}],
        }
        for n, (commit, qps) in enumerate(history)
    ]
    job.client.call("POST", "runs/", {"runs": runs})
    site.settle()
    (alert,) = job.client.get("alerts/")["results"]
    (repository.path / "bench.sh").write_text(BUILD_AND_BENCH)
    (repository.path / "bench.sh").chmod(0o755)
    (tmp_path / "stop").touch()

    def bisect(command):
        steps = ['curl -fsS "$BENCHSITE_URL/runner.sh" -o ~/runner.sh', 'echo $$ >"$COUNT.pid"']
        steps.append(f"exec sh ~/runner.sh bisect --no-host --alert {alert['id']} -- {command}")
        return job(steps, repository, COUNT=str(tmp_path / "count"), STOP=str(tmp_path / "stop"))

    mistyped = bisect("./bnech.sh")
    assert (mistyped.returncode, "nothing was skipped" in mistyped.stderr) == (2, True), mistyped.stderr
    stopped = bisect("./bench.sh")
    assert (stopped.returncode, "does not compile" in stopped.stderr) == (143, True), stopped.stderr
    done = bisect("./bench.sh")
    assert (done.returncode, "Resuming" in done.stderr) == (0, True), done.stderr
    assert f"{commits[12]} Day 12" in done.stdout
    (bisection,) = job.client.get("bisections/")["results"]
    assert bisection["culprit"] == commits[12]
    assert set(bisection["skipped"]) <= set(commits[7:10])
    assert len(repository.git("worktree", "list").splitlines()) == 1
    assert repository.git("status", "--porcelain") == "?? bench.sh"
