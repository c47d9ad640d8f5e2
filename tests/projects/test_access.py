import pytest
from django.contrib.auth.models import AnonymousUser

from apps.projects.access import Access, user_access, visible_projects
from apps.projects.creation import create_project
from apps.projects.models import Role
from tests.people import browser_of, person
from tests.samples import single


@pytest.mark.parametrize(
    ("role", "access"), [(Role.VIEWER, Access.READ), (Role.EDITOR, Access.EDIT), (Role.ADMIN, Access.ADMIN)]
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
