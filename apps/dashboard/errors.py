"""The pages that say what went wrong, and what to do."""

from http import HTTPStatus

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.template.loader import render_to_string

_TEMPLATE = "dashboard/error.html"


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
    advice = f"Nothing was changed. Go back, reload the page and try again, with cookies allowed. ({reason})"
    return error_page(request, HTTPStatus.FORBIDDEN, "This form has expired", advice)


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
