"""Links that set a new password. A user has at most one that works."""

import secrets

from django.contrib.auth.models import User
from django.contrib.auth.tokens import PasswordResetTokenGenerator

from apps.projects.models import ResetLink


class _Tokens(PasswordResetTokenGenerator):
    """Django's tokens end with time or a new password. These also end with their row."""

    def _make_hash_value(self, user: User, timestamp: int) -> str:
        link = ResetLink.objects.filter(user=user).first()
        return super()._make_hash_value(user, timestamp) + (link.nonce if link else secrets.token_hex())


reset_tokens = _Tokens()


def new_reset_token(user: User, *, by: User) -> str:
    """It voids the one before."""
    ResetLink.objects.update_or_create(user=user, defaults={"created_by": by, "nonce": secrets.token_hex(16)})
    return reset_tokens.make_token(user)
