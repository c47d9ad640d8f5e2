"""What every route of a project shares: its address, and who may call it."""

from collections.abc import Mapping
from typing import Any, NoReturn

from django.urls import URLPattern, path
from rest_framework.exceptions import MethodNotAllowed, NotAuthenticated, NotFound, PermissionDenied
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request
from rest_framework.views import APIView

from apps import sql
from apps.inputs.errors import InputError, quote
from apps.projects.access import Access, token_access, user_access
from apps.projects.models import Project, Token

_NEEDED = {
    Access.FILES: "a token or a role",
    Access.UPLOAD: "a token with the upload scope, or the editor role",
    Access.EDIT: "a token with the admin scope, or the editor role",
    Access.ADMIN: "a token with the admin scope, or the admin role",
}


class ProjectView(APIView):
    """Sets `project` and `access` before a handler runs. Handlers get the address's other parts."""

    # The access that a method needs. By default, reading needs READ and anything else ADMIN.
    needs: Mapping[str, Access] = {}
    project: Project
    access: Access

    def dispatch(self, request: Any, *args: Any, **kwargs: Any) -> Any:
        self.slug = kwargs.pop("project")
        return super().dispatch(request, *args, **kwargs)

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        for name, values in request.query_params.lists():
            if len(distinct := list(dict.fromkeys(values))) > 1:
                first, second = map(quote, distinct[:2])
                raise InputError(f"field {quote(name)} is given twice, as {first} and as {second}")

    def http_method_not_allowed(self, request: Any, *args: Any, **kwargs: Any) -> NoReturn:
        allowed = ", ".join(self.allowed_methods)
        raise MethodNotAllowed(request.method, f"This route takes {allowed}, not {request.method}.")

    def check_permissions(self, request: Request) -> None:
        token = request.auth if isinstance(request.auth, Token) else None
        own = token.project if token and token.project.slug == self.slug else None
        project = own or sql.load_one(Project, "slug = %(slug)s", slug=self.slug)
        access = Access.NONE
        if project:
            access = token_access(token, project) if token else user_access(request.user, project)
        method = "GET" if request.method == "HEAD" else str(request.method)
        needed = self.needs.get(method, Access.READ if method in SAFE_METHODS else Access.ADMIN)
        if project and access >= needed:
            self.project, self.access = project, access
        elif not token and not request.user.is_authenticated:
            raise NotAuthenticated(
                "Send a token of this project in the header `Authorization: Bearer TOKEN`."
            )
        elif access == Access.NONE:
            raise NotFound(f"There is no project {self.slug}, or it is not open to you.")
        else:
            raise PermissionDenied(f"This needs {_NEEDED[needed]}, in {self.slug}.")

    @property
    def origin(self) -> str:
        """The scheme and host that links in the answer start with."""
        return self.request.build_absolute_uri("/").removesuffix("/")

    @property
    def actor(self) -> str:
        """Who is calling, in words for a log of who did what."""
        token = self.request.auth
        return (
            f"token {token.name or token.prefix}"
            if isinstance(token, Token)
            else self.request.user.get_username()
        )


def route(address: str, view: type[APIView], name: str) -> list[URLPattern]:
    """A project's route, with and without its trailing slash. `<id:x>` matches only what an id can be."""
    bare = f"api/v1/projects/<slug:project>/{address}".removesuffix("/")
    handler = view.as_view()
    return [path(f"{bare}/", handler, name=name), path(bare, handler)]
