"""Query strings, as the API and the pages both take them."""

from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import Field, ValidationError

from apps.formats.host import normalise_mitigations
from apps.formats.validation import Input, Text, explain

# A family of parameters such as `tag.NAME=value`, gathered under `tag`.
Family = Annotated[dict[Text, Text], Field(default_factory=dict, json_schema_extra={"x-family": True})]


class Query(Input):
    @classmethod
    def families(cls) -> list[str]:
        return [
            name for name, field in cls.model_fields.items() if field.json_schema_extra == {"x-family": True}
        ]

    @classmethod
    def read(cls, parameters: Mapping[str, Any]) -> Self:
        """An empty parameter counts as absent, as a form sends it; `tag.NAME=` does not."""
        families: dict[str, dict[str, Any]] = {name: {} for name in cls.families()}
        given = {}
        for name, value in parameters.items():
            family, dot, member = name.partition(".")
            if dot and family in families:
                families[family][member] = normalise_mitigations(value) if member == "mitigations" else value
            elif value != "":
                given[name] = value
        try:
            return cls.model_validate(families | given)
        except ValidationError as error:
            raise explain(error) from None
