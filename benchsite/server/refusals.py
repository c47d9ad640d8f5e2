"""Requests that the server turns away. Django still words, logs and counts the answer, but calls no view."""

from dataclasses import dataclass
from http import HTTPStatus

from django.http import HttpRequest, HttpResponse
from django.utils.deprecation import MiddlewareMixin

from apps.api.outages import RETRY_AFTER, plain_refusal

# Where the gateway puts a Refusal in the WSGI environment.
REFUSAL = "benchsite.refusal"


@dataclass(frozen=True)
class Refusal:
    status: HTTPStatus
    detail: str


class RefusedError(Exception):
    def __init__(self, refusal: Refusal) -> None:
        self.refusal = refusal


BUSY = Refusal(HTTPStatus.SERVICE_UNAVAILABLE, "The site is busy with other readers. Try again shortly.")
NO_ROOM = Refusal(
    HTTPStatus.SERVICE_UNAVAILABLE,
    "The site has no room for a body of this size just now. Nothing was stored; try again shortly.",
)
STALLED = Refusal(HTTPStatus.REQUEST_TIMEOUT, "The body stopped arriving. Nothing was stored; send it again.")


def too_large(limit: int) -> Refusal:
    detail = f"the body is over the limit of {limit:,} bytes ({limit / 2**20:g} MiB); split it"
    return Refusal(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, detail)


class RefusalMiddleware(MiddlewareMixin):
    def process_view(self, request: HttpRequest, *_: object) -> HttpResponse | None:
        refusal = request.META.get(REFUSAL)
        if refusal is None:
            return None
        headers = RETRY_AFTER if refusal.status == HTTPStatus.SERVICE_UNAVAILABLE else {}
        return plain_refusal(request, refusal.status, refusal.detail, headers)
