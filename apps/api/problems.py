"""Errors as RFC 9457 problem details."""

import json
import re
import shlex
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from http import HTTPStatus
from typing import Any

from django.core import exceptions as django
from django.http import Http404, HttpResponse, UnreadablePostError
from django.http.multipartparser import MultiPartParserError
from rest_framework.exceptions import APIException

from apps.inputs.errors import ConflictError, DoubtError, InputError, TooLargeError
from apps.projects.models import Project

MEDIA_TYPE = "application/problem+json"
# A longer proposal would bury the rest of the message.
_SPELLED_PROPOSAL_CHARS = 400
_DJANGOS_404 = re.compile(r"No (\w+) matches the given query\.")


@dataclass(frozen=True)
class Problem:
    type: str
    title: str
    status: int
    detail: str


@dataclass(frozen=True)
class Doubt(Problem):
    """A table that can be read in several ways."""

    # The upload fields of its likeliest reading.
    proposal: dict[str, str]


def problem(status: int, detail: str, headers: Mapping[str, str] | None = None) -> HttpResponse:
    return _response(Problem("about:blank", HTTPStatus(status).phrase, status, detail), headers)


def _response(body: Problem, headers: Mapping[str, str] | None = None) -> HttpResponse:
    """People read it as curl prints it, so only what UTF-8 cannot hold is escaped."""
    content = json.dumps(asdict(body), ensure_ascii=False).encode(errors="backslashreplace")
    return HttpResponse(content, MEDIA_TYPE, body.status, headers=headers)


def handle(error: Exception, context: Mapping[str, Any]) -> HttpResponse | None:
    """The answer to an exception that a view raised, or None if it is a fault of ours."""
    match error:
        case (
            TooLargeError()
            | django.RequestDataTooBig()
            | django.TooManyFieldsSent()
            | django.TooManyFilesSent()
        ):
            return problem(413, str(error))
        case DoubtError() if error.proposal:
            return _doubt(error)
        case ConflictError():
            return problem(409, str(error))
        case InputError() | MultiPartParserError() | django.BadRequest() | django.SuspiciousOperation():
            return problem(400, str(error))
        case UnreadablePostError():
            return problem(400, "The connection broke before the whole body had arrived.")
        case django.ValidationError():
            return problem(400, " ".join(error.messages))
        case django.PermissionDenied():
            return problem(403, str(error) or "You may not do this.")
        case Http404() | Project.DoesNotExist():
            return problem(404, _DJANGOS_404.sub(_plain_404, str(error)))
        case APIException():
            return problem(error.status_code, str(error.detail), _headers(error))
    return None


def _doubt(error: DoubtError) -> HttpResponse:
    spelled = " ".join(shlex.quote(f"{name}={value}") for name, value in error.proposal.items())
    reading = spelled if len(spelled) <= _SPELLED_PROPOSAL_CHARS else "in `proposal`"
    detail = f"{str(error).removesuffix('.')}. The likeliest reading is {reading}"
    return _response(Doubt("about:blank", HTTPStatus.BAD_REQUEST.phrase, 400, detail, dict(error.proposal)))


def _plain_404(found: re.Match[str]) -> str:
    return f"This project has no {found[1].lower()} with that id."


def _headers(error: APIException) -> dict[str, str]:
    named = {
        "WWW-Authenticate": getattr(error, "auth_header", None),
        "Retry-After": getattr(error, "wait", None),
    }
    return {name: str(value) for name, value in named.items() if value}
