"""The OpenAPI schema, its browsable page, and the answer to an address that is no route."""

from csp.decorators import csp_update
from django.http import HttpRequest, HttpResponse
from django.urls import path, re_path
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_safe
from drf_spectacular.renderers import OpenApiJsonRenderer2
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView

from apps.api.problems import problem
from apps.inputs.errors import quote


@csrf_exempt
def no_such_route(request: HttpRequest) -> HttpResponse:
    return problem(404, f"There is no route {quote(request.path)}. The routes are listed at /api/v1/docs/.")


class SchemaView(SpectacularAPIView):
    renderer_classes = [OpenApiJsonRenderer2]


# Swagger UI styles its elements inline.
_browsable = csp_update({"style-src": ["'self'", "'unsafe-inline'"]})(
    require_safe(SpectacularSwaggerSplitView.as_view(url_name="schema"))
)

urlpatterns = [
    path("api/v1/schema/", SchemaView.as_view(), name="schema"),
    path("api/v1/schema", SchemaView.as_view()),
    re_path(r"^api/v1/docs/?$", _browsable, name="docs"),
    re_path(r"^api/", no_such_route),
]
