"""Who is calling: a bearer token, or a signed-in browser."""

from django.contrib.auth.models import AnonymousUser
from django.http import QueryDict
from rest_framework.authentication import BaseAuthentication, SessionAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.request import Request

from apps.projects.models import Token
from apps.projects.tokens import UNKNOWN_TOKEN, bearer_text, find_token


class BearerAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[AnonymousUser, Token] | None:
        text = bearer_text(request.META.get("HTTP_AUTHORIZATION", ""))
        if text is None:
            return None
        token = find_token(text)
        if token is None:
            raise AuthenticationFailed(UNKNOWN_TOKEN)
        return AnonymousUser(), token

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class BrowserAuthentication(SessionAuthentication):
    def enforce_csrf(self, request: Request) -> None:
        """Take the CSRF token from its header alone: looking in a form would use up the body."""
        request._request.POST = QueryDict()
        super().enforce_csrf(request._request)  # type: ignore[arg-type]
