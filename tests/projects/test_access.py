import pytest
from django.contrib.auth.models import AnonymousUser

from apps.projects.access import Access, user_access, visible_projects
from apps.projects.creation import create_project
from apps.projects.models import Role, Scope
from tests.people import browser_of, person
from tests.samples import single


@pytest.mark.parametrize(
    ("role", "access"), [(Role.VIEWER, Access.FILES), (Role.EDITOR, Access.EDIT), (Role.ADMIN, Access.ADMIN)]
)
def test_a_role_holds_in_its_project_alone(project, role, access, django_assert_num_queries):
    user, other = person("ada", project, role), create_project("other")
    with django_assert_num_queries(1):
        assert user_access(user, project) == access
    assert user_access(user, other) == Access.NONE


def test_a_user_sees_public_projects_and_their_own_once_each(project, django_assert_num_queries):
    user, public = person("ada", project, Role.VIEWER), create_project("public", public=True)
    public.members.create(user=user, role=Role.EDITOR)
    person("bob", public, Role.VIEWER)
    person("eve", create_project("hidden"), Role.ADMIN)
    with django_assert_num_queries(1):
        assert list(visible_projects(user).order_by("id")) == [project, public]
    assert list(visible_projects(AnonymousUser())) == [public]


def test_an_editor_uploads_and_excludes_but_deletes_nothing(project):
    editor, runs = browser_of(person("ada", project, Role.EDITOR)), "/api/v1/projects/mysql/runs/"
    (run,) = editor.post(runs, single(0, qps=1), "application/json").json()["runs"]
    assert editor.patch(f"{runs}{run['id']}/", {"excluded": True}, "application/json").status_code == 200
    assert editor.delete(f"{runs}{run['id']}/").status_code == 403
    assert editor.post(f"/p/mysql/runs/{run['id']}/delete/").status_code == 403


def test_strangers_read_a_public_projects_files_only_if_it_says_so(api, api_for, project, client):
    (run,) = api.post(single(0, qps=1))
    api.call("PATCH", "", {"public": True})
    raw, page = api.address(f"runs/{run['id']}/raw/"), f"/p/mysql/runs/{run['id']}/"
    outsiders = [client, browser_of(person("eve")), api_for(create_project("other")).client]
    insiders = [browser_of(person("ada", project, Role.VIEWER)), api_for(project, Scope.READ).client]
    assert [one.get(raw).status_code for one in outsiders + insiders] == [401, 403, 403, 200, 200]
    assert [one.get(f"{page}log/").status_code for one in (*outsiders[:2], insiders[0])] == [302, 403, 200]
    assert "Raw log" not in client.get(page).text
    assert api.call("PATCH", "", {"public_files": True}).json()["public_files"]
    assert {one.get(address).status_code for one in outsiders for address in (raw, f"{page}log/")} == {200}
    api.call("PATCH", "", {"public": False})
    assert client.get(raw).status_code == 401
