"""Who is at the browser."""

from collections.abc import Callable
from functools import wraps
from typing import Any, cast

from django.conf import settings
from django.contrib.auth import login
from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponseBase

from apps.dashboard.access import View, origin
from apps.projects.access import is_site_admin

PASSWORD_BACKEND = "django.contrib.auth.backends.ModelBackend"


def sign_in(request: HttpRequest, user: User) -> None:
    login(request, user, PASSWORD_BACKEND)


def signed_in(request: HttpRequest) -> User:
    """The user of a request that a guard has let through."""
    return cast(User, request.user)


def site_admin_page(view: View) -> Callable[..., HttpResponseBase]:
    @wraps(view)
    def guarded(request: HttpRequest, **parts: Any) -> HttpResponseBase:
        if not is_site_admin(request.user):
            raise PermissionDenied("This needs a site admin.")
        return view(request, **parts)

    return login_required(guarded)


def link_for_others(request: HttpRequest, path: str) -> str:
    """The visitor may have come by a name, such as localhost, that means nothing to others."""
    return (settings.SITE_URL or origin(request)) + path
