"""OpenID Connect: mozilla-django-oidc, set up from the provider's discovery document."""

from functools import cache
from typing import Any
from urllib.parse import quote_plus

import jwt
import requests
from django.conf import settings
from django.contrib.auth.backends import ModelBackend
from django.contrib.auth.models import User
from django.core.exceptions import SuspiciousOperation
from django.http import HttpRequest
from mozilla_django_oidc.auth import OIDCAuthenticationBackend
from mozilla_django_oidc.utils import import_from_settings

from apps.projects.accounts.people import create_with_identity, user_of_identity

# How far the provider's clock may be from ours.
CLOCK_SKEW_SECONDS = 60
# What a provider that is away, is set up wrongly or leaves out a field makes the library raise.
PROVIDER_FAULTS = (requests.RequestException, jwt.PyJWTError, SuspiciousOperation, KeyError)


def provider_setting(name: str, *default: Any) -> Any:
    """Where the library looks up its settings."""
    discovered = _discover(settings.OIDC_ISSUER)
    return discovered[name] if name in discovered else import_from_settings(name, *default)


@cache
def _discover(issuer: str) -> dict[str, Any]:
    answer = requests.get(f"{issuer}/.well-known/openid-configuration", timeout=settings.OIDC_TIMEOUT)
    answer.raise_for_status()
    document = answer.json()
    if document["issuer"].rstrip("/") != issuer:
        raise SuspiciousOperation(f"The provider calls itself {document['issuer']}, not {issuer}.")
    algorithms = document.get("id_token_signing_alg_values_supported", ["RS256"])
    methods = document.get("token_endpoint_auth_methods_supported", ["client_secret_basic"])
    return {
        "OIDC_OP_ISSUER": document["issuer"],
        "OIDC_OP_AUTHORIZATION_ENDPOINT": document["authorization_endpoint"],
        "OIDC_OP_TOKEN_ENDPOINT": document["token_endpoint"],
        "OIDC_OP_USER_ENDPOINT": document.get("userinfo_endpoint"),
        "OIDC_OP_JWKS_ENDPOINT": document["jwks_uri"],
        "OIDC_RP_SIGN_ALGO": "RS256" if "RS256" in algorithms else "ES256",
        "OIDC_TOKEN_USE_BASIC_AUTH": "client_secret_basic" in methods,
    }


class ProviderBackend(ModelBackend):
    """Django makes a backend for every request, so this one turns to the provider only to sign someone in."""

    def authenticate(self, request: HttpRequest, *, nonce: str, code_verifier: str) -> User | None:  # type: ignore[override]
        user: User | None = _CodeFlow().authenticate(request, nonce=nonce, code_verifier=code_verifier)
        return user


class _CodeFlow(OIDCAuthenticationBackend):  # type: ignore[misc]
    get_settings = staticmethod(provider_setting)

    def get_token(self, payload: dict[str, str]) -> Any:
        """The library would put these into the Basic header as they are, against RFC 6749, 2.3.1."""
        if not provider_setting("OIDC_TOKEN_USE_BASIC_AUTH"):
            return super().get_token(payload)
        login = quote_plus(payload["client_id"]), quote_plus(payload.pop("client_secret"))
        answer = requests.post(
            self.OIDC_OP_TOKEN_ENDPOINT, payload, auth=login, timeout=settings.OIDC_TIMEOUT
        )
        self.raise_token_response_error(answer)
        return answer.json()

    def get_payload_data(self, token: str, key: jwt.PyJWK) -> dict[str, Any]:
        """The library would check neither who issued the token nor whom it is for."""
        return jwt.decode(
            token,
            key,
            algorithms=[self.OIDC_RP_SIGN_ALGO],
            issuer=provider_setting("OIDC_OP_ISSUER"),
            audience=self.OIDC_RP_CLIENT_ID,
            leeway=CLOCK_SKEW_SECONDS,
            options={"require": ["exp", "sub"]},
        )

    def get_or_create_user(self, access_token: str, id_token: str, payload: dict[str, Any]) -> User:
        issuer, subject = payload["iss"], payload["sub"]
        if user := user_of_identity(issuer, subject):
            return user
        name = _name(payload)
        if not name and self.OIDC_OP_USER_ENDPOINT:
            name = _name(self.get_userinfo(access_token, id_token, payload))
        return create_with_identity(issuer, subject, name)


def _name(claims: dict[str, Any]) -> str:
    return str(claims.get("preferred_username") or claims.get("email") or claims.get("name") or "")
