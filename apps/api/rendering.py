"""Answers are the apps' own dataclasses, written as JSON."""

from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any

from pydantic import ConfigDict, TypeAdapter
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.renderers import BaseRenderer
from rest_framework.request import Request


@cache
def _adapter(kind: type) -> TypeAdapter[Any]:
    # The list gives the configuration something to attach to; a dataclass itself refuses one.
    return TypeAdapter(list[kind], config=ConfigDict(ser_json_inf_nan="null"))  # type: ignore[valid-type]


class JsonRenderer(BaseRenderer):
    media_type = "application/json"
    format = "json"
    charset = None

    def render(
        self,
        data: Any,
        accepted_media_type: str | None = None,
        renderer_context: Mapping[str, Any] | None = None,
    ) -> bytes:
        if data is None:
            return b""
        kind: type = type(data)
        return _adapter(kind).dump_json([data], by_alias=True)[1:-1] + b"\n"


class FirstRenderer(DefaultContentNegotiation):
    """Answers in JSON whatever the Accept header says, rather than with a 406."""

    def select_renderer(
        self, request: Request, renderers: Iterable[BaseRenderer], format_suffix: str | None = None
    ) -> tuple[BaseRenderer, str]:
        renderer = next(iter(renderers))
        return renderer, renderer.media_type
