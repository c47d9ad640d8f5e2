"""What an admin may change about a project and its metrics. A field that is left out stays as it is."""

import re
from typing import Annotated, Literal

from django.conf import settings
from pydantic import AfterValidator, Field, StrictBool, ValidationInfo, field_validator

from apps.formats.secrets import NameMasker
from apps.formats.tags import FIRST_CLASS_TAGS
from apps.inputs.secrets import masked
from apps.inputs.validation import Input, Prose, StudyName, Text, clean_name, plain
from apps.projects.models import DEFAULT_MOVING_TAGS

USUAL_TAGS = frozenset({*FIRST_CLASS_TAGS, *DEFAULT_MOVING_TAGS})

Name = Annotated[str, Field(min_length=1, max_length=200), AfterValidator(plain)]


def _branch_patterns(given: list[str]) -> list[str]:
    """Spelled as runs store their branches."""
    patterns = " ".join(given).replace(",", " ").split()
    return list(dict.fromkeys(filter(None, (one.removeprefix("refs/heads/") for one in patterns))))


def _tag_names(given: list[str]) -> list[str]:
    """People write `kernel, allocator` as one entry. Taken for one name, it would make neither tag move."""
    names: list[str] = []
    for part in re.split("[,;]", ",".join(given)):
        words = part.split()
        # A name such as `storage engine` may hold a space.
        names += words if all(word.lower() in USUAL_TAGS for word in words) else [part.strip()]
    return list(dict.fromkeys(name.lower() if name.lower() in FIRST_CLASS_TAGS else name for name in names))


def _masked_tags(given: dict[str, str | None]) -> dict[str, str | None]:
    """As an upload would store them. Any tag can be removed, whatever its name."""
    removed = {name: value for name, value in given.items() if not value}
    return removed | NameMasker().tags({name: value for name, value in given.items() if value})


def _git_name(text: str) -> str:
    """A commit or a branch, as an upload would store it."""
    return clean_name(masked(text), "the name", settings.UPLOAD_LIMITS.name_chars)


class ProjectChange(Input):
    description: Prose = ""
    public: StrictBool = False
    public_files: StrictBool = Field(False, description="Whether `public` covers raw files and attachments.")
    moving_tags: Annotated[list[Name], AfterValidator(_tag_names)] = Field(
        [], max_length=64, description="Tags that change as time passes."
    )
    main_branch: Text | None = Field(None, description="Null: `main` and `master` both count.")
    tracked_branches: Annotated[list[Name], AfterValidator(_branch_patterns)] = Field(
        [], max_length=64, description="Patterns such as `10.*`. Each such branch has its own history."
    )
    repository_url: Annotated[Text, Field(pattern=r"^(https?://[^\s/]+\S*)?$")] | None = None
    raw_retention_days: Annotated[int, Field(ge=1, le=36_500, strict=True)] | None = Field(
        None, description="Null keeps uploaded files for ever."
    )


class MetricChange(Input):
    unit: Annotated[str, Field(max_length=200), AfterValidator(plain)] = ""
    better: Literal["higher", "lower"] | None = None
    min_effect_pct: Annotated[float, Field(ge=0, lt=100, strict=True)] = 2.0
    alerts: StrictBool = True


class TagRenaming(Input):
    tag: Name
    old: Name = Field(alias="from")
    new: Text = Field(alias="to", description="Empty removes the tag.")

    @field_validator("new")
    @classmethod
    def _masked(cls, new: str, fields: ValidationInfo) -> str:
        (value,) = _masked_tags({fields.data.get("tag", ""): new}).values()
        return value or ""


class RunsChange(Input):
    """A correction of some runs. A field that is left out stays as it is."""

    tags: Annotated[dict[Name, Text | None], AfterValidator(_masked_tags)] = Field(
        {}, description="Tags to set. Null removes one; the others stay."
    )
    commit: Annotated[Text, AfterValidator(_git_name)] | None = None
    branch: Annotated[Text, AfterValidator(_git_name)] | None = None
    study: StudyName | None = Field(None, description="Null takes the runs out of their study.")
    excluded: StrictBool = False
