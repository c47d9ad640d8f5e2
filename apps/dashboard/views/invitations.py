"""Accepting an invitation, as a new user or a known one."""

from http import HTTPStatus

from django.conf import settings
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters

from apps.dashboard.account_forms import SignUpForm
from apps.dashboard.errors import error_page
from apps.dashboard.visitors import sign_in, signed_in
from apps.projects.access import OF_ROLE, granted_access
from apps.projects.accounts.invitations import accept, find_invitation
from apps.projects.models import Invitation


@never_cache
@sensitive_post_parameters()
def invitation_page(request: HttpRequest, secret: str) -> HttpResponse:
    """Opening it changes nothing, since chat programs open links to preview them."""
    invitation = find_invitation(secret)
    if invitation is None:
        return _gone(request)
    try:
        return (_as_user if request.user.is_authenticated else _as_newcomer)(request, invitation)
    except ValidationError:
        return _gone(request)


def _as_user(request: HttpRequest, invitation: Invitation) -> HttpResponse:
    needless = granted_access(request.user, invitation.project) >= OF_ROLE[invitation.role]
    if request.method == "POST" and not needless:
        accept(invitation, signed_in(request))
        return _joined(request, invitation)
    return render(
        request, "dashboard/accounts/invitation.html", {"invitation": invitation, "needless": needless}
    )


def _as_newcomer(request: HttpRequest, invitation: Invitation) -> HttpResponse:
    form = SignUpForm(request.POST or None)
    if form.is_valid():
        user = form.save(commit=False)
        try:
            with transaction.atomic():
                user.save()
                accept(invitation, user)
        except IntegrityError:
            form.add_error("username", "Someone has just taken this name.")
        else:
            sign_in(request, user)
            return _joined(request, invitation)
    context = {
        "invitation": invitation,
        "form": form,
        "provider": settings.OIDC_ISSUER and settings.OIDC_NAME,
    }
    return render(request, "dashboard/accounts/invitation.html", context)


def _joined(request: HttpRequest, invitation: Invitation) -> HttpResponse:
    messages.success(request, f"You have joined {invitation.project.slug} as {invitation.role}.")
    return redirect(invitation.project)


def _gone(request: HttpRequest) -> HttpResponse:
    advice = "It has been used, has expired or was revoked. Ask whoever sent it for a new one."
    return error_page(request, HTTPStatus.NOT_FOUND, "This invitation no longer works", advice)


urlpatterns = [path("invitations/<secret>/", invitation_page, name="invitation")]
