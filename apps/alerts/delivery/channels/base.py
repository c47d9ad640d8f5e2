"""What a kind of channel is given, and what it must provide."""

import re
from abc import abstractmethod
from contextlib import suppress
from datetime import datetime
from typing import Annotated, Any, ClassVar

from django.conf import settings
from pydantic import AfterValidator, BaseModel, ConfigDict, Field
from urllib3.exceptions import LocationParseError
from urllib3.util import Url, parse_url

from apps.alerts.delivery.addresses import is_public
from apps.alerts.delivery.outbound import PRIVATE
from apps.inputs.errors import InputError
from apps.inputs.validation import Input

TEST = "channel.test"
RUN_JUDGED = "run.judged"


class Message(BaseModel, frozen=True):
    """Something to tell, as it stood when it happened. `title` and `lines` are plain text, partly users'."""

    # The same on every retry.
    id: str
    type: str
    timestamp: datetime
    project: str
    title: str
    lines: list[str]
    url: str
    # The same news for programs.
    data: dict[str, Any]


class Target(Input):
    """Where a channel leads. The fields are those of the API and the form; `repr=False` marks a secret."""

    model_config = ConfigDict(hide_input_in_errors=True, str_strip_whitespace=True)

    kind: ClassVar[str]
    label: ClassVar[str]
    # The least time between two messages.
    pause_s: ClassVar[float] = 0
    # Whether it is told of judged commits, in place of alerts.
    follows_commits: ClassVar[bool] = False
    site_admins_only: ClassVar[bool] = False

    @abstractmethod
    def send(self, message: Message) -> None:
        """Raises DeliveryError."""

    @abstractmethod
    def summary(self) -> str:
        """Enough to recognise it by, and no secret."""

    def check(self) -> None:
        """Raises InputError if this site cannot send to it. Called when a channel is set up."""

    def secret_to_show_once(self) -> str | None:
        return None


def shaped(pattern: str, advice: str) -> AfterValidator:
    """Checks a field's form. The error gives the advice, and repeats neither the text nor the pattern."""

    def check(text: str) -> str:
        if not re.fullmatch(pattern, text):
            raise InputError(advice)
        return text

    return AfterValidator(check)


def _http_url(text: str) -> str:
    with suppress(LocationParseError):
        url = parse_url(text)
        if url.scheme in ("http", "https") and url.host and text.isprintable() and " " not in text:
            return text
    raise InputError("give an address that starts with https:// or http:// and has no spaces")


# Its path and its login may be secrets, so no error repeats it.
HttpUrl = Annotated[str, Field(max_length=2000, repr=False), AfterValidator(_http_url)]


def site_of(url: str) -> str:
    parts = parse_url(url)
    return f"{Url(parts.scheme, host=parts.host, port=parts.port)}/…"


def refuse_private(url: str) -> None:
    """An early word on an address written in numbers. Names are checked at each connection."""
    try:
        public = is_public(str(parse_url(url).host).strip("[]"))
    except ValueError:
        return
    if not public and not settings.ALLOW_PRIVATE_TARGETS:
        raise InputError(f"url: {PRIVATE}")
