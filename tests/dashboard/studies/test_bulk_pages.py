import pytest
from django.contrib.auth.models import User

from tests.samples import nightly, store

CHANGE = "/p/mysql/runs/change/"


@pytest.fixture
def runs(project):
    return store(project, *(nightly(night, workloads=1, kernel=f"6.{night // 2}") for night in range(4)))


def test_all_that_match_are_those_that_matched_when_the_form_was_shown(admin, project, runs):
    form = admin.get(CHANGE, {"all": "", "list": "tag.kernel=6.1&limit=1"})
    store(project, nightly(9, workloads=1))
    ids = ",".join(map(str, form.context["ids"]))
    done = admin.post(f"{CHANGE}?list=q%3Dbox", {"ids": ids, "commit": "abc", "tag.kernel": "", "branch": ""})
    assert done.url == "/p/mysql/runs/?q=box"
    assert set(project.runs.filter(commit="abc")) == set(runs[2:])
    assert project.runs.get(id=runs[3].id).configuration.tags == {"hardware": "box", "kernel": "6.1"}


@pytest.mark.parametrize(
    ("form", "cause"),
    [
        ({}, "Nothing was changed"),
        ({"new_tag": "disk"}, "both a name and a value"),
        ({"tag.kernel": "7", "remove": "tag.kernel"}, "not both"),
        ({"study": "a/b"}, "no slash"),
    ],
)
def test_a_refused_form_comes_back_with_its_cause_and_what_was_typed(admin, runs, form, cause):
    response = admin.post(CHANGE, {"ids": runs[0].id, **form})
    assert response.status_code == 400
    assert cause in response.text
    assert all(f'value="{typed}"' in response.text for typed in form.values())


def test_an_editor_changes_runs_but_deletes_neither_them_nor_a_study(client, project, runs):
    editor = User.objects.create_user("editor")
    project.members.create(user=editor, role="editor")
    client.force_login(editor)
    assert client.post(CHANGE, {"ids": runs[0].id, "study": "s"}).status_code == 302
    assert client.post(CHANGE, {"ids": runs[0].id, "delete": ""}).status_code == 403
    assert client.post("/p/mysql/studies/s/delete/", {"runs": "delete"}).status_code == 403
    assert project.runs.count() == 4
