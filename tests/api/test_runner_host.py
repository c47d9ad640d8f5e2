"""What the runner script says of the host and the time, read from what it leaves in its spool."""

import os
import shutil
import subprocess
from datetime import UTC, datetime
from pathlib import Path

import pytest

from apps.formats.dates import read_time
from apps.formats.host import read_facts


@pytest.fixture
def spooled(runner_script, tmp_path):
    """Runs an upload with a curl that fails, and gives the folder in which it waits."""
    (tmp_path / "curl").write_text("#!/bin/sh\nexit 7\n")
    (tmp_path / "curl").chmod(0o755)
    environment = {
        "PATH": f"{tmp_path}:{os.environ['PATH']}",
        "BENCHSITE_URL": "http://benchsite.invalid",
        "BENCHSITE_PROJECT": "lab",
        "BENCHSITE_TOKEN": "bs_x",
        "BENCHSITE_SPOOL": "spool",
    }

    def run(*words, **changes):
        command = [shutil.which("dash") or "sh", runner_script, "upload", "curl", "--retries", "0", *words]
        subprocess.run(command, env=environment | changes, cwd=tmp_path, capture_output=True)
        (entry,) = tmp_path.glob("spool/waiting/*")
        return entry

    return run


def library(folder, name):
    """Any library will do under an allocator's name, if it needs no other."""
    maps = Path("/proc/self/maps").read_text().split()
    return shutil.copy(next(word for word in maps if "/libm.so" in word or "/libm-" in word), folder / name)


def allocator(entry):
    return read_facts({"allocator": (entry / "host/allocator").read_text()}).get("allocator")


def test_a_preload_that_failed_is_not_the_allocator(spooled):
    assert allocator(spooled(LD_PRELOAD="/nowhere/libjemalloc.so.2")) is None


def test_a_preload_is_found_behind_its_link(spooled, tmp_path):
    (tmp_path / "libjemalloc.so").symlink_to(library(tmp_path, "libjemalloc.so.2"))
    assert allocator(spooled(LD_PRELOAD=str(tmp_path / "libjemalloc.so"))) == "jemalloc"


def test_the_first_allocator_that_a_process_loaded_is_the_one_in_use(spooled, tmp_path):
    preload = ":".join(str(library(tmp_path, name)) for name in ("libtcmalloc.so.4", "libjemalloc.so.2"))
    with subprocess.Popen(["cat"], env={"LD_PRELOAD": preload}, stdin=subprocess.PIPE) as server:
        assert allocator(spooled("--pid", str(server.pid))) == "tcmalloc"


@pytest.mark.parametrize("knows_fractions", [True, False])
def test_the_time_is_never_before_the_call(spooled, tmp_path, knows_fractions):
    if not knows_fractions:
        (tmp_path / "date").write_text(
            f'#!/bin/sh\n[ "$1" = +%N ] && echo N || {shutil.which("date")} "$@"\n'
        )
        (tmp_path / "date").chmod(0o755)
    before = datetime.now(UTC)
    fields = dict(line.split("=", 1) for line in (spooled() / "fields").read_text().splitlines())
    assert before <= read_time(fields["queued_at"]) <= datetime.now(UTC)
