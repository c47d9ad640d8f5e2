"""The site's users."""

import re
import secrets
import unicodedata

from django.contrib.auth import SESSION_KEY
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Q

from apps.projects.models import Identity, Invitation, ResetLink, SignInLink

# Leaves room for a suffix in Django's 150.
NAME_CHARS = 100


def user_of_identity(issuer: str, subject: str) -> User | None:
    return User.objects.filter(identity__issuer=issuer, identity__subject=subject).first()


@transaction.atomic
def create_with_identity(issuer: str, subject: str, wanted_name: str) -> User:
    """Always a new user: that a provider reports someone's name or e-mail address proves nothing."""
    user = User.objects.create_user(free_name(wanted_name))
    Identity.objects.create(user=user, issuer=issuer, subject=subject)
    return user


def free_name(wanted: str) -> str:
    name = re.sub(r"[^\w.@+-]+", "-", unicodedata.normalize("NFKC", wanted).lower())[:NAME_CHARS] or "user"
    return f"{name}-{secrets.token_hex(3)}" if User.objects.filter(username=name).exists() else name


@transaction.atomic
def change_standing(user: User, *, active: bool, site_admin: bool, by: User) -> None:
    if user == by:
        raise ValidationError("You can't change your own standing. Ask another site admin.")
    if not (active and user.is_active):
        _end_access(user)
    elif not site_admin:
        # Or a former site admin could return as someone whose password they had offered to reset.
        ResetLink.objects.filter(created_by=user).delete()
    user.is_active, user.is_superuser = active, site_admin
    user.save(update_fields=["is_active", "is_superuser"])


def _end_access(user: User) -> None:
    """For good: enabling the account again must not revive a stolen session, or a link that it made."""
    sessions = Session.objects.iterator()
    own = [session.pk for session in sessions if session.get_decoded().get(SESSION_KEY) == str(user.pk)]
    Session.objects.filter(pk__in=own).delete()
    SignInLink.objects.filter(user=user).delete()
    ResetLink.objects.filter(Q(user=user) | Q(created_by=user)).delete()
    Invitation.objects.filter(created_by=user).delete()
