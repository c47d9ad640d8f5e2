"""A project's members, with their accounts. Accounts belong to a site, so they are matched, not copied."""

from datetime import datetime
from typing import Any

from django.contrib.auth.models import User

from apps.projects.models import Identity, Member, Project

# Whether someone is a site admin is for each site to say.
_ACCOUNT = ("username", "password", "email", "first_name", "last_name", "is_active", "date_joined")


def members_of(project: Project) -> list[dict[str, Any]]:
    identities = Identity.objects.filter(user__memberships__project=project)
    of_user = {one.user_id: {"issuer": one.issuer, "subject": one.subject} for one in identities}
    return [
        {
            "role": member.role,
            "account": {name: getattr(member.user, name) for name in _ACCOUNT},
            "identity": of_user.get(member.user_id),
        }
        for member in project.members.select_related("user").order_by("id")
    ]


def add_members(project: Project, members: list[dict[str, Any]]) -> list[str]:
    """Return the names of those left out, because here their name is someone else's."""
    left_out = []
    for member in members:
        if user := _account(member["account"], member["identity"]):
            Member.objects.get_or_create(project=project, user=user, defaults={"role": member["role"]})
        else:
            left_out.append(member["account"]["username"])
    return left_out


def _account(account: dict[str, Any], identity: dict[str, str] | None) -> User | None:
    if identity and (known := Identity.objects.filter(**identity).first()):
        return known.user
    fields = {name: account[name] for name in _ACCOUNT}
    fields["date_joined"] = datetime.fromisoformat(account["date_joined"])
    if namesake := User.objects.filter(username__iexact=account["username"]).first():
        return namesake if namesake.date_joined == fields["date_joined"] else None
    user = User.objects.create(**fields)
    if identity:
        Identity.objects.create(user=user, **identity)
    return user
