"""Links that sign a user in once."""

import secrets
from datetime import timedelta

from django.contrib.auth.models import User
from django.utils import timezone

from apps.projects.accounts.people import free_name
from apps.projects.models import SignInLink
from apps.projects.tokens import digest

# Long enough to find the link in a container's log.
LINK_LIFETIME = timedelta(hours=24)


def one_time_link(origin: str) -> str:
    """A link that signs in the first site admin, who is made if there is none. It voids the one before."""
    admins = User.objects.filter(is_superuser=True, is_active=True).order_by("id")
    user = admins.first() or User.objects.create_superuser(free_name("admin"))
    secret = secrets.token_urlsafe(32)
    SignInLink.objects.filter(user=user).delete()
    SignInLink.objects.create(user=user, digest=digest(secret), expires_at=timezone.now() + LINK_LIFETIME)
    return f"{origin}/sign-in/once/{secret}/"


def redeem_link(secret: str) -> User | None:
    live = SignInLink.objects.filter(
        digest=digest(secret), expires_at__gt=timezone.now(), user__is_active=True
    )
    link = live.select_related("user").first()
    # Of two requests at once, only one deletes the row.
    return link.user if link and live.delete()[0] else None
