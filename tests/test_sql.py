from datetime import UTC, datetime, timedelta, timezone
from typing import NamedTuple

import pytest

from apps import sql
from apps.projects.models import Project
from apps.results.models import Upload

pytestmark = pytest.mark.django_db

NOON = datetime(2026, 3, 1, 12, 0, 0, 250, tzinfo=UTC)


class Received(NamedTuple):
    at: datetime
    files: list[str]


class Latest(NamedTuple):
    at: datetime | None


@pytest.fixture
def upload(project):
    return Upload.objects.create(project=project, received_at=NOON, files=["größe"])


def test_times_and_json_come_back_as_they_were_stored(upload):
    berlin = NOON.astimezone(timezone(timedelta(hours=1)))
    query = "SELECT received_at, files FROM results_upload WHERE received_at = %(at)s"
    assert sql.select(Received, query, at=berlin) == [Received(NOON, ["größe"])]
    assert sql.select(Received, query, at=NOON + timedelta(microseconds=1)) == []


def test_a_time_that_the_database_computes_is_a_time_or_none(upload):
    query = "SELECT max(received_at) FROM results_upload WHERE id = %(id)s"
    assert sql.select(Latest, query, id=upload.id) == [Latest(NOON)]
    assert sql.select(Latest, query, id=0) == [Latest(None)]


@pytest.mark.parametrize("name", ["", "NULL", "a,b", '{"x"}', "back\\slash", "it's 100%s", "größe", "007"])
def test_text_in_a_list_stays_text(project, name):
    Project.objects.filter(id=project.id).update(main_branch=name)
    where = "main_branch IN %(names)s"
    assert sql.load(Project, where, names=["other", name]) == [project]
    assert sql.load(Project, where, names=["a", "b", "7"]) == []


def test_a_list_may_be_empty_or_longer_than_a_query_has_parameters(project):
    assert sql.load(Project, "id IN %(ids)s", ids=[]) == []
    assert sql.load(Project, "id IN %(ids)s", ids=set(range(project.id, project.id + 100_000))) == [project]
