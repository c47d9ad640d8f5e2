"""The runner script, under dash where there is one, against a live server."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from apps.judging.judge import analyse
from apps.results.models import Run

TABLE = "workload,threads,qps\nreads,1,1000\n"
WITHOUT_KEY = f"""for word; do shift; case $word in Idempotency*) word='X-No: key';; esac; set -- "$@" "$word"; done
exec {shutil.which("curl")} "$@"
"""


@pytest.fixture(autouse=True)
def table(tmp_path):
    (tmp_path / "a; b.csv").write_text(TABLE)


def fake_curl(folder, body):
    (folder / "curl").write_text(f"#!/bin/sh\n{body}\n")
    (folder / "curl").chmod(0o755)
    return f"{folder}:{os.environ['PATH']}"


def test_the_script_is_served_to_anyone(client, db, runner_script):
    assert client.get("/runner.sh").content == runner_script.read_bytes()


def test_the_script_is_clean_posix_shell(runner_script):
    assert subprocess.run([Path(sys.executable).with_name("shellcheck"), runner_script]).returncode == 0


def test_an_upload_carries_its_fields_and_the_host(runner):
    done = runner("upload", "a; b.csv", "-F", "tag.note=@a;b", "--pid", str(os.getpid()))
    assert done.returncode == 0, done.stderr
    run = Run.objects.get()
    assert done.stdout.endswith(f"/runs/{run.pk}/\n")
    assert run.configuration.tags.items() >= {("note", "@a;b"), ("kernel", os.uname().release)}
    assert "allocator" in run.configuration.tags


def test_an_upload_carries_the_servers_settings(runner, tmp_path):
    (tmp_path / "my; cnf").write_text("[mysqld]\npool=1G\n[client]")
    (tmp_path / "sysctl").write_text("vm.swappiness = 1")
    assert runner("upload", "a; b.csv", "--settings", "missing").returncode == 2
    runner("upload", "a; b.csv", "--no-host", "--settings", "my; cnf", "--settings=sysctl")
    assert Run.objects.get().facts == {"setting.pool": "1G", "setting.vm.swappiness": "1"}


def test_a_sweep_leaves_out_a_point_that_fails(runner):
    command = ["sh", "-c", "echo threads,qps; echo {threads},{threads}00; test {threads} != 4"]
    done = runner("sweep", "--threads", "1,2,4", "--repeats", "2", "--log", "log", "--", *command)
    assert done.returncode == 2
    assert "[6/6]" in done.stderr
    assert sorted(Run.objects.get().measurements.values_list("value", "n")) == [(100, 2), (200, 2)]
    assert {
        "code": "failed_run",
        "message": "The command failed with status 1 at 4 threads.",
    } in Run.objects.get().warnings


@pytest.mark.parametrize("fields", [[], ["-F", "failed="]])
def test_a_last_point_that_fails_is_told_with_the_upload_before_it(runner, fields):
    command = ["sh", "-c", "echo qps; echo {threads}00; test {threads} != 4"]
    done = runner("sweep", "--each", "--threads", "1,2,4", "--repeats", "1", *fields, "--", *command)
    assert done.returncode == 2
    failures = [
        [one["message"] for one in run.warnings if one["code"] == "failed_run"]
        for run in Run.objects.order_by("id")
    ]
    assert failures == [[], ["The command failed with status 1 at 4 threads."]]


def test_a_result_whose_answer_was_lost_is_kept_and_stored_once(runner, tmp_path):
    lossy = fake_curl(
        tmp_path, f'{{ echo "$@"; env; }} >{tmp_path}/seen; {shutil.which("curl")} "$@"; exit 52'
    )
    assert runner("upload", "a; b.csv", "--retries", "1", PATH=lossy).returncode == 75
    assert "bs_" not in (tmp_path / "seen").read_text()
    assert runner("flush").stdout.endswith(f"/runs/{Run.objects.get().pk}/\n")
    assert not list((tmp_path / "spool").glob("*/*"))


def test_a_refused_result_is_explained_and_set_aside(runner, tmp_path):
    (tmp_path / "bad.csv").write_text(TABLE + "reads,2,ööps\n")
    done = runner("upload", "bad.csv")
    assert done.returncode == 2
    assert 'line 3: "ööps"' in done.stderr
    assert list(tmp_path.glob("spool/refused/*/files/*bad.csv"))


def test_the_gate_fails_while_there_is_no_verdict(runner):
    assert runner("upload", "a; b.csv", "--gate", "--wait", "0").returncode == 2


def test_the_gate_fails_on_a_regression(runner, tmp_path):
    for day, qps in ((1, 1000), (2, 500)):
        (tmp_path / f"{day}.csv").write_text(f"date,threads,qps,repeats\n2018-01-0{day},1,{qps}±5,5\n")
    assert runner("upload", "1.csv", "2.csv").returncode == 0
    analyse(Run.objects.first().configuration.track_id)
    # No worker runs here, so the script is given a run that was stored and judged before.
    gated = runner("upload", "2.csv", "--gate", "--wait", "0", PATH=fake_curl(tmp_path, WITHOUT_KEY))
    assert gated.returncode == 1
    assert "qps" in gated.stdout.lower()
