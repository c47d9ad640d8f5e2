"""Who may do what in a project."""

from enum import IntEnum

from django.contrib.auth.base_user import AbstractBaseUser
from django.contrib.auth.models import AnonymousUser, User
from django.db.models import Q, QuerySet

from apps.projects.models import Project, Role, Scope, Token

Visitor = AbstractBaseUser | AnonymousUser


class Access(IntEnum):
    """Each level includes those before it."""

    NONE = 0
    READ = 1
    FILES = 2  # Read raw files and attachments, which may hold a secret that masking missed.
    UPLOAD = 3
    EDIT = 4  # Triage alerts, exclude and pin runs, add notes.
    ADMIN = 5  # Settings, members, tokens, channels, deleting.


_OF_SCOPE: dict[str, Access] = {
    Scope.READ: Access.FILES,
    Scope.UPLOAD: Access.UPLOAD,
    Scope.ADMIN: Access.ADMIN,
}
OF_ROLE: dict[str, Access] = {
    Role.VIEWER: Access.FILES,
    Role.EDITOR: Access.EDIT,
    Role.ADMIN: Access.ADMIN,
}


def token_access(token: Token, project: Project) -> Access:
    return _OF_SCOPE[token.scope] if token.project_id == project.id else _public_access(project)


def user_access(user: Visitor, project: Project) -> Access:
    return max(granted_access(user, project), _public_access(project))


def granted_access(user: Visitor, project: Project) -> Access:
    """What a user may do even if the project is private. It costs one query at most."""
    if not isinstance(user, User):
        return Access.NONE
    if user.is_superuser:
        return Access.ADMIN
    member = project.members.filter(user=user).first()
    return OF_ROLE[member.role] if member else Access.NONE


def visible_projects(user: Visitor) -> QuerySet[Project]:
    if not isinstance(user, User):
        return Project.objects.filter(public=True)
    if user.is_superuser:
        return Project.objects.all()
    return Project.objects.filter(Q(public=True) | Q(id__in=user.memberships.values("project")))


def is_site_admin(user: Visitor) -> bool:
    return isinstance(user, User) and user.is_superuser


def _public_access(project: Project) -> Access:
    if not project.public:
        return Access.NONE
    return Access.FILES if project.public_files else Access.READ
