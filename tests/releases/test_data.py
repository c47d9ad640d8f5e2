import gzip
import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from django.core.management import call_command

from apps.projects.models import Project
from tests.releases.freeze import PROJECT, night
from tests.stack.site import new_site

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/answers.json.gz"))
# Addresses depend on the server, and later releases may word and compute things better.
FREE = {"url", "sentence", "message", "fit", "scalability", "runs_to_settle", "confounders", "next_run"}


def unpacked(path):
    return gzip.decompress(path.read_bytes()).decode()


def assert_holds(now, then, place):
    """Later releases may add fields."""
    if isinstance(then, dict):
        for name in then.keys() - FREE:
            assert_holds(now[name], then[name], f"{place}.{name}")
    elif isinstance(then, list):
        assert len(now) == len(then), place
        for number, pair in enumerate(zip(now, then, strict=True)):
            assert_holds(*pair, f"{place}[{number}]")
    else:
        assert now == (pytest.approx(then) if isinstance(then, float) else then), place


def assert_whole(release, get, post):
    """It answers as it did, knows a retry of an old upload, and carries on with an old alert."""
    for route, answer in json.loads(unpacked(release / "answers.json.gz")).items():
        assert_holds(get(route), answer, route)
    assert post(night(0)) == 200
    assert [post(night(number, kernel="6.2")) for number in (12, 13)] == [201, 201]
    assert [alert["state"] for alert in get("alerts/?kind=regression")["results"]] == ["fixed", "withdrawn"]


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_a_released_archive_opens_whole(api_for, release):
    call_command("import", release / "archive.gz")
    api = api_for(Project.objects.get(slug=PROJECT))

    def post(run):
        status = api.call("POST", "runs/", run).status_code
        api.settle()
        return status

    assert_whole(release, api.get, post)


@pytest.mark.stack
@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_a_released_database_opens_whole(release):
    with new_site() as site:
        (site.directory / "data").mkdir()
        with closing(sqlite3.connect(site.directory / "data/benchsite.sqlite3")) as database:
            database.executescript(unpacked(release / "database.sql.gz"))
        site.start_server()
        client = site.client(PROJECT)

        def post(run):
            status = client.call("POST", "runs/", run).status
            site.settle()
            return status

        assert_whole(release, client.get, post)
