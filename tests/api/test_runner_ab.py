"""runner.sh ab, against a live server. The servers that it starts are `sleep`."""

import time
from pathlib import Path

import pytest

from apps.results.models import Run

SERVER = "echo $$ >>pids; touch up; exec sleep 60"
FOREGROUND = ["--start", SERVER, "--ready", "test -e up", "--stop", "rm -f up"]
VARIANTS = ["--study", "a & b", "--variant", "old", "--variant", "it's $new"]
# The host halves its speed every other round, and the second variant is a tenth slower.
BENCHMARK = """
echo "$1" >>order
[ "$1" = old ] && qps=1000 || qps=900
printf 'workload,threads,qps\\nreads,%s,%s\\n' "${2:-1}" $((qps * ${2:-1} / (1 + BENCHSITE_ROUND % 2)))
"""
COMMAND = ["--", "sh", "-c", BENCHMARK, "sh", "{variant}"]


def running(folder):
    stats = [Path(f"/proc/{pid}/stat") for pid in (folder / "pids").read_text().split()]
    return [stat for stat in stats if stat.exists() and ") Z " not in stat.read_text()]


def test_variants_take_turns_until_the_verdict_is_settled(runner, tmp_path):
    done = runner("ab", "--gate", *FOREGROUND, *VARIANTS, *COMMAND)
    assert done.returncode == 1, done.stderr
    assert "qps fell 10.0%" in done.stdout
    assert "After round 4, qps is settled: regression." in done.stdout
    assert "host_" not in done.stdout
    assert (tmp_path / "order").read_text().splitlines() == ["old", "it's $new", "it's $new", "old"] * 2
    assert not running(tmp_path)
    runs = Run.objects.filter(study__name="a & b").order_by("id")
    assert [run.round for run in runs] == [1, 1, 2, 2, 3, 3, 4, 4]
    assert float(runs[0].facts["host_load_average"]) >= 0
    assert 0.1 < runs[0].measurements.get(series__metric__name="server_memory_mib").value < 20


def test_a_limit_ends_the_rounds_and_a_second_call_goes_on(runner):
    sweep = ["--threads", "1,2", *VARIANTS, *COMMAND, "{threads}"]
    for limit in (["--max-rounds", "1"], ["--max-seconds", "0"]):
        done = runner("ab", *limit, *sweep)
        assert done.returncode == 3, done.stderr
    assert "After round 2, qps is not settled" in done.stdout
    assert [(run.round, run.measurements.count()) for run in Run.objects.order_by("id")] == [
        (number, 2) for number in (1, 1, 2, 2)
    ]


def test_each_variant_has_its_own_commands(runner, tmp_path):
    def variant(name):
        start = f"sleep 60 & echo $! | tee {name}.pid >>pids; echo +{name} >>order"
        return ["--variant", name, "--start", start, "--stop", f"echo -{name} >>order"]

    options = ["--study", "s", "--max-rounds", "1", "--tag", "build", "--pidfile", "{variant}.pid"]
    assert runner("ab", *options, *variant("old"), *variant("new"), *COMMAND).returncode == 3
    assert (tmp_path / "order").read_text().split() == ["+old", "old", "-old", "+new", "new", "-new"]
    assert {run.configuration.tags["build"] for run in Run.objects.all()} == {"old", "new"}
    assert not running(tmp_path)


@pytest.mark.parametrize(
    ("options", "command", "status", "said"),
    [
        (FOREGROUND, "echo broken; exit 7", 2, "broken\nrunner.sh: the command failed with status 7 on old"),
        (FOREGROUND, "echo $$ >>pids; kill $PPID; exec sleep 60", 143, ""),
        (FOREGROUND, "kill $(cat pids); sleep 0.2", 2, "the server of old ended"),
        (["--start", SERVER, "--ready", "false", "--timeout", "0"], "true", 2, "not ready in 0 s"),
        (["--start", "sleep 60 & echo $! >pids; exit 4", "--stop", "true"], "true", 2, "status 4"),
        ([*FOREGROUND, "--start", f"trap '' TERM; {SERVER}", "--timeout", "1"], "false", 2, "Killing"),
        ([*FOREGROUND, "--stop", "false"], "true", 2, "--stop of old ended with status 1"),
    ],
)
def test_what_was_started_is_stopped_whatever_happens(runner, tmp_path, options, command, status, said):
    began = time.monotonic()
    done = runner("ab", *options, *VARIANTS, "--", "sh", "-c", command)
    assert done.returncode == status, done.stderr
    assert said in done.stderr
    assert not running(tmp_path)
    assert time.monotonic() - began < 60, "the servers ended by themselves"
    assert not Run.objects.exists()


def test_a_server_that_runs_already_is_neither_measured_nor_stopped(runner, tmp_path):
    (tmp_path / "up").touch()
    assert "another server would be measured" in runner("ab", *FOREGROUND, *VARIANTS, *COMMAND).stderr
    assert (tmp_path / "up").exists()


def test_bad_options_start_nothing(runner, tmp_path):
    for words, said in (
        (["--study", "s", "--variant", "a"], "two variants or more"),
        (["--variant", "a", "--variant", "b"], "needs --study"),
        ([*VARIANTS, "--variant", "old"], "two variants named old"),
        ([*VARIANTS, "--start", SERVER], "needs --stop"),
        ([*VARIANTS, "-F", "round=1"], "sends round itself"),
        ([*VARIANTS, "--threads", "1"], "needs {threads}"),
    ):
        done = runner("ab", *words, *COMMAND)
        assert (done.returncode, said in done.stderr) == (2, True), done.stderr
    assert not (tmp_path / "order").exists()
