"""JSON text to values, within the limits on depth and size."""

import json
import math
import re
from collections import Counter
from typing import Any

from apps.formats.model import Limits
from apps.inputs.errors import InputError, TooLargeError, quote

_STARTS_AS_JSON = re.compile(r'\s*(\{\s*["{}]|\[\s*[\[\]{])')
_AS_PARENTHESES = bytes.maketrans(b"[{]}", b"(())")
_NOT_STRUCTURE = bytes(set(range(256)) - set(b'[]{},"'))
# The most brackets and commas that one measurement, with its result, and one run without tags can need.
_MARKS_A_MEASUREMENT = 14
_MARKS_A_RUN = 16
# More digits than this overflow a float.
_MAX_DIGITS = 400


def starts_as_json(text: str) -> bool:
    return bool(_STARTS_AS_JSON.match(text))


def check_depth(text: str, limits: Limits) -> None:
    _check_nesting(_structure(text), limits)


def check_size(text: str, limits: Limits) -> None:
    structure = _structure(text)
    _check_nesting(structure, limits)
    # Parsing takes 30 times the text's size in memory, so what can't be within the limits is refused first.
    if (
        len(structure)
        > _MARKS_A_MEASUREMENT * limits.measurements + (_MARKS_A_RUN + limits.tags) * limits.runs
    ):
        raise TooLargeError(
            f"the JSON holds more than the limit of {limits.measurements:,} measurements; split the upload"
        )


def load(text: str, limits: Limits) -> Any:
    """NaN and Infinity both read as NaN, so an infinite number is one that overflowed, such as 1e999."""
    check_size(text, limits)
    try:
        return json.loads(
            text, parse_constant=lambda _: math.nan, parse_int=_integer, object_pairs_hook=_object
        )
    except json.JSONDecodeError as error:
        cut_off = error.pos >= len(text.rstrip()) or error.msg.startswith("Unterminated")
        cause = "the JSON is cut off" if cut_off else f"this is not valid JSON ({error.msg})"
        raise InputError(f"line {error.lineno}, column {error.colno}: {cause}") from None


def _structure(text: str) -> bytes:
    """The brackets, as parentheses, and the commas that stand outside strings."""
    unescaped = text.encode(errors="replace").replace(b"\\\\", b"").replace(b'\\"', b"")
    marks = unescaped.translate(_AS_PARENTHESES, _NOT_STRUCTURE).replace(b'""', b"")
    return re.sub(rb'"[^"]*"?', b"", marks)


def _check_nesting(structure: bytes, limits: Limits) -> None:
    rest = structure.replace(b",", b"")
    for _ in range(limits.json_depth):
        rest = rest.replace(b"()", b"")
    if b"()" in rest or rest.count(b"(") > limits.json_depth:
        raise InputError(f"the JSON is nested more than {limits.json_depth} deep")


def _integer(digits: str) -> float:
    return int(digits) if len(digits) < _MAX_DIGITS else math.inf


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    if len(found) < len(pairs):
        ((name, _),) = Counter(name for name, _ in pairs).most_common(1)
        raise InputError(f"{quote(name)} stands twice in one JSON object; send a repeat as another result")
    return found
