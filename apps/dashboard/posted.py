"""A posted form, read into the model that the API reads its JSON body into."""

from typing import TypeVar

from django.http import HttpRequest
from pydantic import ValidationError

from apps.inputs.validation import Input, explain

T = TypeVar("T", bound=Input)


def read_form(request: HttpRequest, kind: type[T]) -> T:
    """Raises InputError. A browser sends a line break as two characters, though it counts it as one."""
    given = {name: request.POST[name] for name in kind.model_fields if name in request.POST}
    try:
        return kind.model_validate({name: str(text).replace("\r\n", "\n") for name, text in given.items()})
    except ValidationError as error:
        raise explain(error) from None
