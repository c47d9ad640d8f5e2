"""The site's users."""

import re
import secrets
import unicodedata

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db import transaction

from apps.projects.models import Identity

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


def change_standing(user: User, *, active: bool, site_admin: bool, by: User) -> None:
    if user == by:
        raise ValidationError("You can't change your own standing. Ask another site admin.")
    user.is_active, user.is_superuser = active, site_admin
    user.save(update_fields=["is_active", "is_superuser"])
