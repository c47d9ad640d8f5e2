"""The manual's recipes for backing up and restoring, run as it prints them."""

import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path
from urllib.parse import urlsplit

import psycopg
import pytest

from tests.stack.load import CONCURRENCIES, nightly
from tests.stack.services import find_program
from tests.stack.site import BENCHSITE, new_site

MANUAL = (Path(__file__).parents[2] / "docs/operating.md").read_text()
# Stands in for Compose: runs PostgreSQL's programs here. The test stops and starts the site itself.
DOCKER = 'docker() { if [ "$2 $3 $4" = "exec -T postgres" ]; then shift 4; "$@"; fi; }\n'


def recipes(heading):
    return re.findall(r"```sh\n(.*?)```", MANUAL.partition(f"### {heading}\n")[2], re.DOTALL)[:2]


def shell(site, script):
    return subprocess.run(["sh", "-c", DOCKER + script], env=site.env, cwd=site.directory).returncode


def start_postgresql_as_compose_does(site):
    site.start_services("fsync=off")
    with psycopg.connect(site.postgres.url, autocommit=True) as database:
        database.execute("CREATE ROLE benchsite SUPERUSER LOGIN")
        database.execute("CREATE DATABASE benchsite OWNER benchsite")
    port = str(urlsplit(site.postgres.url).port)
    site.env.update(
        DATABASE_URL=f"postgres://benchsite@127.0.0.1:{port}/benchsite", PGHOST="127.0.0.1", PGPORT=port
    )
    site.env["PATH"] += f":{find_program('initdb').resolve().parent}"


@pytest.mark.parametrize(("heading", "file"), [("Embedded", "site.sqlite3"), ("PostgreSQL", "site.dump")])
def test_a_backup_made_under_uploads_restores_over_a_site_that_went_on(heading, file):
    back_up, restore = recipes(heading)
    with new_site() as site, ThreadPoolExecutor(1) as pool:
        site.env["PATH"] = f"{BENCHSITE.parent}:{site.env['PATH']}"
        if heading == "PostgreSQL":
            start_postgresql_as_compose_does(site)
        site.start_server()
        client, machines = site.client("kept"), count()

        def upload():
            return client.call("POST", "runs/", nightly(0, next(machines))).json()["runs"][0]["id"]

        before, backing_up = upload(), pool.submit(shell, site, back_up)
        while not backing_up.done():
            upload()
        assert backing_up.result() == 0
        assert (site.directory / file).stat().st_mode & 0o077 == 0
        after = upload()
        site.server.kill()

        assert shell(site, restore) == 0
        site.server.start()
        runs = [run["id"] for run in client.get("runs/?limit=1000")["results"]]
        assert before in runs
        assert after not in runs
        assert len(client.get(f"runs/{max(runs)}/")["results"]) == len(CONCURRENCIES)
        assert upload() not in runs


def test_a_backup_of_the_wrong_directory_is_refused():
    with new_site() as site:
        done = subprocess.run([BENCHSITE, "backup", site.directory / "x"], env=site.env, capture_output=True)
        assert (done.returncode, b"--data-dir" in done.stderr) == (1, True)
        assert not list(site.directory.rglob("*.sqlite3"))
