"""Types for pydantic models of users' input, and its errors in plain words."""

import difflib
import re
import unicodedata
from collections.abc import Collection
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, model_validator

from apps.inputs.errors import InputError, located, quote

# The largest value of an integer column.
MAX_INT = 2**31 - 1
MAX_TEXT_CHARS = 2000
MAX_STUDY_CHARS = 100
# The largest value of a metric: squares and ratios of such values are still finite.
MAX_MAGNITUDE = 1e100
# PostgreSQL stores no NUL, UTF-8 has no lone surrogate, and other controls garble a terminal.
_NOT_PLAIN = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
_NOT_PROSE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff]")
# How pydantic names one form of a union within a place.
_UNION_MEMBER = re.compile(r"(str-enum|literal|function-\w+|list|dict)\[.*\]")


def plain(text: str, forbidden: re.Pattern[str] = _NOT_PLAIN) -> str:
    if found := forbidden.search(text):
        raise InputError(f"{quote(text)} is not plain text: it holds the character U+{ord(found[0]):04X}")
    return text


def clean_name(text: str, kind: str, max_chars: int) -> str:
    """A name as it is stored: trimmed, and composed so that é is one name however it was typed."""
    text = text.strip()
    if len(text) > max_chars:
        raise InputError(f"{kind} {quote(text)} has {len(text):,} characters; the limit is {max_chars}")
    if not text.isprintable():
        with located(kind):
            plain(text)
        text = text.replace("\N{NO-BREAK SPACE}", " ")
    return unicodedata.normalize("NFC", text)


def _study_name(text: str) -> str:
    name = clean_name(text, "the name", MAX_STUDY_CHARS)
    if "/" in name or name in ("", ".", ".."):
        raise InputError(f"{quote(name)} can't be part of an address; choose a name with a word and no slash")
    return name


# One line of text.
Text = Annotated[str, Field(max_length=MAX_TEXT_CHARS), AfterValidator(plain)]
# Text that may have several lines.
Prose = Annotated[str, Field(max_length=10_000), AfterValidator(lambda text: plain(text, _NOT_PROSE))]
# The text of a study: some fifty pages.
MAX_DOCUMENT_CHARS = 100_000
Document = Annotated[
    str, Field(max_length=MAX_DOCUMENT_CHARS), AfterValidator(lambda text: plain(text, _NOT_PROSE))
]
Id = Annotated[int, Field(ge=1, le=MAX_INT)]
StudyName = Annotated[str, AfterValidator(_study_name)]


def unknown_field(name: str, known: Collection[str]) -> InputError:
    nearest = difflib.get_close_matches(name[:100].lower(), known, n=1)
    advice = f"Did you mean {nearest[0]}?" if nearest else f"The known ones are {', '.join(known) or 'none'}."
    return InputError(f"{quote(name)} is not a known field. {advice}")


class Input(BaseModel):
    """A body or a query. An unknown field is refused, with the nearest known one."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown(cls, given: Any) -> Any:
        known = [field.alias or name for name, field in cls.model_fields.items()]
        for name in given if isinstance(given, dict) else ():
            if name not in known:
                raise unknown_field(name, known)
        return given


def explain(error: ValidationError) -> InputError:
    """The first fault, with its place."""
    faults = [
        (_place(fault["loc"]), fault["msg"]) for fault in error.errors(include_url=False, include_input=False)
    ]
    place = faults[0][0]
    # Where a value may have several forms, each has its own complaint.
    messages = dict.fromkeys(_reworded(message) for at, message in faults if at == place)
    message = ", or ".join(messages).replace("or Input should be ", "or ")
    return InputError(f"{place}: {message}" if place else message)


def _place(steps: tuple[int | str, ...]) -> str:
    fields = (step for step in steps if not _UNION_MEMBER.fullmatch(str(step)))
    return "".join(f"[{s}]" if isinstance(s, int) else f".{quote(s)[1:-1]}" for s in fields).removeprefix(".")


def _reworded(message: str) -> str:
    return message.removeprefix("Value error, ").replace("a valid string", "text, in quotes")
