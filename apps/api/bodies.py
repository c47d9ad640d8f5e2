"""JSON bodies of requests other than uploads."""

from typing import TypeVar

from pydantic import TypeAdapter, ValidationError
from rest_framework.request import Request

from apps.inputs.errors import TooLargeError
from apps.inputs.validation import explain

# Settings and notes are far smaller.
MAX_BODY_BYTES = 2**20

T = TypeVar("T")


def read_body(request: Request, kind: type[T]) -> T:
    """The body as JSON, whatever its Content-Type, since `curl -d` calls it a form.

    It is read strictly, or `true` would be taken for the id 1.
    """
    body = request.read(MAX_BODY_BYTES + 1)
    if len(body) > MAX_BODY_BYTES:
        raise TooLargeError(f"The body is over {MAX_BODY_BYTES:,} bytes.")
    try:
        return TypeAdapter(kind).validate_json(body, strict=True)
    except ValidationError as error:
        raise explain(error) from None
