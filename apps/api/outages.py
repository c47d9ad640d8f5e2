"""Answers 503 while the database is away or the disk is full, so that clients try again."""

import logging
from collections.abc import Mapping

from django.http import HttpRequest, HttpResponse
from django.utils.deprecation import MiddlewareMixin

from apps.api.problems import problem
from apps.worker.outages import is_outage

logger = logging.getLogger(__name__)

# About as long as PostgreSQL takes to restart.
RETRY_AFTER = {"Retry-After": "5"}
DETAIL = (
    "The site's database is unavailable, or its disk is full. Try again shortly; repeating an upload is safe."
)


class OutageMiddleware(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not is_outage(error):
            return None
        logger.warning("The database or the disk is unavailable: %s", error)
        return plain_refusal(request, 503, DETAIL, RETRY_AFTER)


def plain_refusal(request: HttpRequest, status: int, detail: str, headers: Mapping[str, str]) -> HttpResponse:
    """An answer that needs no database: text for a browser, and a problem for a program."""
    if not request.path.startswith("/api/") and "text/html" in request.headers.get("Accept", ""):
        return HttpResponse(detail, "text/plain", status=status, headers=headers)
    return problem(status, detail, headers)
