"""The one way out over HTTP.

It opens the socket itself. So the address that was checked is the address connected to, even through
a proxy, no redirect can lead elsewhere, and one timer bounds the whole exchange, however slowly the other
side talks.
"""

import socket
import ssl
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from email.message import Message as Headers
from http import HTTPStatus
from http.client import HTTPConnection, HTTPException, HTTPResponse, HTTPSConnection, responses
from typing import Any
from urllib.parse import unquote

from django.conf import settings
from django.http.request import validate_host
from urllib3.exceptions import InvalidHeader
from urllib3.util import Retry, Url, make_headers, parse_url

from apps.alerts.delivery.addresses import is_public
from apps.alerts.delivery.failures import DeliveryError, GoneError, RejectedError

# The shortest that Standard Webhooks recommends.
DEADLINE_S = 15.0
# Leaves time for the host's next address when one does not answer.
CONNECT_S = 5.0
PRIVATE = (
    "The address is loopback, private or link-local. "
    "Whoever runs this site can allow that with BENCHSITE_ALLOW_PRIVATE_TARGETS=1."
)
_PORTS = {"http": 80, "https": 443}

# As socket.getaddrinfo gives them.
Addresses = Sequence[tuple[socket.AddressFamily, socket.SocketKind, int, str, Any]]


@dataclass(frozen=True)
class Reply:
    status: int
    headers: Headers
    body: bytes

    @property
    def ok(self) -> bool:
        return 200 <= self.status < 300

    @property
    def retry_after_s(self) -> float:
        try:
            return Retry().parse_retry_after(self.headers.get("Retry-After", "0"))
        except (InvalidHeader, ValueError, OverflowError):
            return 0

    def failure(self, detail: str = "", *, final: bool = False) -> DeliveryError:
        """The error to raise for this answer. `final` says that a retry cannot help."""
        if 300 <= self.status < 400:
            detail = "Redirects are not followed; give the final address."
        reason = f"HTTP {self.status} {responses.get(self.status, '')}".strip() + f". {detail}".rstrip()
        if self.status == HTTPStatus.GONE:
            return GoneError(reason)
        return RejectedError(reason) if final else DeliveryError(reason, self.retry_after_s)


def request(
    method: str, url: str, headers: Mapping[str, str], body: bytes | None = None, *, read_bytes: int = 0
) -> Reply:
    """Any answer is a Reply, with the first `read_bytes` of its body. No answer is a DeliveryError."""
    target = parse_url(url)
    host, port = str(target.host).strip("[]"), target.port or _PORTS[str(target.scheme)]
    own = make_headers(user_agent="Benchsite", basic_auth=_login(target))
    deadline = time.monotonic() + DEADLINE_S
    try:
        with (
            _connect(host, port, deadline) as link,
            _cut_at(deadline, link),
            closing(_session(target, host, port, link)) as session,
        ):
            session.request(method, target.request_uri, body, {**own, **headers})
            with session.getresponse() as answer:
                return Reply(answer.status, answer.headers, answer.read(read_bytes))
    except (OSError, HTTPException, ValueError) as error:
        raise DeliveryError(in_words(error)) from None


def in_words(error: Exception) -> str:
    """A network error, without anything that either side sent."""
    match error:
        case TimeoutError():
            return "The receiver did not answer in time."
        case socket.gaierror() | UnicodeError():
            return "The host's name could not be resolved."
        case ssl.SSLCertVerificationError():
            return "The receiver's TLS certificate is not trusted, has expired or is for another name."
        case ssl.SSLError():
            return f"TLS failed ({error.reason})."
        case OSError():
            return f"The connection failed: {error.strerror or 'closed without an answer'}."
    return "The receiver's answer is not valid HTTP."


def _connect(host: str, port: int, deadline: float) -> socket.socket:
    if not settings.OUTBOUND_PROXY or validate_host(host, settings.UNPROXIED_HOSTS):
        return _open(_allowed_addresses(host, port), deadline)
    # Given a name, the proxy would look it up again, and might get an address that was never checked.
    unchecked = settings.ALLOW_PRIVATE_TARGETS
    *others, last = [host] if unchecked else [str(entry[4][0]) for entry in _allowed_addresses(host, port)]
    for address in others:
        with suppress(DeliveryError):
            return _tunnel(address, port, deadline)
    return _tunnel(last, port, deadline)


def _allowed_addresses(host: str, port: int) -> Addresses:
    found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    if not settings.ALLOW_PRIVATE_TARGETS and not all(is_public(str(entry[4][0])) for entry in found):
        raise RejectedError(PRIVATE)
    return found


def _tunnel(host: str, port: int, deadline: float) -> socket.socket:
    proxy = parse_url(settings.OUTBOUND_PROXY)
    authority = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
    headers = {"Host": authority, **make_headers(proxy_basic_auth=_login(proxy))}
    lines = [f"CONNECT {authority} HTTP/1.1", *map(": ".join, headers.items()), "", ""]
    try:
        found = socket.getaddrinfo(str(proxy.host).strip("[]"), proxy.port or 80, type=socket.SOCK_STREAM)
        with _open(found, deadline) as link, _cut_at(deadline, link), HTTPResponse(link) as answer:
            link.sendall("\r\n".join(lines).encode())
            answer.begin()
            if answer.status != HTTPStatus.OK:
                raise DeliveryError(f"The site's proxy refused the connection with HTTP {answer.status}.")
            return link.dup()
    except (OSError, HTTPException, ValueError) as error:
        raise DeliveryError(f"The site's proxy made no connection. {in_words(error)}") from None


def _open(found: Addresses, deadline: float) -> socket.socket:
    failure: OSError = TimeoutError()
    for family, kind, protocol, _, address in found:
        if (left := deadline - time.monotonic()) <= 0:
            break
        try:
            with socket.socket(family, kind, protocol) as attempt:
                attempt.settimeout(min(CONNECT_S, left))
                attempt.connect(address)
                attempt.settimeout(DEADLINE_S)
                return attempt.dup()
        except OSError as error:
            failure = error
    raise failure


@contextmanager
def _cut_at(deadline: float, link: socket.socket) -> Iterator[None]:
    """A socket's own timeout starts again with every byte, so a timer shuts it down."""

    def cut() -> None:
        with suppress(OSError):
            link.shutdown(socket.SHUT_RDWR)

    timer = threading.Timer(deadline - time.monotonic(), cut)
    timer.daemon = True
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
        # An answer that was cut off can look complete.
        if time.monotonic() >= deadline:
            raise TimeoutError


def _session(target: Url, host: str, port: int, link: socket.socket) -> HTTPConnection:
    """It gets a duplicate of the socket, as TLS takes over the one that it is given."""
    if target.scheme == "https":
        context = ssl.create_default_context()
        session: HTTPConnection = HTTPSConnection(host, port, context=context)
        session.sock = context.wrap_socket(link.dup(), server_hostname=host)
    else:
        session = HTTPConnection(host, port)
        session.sock = link.dup()
    return session


def _login(url: Url) -> str | None:
    return unquote(url.auth if ":" in url.auth else f"{url.auth}:", "latin-1") if url.auth else None
