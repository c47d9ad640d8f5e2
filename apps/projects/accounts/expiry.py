"""Clears away what sign-ins leave behind."""

from django.contrib.sessions.backends.db import SessionStore
from django.utils import timezone

from apps.projects.models import Invitation, RateWindow, SentForm, SignInLink


def expire_sign_ins() -> None:
    now = timezone.now()
    SessionStore.clear_expired()
    SignInLink.objects.filter(expires_at__lt=now).delete()
    Invitation.objects.filter(expires_at__lt=now).delete()
    SentForm.objects.filter(expires_at__lt=now).delete()
    RateWindow.objects.filter(ends_at__lt=now).delete()
