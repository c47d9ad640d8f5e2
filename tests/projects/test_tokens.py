import re

import pytest
from django.core.management import CommandError, call_command

from apps.projects.models import Project, Scope, Token
from apps.projects.tokens import create_token, find_token


def test_a_token_is_stored_only_as_a_hash(project):
    text = create_token(project, Scope.READ)
    assert text[9:] not in str(Token.objects.values().get())
    assert find_token(text).project == project
    assert find_token(Token.objects.get().digest) is find_token("\ud800\0") is None


@pytest.fixture
def create(transactional_db, capsys):
    def create(*arguments):
        call_command("token", "create", *arguments)
        return capsys.readouterr()

    return create


def test_the_command_prints_only_an_upload_token_of_a_new_private_project(create):
    printed = create("mysql").out
    assert re.fullmatch(r"bs_[0-9a-f]{40}\n", printed)
    token = find_token(printed.strip())
    assert (token.scope, token.project.slug, token.project.public) == ("upload", "mysql", False)


def test_the_command_never_makes_a_private_project_public(create):
    create("old")
    assert "stays private" in create("old", "--public").err
    assert find_token(create("new", "--public", "--scope", "read").out.strip()).scope == "read"
    assert dict(Project.objects.values_list("slug", "public")) == {"old": False, "new": True}


def test_the_command_refuses_a_name_that_is_no_address(create):
    with pytest.raises(CommandError, match="can't be a project's name"):
        create("my/project")
