"""Different work is never one series, and the work that had a name keeps it."""

import pytest

from apps.results.models import Run
from tests.formats.tools.sample_files import sample

CPU, OLTP = sample("sysbench/cpu.log"), sample("sysbench/read-only.log")
RATED = OLTP.replace("Initializing random", "Target transaction rate: 400/sec\nInitializing random")
WRK, REDIS = sample("wrk/old-wrk2.log"), sample("redis-benchmark/old.log")


@pytest.fixture
def names(api):
    """Uploads files as the next night's run, and answers its workloads."""

    def upload(*files, **fields):
        response = api.upload(*files, started_at=f"2025-03-{Run.objects.count() + 1:02}T00:00:00Z", **fields)
        assert response.status_code == 201, response.text
        upload.warnings = {one["code"]: one["message"] for one in response.json()["warnings"]}
        run = api.get(f"runs/{response.json()['runs'][0]['id']}/")
        return list(dict.fromkeys(result["workload"] for result in run["results"]))

    return upload


def as_version_0_1_stored_them(work):
    for run in Run.objects.all():
        run.works, run.facts = {}, {"work": work(run)}
        run.save()


def test_the_first_work_keeps_the_tools_name_and_other_work_gets_its_own(api, names):
    assert [names(log) for log in (OLTP, CPU, RATED, OLTP, CPU)] == [
        ["sysbench"],
        ["sysbench (cpu 10000)"],
        ["sysbench (read-only, rate 400)"],
        ["sysbench"],
        ["sysbench (cpu 10000)"],
    ]
    api.settle()
    verdicts = Run.objects.order_by("id").values_list("verdict", flat=True)
    assert [verdict == "no_baseline" for verdict in verdicts] == [True, True, True, False, False]


def test_the_tools_name_means_the_same_in_a_new_track(names):
    names(OLTP, hardware="a")
    assert (names(CPU, hardware="b"), names(OLTP, hardware="b")) == (["sysbench (cpu 10000)"], ["sysbench"])


def test_work_that_came_together_keeps_its_names_when_it_comes_alone(names):
    assert names(CPU + OLTP) == ["sysbench (cpu 10000)", "sysbench (read-only)"]
    assert names(OLTP) == ["sysbench (read-only)"]


@pytest.mark.parametrize(
    ("log", "fact", "other", "own_name"),
    [
        (RATED, "read-only", OLTP, "sysbench (read-only)"),
        (WRK, "old.example:8080/cart", WRK.replace("/cart", "/pay"), "wrk (/pay)"),
        (REDIS, "3 bytes", REDIS.replace("3 bytes", "900 bytes"), "GET (900 bytes)"),
    ],
)
def test_a_history_of_one_work_from_version_0_1_goes_on(names, log, fact, other, own_name):
    plain = names(log)
    as_version_0_1_stored_them(lambda run: fact)
    assert (names(log), names(other), names(log)) == (plain, [own_name], plain)


def test_a_history_of_mixed_work_from_version_0_1_is_left_behind(names):
    for log in (CPU, OLTP):
        names(log, workload="sysbench")
    as_version_0_1_stored_them(lambda run: run.facts["work"])
    assert names(OLTP) == ["sysbench (read-only)"]


def test_a_name_that_the_tool_prints_may_be_compared_across_a_tag(names):
    assert names(REDIS, hardware="a") == names(REDIS.replace("3 bytes", "9 bytes"), hardware="b") == ["GET"]


def test_another_host_or_form_of_output_is_the_same_work(names):
    assert names(WRK) == names(WRK.replace("shop.example", "10.0.0.1:81")) == ["wrk"]
    assert names(sample("memtier/three-runs.json")) == names(sample("memtier/report.log")) == ["memtier"]


def test_a_given_workload_is_kept_unless_one_point_holds_different_work(api, names):
    assert names(OLTP, workload="w") == names(RATED, workload="w") == ["w"]
    assert names(OLTP, RATED, workload="w") == ["w", "w (rate 400)"]
    assert api.upload(CPU + OLTP, workload="w").status_code == 400


def test_two_commits_of_one_file_stay_apart_under_the_uploads_commit(names):
    log = "".join(f"commit: {commit}\nBenchmarkA-8 10 5.0 ns/op\n" for commit in "ab")
    assert names(log, commit="c") == ["BenchmarkA (commit a)", "BenchmarkA (commit b)"]


def test_files_that_hold_one_point_far_apart_are_named_in_a_warning(names):
    names(REDIS, REDIS.replace("80000", "78000"))
    assert not names.warnings
    names(REDIS, REDIS.replace("80000", "70000"))
    assert '70,000 in file 2 "results", and 80,000 in file 1' in names.warnings["files_differ"]
