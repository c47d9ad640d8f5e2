"""Gives each request an id, a log line and a count."""

import logging
import re
import secrets
import time
from collections.abc import Callable

from django.http import HttpRequest, HttpResponseBase

from apps.api.metrics import count_request
from benchsite.logs import answering, route_of

logger = logging.getLogger("benchsite.requests")

View = Callable[[HttpRequest], HttpResponseBase]

# An id from a proxy is kept if it is plain enough for a header and a log.
_PLAIN_ID = re.compile(r"[A-Za-z0-9._=-]{1,100}")
# Probes and static files would drown the rest.
_ROUTINE = ("healthz", "readyz", "metrics", "other")


def observe_requests(get_response: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponseBase:
        given = request.META.get("HTTP_X_REQUEST_ID", "")
        request_id = given if _PLAIN_ID.fullmatch(given) else secrets.token_hex(8)
        before, started = answering.set((request, request_id)), time.perf_counter()
        try:
            response = get_response(request)
            response["X-Request-ID"] = request_id
            _record(request, response.status_code, time.perf_counter() - started)
            return response
        finally:
            answering.reset(before)

    return middleware


def _record(request: HttpRequest, status: int, seconds: float) -> None:
    method, route = str(request.method), route_of(request)
    count_request(method, route, status, seconds)
    project = request.resolver_match.kwargs.get("project") if request.resolver_match else None
    facts = {
        "method": method,
        "route": route,
        "project": project,
        "status": status,
        "seconds": round(seconds, 4),
    }
    level = logging.DEBUG if route in _ROUTINE and status < 400 else logging.INFO
    shown = route.replace("<slug:project>", project or "")
    logger.log(level, "%s /%s %d", method, shown, status, extra=facts)
