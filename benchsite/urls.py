"""The URL table."""

from django.http import HttpRequest, HttpResponse
from django.urls import include, path

from apps.api.problems import problem
from apps.dashboard import errors

urlpatterns = [
    path("", include("apps.api.urls")),
    path("", include("apps.dashboard.urls")),
]

handler400 = errors.bad_request
handler403 = errors.forbidden
handler404 = errors.not_found


def handler500(request: HttpRequest) -> HttpResponse:
    if request.path.startswith("/api/"):
        return problem(500, "Something went wrong on the server. Its log has the cause, under X-Request-ID.")
    return errors.server_error(request)
