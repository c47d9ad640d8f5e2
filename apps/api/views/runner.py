"""The runner script."""

from django.http import HttpRequest, HttpResponse
from django.urls import path
from django.views.decorators.http import require_safe

from apps.api.runner import script


@require_safe
def runner_script(request: HttpRequest) -> HttpResponse:
    """The same for everyone, so that it can be checked against a copy. Plain text, to be read first."""
    return HttpResponse(script(), content_type="text/plain; charset=utf-8")


urlpatterns = [path("runner.sh", runner_script, name="runner-script")]
