"""Whether the site is up, and how it is doing."""

from dataclasses import dataclass

from django.urls import path
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from apps.api.schema import operation
from apps.results.models import Run


@dataclass(frozen=True)
class Health:
    status: str
    pending: int


class HealthView(APIView):
    authentication_classes = ()

    @operation("health", {200: Health})
    def get(self, request: Request) -> Response:
        """Whether the site is up, and how many runs wait for analysis."""
        return Response(Health("ok", Run.objects.filter(analysed_at=None).count()))


urlpatterns = [path("healthz", HealthView.as_view(), name="health")]
