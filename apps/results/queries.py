"""Query strings, as the API and the pages both take them."""

from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import Field, ValidationError

from apps.formats.host import normalise_mitigations
from apps.formats.tags import FIRST_CLASS_TAGS
from apps.inputs.errors import InputError, quote
from apps.inputs.validation import MAX_TEXT_CHARS, Input, Text, clean_name, explain

# A family of parameters such as `tag.NAME=value`, gathered under `tag`.
Family = Annotated[dict[Text, Text], Field(default_factory=dict, json_schema_extra={"x-family": True})]
# Other sites add these to a link that is shared through them.
_TRACKERS = ("utm_", "fbclid", "gclid")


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
                member = stored_tag_name(member)
                families[family][member] = stored_tag_value(member, value)
            elif name in families or (name in FIRST_CLASS_TAGS and families and name not in cls.model_fields):
                example = f"{name}.NAME" if name in families else f"tag.{name}"
                raise InputError(f"{quote(name)} is not a known field. Write {example}=VALUE.")
            elif value != "" and not name.startswith(_TRACKERS):
                given[name] = value
        try:
            return cls.model_validate(families | given)
        except ValidationError as error:
            raise explain(error) from None


def stored_tag_name(name: str) -> str:
    """A tag finds its runs when it is spelled as it was in their upload."""
    name = clean_name(name, "the tag name", MAX_TEXT_CHARS)
    return name.lower() if name.lower() in FIRST_CLASS_TAGS else name


def stored_tag_value(name: str, value: str | list[str]) -> object:
    if isinstance(value, list):
        return [stored_tag_value(name, one) for one in value]
    value = clean_name(value, f"tag {name}", MAX_TEXT_CHARS)
    return normalise_mitigations(value) if name.removeprefix("tag.") == "mitigations" else value
