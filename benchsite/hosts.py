"""The host names that the site answers to.

A page on the web can point its own domain at 127.0.0.1 and then read what is served there (DNS rebinding).
That takes a registered name, so addresses and local names are always safe. ALLOWED_HOSTS can't say so.
"""

from collections.abc import Callable
from http import HTTPStatus
from ipaddress import IPv4Address, IPv6Address, ip_address

from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.http.request import split_domain_port, validate_host

View = Callable[[HttpRequest], HttpResponseBase]

# Reserved for local use: nobody can register a name under them.
LOCAL_DOMAINS = (".localhost", ".local", ".internal", ".home.arpa")


def refuse_foreign_hosts(get_response: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponseBase:
        host, _ = split_domain_port(request.get_host())
        if _is_ours(host) or _is_open_to_any_name(request):
            return get_response(request)
        advice = (
            f"This site does not answer to the name {host}. "
            "Set BENCHSITE_URL to its address, or add the name to BENCHSITE_ALLOWED_HOSTS.\n"
        )
        return HttpResponse(advice, content_type="text/plain", status=HTTPStatus.BAD_REQUEST)

    return middleware


def _is_ours(host: str) -> bool:
    return (
        "." not in host or bool(_address(host)) or validate_host(host, [*LOCAL_DOMAINS, *settings.SITE_HOSTS])
    )


def _is_open_to_any_name(request: HttpRequest) -> bool:
    """A site that listens to the network and was told no name can't know what the network calls it."""
    # The gateway gives the address that it is bound to.
    bound = _address(request.META["SERVER_NAME"])
    return not settings.SITE_HOSTS and bound is not None and not bound.is_loopback


def _address(host: str) -> IPv4Address | IPv6Address | None:
    try:
        return ip_address(host.strip("[]"))
    except ValueError:
        return None
