import pytest
from django.contrib.auth.models import User

from apps.judging.pins import pin
from tests.samples import nightly, store

HASH = "9f2c1e7b3a5d4c6e8f0a1b2c3d4e5f60718293a4"


@pytest.fixture
def found(client):
    client.force_login(User.objects.create_superuser("root"))
    return lambda **query: list(client.get("/p/mysql/runs/", query).context["runs"])


def test_a_hash_finds_its_run_however_much_of_it_was_stored(project, found):
    commits = (HASH[:7], HASH, HASH[:6] + "0", HASH[:3])
    short, whole, *_ = store(project, *(nightly(n) | {"commit": commit} for n, commit in enumerate(commits)))
    for text in (HASH, HASH[:12].upper(), f"commit {HASH[:10]}"):
        assert found(q=text) == [whole, short]


def test_a_run_is_found_as_the_pages_name_it(project, found):
    [first] = store(project, nightly(0))
    store(project, nightly(1, kernel=f"6.{first.id}", mode="dry-run"))
    for text in (f"Run {first.id}", f"run #{first.id} box"):
        assert found(q=text) == [first]
    assert found(q=f"Run {'9' * 30}") == []
    assert len(found(q="run")) == 1


def test_the_list_filters_excluded_runs_and_those_whose_pin_is_in_force(project, found):
    replaced, pinned, excluded = store(project, nightly(0), nightly(1), nightly(2, hardware="other"))
    for run in (replaced, pinned, excluded):
        pin(run, "root")
    project.runs.filter(id=excluded.id).update(excluded=True)
    assert found(pinned="true") == [pinned]
    assert found(excluded="true") == [excluded]
    assert found(excluded="false", pinned="false") == [replaced]


def test_tags_are_found_as_the_pages_write_them(project, found):
    run, _ = store(project, nightly(0, allocator="glibc"), nightly(1, allocator="jemalloc"))
    for text in ("kernel 6.1, allocator glibc", "6.1 · glibc", "allocator: glibc", f"run{run.id},"):
        assert found(q=text) == [run]
