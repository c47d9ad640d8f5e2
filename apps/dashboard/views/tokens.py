"""A project's tokens."""

from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from apps.dashboard.access import ProjectRequest, origin, project_page, route
from apps.dashboard.commands import curl_line
from apps.dashboard.settings_forms import TokenForm
from apps.projects.access import Access
from apps.projects.models import Scope
from apps.projects.tokens import create_token


@never_cache
@project_page(Access.ADMIN)
def token_list(request: ProjectRequest) -> HttpResponse:
    """A new token is shown in this very answer, as a redirect would have to keep it in a cookie."""
    form = TokenForm(request.POST or None)
    if not form.is_valid():
        return _list(request, form=form)
    scope = Scope(form.cleaned_data["scope"])
    text = create_token(request.project, scope, form.cleaned_data["name"])
    return _list(request, form=TokenForm(), secret=text, curl=f"TOKEN={text}\n{_example(request, scope)}")


@require_POST
@project_page(Access.ADMIN)
def revoke_token(request: ProjectRequest, id: int) -> HttpResponse:
    get_object_or_404(request.project.tokens, id=id).delete()
    messages.success(request, "The token is revoked.")
    return redirect("pages:tokens", request.project.slug)


def _example(request: ProjectRequest, scope: Scope) -> str:
    runs = f"{origin(request)}/api/v1/projects/{request.project.slug}/runs/"
    return f'curl -H "Authorization: Bearer $TOKEN" {runs}' if scope == Scope.READ else curl_line(request)


def _list(request: ProjectRequest, **context: Any) -> HttpResponse:
    context["tokens"] = request.project.tokens.order_by("-id")
    return render(request, "dashboard/settings/tokens.html", context)


urlpatterns = [
    route("settings/tokens/", token_list, "tokens"),
    route("settings/tokens/<id:id>/revoke/", revoke_token, "revoke-token"),
]
