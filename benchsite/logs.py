"""Log lines that carry their request's id, and no secret."""

import logging
import re
from contextvars import ContextVar

from django.http import HttpRequest
from pythonjsonlogger.json import JsonFormatter

# The request that this thread is answering, and its id.
answering: ContextVar[tuple[HttpRequest, str] | None] = ContextVar("answering", default=None)

_SECRETS = re.compile(
    r"""(?<=bs_)[0-9a-f]{40}                                     # a token
    | (?<=/sign-in/once/)[\w-]+ | (?<=/sign-in/reset/)[\w/-]+   # a link that signs someone in
    | (?<=/invitations/)[\w-]{20,}
    | (?<=://)[^/\s"]+(?=@)                                      # a password in a URL
    """,
    re.VERBOSE,
)


def route_of(request: HttpRequest) -> str:
    """The pattern that its address matched. The address itself may be a secret, as a sign-in link is."""
    return request.resolver_match.route.removesuffix("/") if request.resolver_match else "other"


class RequestContext(logging.Filter):
    """Adds the request's id, and puts its route where a library's message has its address."""

    def filter(self, record: logging.LogRecord) -> bool:
        vars(record).pop("request", None)
        if current := answering.get():
            request, record.request_id = current
            if isinstance(record.args, tuple) and request.path in record.args:
                record.args = tuple(route_of(request) if arg == request.path else arg for arg in record.args)
        return True


def not_only_a_status(record: logging.LogRecord) -> bool:
    """Django reports each answer of 400 and above, for which the request's own line is enough."""
    return bool(record.exc_info) and record.levelno >= logging.ERROR


class TextLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return _SECRETS.sub("***", super().format(record))


class JsonLines(TextLines, JsonFormatter):
    def __init__(self) -> None:
        names = {"levelname": "level", "name": "logger", "exc_info": "traceback"}
        fields = ["levelname", "name", "process", "message"]
        JsonFormatter.__init__(self, fields, rename_fields=names, timestamp="time")
