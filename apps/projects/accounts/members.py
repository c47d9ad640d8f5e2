"""Changes to who is in a project."""

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db import transaction

from apps.projects.models import Member, Role


@transaction.atomic
def change_role(member: Member, role: Role, *, by: User) -> None:
    if role != Role.ADMIN:
        _keep_an_admin(member, by)
    Member.objects.filter(id=member.id).update(role=role)


@transaction.atomic
def remove_member(member: Member, *, by: User) -> None:
    _keep_an_admin(member, by)
    member.delete()


def _keep_an_admin(leaving: Member, by: User) -> None:
    """A site admin may leave a project without one, being an admin of every project."""
    admins = leaving.project.members.filter(role=Role.ADMIN, user__is_active=True)
    # Locked, so that two admins can't remove each other at once.
    if list(admins.select_for_update(of=["self"]).order_by("id")) == [leaving] and not by.is_superuser:
        raise ValidationError(
            f"{leaving.user} is the project's only admin. Make someone else an admin first."
        )
