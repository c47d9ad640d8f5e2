"""Signing in and out, and one's own account."""

import time
from http import HTTPStatus
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.decorators import login_required
from django.contrib.auth.views import LoginView, LogoutView, PasswordResetConfirmView
from django.core.exceptions import NON_FIELD_ERRORS
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_GET

from apps.dashboard.account_forms import ChangePasswordForm, NewPasswordForm, SignInForm
from apps.dashboard.errors import error_page
from apps.dashboard.visitors import PASSWORD_BACKEND, sign_in, signed_in
from apps.projects.accounts.resets import reset_tokens
from apps.projects.accounts.signin import redeem_link
from apps.projects.origin import site_command
from apps.projects.rate_limits.passwords import TOO_MANY

# For so long after a one-time link, a forgotten password can be replaced.
RECOVERY_SECONDS = 15 * 60
_RECOVERY_ENDS = "recovery_ends"


class SignIn(LoginView):
    form_class = SignInForm
    template_name = "dashboard/accounts/sign_in.html"
    redirect_authenticated_user = True

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(provider=settings.OIDC_ISSUER and settings.OIDC_NAME, **kwargs)

    def form_invalid(self, form: Any) -> HttpResponse:
        response = super().form_invalid(form)
        if form.has_error(NON_FIELD_ERRORS, TOO_MANY):
            response.status_code = HTTPStatus.TOO_MANY_REQUESTS
        return response


class ResetPassword(PasswordResetConfirmView):
    form_class = NewPasswordForm
    template_name = "dashboard/accounts/reset.html"
    token_generator = reset_tokens
    post_reset_login = True
    post_reset_login_backend = PASSWORD_BACKEND
    success_url = "/"


@never_cache
@require_GET
def sign_in_once(request: HttpRequest, secret: str) -> HttpResponse:
    if user := redeem_link(secret):
        sign_in(request, user)
        request.session[_RECOVERY_ENDS] = time.time() + RECOVERY_SECONDS
        if not user.has_usable_password():
            messages.info(
                request, f"You are signed in as {user}. To sign in again, set a password under Account."
            )
    elif not request.user.is_authenticated:
        command = site_command("signin", show_path=False)
        advice = f"It has been used or has expired. On the server, `{command}` prints a new one."
        return error_page(request, HTTPStatus.NOT_FOUND, "This link no longer works", advice)
    return redirect("/")


@never_cache
@sensitive_post_parameters()
@login_required
def account(request: HttpRequest) -> HttpResponse:
    user, form = signed_in(request), _password_form(request)
    if form and form.is_valid():
        update_session_auth_hash(request, form.save())
        request.session.pop(_RECOVERY_ENDS, None)
        messages.success(request, "Your password is saved, and your other sessions are signed out.")
        return redirect("pages:account")
    memberships = user.memberships.select_related("project").order_by("project__slug")
    context = {"form": form, "memberships": memberships, "provider": settings.OIDC_NAME}
    return render(request, "dashboard/accounts/account.html", context)


def _password_form(request: HttpRequest) -> NewPasswordForm | None:
    """None for a provider's user, whom a password would let in after the provider has ceased to."""
    user, data = signed_in(request), request.POST or None
    if time.time() < request.session.get(_RECOVERY_ENDS, 0):
        return NewPasswordForm(user, data)
    if user.has_usable_password():
        return ChangePasswordForm(request, user, data)
    return None if hasattr(user, "identity") else NewPasswordForm(user, data)


urlpatterns = [
    path("sign-in/", SignIn.as_view(), name="sign-in"),
    path("sign-in/once/<secret>/", sign_in_once, name="sign-in-once"),
    path("sign-in/reset/<uidb64>/<token>/", ResetPassword.as_view(), name="reset-password"),
    path("sign-out/", LogoutView.as_view(), name="sign-out"),
    path("account/", account, name="account"),
]
