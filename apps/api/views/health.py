"""Whether the site is up, and how it is doing."""

from dataclasses import dataclass

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.urls import path
from django.views.decorators.http import require_safe
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from apps.api.metrics import exposition
from apps.api.schema import operation
from apps.judging.queue import amount_waiting
from apps.projects.models import Project

# Well within the one second that probes allow by default.
PING_SECONDS = 0.3


@dataclass(frozen=True)
class Health:
    status: str
    pending: int


class HealthView(APIView):
    authentication_classes = ()

    @operation("health", {200: Health})
    def get(self, request: Request) -> Response:
        """Whether the site is up, and how many runs wait for analysis."""
        return Response(Health("ok", amount_waiting()))


@dataclass(frozen=True)
class Readiness:
    status: str
    # "embedded", or whether Redis is "up" or "down".
    queue: str


class ReadinessView(APIView):
    authentication_classes = ()

    @operation("readiness", {200: Readiness})
    def get(self, request: Request) -> Response:
        """Whether this server should get requests: 503 without its database. Uploads need no Redis."""
        Project.objects.exists()
        return Response(Readiness("ready", _queue_state()))


def _queue_state() -> str:
    if not settings.REDIS_URL:
        return "embedded"
    from redis import Redis, RedisError  # Here, as it takes memory that an embedded site need not spend.

    try:
        with Redis.from_url(
            settings.REDIS_URL, socket_timeout=PING_SECONDS, socket_connect_timeout=PING_SECONDS, retry=None
        ) as redis:
            redis.ping()
    except RedisError:
        return "down"
    return "up"


@require_safe
def metrics(request: HttpRequest) -> HttpResponse:
    return HttpResponse(exposition(), CONTENT_TYPE_PLAIN_0_0_4)


urlpatterns = [
    path("healthz", HealthView.as_view(), name="health"),
    path("readyz", ReadinessView.as_view(), name="readiness"),
    path("healthz/", HealthView.as_view(schema=None)),
    path("metrics", metrics, name="prometheus"),
]
