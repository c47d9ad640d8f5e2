"""Leads a form that could not be carried out back to its page.

A message of the level `error` tells frontend/src/site/drafts.ts to put what was typed into the form again.
So a view that refuses a form either draws it again itself, or adds such a message and redirects.
"""

from collections.abc import Callable
from http import HTTPStatus
from urllib.parse import urlsplit

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse, HttpResponseBase, HttpResponseRedirect
from django.urls import is_valid_path
from django.utils.encoding import escape_uri_path
from django.utils.http import url_has_allowed_host_and_scheme

View = Callable[[HttpRequest], HttpResponseBase]

SESSION_ENDED = "Your session had ended, so nothing was saved. Sign in to return to the form."


def back_to_form(request: HttpRequest, reason: str) -> HttpResponse | None:
    """None unless the request is a form from a page of this site."""
    if request.method != "POST" or not (page := page_of_form(request)):
        return None
    messages.error(request, reason)
    return HttpResponseRedirect(page)


def return_to_pages(get_response: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponseBase:
        response = get_response(request)
        if request.path.startswith("/api/"):
            return response
        to_sign_in = response.get("Location", "").startswith(f"{settings.LOGIN_URL}?")
        if request.method == "POST" and to_sign_in and (page := page_of_form(request)):
            # Signing in must lead to the form's page, not to where the form was sent.
            messages.error(request, SESSION_ENDED)
            return redirect_to_login(page)
        only_for_forms = request.method == "GET" and response.status_code == HTTPStatus.METHOD_NOT_ALLOWED
        if only_for_forms and "text/html" in request.headers.get("Accept", ""):
            return HttpResponseRedirect(escape_uri_path(_address_above(request.path)))
        return response

    return middleware


def page_of_form(request: HttpRequest) -> str:
    referrer = request.headers.get("Referer", "")
    hosts = {request.get_host(), urlsplit(settings.SITE_URL).netloc}
    if not url_has_allowed_host_and_scheme(referrer, hosts):
        return ""
    parts = urlsplit(referrer)
    return "/" + parts.path.lstrip("/\\") + (f"?{parts.query}" if parts.query else "")


def _address_above(path: str) -> str:
    above = path.rstrip("/").rpartition("/")[0] + "/"
    return above if above == "/" or is_valid_path(above) else _address_above(above)
