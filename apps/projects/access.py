"""Who may do what in a project."""

from enum import IntEnum

from django.contrib.auth.base_user import AbstractBaseUser
from django.contrib.auth.models import AnonymousUser, User
from django.db.models import QuerySet

from apps.projects.models import Project, Scope, Token

Visitor = AbstractBaseUser | AnonymousUser


class Access(IntEnum):
    """Each level includes those before it."""

    NONE = 0
    READ = 1
    UPLOAD = 2
    EDIT = 3  # Triage alerts, exclude and pin runs, add notes.
    ADMIN = 4  # Settings, members, tokens, channels, deleting.


_OF_SCOPE: dict[str, Access] = {
    Scope.READ: Access.READ,
    Scope.UPLOAD: Access.UPLOAD,
    Scope.ADMIN: Access.ADMIN,
}


def token_access(token: Token, project: Project) -> Access:
    return _OF_SCOPE[token.scope] if token.project_id == project.id else _public_access(project)


def user_access(user: Visitor, project: Project) -> Access:
    return Access.ADMIN if is_site_admin(user) else _public_access(project)


def visible_projects(user: Visitor) -> QuerySet[Project]:
    return Project.objects.all() if is_site_admin(user) else Project.objects.filter(public=True)


def is_site_admin(user: Visitor) -> bool:
    return isinstance(user, User) and user.is_superuser


def _public_access(project: Project) -> Access:
    return Access.READ if project.public else Access.NONE
