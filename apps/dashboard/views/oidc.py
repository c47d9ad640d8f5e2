"""Signing in through an OpenID Connect provider."""

import logging
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path
from mozilla_django_oidc.views import OIDCAuthenticationCallbackView, OIDCAuthenticationRequestView

from apps.dashboard.access import View
from apps.projects.accounts.oidc import PROVIDER_FAULTS, provider_setting

logger = logging.getLogger(__name__)


class Start(OIDCAuthenticationRequestView):  # type: ignore[misc]
    get_settings = staticmethod(provider_setting)


class Callback(OIDCAuthenticationCallbackView):  # type: ignore[misc]
    def login_failure(self) -> HttpResponse:
        return _failed(self.request, "It was cancelled or took too long, or your account here is disabled.")


def _step(view: View) -> View:
    def guarded(request: HttpRequest) -> Any:
        if not settings.OIDC_ISSUER:
            raise Http404
        if request.user.is_authenticated:
            return redirect("/")
        try:
            return view(request)
        except PROVIDER_FAULTS as error:
            logger.warning("Signing in through %s failed: %r", settings.OIDC_ISSUER, error)
            return _failed(request, "Try again. If it goes on, the server's log has the cause.")

    return guarded


def _failed(request: HttpRequest, advice: str) -> HttpResponse:
    messages.error(request, f"Signing in with {settings.OIDC_NAME} did not work. {advice}")
    return redirect("pages:sign-in")


urlpatterns = [
    path("sign-in/oidc/", _step(Start.as_view()), name="oidc"),
    path("sign-in/oidc/callback/", _step(Callback.as_view()), name="oidc-callback"),
]
