"""Links that give someone a role, once. Only their hashes are stored."""

import secrets
from datetime import timedelta

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from apps.projects.access import OF_ROLE
from apps.projects.models import Invitation, Member, Project, Role
from apps.projects.tokens import digest

# Outlasts a week away.
LIFETIME = timedelta(days=10)


def invite(project: Project, role: Role, *, by: User, note: str = "") -> str:
    """Make an invitation and return its secret, which can't be had again."""
    secret = secrets.token_urlsafe(32)
    project.invitations.create(
        role=role, note=note, created_by=by, digest=digest(secret), expires_at=timezone.now() + LIFETIME
    )
    return secret


def open_invitations() -> QuerySet[Invitation]:
    """One holds only while its maker is an admin, or a removed admin could return by a link of their own."""
    as_admin = Member.objects.filter(
        project=OuterRef("project"), user=OuterRef("created_by"), role=Role.ADMIN
    )
    return Invitation.objects.filter(
        Q(created_by__is_superuser=True) | Exists(as_admin),
        created_by__is_active=True,
        expires_at__gt=timezone.now(),
    ).select_related("project", "created_by")


def find_invitation(secret: str) -> Invitation | None:
    return open_invitations().filter(digest=digest(secret)).first()


@transaction.atomic
def accept(invitation: Invitation, user: User) -> None:
    """It never lowers a role."""
    # Of two requests at once, only one deletes the row.
    if not Invitation.objects.filter(id=invitation.id).delete()[0]:
        raise ValidationError("This invitation has just been used or revoked.")
    member, _ = invitation.project.members.get_or_create(user=user, defaults={"role": invitation.role})
    if OF_ROLE[member.role] < OF_ROLE[invitation.role]:
        member.role = invitation.role
        member.save()
