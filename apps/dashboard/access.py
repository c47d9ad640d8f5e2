"""What every page of a project shares: its address, and who may open it."""

from collections.abc import Callable
from functools import wraps
from http import HTTPStatus
from typing import Any, cast

from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied, ValidationError
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.urls import URLPattern, path

from apps.alerts.models import ACTIVE
from apps.dashboard.errors import error_page
from apps.dashboard.refused_forms import back_to_form
from apps.inputs.errors import InputError
from apps.projects.access import Access, token_access, user_access
from apps.projects.models import Project
from apps.projects.tokens import UNKNOWN_TOKEN, bearer_text, find_token

View = Callable[..., HttpResponseBase]

_ROLE = {Access.FILES: "viewer", Access.UPLOAD: "editor", Access.EDIT: "editor", Access.ADMIN: "admin"}


class ProjectRequest(HttpRequest):
    """A request that `project_page` has let through."""

    project: Project
    access: Access


def project_page(needs: Access = Access.READ, *, takes_token: bool = False) -> Callable[[View], View]:
    """Guards a view, which gets a ProjectRequest and the address's other parts. Bad input becomes a 400.

    A download that scripts fetch `takes_token`, in the API's header.
    """

    def decorate(view: View) -> View:
        @wraps(view)
        def guarded(request: HttpRequest, project: str, **parts: Any) -> HttpResponseBase:
            found = Project.objects.filter(slug=project).first()
            token = None
            if takes_token and (text := bearer_text(request.headers.get("Authorization", ""))) is not None:
                if not (token := find_token(text)):
                    return _unknown_token()
                access = token_access(token, found) if found else Access.NONE
            else:
                access = user_access(request.user, found) if found else Access.NONE
            # A private project answers just as one that does not exist.
            if access < needs and not (token or request.user.is_authenticated):
                return redirect_to_login(request.get_full_path())
            if not found or access == Access.NONE:
                raise Http404
            admitted = cast(ProjectRequest, request)
            admitted.project, admitted.access = found, access
            require(admitted, needs)
            try:
                return view(admitted, **parts)
            except (InputError, ValidationError) as error:
                advice = " ".join(error.messages) if isinstance(error, ValidationError) else str(error)
                return back_to_form(request, advice) or error_page(
                    request, HTTPStatus.BAD_REQUEST, "This request cannot be used", advice
                )

        return guarded

    return decorate


def _unknown_token() -> HttpResponse:
    return HttpResponse(
        f"{UNKNOWN_TOKEN}\n", "text/plain", HTTPStatus.UNAUTHORIZED, headers={"WWW-Authenticate": "Bearer"}
    )


def require(request: ProjectRequest, needs: Access) -> None:
    if request.access < needs:
        raise PermissionDenied(f"This needs the {_ROLE[needs]} role in {request.project.slug}.")


def route(address: str, view: View, name: str) -> URLPattern:
    """A page of a project. Link to it with `{% url "pages:NAME" project.slug %}`."""
    return path(f"p/<slug:project>/{address}", view, name=name)


def origin(request: HttpRequest) -> str:
    """The scheme and host that the visitor reached the site by."""
    return request.build_absolute_uri("/").removesuffix("/")


def project_context(request: HttpRequest) -> dict[str, Any]:
    """What every template knows of the project, and of what the visitor may do in it."""
    if not hasattr(request, "project"):
        return {}
    admitted = cast(ProjectRequest, request)
    return {
        "project": admitted.project,
        "api": f"/api/v1/projects/{admitted.project.slug}/",
        "open_alerts": admitted.project.alerts.filter(state__in=ACTIVE).count,
        "in_study": request.GET.get("study")
        or (request.resolver_match and request.resolver_match.kwargs.get("study")),
        "can_read_files": admitted.access >= Access.FILES,
        "can_upload": admitted.access >= Access.UPLOAD,
        "can_edit": admitted.access >= Access.EDIT,
        "can_admin": admitted.access >= Access.ADMIN,
    }
