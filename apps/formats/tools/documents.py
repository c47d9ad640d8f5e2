"""The JSON documents in a file: one, or several in a row, with notes before and between them."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, Field, RootModel, ValidationError, ValidatorFunctionWrapHandler, WrapValidator

from apps.formats.tools.log import Log, line_at
from apps.formats.tools.results import FailedRunError
from apps.inputs.errors import InputError, TooLargeError
from apps.inputs.validation import MAX_INT, explain

_START = r'(\{\s*+"|\[\s*+\{)'
_OPENING = re.compile(rf"\n[ \t]*+{_START}")
# Inside a broken document, only indentation tells its own objects from the next document.
_OUTERMOST_OPENING = re.compile(rf"\n{_START}")
_NEXT_OPENING = re.compile(rf"[ \t]*+{_START}")
# C's printf writes these where JSON has no way to.
_NOT_A_NUMBER = re.compile(r'": ?-?(?:nan|inf)(?=\s*+[,}])')
# Several times what 32 MiB of any tool's JSON holds. More would take gigabytes to parse.
MAX_CONTAINERS = 1_000_000
MAX_DOCUMENTS = 100_000
# A broken document costs a pass over all that precedes its fault, so this keeps the time linear.
MAX_REREAD_CHARS = 2**25
_NO_TIME = datetime.fromtimestamp(0, UTC)
_DECODER = json.JSONDecoder()
_Number = RootModel[float]

M = TypeVar("M", bound=BaseModel)
T = TypeVar("T")


def _moment(given: object, read: ValidatorFunctionWrapHandler) -> datetime | None:
    try:
        moment: datetime | None = read(given)
        # A tool that has no time writes 0.
        if not moment or moment.year <= _NO_TIME.year:
            return None
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (ValidationError, OverflowError):
        return None


# ISO 8601, or seconds or milliseconds since 1970. Results are worth having without a readable time.
Moment = Annotated[datetime | None, WrapValidator(_moment)]
Count = Annotated[int, Field(ge=0, le=MAX_INT)]
Items = Annotated[list[T], Field(fail_fast=True)]


@dataclass(frozen=True, slots=True)
class Document:
    value: Any
    # Why it could not be parsed, if so.
    fault: str
    # What the tool printed between the previous document and this one.
    notes: str
    _log: Log
    _start: int

    @property
    def place(self) -> str:
        return line_at(self._log.printed, self._start)

    def read(self, model: type[M]) -> M:
        if self.fault:
            raise FailedRunError(self.fault)
        return validated(model, self.value)


def validated(model: type[M], value: object) -> M:
    try:
        return model.model_validate(value)
    except ValidationError as error:
        raise FailedRunError(f"cannot be read: {explain(error)}") from None


def as_number(value: object) -> float:
    """It may be written as a whole number, or as a string."""
    return value if isinstance(value, float) else validated(_Number, value).root


def has_keys(log: Log, *keys: str) -> bool:
    """Whether the log's JSON has a key that matches each pattern. This is far quicker than parsing it."""
    return all(log.has(_key(key)) for key in keys)


def _key(name: str) -> str:
    return "|".join(rf'"{choice}" ?:' for choice in name.split("|"))


def documents(log: Log, *keys: str) -> Iterator[Document]:
    """Those that have the keys, and those that are broken."""
    if log.printed.count("{") + log.printed.count("[") > MAX_CONTAINERS:
        raise TooLargeError(f"the JSON holds over {MAX_CONTAINERS:,} objects and lists; upload it in parts")
    text = _NOT_A_NUMBER.sub(lambda found: '":NaN'.ljust(len(found[0])), log.printed)
    wanted = [re.compile(_key(key)) for key in keys]
    opening, end, reread = _OPENING.search(text), 0, 0
    for _ in range(MAX_DOCUMENTS):
        if not opening:
            return
        start = opening.start(1)
        notes = text[end:start]
        value, end, fault = _decoded(text, start)
        if fault:
            reread, end = reread + end, start + 1
            if reread > MAX_REREAD_CHARS:
                raise InputError(f"the JSON at {line_at(text, start)} {fault}")
            opening = _OUTERMOST_OPENING.search(text, end)
        else:
            opening = _NEXT_OPENING.match(text, end) or _OPENING.search(text, end)
        if fault or all(key.search(text, start, end) for key in wanted):
            yield Document(value, fault, notes, log, start)
    raise TooLargeError(f"the file holds over {MAX_DOCUMENTS:,} JSON documents; upload it in parts")


def _decoded(text: str, start: int) -> tuple[Any, int, str]:
    """The value, how far the text was read, and what was wrong with it."""
    try:
        value, end = _DECODER.raw_decode(text, start)
    except json.JSONDecodeError as error:
        # The text starts with an added line feed.
        return None, error.pos, f"is cut off, or is not valid JSON, at line {error.lineno - 1}"
    except (RecursionError, ValueError):
        return None, len(text), "is nested too deeply, or holds too long a number"
    return value, end, ""
