"""The pages that say what went wrong, and what to do."""

from http import HTTPStatus

from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.template.loader import render_to_string

from apps.dashboard.refused_forms import back_to_form, page_of_form

_TEMPLATE = "dashboard/error.html"
# They need no session, so what fails there is a browser that keeps no cookies.
_OPEN_FORMS = ("/sign-in/", "/invitations/")


def error_page(request: HttpRequest, status: int, title: str, advice: str) -> HttpResponse:
    return render(request, _TEMPLATE, {"status": status, "title": title, "advice": advice}, status=status)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    return _bare_page(
        HTTPStatus.BAD_REQUEST,
        "This request cannot be read",
        "It is malformed or too large, or it names a host that this site does not answer to.",
    )


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    advice = str(exception) or "Ask one of the project's admins for access."
    return error_page(request, HTTPStatus.FORBIDDEN, "You may not do this", advice)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    advice = "Check the address. What it named may have been deleted, or may not be open to you."
    return error_page(request, HTTPStatus.NOT_FOUND, "There is no such page", advice)


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    """Signing in again, even in another tab, changes the token that a form must carry."""
    if request.user.is_authenticated:
        way_back = back_to_form(request, "This page was older than your sign-in, so nothing was saved.")
    elif page_of_form(request) and not request.path.startswith(_OPEN_FORMS):
        way_back = redirect_to_login(request.path)
    else:
        way_back = None
    advice = f"Nothing was changed. Go back, reload the page and try again, with cookies allowed. ({reason})"
    return way_back or error_page(request, HTTPStatus.FORBIDDEN, "This form has expired", advice)


def server_error(request: HttpRequest) -> HttpResponse:
    return _bare_page(
        HTTPStatus.INTERNAL_SERVER_ERROR,
        "Something went wrong on the server",
        "Try again in a moment. If it goes on, the server's log has the cause.",
    )


def _bare_page(status: int, title: str, advice: str) -> HttpResponse:
    """Drawn without the request, whose session or database may be what failed."""
    page = render_to_string(_TEMPLATE, {"status": status, "title": title, "advice": advice})
    return HttpResponse(page, status=status)
