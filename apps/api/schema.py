"""Describes routes in OpenAPI from the same types that they read and answer with."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar, get_args, get_origin

from drf_spectacular.authentication import SessionScheme
from drf_spectacular.extensions import OpenApiAuthenticationExtension, OpenApiSerializerExtension
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.plumbing import ResolvedComponent
from drf_spectacular.utils import Direction, OpenApiParameter, OpenApiResponse, extend_schema
from pydantic import TypeAdapter

from apps.api.problems import MEDIA_TYPE, Problem
from apps.results.queries import Query

F = TypeVar("F", bound=Callable[..., Any])
_REFERENCE = "#/components/schemas/{model}"


def operation(
    name: str,
    answers: Mapping[int | tuple[int, str], Any],
    *,
    query: type[Query] | None = None,
    body: Any = None,
    parameters: Sequence[OpenApiParameter] = (),
) -> Callable[[F], F]:
    """Document a handler, whose docstring is the description.

    `answers` maps a status to the answer's type, or to None for no body; `(status, media type)` maps to
    `str` or `bytes`. `body` is a type, or a dict of types or JSON schemas by media type.
    """
    responses: dict[Any, Any] = {
        status: kind if kind in (None, str, bytes) else _described(kind) for status, kind in answers.items()
    }
    statuses = {key[0] if isinstance(key, tuple) else key for key in answers}
    for status in [*sorted(status for status in statuses if status >= 400), "default"]:
        responses[status, MEDIA_TYPE] = OpenApiResponse(
            _described(Problem), "What was wrong, and what to do."
        )
    return extend_schema(
        operation_id=name,
        responses=responses,
        request=_request(body),
        parameters=[*(_parameters(query) if query else ()), *parameters],
    )


def with_trailing_slash(endpoints: list[tuple[str, str, str, Any]]) -> list[tuple[str, str, str, Any]]:
    """List each route once."""
    paths = {endpoint[0] for endpoint in endpoints if endpoint[0].startswith("/api/")}
    return [endpoint for endpoint in endpoints if f"{endpoint[0]}/" not in paths]


def _request(body: Any) -> Any:
    if isinstance(body, dict):
        return {media: kind if isinstance(kind, dict) else _described(kind) for media, kind in body.items()}
    return body and _described(body)


def _parameters(query: type[Query]) -> list[OpenApiParameter]:
    schema = query.model_json_schema()
    found = []
    for name, field in schema["properties"].items():
        description = field.get("description", "")
        required = name in schema.get("required", ())
        if field.get("x-family"):
            note = f"{description} Put a tag's name in place of NAME; any number may be given.".strip()
            found.append(OpenApiParameter(f"{name}.NAME", str, description=note))
            continue
        shape = next(option for option in field.get("anyOf", [field]) if option.get("type") != "null")
        if "$ref" in shape:
            shape = schema["$defs"][shape["$ref"].rpartition("/")[2]]
        found.append(OpenApiParameter(name, shape, description=description, required=required))
    return found


class Described:
    """Stands for a type that pydantic can describe, where drf-spectacular expects a serializer."""

    kind: Any


def _described(kind: Any) -> type[Described]:
    return type(_name(kind), (Described,), {"kind": kind})


def _name(kind: Any) -> str:
    return "".join(
        re.sub(r"\W|^UnionType$", "", part.__name__) for part in (*get_args(kind), get_origin(kind) or kind)
    )


class DescribedExtension(OpenApiSerializerExtension):
    target_class = Described
    match_subclasses = True

    def get_name(self, auto_schema: AutoSchema, direction: Direction) -> str:
        return _name(self.target.kind)

    def get_identity(self, auto_schema: AutoSchema, direction: Direction) -> str:
        return _name(self.target.kind)

    def map_serializer(self, auto_schema: AutoSchema, direction: Direction) -> dict[str, Any]:
        schema = TypeAdapter(self.target.kind).json_schema(
            ref_template=_REFERENCE, mode="validation" if direction == "request" else "serialization"
        )
        for name, part in schema.pop("$defs", {}).items():
            auto_schema.registry.register_on_missing(
                ResolvedComponent(name, ResolvedComponent.SCHEMA, part, name)
            )
        return schema


class BrowserExtension(SessionScheme):
    target_class = "apps.api.authentication.BrowserAuthentication"


class BearerExtension(OpenApiAuthenticationExtension):
    target_class = "apps.api.authentication.BearerAuthentication"
    name = "token"

    def get_security_definition(self, auto_schema: AutoSchema) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}
