"""Carries out a form once, however often a double click or a reload sends it.

Django masks the CSRF token anew for each page. So the same fields with the same token are the same form of
the same page, and no template has to do anything.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.db import connection
from django.http import HttpRequest, HttpResponseBase, HttpResponseRedirect
from django.middleware.csrf import CSRF_TOKEN_LENGTH
from django.utils import timezone
from django.utils.crypto import salted_hmac

from apps.dashboard.access import View
from apps.dashboard.visitors import signed_in
from apps.projects.models import SentForm
from apps.worker.outages import is_outage

REPEATED = "This form had been sent already, and was not carried out again."


def carry_out_once(get_response: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponseBase:
        sent = None
        if request.method == "POST" and not request.path.startswith("/api/"):
            with _unless_outage():
                sent, is_new = _claim(request)
        if sent is None:
            return get_response(request)
        if not is_new:
            messages.warning(request, REPEATED)
            return HttpResponseRedirect(sent.location)
        writes = _Writes()
        with connection.execute_wrapper(writes):
            response = get_response(request)
        with _unless_outage():
            _settle(sent, response, carried_out=writes.seen and response.status_code < 400)
        return response

    return middleware


def _claim(request: HttpRequest) -> tuple[SentForm | None, bool]:
    if len(request.POST.get("csrfmiddlewaretoken", "")) != CSRF_TOKEN_LENGTH or request.user.is_anonymous:
        return None, False
    files = [(file.name, file.size) for _, group in request.FILES.lists() for file in group]
    content = repr((request.get_full_path(), list(request.POST.lists()), files))
    return SentForm.objects.get_or_create(
        # Keyed, since a form may hold a password.
        digest=salted_hmac("sent form", content, algorithm="sha256").hexdigest(),
        defaults={
            "user": signed_in(request),
            "location": request.get_full_path(),
            "expires_at": timezone.now() + timedelta(seconds=settings.SESSION_COOKIE_AGE),
        },
    )


def _settle(sent: SentForm, response: HttpResponseBase, *, carried_out: bool) -> None:
    own = SentForm.objects.filter(digest=sent.digest)
    if not carried_out:
        own.delete()
        return
    # Whoever excludes a run, includes it and goes back two pages to exclude it again means that.
    SentForm.objects.filter(user=sent.user_id, redirected=True).delete()
    location = response.get("Location") or response.get("Content-Location") or sent.location
    own.update(location=location, redirected="Location" in response)


class _Writes:
    """Watches the queries of a view. A form that stored nothing, such as a refused one, may be sent again."""

    seen = False

    def __call__(self, execute: Callable[..., Any], sql: str, *rest: Any) -> Any:
        self.seen |= sql.startswith(("INSERT", "UPDATE", "DELETE"))
        return execute(sql, *rest)


@contextmanager
def _unless_outage() -> Iterator[None]:
    """The view meets the same outage, and its answer says so."""
    try:
        yield
    except Exception as error:
        if not is_outage(error):
            raise
